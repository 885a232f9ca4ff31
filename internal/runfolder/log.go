package runfolder

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/chat"
)

// A chat survives the death of the process as soon as it is appended, and a
// power cut after this long. Syncing each would cost more than playing it.
const syncDelay = time.Second

// A Log appends to a run's chats.jsonl. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	file    *os.File
	pending *time.Timer // the next sync, if one is due
	err     error       // the first failure: nothing may follow a torn line
}

// OpenLog cuts a torn last line off chats.jsonl, and opens it for appending.
// It removes verdicts.jsonl, which would be out of date after the first chat.
func (w *Writer) OpenLog() (*Log, error) {
	if err := os.Remove(w.path(VerdictsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := os.OpenFile(w.path(ChatsFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err := seekNewLine(file); err != nil {
		file.Close()
		return nil, err
	}
	return &Log{file: file}, nil
}

// seekNewLine cuts off a torn line, and moves to the start of a new line at the file's end.
func seekNewLine(file *os.File) error {
	chats := ChatFile{file: file}
	if err := chats.findEnd(); err != nil {
		return err
	}
	if chats.isUTF16() {
		return errors.New(file.Name() + " was saved as UTF-16, so nothing can be added to it; save it as UTF-8")
	}
	if err := file.Truncate(chats.size); err != nil || chats.size == 0 {
		return err
	}
	var last [1]byte
	if _, err := file.Seek(chats.size-1, io.SeekStart); err != nil {
		return err
	}
	if _, err := file.Read(last[:]); err != nil || last[0] == '\n' {
		return err
	}
	_, err := file.WriteString("\n")
	return err
}

// Append writes the chats with one call to the system.
func (l *Log) Append(chats ...*chat.Chat) error {
	var lines bytes.Buffer
	encoder := jsonstring.NewEncoder(&lines)
	for _, played := range chats {
		if err := encoder.Encode(played); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		_, l.err = l.file.Write(lines.Bytes())
	}
	if l.pending == nil {
		l.pending = time.AfterFunc(syncDelay, l.sync)
	}
	return l.err
}

func (l *Log) sync() {
	l.mu.Lock()
	l.pending = nil
	l.mu.Unlock()
	if err := l.file.Sync(); err != nil && !errors.Is(err, os.ErrClosed) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.err = err
	}
}

// Close syncs and closes the file, and returns the first failure that the log met.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending != nil {
		l.pending.Stop()
	}
	err := errors.Join(l.file.Sync(), l.file.Close())
	l.err = cmp.Or(l.err, err)
	return l.err
}
