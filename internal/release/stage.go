package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"example.com/hearsay/dataset"
)

// A stage is a hidden folder beside a release's place, in which the next
// release is written before it takes that place.
type stage struct {
	// shown is the place as the user named it, and dest its real path.
	shown, dest, dir string
	lock             *flock.Flock
}

func (s *stage) next() string     { return filepath.Join(s.dir, "next") }
func (s *stage) previous() string { return filepath.Join(s.dir, "previous") }

func newStage(dir string) (*stage, error) {
	dest, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if here, err := realPath("."); err == nil && strings.HasPrefix(here+string(filepath.Separator), dest+string(filepath.Separator)) {
		return nil, fmt.Errorf("%s holds the working folder, and a release replaces its folder whole; give --out a folder of its own", dir)
	}
	s := &stage{shown: dir, dest: dest, dir: filepath.Join(filepath.Dir(dest), "."+filepath.Base(dest)+".building")}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write beside %s (%w); give --out a folder inside one that you can write to", dir, err)
	}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	if locked, err := s.lock.TryLock(); !locked || !s.holdsCurrentLock() {
		s.lock.Close()
		return nil, cmp.Or(err, fmt.Errorf("another build is writing %s; wait for it, or give another --out", dir))
	}
	// A build that was killed leaves its files here.
	if err = s.clear(); err == nil {
		_, err = s.usersFiles()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// holdsCurrentLock is false if a build that was ending removed the file just as it was locked.
func (s *stage) holdsCurrentLock() bool {
	held, _ := s.lock.Stat() // SameFile is false for a file that is not there
	named, _ := os.Stat(s.lock.Path())
	return os.SameFile(held, named)
}

func realPath(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved, nil
	}
	return absolute, nil
}

// clear empties the stage. If a swap stopped half-way, the previous release goes back first.
func (s *stage) clear() error {
	if _, err := os.Lstat(s.dest); errors.Is(err, fs.ErrNotExist) {
		if err := os.Rename(s.previous(), s.dest); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.RemoveAll(s.next()), os.RemoveAll(s.previous()))
}

// close leaves behind only what it cannot remove, which the next build clears.
func (s *stage) close() {
	_ = s.clear()
	removed := os.Remove(s.lock.Path()) == nil
	_ = s.lock.Unlock()
	if !removed { // Windows removes no file that is open
		os.Remove(s.lock.Path())
	}
	os.Remove(s.dir)
}

// install puts the staged release in place, together with the user's files that are there.
func (s *stage) install() error {
	kept, err := s.usersFiles()
	if err != nil {
		return err
	}
	for _, name := range kept {
		if err := keep(filepath.Join(s.dest, name), filepath.Join(s.next(), name)); err != nil {
			return fmt.Errorf("%s is no part of the release there, and cannot be kept beside the new one (%w); move it, or give another --out", filepath.Join(s.shown, name), err)
		}
	}
	if exchange(s.next(), s.dest) == nil {
		return nil
	}
	if err := os.Rename(s.dest, s.previous()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot replace %s (%w); give --out a folder inside it", s.shown, err)
	}
	return os.Rename(s.next(), s.dest)
}

// keep links a file into the new release, so that it is never in the stage alone.
func keep(from, to string) error {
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
		return nil, fmt.Errorf("%s is not a folder that can be read (%w); give another --out", s.shown, errors.Unwrap(err))
	}
	defer root.Close()
	ours := map[string]bool{}
	manifest, err := readManifest(root)
	if err == nil {
		ours[dataset.ManifestFile] = true
		for _, file := range slices.Concat(manifest.Files, manifest.Sources) {
			inSources := strings.HasPrefix(file.Path, sourcesFolder+"/")
			if file.Path == cardFile || inSources {
				if err := verifyFile(root, file); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return nil, fmt.Errorf("%s was edited after its release was built; move or delete it, or give another --out", filepath.Join(s.shown, file.Path))
				}
			}
			if inSources || slices.Contains(requiredFiles, file.Path) {
				ours[file.Path], ours[filepath.ToSlash(filepath.Dir(file.Path))] = true, true
			}
		}
	}
	var theirs []string
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." || ours[name] {
			return err
		}
		if manifest == nil && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("%s holds %s and no release that this version can read; give --out a new or empty folder", s.shown, name)
		}
		theirs = append(theirs, name)
		return nil
	})
	return theirs, err
}
