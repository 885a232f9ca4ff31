// Package source turns folders of TOML into a validated library.
package source

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/lang"
)

// The folders of a source, each named for what its files hold.
const (
	Companies = "companies"
	Families  = "families"
	Templates = "templates"
	Presets   = "presets"
	// Arms shape no case, so the runner reads them and the library does not.
	Arms = "arms"
)

const (
	// A library may be loaded from this much TOML, and one folder of a source may hold this many files.
	maxTotalBytes = 16 << 20
	maxFiles      = 1000

	extension = ".toml"
	// topFolder holds libraryFile, and nothing else that is read.
	topFolder   = "."
	libraryFile = "library.toml"
)

// A loader gathers the files of all folders, and then reads them into a library.
type loader struct {
	stories map[string]Story
	Library *Library
	files   map[string]*File
	// Names lists the items of each kind, sound or not.
	Names    map[string][]string
	bytes    int
	problems tomlfile.Problems
	// nounNames are the nouns that every file may use.
	nounNames []string
	// onBuiltInBase names the built-in templates that cannot extend the user's version of their base.
	onBuiltInBase []string
}

// Load reads the built-in library of a locale's language and adds the folders to it. Without a locale, the
// language is that of the folders' companies. A file replaces the built-in one of its name. If anything is
// wrong, the error is a [tomlfile.Problems], and the library holds only the files that are sound.
func Load(stories map[string]Story, locale string, folders ...Folder) (*Library, error) {
	known := lang.FindLocale(locale)
	if locale == "" {
		known = localeOf(folders)
	}
	l := load(stories, known, folders, nil)
	// A copy of an older base may lack what a newer built-in template needs. That is no fault of the user's.
	if unsound := lists.Filter(l.in(Templates), func(f *File) bool { return !f.Custom && !f.Sound() }); unsound != nil {
		l = load(stories, known, folders, lists.Map(unsound, func(f *File) string { return f.Name }))
	}
	if known == "" && locale != "" {
		l.fail("locale", Unknown("locale", locale, lang.Locales()))
	}
	return l.Library, l.problems.Err()
}

// localeOf returns the locale of the folders' first company, or "" if its language is the default.
// Whatever is wrong with a file is reported when it is loaded.
func localeOf(folders []Folder) string {
	for _, folder := range folders {
		if entries, _ := Files(folder.FS, Companies); len(entries) > 0 {
			text, _ := Read(folder.FS, entries[0].Path)
			locale := lang.FindLocale(tomlfile.Parse("", text).Root().String("locale"))
			if lang.Of(locale) != lang.Default {
				return locale
			}
		}
	}
	return ""
}

func load(stories map[string]Story, locale string, folders []Folder, onBuiltInBase []string) *loader {
	language := cmp.Or(lang.Of(locale), lang.Default)
	library := &Library{Locale: locale, Locales: lang.LocalesOf(language), Grammar: wording.GrammarOf(language)}
	l := &loader{stories: stories, Library: library, onBuiltInBase: onBuiltInBase}
	l.files, l.Names = map[string]*File{}, map[string][]string{}
	l.add(Folder{Path: "built-in", FS: hearsay.SourcesIn(language)}, false)
	library.HasSources = len(folders) > 0
	builtInFamilies := l.in(Families)
	for _, folder := range folders {
		l.add(folder, true)
	}
	l.noteReplaced(builtInFamilies)
	l.readLibrary()
	for _, file := range l.files {
		l.problems = append(l.problems, file.toml.Problems()...)
	}
	// A line that has a problem needs no warning too.
	lineOf := func(p tomlfile.Problem) string { return fmt.Sprint(p.Path, ":", p.Line) }
	library.Warnings = lo.WithoutBy(library.Warnings, lineOf, lists.Map(l.problems, lineOf)...).Sorted()
	return l
}

func (l *loader) add(folder Folder, custom bool) {
	var read []string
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
				read = append(read, entry.Path)
				l.addFile(folder, kind, entry, custom)
			}
		}
	}
	const places = "files belong directly in companies/, families/, templates/, presets/ or arms/, and end in .toml"
	arms, _ := Files(folder.FS, Arms) // the runner reports what is wrong with them
	if len(read) == 0 && len(arms) == 0 {
		l.fail(folder.Path, "holds no sources: "+places)
	}
	for _, name := range lo.Without(lookAlikes(folder.FS), read...) {
		l.Warn(tomlfile.Problem{Path: filepath.Join(folder.Path, name), Message: "not read: " + places})
	}
}

