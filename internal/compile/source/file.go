package source

import "example.com/hearsay/internal/base/tomlfile"

// A File is one source file, as a release stores it.
type File struct {
	Name string
	// Path is relative to a source's top, in lower case.
	Path string
	// Text is UTF-8 with LF line ends.
	Text []byte
	// Custom is set unless the file is built in, or equal to the built-in one.
	Custom bool

	// shownPath is how messages name the file.
	shownPath string
	// replaces is the built-in file of the same name, or nil.
	replaces *File
	toml     *tomlfile.File
}

// HasBuiltInName reports whether the file is built in, or replaces one that is.
func (f *File) HasBuiltInName() bool { return !f.Custom || f.replaces != nil }

// Problem describes something about one of the file's top-level keys.
func (f *File) Problem(key, message string) tomlfile.Problem {
	return f.toml.Root().Problem(key, message)
}

// sound reports whether no mistake has been found in the file.
func (f *File) sound() bool { return len(f.toml.Problems()) == 0 }
