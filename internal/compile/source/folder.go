package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

// maxFiles is the most TOML files that one folder of a source may hold.
const maxFiles = 1000

const extension = ".toml"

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
	dirs := []string{"."}
	if folder != topFolder {
		dirs = nil
		for _, dir := range top {
			if strings.EqualFold(dir.Name(), folder) {
				dirs = append(dirs, dir.Name())
			}
		}
	}
	var entries []Entry
	for _, dir := range dirs {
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
		return nil, fmt.Errorf("%s holds %d TOML files, and the limit is %d; split the source",
			folder, len(entries), maxFiles)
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

// overlooked lists the files near the top of a source that look meant for it
// and that no folder of it reads.
func overlooked(fsys fs.FS, read map[string]bool) []string {
	var paths []string
	// A folder that cannot be listed has been reported already, or is none of ours.
	_ = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || name == "." {
			return nil
		}
		lower := strings.ToLower(name)
		isIgnored := isClutter(path.Base(lower))
		isDeep := strings.Count(name, "/") > 1
		if entry.IsDir() && (isIgnored || isDeep || lower == Arms) {
			return fs.SkipDir
		}
		// Notepad saves coupon.toml as coupon.toml.txt.
		looksLikeTOML := strings.HasSuffix(strings.TrimSuffix(lower, ".txt"), extension)
		if looksLikeTOML && !isIgnored && !read[name] {
			paths = append(paths, name)
		}
		return nil
	})
	return paths
}

// A Folder is a user's source.
type Folder struct {
	// Path is how messages name the folder.
	Path string
	FS   fs.FS
}
