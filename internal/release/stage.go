package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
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
	dest, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if holdsWorkingFolder(dest) {
		return nil, fmt.Errorf("%s holds the working folder, and a release replaces its folder whole; "+
			"give --out a folder of its own", dir)
	}
	clearStaleStages(filepath.Dir(dest))
	s, err := lockStage(dir, dest)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(); err != nil {
		s.close()
		return nil, err
	}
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
	if !locked || !s.holdsCurrentLock() {
		s.lock.Close()
		return nil, cmp.Or(err, fmt.Errorf("another build is writing %s; wait for it, or give another --out", shown))
	}
	return s, nil
}

// prepare clears what a killed build left, and makes the new folder no more open than the old from the start.
func (s *stage) prepare() error {
	if err := s.clear(); err != nil {
		return err
	}
	// A folder that install would refuse is refused before the work.
	if _, err := s.usersFiles(); err != nil {
		return err
	}
	if err := os.Mkdir(s.next(), 0o777); err != nil {
		return err
	}
	keepAccess(s.dest, s.next())
	return nil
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
		name := match[1]
		// A build that is still running holds its lock.
		if stale, err := lockStage(name, filepath.Join(parent, name)); err == nil {
			stale.close()
		}
	}
}

// holdsCurrentLock is false if a build that was ending removed the file just as it was locked.
func (s *stage) holdsCurrentLock() bool {
	held, _ := s.lock.Stat() // SameFile is false for a file that is not there
	named, _ := os.Stat(s.lock.Path())
	return os.SameFile(held, named)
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
	if err := s.keepUsersFiles(); err != nil {
		return err
	}
	if err := keepAllAccess(s.dest, s.next()); err != nil {
		return err
	}
	if err := exchange(s.next(), s.dest); err == nil {
		return nil
	}
	if err := os.Rename(s.dest, s.previous()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot replace %s (%w); give --out a folder inside it", s.shown, err)
	}
	return os.Rename(s.next(), s.dest)
}
