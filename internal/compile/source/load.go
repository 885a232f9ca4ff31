// Package source turns folders of TOML into a validated library.
package source

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"example.com/hearsay"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

// maxTotalBytes is the most TOML that a library may be loaded from.
const maxTotalBytes = 16 << 20

// The folders of a source, each named for what its files hold.
const (
	Companies = "companies"
	Families  = "families"
	Templates = "templates"
	Presets   = "presets"
	// Arms shape no case, so the runner reads them and the library does not.
	Arms = "arms"
)

// topFolder holds libraryFile, and nothing else that is read.
const (
	topFolder   = "."
	libraryFile = "library.toml"
)

// A loader gathers the files of all folders, and then reads them into a library.
type loader struct {
	library  *Library
	files    map[string]*File
	bytes    int
	problems tomlfile.Problems
	// onBuiltInBase names the built-in templates that cannot extend the user's version of their base.
	onBuiltInBase []string
}

// Load reads the built-in library and adds the folders to it. A file replaces
// the built-in one of its name. If anything is wrong, the error is a
// [tomlfile.Problems], and the library holds only the files that are sound.
func Load(folders ...Folder) (*Library, error) {
	l := load(folders, nil)
	// A copy of an older base may lack what a newer built-in template needs. That is no fault of the user's.
	if unsound := l.unsoundBuiltInTemplates(); len(unsound) > 0 {
		l = load(folders, unsound)
	}
	return l.library, l.problems.Err()
}

func load(folders []Folder, onBuiltInBase []string) *loader {
	l := &loader{library: &Library{}, files: map[string]*File{}, onBuiltInBase: onBuiltInBase}
	l.add(Folder{Path: "built-in", FS: hearsay.Sources()}, false)
	for _, folder := range folders {
		l.add(folder, true)
	}
	l.readLibrary()
	for _, file := range l.files {
		l.problems = append(l.problems, file.toml.Problems()...)
	}
	l.library.Warnings = warningsApartFrom(l.problems, l.library.Warnings).Sorted()
	return l
}

// warningsApartFrom drops the warnings on lines that have a problem already.
func warningsApartFrom(problems, warnings tomlfile.Problems) tomlfile.Problems {
	type line struct {
		path   string
		number int
	}
	faulty := map[line]bool{}
	for _, p := range problems {
		faulty[line{path: p.Path, number: p.Line}] = true
	}
	onFaultyLine := func(w tomlfile.Problem) bool { return faulty[line{path: w.Path, number: w.Line}] }
	return slices.DeleteFunc(warnings, onFaultyLine)
}

func (l *loader) unsoundBuiltInTemplates() []string {
	var names []string
	for _, file := range l.in(Templates) {
		if !file.Custom && !file.sound() {
			names = append(names, file.Name)
		}
	}
	return names
}

func (l *loader) add(folder Folder, custom bool) {
	read := map[string]bool{}
	for _, kind := range []string{topFolder, Companies, Families, Templates, Presets} {
		entries, err := Files(folder.FS, kind)
		if err != nil {
			l.fail(folder.Path, err.Error())
			return
		}
		for _, entry := range entries {
			if l.bytes > maxTotalBytes {
				return
			}
			if kind != topFolder || entry.Name+extension == libraryFile {
				read[entry.Path] = true
				l.addFile(folder, kind, entry, custom)
			}
		}
	}
	const places = "files belong directly in companies/, families/, templates/, presets/ or arms/, and end in .toml"
	arms, _ := Files(folder.FS, Arms) // the runner reports what is wrong with them
	if len(read) == 0 && len(arms) == 0 {
		l.fail(folder.Path, "holds no sources: "+places)
	}
	for _, name := range overlooked(folder.FS, read) {
		l.warn(tomlfile.Problem{Path: filepath.Join(folder.Path, name), Message: "not read: " + places})
	}
}

func (l *loader) addFile(folder Folder, kind string, entry Entry, custom bool) {
	file := &File{
		Name: entry.Name, Path: path.Join(kind, entry.Name+extension), Custom: custom,
		shownPath: filepath.Join(folder.Path, entry.Path),
	}
	if !validName.MatchString(entry.Name) {
		l.fail(file.shownPath, "the file's name goes into case ids; "+
			"rename it with up to 64 letters a-z, digits and hyphens")
		return
	}
	var err error
	file.Text, err = Read(folder.FS, entry.Path)
	if err != nil {
		l.fail(file.shownPath, err.Error())
		return
	}
	l.bytes += len(file.Text)
	if l.bytes > maxTotalBytes {
		limit := textfile.Size(maxTotalBytes)
		l.fail(folder.Path, fmt.Sprintf("the sources pass the limit of %s in all; split them", limit))
		return
	}
	file.toml = tomlfile.Parse(file.shownPath, file.Text)
	l.register(file)
}

// register adds a file, in place of any built-in one of its name.
func (l *loader) register(file *File) {
	earlier := l.files[file.Path]
	switch {
	case earlier == nil:
	case earlier.Custom:
		message := fmt.Sprintf("duplicate name %q: %s has it too; rename one of the files",
			file.Name, earlier.shownPath)
		l.problems = append(l.problems, file.Problem("", message))
		return
	case bytes.Equal(earlier.Text, file.Text):
		return
	default:
		file.replaces = earlier
		if file.Path != libraryFile { // which is merged, and not replaced
			const message = "replaces the built-in file of that name; rename it to keep both"
			l.warn(tomlfile.Problem{Path: file.shownPath, Message: message})
		}
	}
	l.files[file.Path] = file
}

// in returns the files of one folder, by name.
func (l *loader) in(kind string) []*File {
	var files []*File
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		if path.Dir(name) == kind {
			files = append(files, l.files[name])
		}
	}
	return files
}

// names lists the items of one kind, sound or not.
func (l *loader) names(kind string) []string {
	var names []string
	for _, file := range l.in(kind) {
		names = append(names, file.Name)
	}
	return names
}

func (l *loader) fail(path, message string) {
	l.problems = append(l.problems, tomlfile.Problem{Path: path, Message: message})
}

func (l *loader) warn(p tomlfile.Problem) { l.library.Warnings = append(l.library.Warnings, p) }
