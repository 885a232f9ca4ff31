package chat

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/textfile"
)

const (
	// maxDocumentBytes limits a harness's log that is one JSON object, which has to be read whole.
	maxDocumentBytes = 512 << 20
	// headBytes is enough of a file to tell its form.
	headBytes = 64 << 10
)

// A Log is a file of chats as it stood when it was opened, so that every pass sees the same ones.
type Log struct {
	// Gaps says what a verdict needs and the file lacks.
	Gaps    []string
	file    *os.File
	size    int64
	entries entries
	// agent and arm are what the log says of all its chats.
	agent, arm string
}

// entries visits a log's entries until visit returns false. An error means that the rest cannot be read.
type entries func(visit func(Entry) bool) error

// An Entry is one chat of a log, not yet parsed. It owns its bytes, so any goroutine may parse it.
type Entry struct {
	// Place names the chat in its file, as "line 3" does.
	File, Place string
	// Size is in bytes.
	Size int
	// Torn marks a last line that stops halfway, as a writer that died leaves it. It cannot be parsed.
	Torn bool

	data []byte
	// err says why the entry cannot be read.
	err error
	log *Log
	// span and parent are ids, if the entry is a span of a trace.
	span, parent string
}

// Chat parses the entry for scoring, as [Parse] does. An error names the file and the place.
func (e Entry) Chat() (*Chat, error) {
	played, err := parseEntry(e, Parse)
	if err == nil {
		played.Agent, played.Arm = cmp.Or(e.log.agent, played.Agent), cmp.Or(e.log.arm, played.Arm)
	}
	return played, err
}

// Recording parses the entry as [ParseRecording] does. An error names the file and the place.
func (e Entry) Recording() (*Recording, error) { return parseEntry(e, ParseRecording) }

func parseEntry[T any](e Entry, parse func([]byte) (*T, error)) (parsed *T, err error) {
	if err = e.err; err == nil {
		parsed, err = parse(e.data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s is not a chat: %w", e.File, e.Place, err)
	}
	return parsed, nil
}

// OpenLog tells a log's form by its content: chats or spans as JSON lines, as JSON values
// one after another or as one list; a log of Inspect; or a run of Kaggle Benchmarks.
func OpenLog(path string) (*Log, error) {
	// Opening a pipe could wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file; save the chats to a file, and give that", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	l := &Log{file: file}
	if err := l.open(); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

func (l *Log) open() (err error) {
	if l.size, err = l.file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(textfile.NewReader(l.reader()), headBytes))
	if err != nil {
		return err
	}
	head = bytes.TrimSpace(head)
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	first := gjson.Get("["+string(head), "0") // the first value, or as much of it as is there
	switch firstLine = bytes.TrimSpace(firstLine); {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return l.openEval()
	case first.Get("eval.task").Exists():
		return openDocument(l, l.openInspectJSON)
	case first.Get("taskVersion").IsObject():
		return openDocument(l, l.openKaggleRun)
	case first.IsArray() && !isMessage(first.Get("0")):
		l.entries = l.values(true)
		first = first.Get("0")
	case string(firstLine) == "{", string(firstLine) == "[":
		l.entries = l.values(false)
	default:
		l.entries = l.lines
	}
	if isTrace(objectOf(first)) {
		l.entries = chatsOfSpans(l.entries)
	}
	return nil
}

func isMessage(value gjson.Result) bool {
	entry := unwrapMessage(objectOf(value))
	return entry.has("role") || roles[plainName(entry.text("type"))] != "" && !isTrace(entry)
}

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }

func (l *Log) reader() io.Reader { return io.NewSectionReader(l.file, 0, l.size) }

// Entries yields the log's chats in order, and may be called again. An
// error means that the rest of the file cannot be read, and ends the sequence.
func (l *Log) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		err := l.entries(func(entry Entry) bool {
			entry.log, entry.File, entry.Size = l, l.file.Name(), len(entry.data)
			return yield(entry, nil)
		})
		if err != nil {
			yield(Entry{}, fmt.Errorf("%s: %w", l.file.Name(), err))
		}
	}
}

// entriesOf makes an entry of each item, when that is reached.
func entriesOf[T any](items []T, entry func(i int, item T) Entry) entries {
	return func(visit func(Entry) bool) error {
		for i, item := range items {
			if !visit(entry(i, item)) {
				break
			}
		}
		return nil
	}
}

