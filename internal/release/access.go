package release

import (
	"io/fs"
	"os"
	"path/filepath"
)

// keepAccess gives a new file or folder the mode and group of the one that it replaces, if there is one.
// A folder's owner may always write to it, or the next build could not clear it away.
func keepAccess(replaced, replacement string) {
	previous, err := os.Lstat(replaced)
	if err != nil {
		return
	}
	next, err := os.Lstat(replacement)
	if err != nil || next.Mode().Type() != previous.Mode().Type() || next.Mode()&fs.ModeSymlink != 0 {
		return
	}
	mode := previous.Mode()
	if mode.IsDir() {
		mode |= 0o700
	}
	keepGroup(replacement, previous)
	_ = os.Chmod(replacement, mode) // some file systems have no modes
}

// keepAllAccess does so for a folder and all that it holds.
func keepAllAccess(replaced, replacement string) error {
	return fs.WalkDir(os.DirFS(replacement), ".", func(name string, _ fs.DirEntry, err error) error {
		keepAccess(filepath.Join(replaced, name), filepath.Join(replacement, name))
		return err
	})
}
