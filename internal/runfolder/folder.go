package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

const maxRunBytes = 64 << 20

// A Folder is a run on disk. It may be read while it is still being played.
type Folder struct {
	Dir string
	Run Run
}

// Open reads the run.json of the run in dir.
func Open(dir string) (*Folder, error) {
	path := filepath.Join(dir, RunFile)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; give the run's folder, which holds %s", dir, RunFile)
	}
	text, err := textfile.Read(path, maxRunBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a run: give a folder that `gen run` or `gen score` wrote, which holds %s: %w",
			dir, RunFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir}
	err = json.Unmarshal(text, &f.Run)
	switch {
	case f.Run.Format > Format:
		return nil, fmt.Errorf("%s has format %d and this version reads up to %d; upgrade gen",
			path, f.Run.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); `gen score` can make a new run from the folder's %s",
			path, err, ChatsFile)
	case f.Run.Format < 1:
		return nil, fmt.Errorf("%s has no format number, so this is not a Hearsay run", path)
	}
	return f, nil
}

func (f *Folder) path(name string) string { return filepath.Join(f.Dir, name) }

// Chats yields the last line of each key, in the order of the file, and drops
// a torn last line. It stops after the first error.
func (f *Folder) Chats() iter.Seq2[*chat.Chat, error] {
	return func(yield func(*chat.Chat, error) bool) {
		file, err := OpenChats(f.path(ChatsFile))
		if errors.Is(err, fs.ErrNotExist) {
			return // stopped before its first chat
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		replaced, err := file.replacedLines()
		if err != nil {
			yield(nil, err)
			return
		}
		for line, err := range file.Chats(func(number int) bool { return !replaced[number] }) {
			if !yield(line.Chat, err) {
				return
			}
		}
	}
}
