package textfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
)

// maxLinks is where Linux, too, takes a chain of links for a loop.
const maxLinks = 40

var temporaryName = regexp.MustCompile(`^\.(.+)\.[0-9]+\.tmp$`)

// Write replaces the file at path with what fill writes. On any error the
// previous file stays as it was. A new file obeys the umask. A file that is
// replaced keeps its mode and group, and a link keeps pointing at it.
func Write(path string, fill func(io.Writer) error) error {
	var batch Batch
	defer batch.Discard()
	if err := batch.Write(path, fill); err != nil {
		return err
	}
	return batch.Commit()
}

// A Batch replaces several files, but none before all of them are written.
type Batch struct {
	moves []move
}

type move struct{ temporary, target string }

// Write prepares the new content of the file at path.
func (b *Batch) Write(path string, fill func(io.Writer) error) error {
	previous, _ := os.Stat(path) // nil for a new file; any other fault shows when we create it
	if previous != nil && !previous.Mode().IsRegular() {
		return writeInPlace(path, fill)
	}
	target, err := FollowLinks(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	removeStale(target)
	file, err := createBeside(target, previous)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer file.Close()
	b.moves = append(b.moves, move{temporary: file.Name(), target: target})
	if err := fillBuffered(file, path, fill); err != nil {
		return err
	}
	return cannotWrite(path, cmp.Or(file.Sync(), file.Close()))
}

// Commit puts the files in place, in the order in which they were written.
func (b *Batch) Commit() error {
	for _, m := range b.moves {
		if err := os.Rename(m.temporary, m.target); err != nil {
			return cannotWrite(m.target, err)
		}
	}
	b.moves = nil
	return nil
}

// Discard removes whatever has not been committed.
func (b *Batch) Discard() {
	for _, m := range b.moves {
		_ = os.Remove(m.temporary) // the next write clears what is left
	}
	b.moves = nil
}

// writeInPlace serves a device or a pipe, such as /dev/stdout, which must not be replaced.
func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer file.Close()
	return fillBuffered(file, path, fill)
}

func fillBuffered(file *os.File, path string, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 256<<10)
	err := fill(buffered)
	// Flush repeats the first failed write, which is then the cause of fill's error.
	return cmp.Or(cannotWrite(path, buffered.Flush()), err)
}

// FollowLinks returns the file or folder that path stands for, which need not exist.
func FollowLinks(path string) (string, error) {
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if errors.Is(err, fs.ErrNotExist) {
			return filepath.Clean(path), nil
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		next, _ := os.Readlink(path) // "" for anything but a link
		next = strings.TrimSuffix(next, "/")
		switch {
		case next == "":
			return path, nil
		case filepath.IsAbs(next):
			path = next
		default:
			// Join would resolve ".." in the text, and not on the disk.
			path = folder + string(filepath.Separator) + next
		}
	}
	return "", errors.New("its links form a loop")
}

// removeStale removes what a killed process left of an earlier write to target.
func removeStale(target string) {
	folder := filepath.Dir(target)
	entries, _ := os.ReadDir(folder) // a folder may be writable and not readable
	for _, entry := range entries {
		match := temporaryName.FindStringSubmatch(entry.Name())
		if match != nil && match[1] == filepath.Base(target) {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // it may be another user's
		}
	}
}

func createBeside(target string, previous fs.FileInfo) (*os.File, error) {
	name := fmt.Sprintf(".%s.%d.tmp", filepath.Base(target), rand.Uint32())
	mode := fs.FileMode(0o666)
	if previous != nil {
		mode = previous.Mode().Perm()
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(target), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && previous != nil {
		KeepAccess(file.Name(), previous, mode)
	}
	return file, err
}

// cannotWrite names the user's file in place of the temporary one. It returns nil for nil.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// KeepAccess gives a new file or folder a mode, whatever the umask, and the group of the one that it replaces.
func KeepAccess(path string, previous fs.FileInfo, mode fs.FileMode) {
	// Only the Unix systems have this field, in a type that the others lack.
	if group := reflect.Indirect(reflect.ValueOf(previous.Sys())).FieldByName("Gid"); group.IsValid() && group.CanUint() {
		_ = os.Lchown(path, -1, int(group.Uint())) // only a member of the group may do that
	}
	_ = os.Chmod(path, mode) // some file systems have no modes
}
