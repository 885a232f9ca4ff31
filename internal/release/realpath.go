package release

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is where Linux, too, takes a chain of links for a loop.
const maxLinks = 40

// realPath follows links, even to a folder that does not exist yet.
func realPath(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved, nil
		}
		target, _ := os.Readlink(path) // "" for anything but a link
		if target == "" {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			parent, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(parent, target)
		}
		path = filepath.Clean(target)
	}
	return "", fmt.Errorf("the links at %s form a loop; give another --out", dir)
}

func holdsWorkingFolder(dir string) bool {
	const separator = string(filepath.Separator)
	here, err := realPath(".")
	return err == nil && strings.HasPrefix(here+separator, dir+separator)
}
