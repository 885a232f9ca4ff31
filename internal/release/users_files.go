package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release/card"
	"example.com/hearsay/internal/release/notebook"
	"example.com/hearsay/internal/release/preview"
	"example.com/hearsay/internal/suite"
)

// keepUsersFiles links the user's files into the new release, so that they are never in the stage alone.
func (s *stage) keepUsersFiles() error {
	names, err := s.usersFiles()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := link(filepath.Join(s.dest, name), filepath.Join(s.next(), name)); err != nil {
			return fmt.Errorf("%s is no part of the release there, and cannot be kept beside the new one (%w); "+
				"move it, or give another --out", filepath.Join(s.shown, name), err)
		}
	}
	return nil
}

func link(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return os.MkdirAll(to, info.Mode().Perm()|0o700)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	return os.Link(from, to)
}

// usersFiles lists what the destination holds that no release put there. It
// refuses a folder that is not a release, and one whose texts were edited.
func (s *stage) usersFiles() ([]string, error) {
	root, err := os.OpenRoot(s.dest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a folder that can be read (%w); give another --out",
			s.shown, errors.Unwrap(err))
	}
	defer root.Close()
	ours, err := s.builtFiles(root)
	if err != nil {
		return nil, err
	}
	var theirs []string
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." || ours[name] {
			return err
		}
		if len(ours) == 0 && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("%s holds %s and no release that this version can read; give --out a new or empty folder",
				s.shown, name)
		}
		theirs = append(theirs, name)
		return nil
	})
	return theirs, err
}

// builtFiles returns the files and folders that a build put in the destination, or none if it holds no release.
func (s *stage) builtFiles(root *os.Root) (map[string]bool, error) {
	manifest, _ := readManifest(root) // whatever is wrong with it, this is no release to replace
	if manifest == nil {
		return nil, nil
	}
	built := map[string]bool{dataset.ManifestFile: true}
	for _, file := range slices.Concat(manifest.Files, manifest.Sources) {
		if !isEditable(file.Path) && !isData(file.Path) {
			continue // no build writes such a file, whatever the manifest says
		}
		if isEditable(file.Path) && wasEdited(root, file) {
			return nil, fmt.Errorf("%s was edited after its release was built; "+
				"move or delete it, or give another --out", filepath.Join(s.shown, file.Path))
		}
		built[file.Path] = true
		built[path.Dir(file.Path)] = true
	}
	return built, nil
}

// isEditable reports whether a release's file is one into which a person may have put work.
func isEditable(name string) bool {
	return isSource(name) || name == cardFile || name == notebook.File || name == preview.File
}

func isData(name string) bool {
	isItsTable := func(s *suite.Suite) bool { return card.SuiteTable(s.Name) == name }
	return slices.Contains(requiredFiles, name) || slices.ContainsFunc(suite.All(), isItsTable)
}

func wasEdited(root *os.Root, file dataset.File) bool {
	_, err := verifyFile(root, file)
	return err != nil && !errors.Is(err, fs.ErrNotExist)
}