// addFile adds a file, in place of any built-in one of its name.
func (l *loader) addFile(folder Folder, kind string, entry Entry, custom bool) {
	text, err := Read(folder.FS, entry.Path)
	l.bytes += len(text)
	file := &File{
		Name: entry.Name, Path: path.Join(kind, entry.Name+extension), Text: text, Custom: custom,
		ShownPath: filepath.Join(folder.Path, entry.Path),
	}
	switch earlier := l.files[file.Path]; {
	case !validName.MatchString(entry.Name):
		l.fail(file.ShownPath, "the file's name goes into case ids; rename it with up to 64 letters a-z, digits and hyphens")
	case err != nil:
		l.fail(file.ShownPath, err.Error())
	case l.bytes > maxTotalBytes:
		l.fail(folder.Path, "the sources pass the limit of "+textfile.Size(maxTotalBytes)+" in all; split them")
	case earlier != nil && earlier.Custom:
		message := fmt.Sprintf("duplicate name %q: %s has it too; rename one of the files", file.Name, earlier.ShownPath)
		l.problems = append(l.problems, tomlfile.Parse(file.ShownPath, file.Text).Root().Problem("", message))
	case earlier != nil && bytes.Equal(earlier.Text, file.Text):
		earlier.copied = true
	default:
		file.toml, file.replaces = tomlfile.Parse(file.ShownPath, file.Text), earlier
		l.files[file.Path], l.Names[kind] = file, append(l.Names[kind], file.Name)
	}
}

// noteReplaced warns of each replaced file, unless the sources are a whole library: a library.toml, companies, and
// most of the built-in families. That is a copy of some edition, and must give its cases whatever has been added since.
func (l *loader) noteReplaced(builtInFamilies []*File) {
	given := func(f *File) bool { return f.Custom || f.copied }
	copies := lo.CountBy(builtInFamilies, func(family *File) bool { return given(l.files[family.Path]) })
	isWhole := given(l.files[libraryFile]) && slices.ContainsFunc(l.in(Companies), given) && 2*copies > len(builtInFamilies)
	for _, file := range l.files {
		file.OnRequest = isWhole && !given(file)
		if !isWhole && file.replaces != nil && file.Path != libraryFile { // which is merged, and not replaced
			const message = "replaces the built-in file of that name; rename it to keep both"
			l.Warn(tomlfile.Problem{Path: file.ShownPath, Message: message})
		}
	}
}

// in returns the files of one folder, by name.
func (l *loader) in(kind string) []*File {
	paths := lists.Filter(lists.Keys(l.files), func(name string) bool { return path.Dir(name) == kind })
	return lists.Map(paths, func(name string) *File { return l.files[name] })
}

func (l *loader) fail(path, message string) {
	l.problems = append(l.problems, tomlfile.Problem{Path: path, Message: message})
}

