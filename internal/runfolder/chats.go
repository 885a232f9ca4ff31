package runfolder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"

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
