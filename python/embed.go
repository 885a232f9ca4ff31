// Package python holds the source of the Python package, so that an export
// carries the very code that is installed and tested.
package python

import (
	"embed"
	"io/fs"
)

//go:embed src/hearsay/*.py
var files embed.FS

// Modules returns the .py files of the package hearsay.
func Modules() fs.FS {
	modules, err := fs.Sub(files, "src/hearsay")
	if err != nil {
		panic(err) // only an invalid path fails
	}
	return modules
}
