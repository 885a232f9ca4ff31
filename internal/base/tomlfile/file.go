// Package tomlfile reads the TOML that people write. Every value remembers its
// place, keys ignore letter case, and all problems are collected in one pass.
package tomlfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// The limits of one file. go-toml takes quadratic time in a table's keys.
const (
	MaxBytes = 1 << 20
	maxKeys  = 5000
	MaxDepth = 16
)

// A File is a parsed TOML document, with the problems found in it so far.
type File struct {
	path     string
	text     []byte
	root     *Value
	keyCount int
	broken   bool
	// opened are the tables that have been read, and so may have unknown keys.
	opened   []*Table
	problems Problems
}

// Parse reads text, which is UTF-8 with LF line ends, as textfile gives it.
// A file that cannot be parsed has an empty root, and only that problem.
func Parse(path string, text []byte) *File {
	f := &File{path: path, text: text}
	f.root = &Value{file: f, kind: unstable.Table}
	if !f.build() {
		f.root = &Value{file: f, kind: unstable.Table}
		f.broken = true
	}
	return f
}

// Broken reports whether the file could not be parsed at all.
func (f *File) Broken() bool { return f.broken }

// Root returns the top-level table.
func (f *File) Root() *Table { return f.root.asTable() }

// Problems returns all that is wrong with the file. Call it after reading:
// a key that nobody has asked for by then is unknown.
func (f *File) Problems() Problems {
	all := append(Problems{}, f.problems...)
	if !f.broken {
		for _, table := range f.opened {
			all = append(all, table.keyProblems()...)
		}
	}
	return all
}

// Err is [File.Problems] as an error, or nil.
func (f *File) Err() error { return f.Problems().Err() }

func (f *File) errorAt(offset int, format string, args ...any) {
	// Finding a line takes a scan, so a file of nothing but mistakes stops being listed.
	if !f.broken && len(f.problems) < 10*mostShown {
		f.problems = append(f.problems, f.problemAt(offset, fmt.Sprintf(format, args...)))
	}
}

func (f *File) problemAt(offset int, message string) Problem {
	start, line := f.lineAt(offset)
	return Problem{
		Path: f.path, Message: message, Source: string(line),
		Line:   bytes.Count(f.text[:start], []byte("\n")) + 1,
		Column: utf8.RuneCount(f.text[start:offset]) + 1,
	}
}

func (f *File) lineAt(offset int) (start int, line []byte) {
	start = bytes.LastIndexByte(f.text[:offset], '\n') + 1
	line, _, _ = bytes.Cut(f.text[start:], []byte("\n"))
	return start, line
}
