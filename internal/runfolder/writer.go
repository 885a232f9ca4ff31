package runfolder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"example.com/hearsay/internal/base/atomicfile"
	"example.com/hearsay/internal/base/jsonstring"
)

// lockFile stays behind: removing it would let two processes lock two files.
const lockFile = ".lock"

// A Writer holds the only right to write a run folder.
type Writer struct {
	// Folder has the zero Run until the folder has a run.json.
	Folder
	lock *flock.Flock
	// write is atomicfile.Write, or that of a batch.
	write func(path string, fill func(io.Writer) error) error
}

// Lock takes the folder dir, making it if needed. It refuses a folder that
// another process is writing, and one in which a run would replace other files.
func Lock(dir string) (*Writer, error) {
	// Looking first keeps even the lock file out of a folder that is not ours.
	if _, err := Existing(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	w := &Writer{
		Folder: Folder{Dir: dir},
		lock:   flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666)),
		write:  atomicfile.Write,
	}
	locked, err := w.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another process is writing %s; wait for it to end, or give another --out", dir)
	}
	w.Run, err = Existing(dir)
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Existing returns the run in dir, or the zero Run if a new one may be written there.
func Existing(dir string) (Run, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return Run{}, fmt.Errorf("%s is a file; --out takes a folder", dir)
	}
	// Listing the other files first is safe beside a process that is just
	// starting this run, because that writes run.json before them.
	var taken string
	for _, name := range []string{VerdictsFile, CasesFile, ChatsFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			taken = name
		}
	}
	folder, err := Open(dir)
	switch {
	case err == nil:
		return folder.Run, nil
	case !errors.Is(err, fs.ErrNotExist):
		return Run{}, err
	case taken != "":
		return Run{}, fmt.Errorf("%s is not a run, and a run would replace its %s; give another --out", dir, taken)
	}
	return Run{}, nil
}

// Close gives the folder up.
func (w *Writer) Close() error { return w.lock.Close() }

// ReplaceAll lets fill write the run's files through staged. The folder changes
// only once all of them are written, so a full disk leaves it as it was.
func (w *Writer) ReplaceAll(fill func(staged *Writer) error) error {
	var batch atomicfile.Batch
	defer batch.Discard()
	staged := &Writer{Folder: w.Folder, write: batch.Write}
	if err := fill(staged); err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	w.Run = staged.Run
	return nil
}

// SaveRun writes run.json.
func (w *Writer) SaveRun(run Run) error {
	err := w.write(w.path(RunFile), func(out io.Writer) error {
		encoder := jsonstring.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(run)
	})
	if err == nil {
		w.Run = run
	}
	return err
}

// Save writes run.json and then the lines of the groups' cases.
func (w *Writer) Save(run Run, cases *Index, groups []*Group) error {
	if err := w.SaveRun(run); err != nil {
		return err
	}
	return w.write(w.path(CasesFile), func(out io.Writer) error { return cases.copyLines(out, groups) })
}

// Replace writes one of the run's JSONL files whole, with a line for each value that fill adds.
func (w *Writer) Replace(name string, fill func(add func(any) error) error) error {
	return w.write(w.path(name), func(out io.Writer) error { return fill(jsonstring.NewEncoder(out).Encode) })
}
