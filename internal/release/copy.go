package release

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/hearsay/dataset"
)

// Copy writes the [Files] of the release in dir into an empty folder, with the line ends that they were built with.
func Copy(dir string, m *dataset.Manifest, into string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range Files(m) {
		dropCR := true // for the manifest, which has no hash to tell by
		if hash := m.Hash(name); hash != "" {
			dropCR, err = verifyFile(root, dataset.File{Path: name, SHA256: hash})
			if err != nil {
				return err
			}
		}
		if err := copyFile(root, name, filepath.Join(into, name), dropCR); err != nil {
			return fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return nil
}

func copyFile(root *os.Root, name, target string, dropCR bool) error {
	from, err := open(root, name)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	var to io.Writer = file
	if dropCR {
		to = withoutCR{file}
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, file.Close())
}
