package runfolder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"sync"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

// A ChatFile is a chats file as it stood when it was opened, so that every
// pass over it sees the same lines.
type ChatFile struct {
	// Torn reports that the file ends in part of a line, which is not read.
	Torn bool
	file *os.File
	size int64 // without the torn line
}

// A Line is a chat and its place in the file.
type Line struct {
	Number int
	Chat   *chat.Chat
}

// OpenChats opens a file in the shape of chats.jsonl.
func OpenChats(path string) (*ChatFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &ChatFile{file: file}
	if err := f.findEnd(); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Close closes the file.
func (f *ChatFile) Close() error { return f.file.Close() }

func (f *ChatFile) lines() iter.Seq2[textfile.Line, error] {
	return textfile.Lines(io.NewSectionReader(f.file, 0, f.size), chat.MaxLineBytes)
}

// Chats yields the lines whose numbers are wanted. It stops after the first
// error, which names the file and the line.
func (f *ChatFile) Chats(wanted func(number int) bool) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for line, err := range f.lines() {
			if err != nil {
				yield(Line{}, fmt.Errorf("%s: %w", f.file.Name(), err))
				return
			}
			if !wanted(line.Number) {
				continue
			}
			played, err := chat.Parse(line.Text)
			if err != nil {
				yield(Line{}, f.notAChat(line.Number, err))
				return
			}
			if !yield(Line{Number: line.Number, Chat: played}, nil) {
				return
			}
		}
	}
}

func (f *ChatFile) notAChat(number int, cause error) error {
	return fmt.Errorf("%s: line %d is not a chat: %w", f.file.Name(), number, cause)
}

// replacedLines returns the numbers of the lines whose key comes again later.
func (f *ChatFile) replacedLines() (map[int]bool, error) {
	latest, replaced := map[chat.Key]int{}, map[int]bool{}
	for line, err := range f.lines() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.file.Name(), err)
		}
		key, err := keyOf(line.Text)
		if err != nil {
			return nil, f.notAChat(line.Number, err)
		}
		if earlier, ok := latest[key]; ok {
			replaced[earlier] = true
		}
		latest[key] = line.Number
	}
	return replaced, nil
}

// keyOf reads only the start of a line that begins with its key, as ours do.
func keyOf(line []byte) (chat.Key, error) {
	if head, _, ok := bytes.Cut(line, []byte(`,"messages":`)); ok {
		key := chat.Key{Repeat: -1}
		err := json.Unmarshal(append(bytes.Clone(head), '}'), &key)
		if err == nil && key.ID != "" && key.Agent != "" && key.Arm != "" && key.Repeat >= 0 {
			return key, nil
		}
	}
	played, err := chat.Parse(line)
	if err != nil {
		return chat.Key{}, err
	}
	return played.Key, nil
}

// findEnd finds where the whole lines end.
func (f *ChatFile) findEnd() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("not a regular file; give a file like a run's %s", ChatsFile)
	}
	f.size, err = chat.WholeLines(f.file, info.Size())
	f.Torn = f.size < info.Size()
	return err
}

// PickCases reads only the cases at the wanted positions, counted from 0 in the order of [Folder.Cases].
func (f *Folder) PickCases(wanted map[int]bool) (map[string]*dataset.Case, error) {
	byID := map[string]*dataset.Case{}
	for c, err := range casesAt(f.Dir, func(position int) bool { return wanted[position] }) {
		if err != nil {
			return nil, err
		}
		byID[c.ID] = c
	}
	return byID, nil
}

// PickChats reads only the chats with the wanted keys. As in [Folder.Chats], a key's last line counts.
func (f *Folder) PickChats(wanted map[chat.Key]bool) (map[chat.Key]*chat.Chat, error) {
	byKey := map[chat.Key]*chat.Chat{}
	if len(wanted) == 0 {
		return byKey, nil
	}
	file, err := OpenChats(f.path(ChatsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for line, err := range file.lines() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.path(ChatsFile), err)
		}
		key, err := keyOf(line.Text)
		if err == nil && wanted[key] {
			byKey[key], err = chat.Parse(line.Text)
		}
		if err != nil {
			return nil, file.notAChat(line.Number, err)
		}
	}
	return byKey, nil
}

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
	var first [1]byte // a BOM of UTF-16 starts with a byte that UTF-8 never has
	if _, err := file.ReadAt(first[:], 0); err == nil && first[0] >= 0xFE {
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