func (l *Log) lines(visit func(Entry) bool) error {
	whole, err := WholeLines(l.file, l.size)
	if err != nil {
		return err
	}
	for line, err := range textfile.Lines(io.NewSectionReader(l.file, 0, whole), MaxLineBytes) {
		if err != nil || !visit(Entry{Place: fmt.Sprintf("line %d", line.Number), data: bytes.Clone(line.Text)}) {
			return err
		}
	}
	if whole < l.size {
		visit(Entry{Place: "the last line", Torn: true, err: errors.New("it is cut short")})
	}
	return nil
}

// WholeLines returns the size of a file of JSON lines without a last line that
// stops halfway. A line that is whole but wrong is counted.
func WholeLines(file io.ReaderAt, size int64) (int64, error) {
	block := make([]byte, 64<<10)
	// UTF-16, whose BOM starts with a byte that UTF-8 never has, comes from an editor and not from a writer that died.
	if n, _ := file.ReadAt(block[:1], 0); n == 0 || block[0] >= 0xFE {
		return size, nil
	}
	start := size
	for newline := -1; newline < 0 && start > 0; start += int64(newline + 1) {
		if size-start > MaxLineBytes {
			return 0, fmt.Errorf("its last line is longer than the limit of %s; the file must hold one JSON object a line",
				textfile.Size(MaxLineBytes))
		}
		block = block[:min(int64(len(block)), start)]
		start -= int64(len(block))
		if _, err := file.ReadAt(block, start); err != nil {
			return 0, err
		}
		newline = bytes.LastIndexByte(block, '\n')
	}
	tail := make([]byte, size-start)
	if _, err := file.ReadAt(tail, start); err != nil && len(tail) > 0 {
		return 0, err
	}
	// A power cut can leave zeros in place of the last write.
	written := bytes.TrimRight(tail, "\x00")
	err := json.NewDecoder(bytes.NewReader(written)).Decode(new(json.RawMessage))
	if errors.Is(err, io.ErrUnexpectedEOF) || len(written) < len(tail) && (err == nil || len(written) == 0) {
		return start, nil
	}
	return size, nil
}

// values reads JSON values that may each take many lines. With inLists, they are the items of the file's lists.
func (l *Log) values(inLists bool) entries {
	return func(visit func(Entry) bool) error {
		limited := &io.LimitedReader{R: bufio.NewReader(textfile.NewReader(l.reader())), N: MaxLineBytes}
		decoder := json.NewDecoder(limited)
		for number := 1; ; number++ {
			switch value, err := nextValue(decoder, inLists); {
			case err != nil && limited.N == 0:
				return fmt.Errorf("item %d passes the limit of %s; split it", number, textfile.Size(MaxLineBytes))
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return fmt.Errorf("at item %d, %w", number, damaged(err))
			case !utf8.Valid(value): // no pattern would find a name or a currency sign in it
				return fmt.Errorf("item %d is not valid UTF-8; save the file as UTF-8", number)
			case !visit(Entry{Place: fmt.Sprintf("item %d", number), data: value}):
				return nil
			}
			limited.N = MaxLineBytes
		}
	}
}

// nextValue steps over the brackets of lists, if it is to read their items. It returns io.EOF only at a proper end.
func nextValue(decoder *json.Decoder, inLists bool) (value json.RawMessage, err error) {
	for isFirst := decoder.InputOffset() == 0; inLists && (isFirst || !decoder.More()); isFirst = false {
		if !isFirst {
			if _, err := decoder.Token(); err != nil {
				return nil, io.ErrUnexpectedEOF
			}
		}
		if token, err := decoder.Token(); token != json.Delim('[') {
			return nil, cmp.Or(err, errors.New("something other than a list follows the list"))
		}
	}
	err = decoder.Decode(&value)
	if inLists && errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return value, err
}

// openDocument opens a harness's log that is one JSON document.
func openDocument[T any](l *Log, open func(document T) error) error {
	if l.size > maxDocumentBytes {
		return fmt.Errorf("larger than the limit of %s; split it, or write it as .eval", textfile.Size(maxDocumentBytes))
	}
	text, err := textfile.ReadAll(l.reader(), maxDocumentBytes)
	if err != nil {
		return err
	}
	var document T
	if err := json.Unmarshal(text, &document); err != nil {
		return damaged(err)
	}
	return open(document)
}

func damaged(cause error) error {
	return fmt.Errorf("the log is damaged or cut short (%w); copy or download it again", cause)
}
