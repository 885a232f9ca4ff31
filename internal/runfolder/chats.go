package runfolder

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// Chats yields the last line of each key, in the order of the file, and drops
// a torn last line. It stops after the first error.
func (f *Folder) Chats() iter.Seq2[*chat.Chat, error] {
	return f.chats(func(chat.Key) bool { return true })
}

// PickChats reads only the chats with the wanted keys.
func (f *Folder) PickChats(wanted map[chat.Key]bool) (map[chat.Key]*chat.Chat, error) {
	chats := f.chats(func(key chat.Key) bool { return wanted[key] })
	return collect(chats, func(played *chat.Chat) chat.Key { return played.Key })
}

func (f *Folder) chats(wanted func(chat.Key) bool) iter.Seq2[*chat.Chat, error] {
	return func(yield func(*chat.Chat, error) bool) {
		file, err := os.Open(f.path(ChatsFile))
		if errors.Is(err, fs.ErrNotExist) {
			return // stopped before its first chat
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		lines, latest, err := latestLines(file, wanted)
		if err != nil {
			yield(nil, fmt.Errorf("%s: %w", file.Name(), err))
			return
		}
		parse := lo.Ternary(f.ownLines, parseOwn, parseStored)
		isLatest := func(line textfile.Line) bool { return latest[line.Number] }
		decodeLines(file.Name(), lines, chat.MaxLineBytes, isLatest, parse, yield)
	}
}

// latestLines returns the file's whole lines as they stand now, and the number of each wanted key's last.
func latestLines(file *os.File, wanted func(chat.Key) bool) (io.Reader, map[int]bool, error) {
	size, err := wholeLines(file)
	if err != nil {
		return nil, nil, err
	}
	byKey, latest := map[chat.Key]int{}, map[int]bool{}
	for line, err := range textfile.Lines(io.NewSectionReader(file, 0, size), chat.MaxLineBytes) {
		key, keyErr := keyOf(line)
		if err := cmp.Or(err, keyErr); err != nil {
			return nil, nil, err
		}
		if wanted(key) {
			delete(latest, byKey[key])
			byKey[key], latest[line.Number] = line.Number, true
		}
	}
	return io.NewSectionReader(file, 0, size), latest, nil
}

func wholeLines(file *os.File) (size int64, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return chat.WholeLines(file, info.Size())
}

// keyOf reads only the start of a line that begins with its key, as ours do.
func keyOf(line textfile.Line) (chat.Key, error) {
	if head, _, ok := bytes.Cut(line.Text, []byte(`,"messages":`)); ok {
		key := chat.Key{Repeat: -1}
		err := textfile.DecodeJSON(append(bytes.Clone(head), '}'), &key)
		if err == nil && key.ID != "" && key.Agent != "" && key.Arm != "" && key.Repeat >= 0 {
			return key, nil
		}
	}
	played, err := parseStored(line)
	if err != nil {
		return chat.Key{}, err
	}
	return played.Key, nil
}

func parseStored(line textfile.Line) (*chat.Chat, error) {
	played, err := chat.Parse(line.Text)
	if err != nil {
		return nil, fmt.Errorf("line %d is not a chat: %w", line.Number, err)
	}
	Migrate(played)
	return played, nil
}

// parseOwn reads a line that was encoded from a chat that was played or parsed, and so has no dialect to look for.
func parseOwn(line textfile.Line) (*chat.Chat, error) {
	played, d := new(chat.Chat), &fastDecoder{rest: line.Text}
	if d.value(reflect.ValueOf(played).Elem()); d.failed {
		return parseStored(line)
	}
	return played, nil
}

// Migrate brings a stored chat up to date. Up to version 2.0.0, a program's log followed the error.
func Migrate(played *chat.Chat) { played.Error, _, _ = strings.Cut(played.Error, "; its stderr:\n") }

// A chat survives the death of the process as soon as it is appended, and a
// power cut after this long. Syncing each would cost more than playing it.
const syncDelay = time.Second

// A Log appends to a run's chats.jsonl. It is safe for concurrent use.
type Log struct {
	file      *os.File
	syncIsDue atomic.Bool

	mu  sync.Mutex
	err error // the first failure: nothing may follow a torn line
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
	if err := w.seekNewLine(file); err != nil {
		file.Close()
		return nil, err
	}
	return &Log{file: file}, nil
}

// seekNewLine cuts off a torn line, and moves to the start of a new line at the file's end.
func (w *Writer) seekNewLine(file *os.File) error {
	size, err := wholeLines(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name(), err)
	}
	// The BOM of UTF-16 starts with a byte that UTF-8 never has.
	var first, last [1]byte
	if _, err := file.ReadAt(first[:], 0); err == nil && first[0] >= 0xFE {
		return errors.New(file.Name() + " was saved as UTF-16, so nothing can be added to it; save it as UTF-8")
	}
	w.ownLines = w.ownLines || size == 0
	if err := file.Truncate(size); err != nil || size == 0 {
		return err
	}
	if _, err := file.Seek(-1, io.SeekEnd); err != nil {
		return err
	}
	if _, err = file.Read(last[:]); err == nil && last[0] != '\n' {
		_, err = file.WriteString("\n")
	}
	return err
}

// Append writes a chat with one call to the system.
func (l *Log) Append(played *chat.Chat) error {
	line := jsontree.Line(played)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		_, l.err = l.file.Write(line)
	}
	if !l.syncIsDue.Swap(true) {
		time.AfterFunc(syncDelay, l.sync)
	}
	return l.err
}

func (l *Log) sync() {
	l.syncIsDue.Store(false)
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
	return cmp.Or(l.err, l.file.Sync(), l.file.Close())
}