// Warn records something that does not keep the library from loading.
func (l *loader) Warn(p tomlfile.Problem) { l.Library.Warnings = append(l.Library.Warnings, p) }

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_+-]{0,63}$`)

// An Entry is a TOML file in a source.
type Entry struct {
	// Name is the file's name in lower case, without .toml. It names the item in it.
	Name string
	Path string
}

// Files lists the TOML files in one folder of a source, such as "companies",
// or "." for the top. Letter case is ignored, and so are the files that
// editors and macOS leave behind. A folder that is absent holds none.
func Files(fsys fs.FS, folder string) ([]Entry, error) {
	top, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, errors.New("not a folder that can be read; " +
			"give the one that holds companies/, families/ or arms/, or make one with `gen init`")
	}
	dirs := append(lists.Map(top, fs.DirEntry.Name), topFolder)
	var entries []Entry
	for _, dir := range lists.Filter(dirs, func(dir string) bool { return strings.EqualFold(dir, folder) }) {
		files, err := fs.ReadDir(fsys, dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name, isTOML := strings.CutSuffix(strings.ToLower(file.Name()), extension)
			if isTOML && !isClutter(name) {
				entries = append(entries, Entry{Name: name, Path: path.Join(dir, file.Name())})
			}
		}
	}
	if len(entries) > maxFiles {
		return nil, fmt.Errorf("%s holds %d TOML files, and the limit is %d; split the source", folder, len(entries), maxFiles)
	}
	return entries, nil
}

// Read returns the text of a source file. Its errors name no file.
func Read(fsys fs.FS, name string) ([]byte, error) {
	// Opening a named pipe would wait for ever.
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file; move it out of the source")
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return textfile.ReadAll(f, tomlfile.MaxBytes)
}

// isClutter recognises hidden files, AppleDouble files, and editors' locks and autosaves.
func isClutter(name string) bool {
	return name == "" || strings.ContainsAny(name[:1], ".#~") || name == "__macosx"
}

// lookAlikes lists the files near the top of a source that look meant for its library.
func lookAlikes(fsys fs.FS) []string {
	paths := lists.FlatMap([]string{"*", "*/*", "*/*/*"}, func(pattern string) []string {
		return lo.Must(fs.Glob(fsys, pattern))
	})
	return lists.Filter(paths, func(name string) bool {
		// Notepad saves coupon.toml as coupon.toml.txt.
		name = strings.TrimSuffix(strings.ToLower(name), ".txt")
		steps := strings.Split(name, "/")
		return strings.HasSuffix(name, extension) && steps[0] != Arms && !slices.ContainsFunc(steps, isClutter)
	})
}

// A Folder is a user's source.
type Folder struct {
	// Path is how messages name the folder.
	Path string
	FS   fs.FS
}

// A File is one source file, as a release stores it.
type File struct {
	Name string
	// Path is relative to a source's top, in lower case.
	Path string
	// Text is UTF-8 with LF line ends.
	Text []byte
	// Custom is set unless the file is built in, or equal to the built-in one.
	Custom bool
	// OnRequest marks a built-in file that a user's whole library lacks. It is played only if it is named.
	OnRequest bool

	// ShownPath is how messages name the file.
	ShownPath string
	// replaces is the built-in file of the same name, or nil.
	replaces *File
	// copied marks a built-in file that a source has too, unchanged.
	copied bool
	toml   *tomlfile.File
}

// HasBuiltInName reports whether the file is built in, or replaces one that is.
func (f *File) HasBuiltInName() bool { return !f.Custom || f.replaces != nil }

// Problem describes something about one of the file's top-level keys.
func (f *File) Problem(key, message string) tomlfile.Problem {
	return f.toml.Root().Problem(key, message)
}

// Sound reports whether no mistake has been found in the file.
func (f *File) Sound() bool { return len(f.toml.Problems()) == 0 }

//go:embed starter
var starter embed.FS

// A Kit is some source files for a user to start from, by path.
type Kit map[string][]byte

// Starter returns one company, and one family of each suite.
func Starter() Kit { return KitOf(lo.Must(fs.Sub(starter, "starter"))) }

// KitOf returns all the files in the folders of a source that is in memory.
func KitOf(from fs.FS) Kit {
	kit := Kit{}
	for _, path := range lo.Must(fs.Glob(from, "*/*"+extension)) {
		kit[path] = lo.Must(fs.ReadFile(from, path))
	}
	return kit
}

// BuiltInKit returns the built-in files of these names, such as "templates/lookup", in a locale's language.
func BuiltInKit(locale string, names []string) (Kit, error) {
	library := hearsay.SourcesIn(lang.Of(locale))
	// An arm cannot be replaced, so a copy of one would only be refused.
	known, kit := lookAlikes(library), Kit{}
	for _, name := range names {
		path := strings.TrimSuffix(strings.ToLower(filepath.ToSlash(name)), extension) + extension
		if !slices.Contains(known, path) {
			return nil, errors.New(Unknown("built-in file", path, known))
		}
		kit[path] = lo.Must(fs.ReadFile(library, path))
	}
	return kit, nil
}

// Write puts all the files into a folder, or none, and returns where they are. It replaces no file.
func (k Kit) Write(dir string) ([]string, error) {
	paths := lists.Keys(k)
	targets := lists.Map(paths, func(path string) string { return filepath.Join(dir, path) })
	for _, target := range targets {
		if _, err := os.Lstat(target); err == nil {
			return nil, fmt.Errorf("%s exists, so nothing was written; move it, or give another folder", target)
		}
	}
	var batch textfile.Batch
	defer batch.Discard()
	for i, target := range targets {
		fill := func(w io.Writer) error {
			_, err := w.Write(k[paths[i]])
			return err
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), batch.Write(target, fill)); err != nil {
			return nil, err
		}
	}
	return targets, batch.Commit()
}
