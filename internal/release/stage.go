package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/suite"
)

// A stage that is younger than staleAfter may belong to a build that is about to lock it.
const staleAfter = time.Minute

var stageName = regexp.MustCompile(`^\.(.+)\.building$`)

// A stage is a hidden folder beside a release's place, in which the next
// release is written before it takes that place.
type stage struct {
	shown string // the release's folder, as the user named it
	dest  string // its real path
	dir   string // the hidden folder
	lock  *flock.Flock
}

func (s *stage) next() string     { return filepath.Join(s.dir, "next") }
func (s *stage) previous() string { return filepath.Join(s.dir, "previous") }

func newStage(dir string) (*stage, error) {
	dest, err := filepath.Abs(dir)
	if err == nil {
		dest, err = textfile.FollowLinks(dest)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give another --out", dir, err)
	}
	const separator = string(filepath.Separator)
	here, _ := os.Getwd()
	if here, _ = textfile.FollowLinks(here); strings.HasPrefix(here+separator, dest+separator) {
		return nil, fmt.Errorf("%s holds the working folder, and a release replaces its folder whole; "+
			"give --out a folder of its own", dir)
	}
	clearStaleStages(filepath.Dir(dest))
	s, err := lockStage(dir, dest)
	if err != nil {
		return nil, err
	}
	leftoverErr := s.clear()     // a killed build may have left something
	_, refusal := s.usersFiles() // a folder that install would refuse is refused before the work
	if err := cmp.Or(leftoverErr, refusal, os.Mkdir(s.next(), 0o777)); err != nil {
		s.close()
		return nil, err
	}
	// The new folder is no more open than the old from the start.
	s.keepAccess(".")
	return s, nil
}

func lockStage(shown, dest string) (*stage, error) {
	hidden := "." + filepath.Base(dest) + ".building"
	s := &stage{shown: shown, dest: dest, dir: filepath.Join(filepath.Dir(dest), hidden)}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write beside %s (%w); give --out a folder inside one that you can write to",
			shown, err)
	}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	locked, err := s.lock.TryLock()
	// A build that was ending may have removed the file just as it was locked. SameFile is false for nil.
	held, _ := s.lock.Stat()
	named, _ := os.Stat(s.lock.Path())
	if !locked || !os.SameFile(held, named) {
		s.lock.Close()
		return nil, cmp.Or(err, fmt.Errorf("another build is writing %s; wait for it, or give another --out", shown))
	}
	return s, nil
}

// clearStaleStages clears up after the killed builds of every release in a folder.
func clearStaleStages(parent string) {
	entries, _ := os.ReadDir(parent) // it need not exist yet
	for _, entry := range entries {
		match := stageName.FindStringSubmatch(entry.Name())
		if match == nil || !entry.IsDir() {
			continue
		}
		lock, err := os.Stat(filepath.Join(parent, entry.Name(), "lock"))
		if err != nil || time.Since(lock.ModTime()) < staleAfter {
			continue
		}
		// A build that is still running holds its lock.
		if stale, err := lockStage(match[1], filepath.Join(parent, match[1])); err == nil {
			stale.close()
		}
	}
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
	names, err := s.usersFiles()
	if err != nil {
		return err
	}
	// Links keep the user's files from ever being in the stage alone.
	for _, name := range names {
		if err := link(filepath.Join(s.dest, name), filepath.Join(s.next(), name)); err != nil {
			return fmt.Errorf("%s is no part of the release there, and cannot be kept beside the new one (%w); "+
				"move it, or give another --out", filepath.Join(s.shown, name), err)
		}
	}
	err = fs.WalkDir(os.DirFS(s.next()), ".", func(name string, _ fs.DirEntry, err error) error {
		s.keepAccess(name)
		return err
	})
	if err != nil || exchange(s.next(), s.dest) == nil {
		return err
	}
	if err := os.Rename(s.dest, s.previous()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot replace %s (%w); give --out a folder inside it", s.shown, err)
	}
	return os.Rename(s.next(), s.dest)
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
		// A person may have put work into a text.
		if isSource(file.Path) || slices.Contains([]string{CardFile, view.NotebookFile, view.PreviewFile}, file.Path) {
			if err := verifyFile(root, file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s was edited after its release was built; "+
					"move or delete it, or give another --out", filepath.Join(s.shown, file.Path))
			}
		} else if !slices.Contains(append(lists.Map(suite.Names(), view.SuiteTable), requiredFiles...), file.Path) {
			continue // no build writes such a file, whatever the manifest says
		}
		built[file.Path], built[path.Dir(file.Path)] = true, true
	}
	return built, nil
}

// keepAccess gives a staged file or folder the mode and group of the one that it replaces, if there is one.
func (s *stage) keepAccess(name string) {
	previous, errPrevious := os.Lstat(filepath.Join(s.dest, name))
	next, errNext := os.Lstat(filepath.Join(s.next(), name))
	if errPrevious != nil || errNext != nil || next.Mode().Type() != previous.Mode().Type() || next.Mode()&fs.ModeSymlink != 0 {
		return
	}
	mode := previous.Mode()
	if mode.IsDir() {
		mode |= 0o700 // or the next build could not clear it away
	}
	textfile.KeepAccess(filepath.Join(s.next(), name), previous, mode)
}
