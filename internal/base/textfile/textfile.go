// Package textfile reads text as people save it, and writes files whole or not at all. Every reader
// here returns UTF-8 with LF line ends, from UTF-8 or UTF-16 with or without CRLF and a BOM.
package textfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"unicode/utf8"

	fast "github.com/segmentio/encoding/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const saveAsUTF8 = "save the file as UTF-8"

// compressed names formats by the bytes with which their files begin.
var compressed = map[string]string{
	"\x1f\x8b": "gzip", "\x28\xb5\x2f\xfd": "zstd", "PK\x03\x04": "zip", "\xfd7zXZ": "xz", "BZh91AY&SY": "bzip2",
}

// Read returns the text of the file at path, refusing more than limit bytes of it.
func Read(path string, limit int) ([]byte, error) { return ReadFS(disk{}, path, limit) }

// disk opens any path, unlike [os.DirFS].
type disk struct{}

func (disk) Open(path string) (fs.File, error) { return os.Open(path) }

// ReadFS is [Read] for a file in fsys.
func ReadFS(fsys fs.FS, name string, limit int) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := ReadAll(f, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// ReadAll is [Read] for a stream. Its errors name no file.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	tooLarge := fmt.Errorf("larger than the limit of %s; shorten or split it", Size(limit))
	if file, ok := r.(fs.File); ok {
		// UTF-16 takes up to twice the bytes, and a BOM.
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 2*int64(limit)+2 {
			return nil, tooLarge
		}
	}
	text, err := io.ReadAll(io.LimitReader(NewReader(r), int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, tooLarge
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if err := checkEncoding(line, number); err != nil {
			return nil, err
		}
	}
	return text, nil
}

// NewReader returns r as UTF-8 without a BOM. It leaves line ends as they are.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func checkEncoding(line []byte, number int) error {
	if number == 1 {
		for signature, format := range compressed {
			if bytes.HasPrefix(line, []byte(signature)) {
				return fmt.Errorf("it is compressed with %s; unpack it first", format)
			}
		}
	}
	if bytes.IndexByte(line, 0) >= 0 {
		return fmt.Errorf("line %d holds a NUL byte, as binary files and UTF-16 without a BOM do; %s",
			number, saveAsUTF8)
	}
	if !utf8.Valid(line) {
		return fmt.Errorf("line %d is not valid UTF-8; %s", number, saveAsUTF8)
	}
	return nil
}

// A Line is one line of a file, without the white space around it.
type Line struct {
	Number int
	// Text is only valid until the next line is read.
	Text []byte
}

// Lines yields the lines of r that are not blank. It stops after the first
// error, which names the line but not the file.
func Lines(r io.Reader, limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		reader := bufio.NewReaderSize(NewReader(r), min(limit, 256<<10))
		var line []byte
		var err error
		for number := 1; err == nil; number++ {
			line = line[:0]
			for more := true; more && len(line) <= limit; {
				var part []byte
				part, more, err = reader.ReadLine()
				line = append(line, part...)
			}
			// Joining files that each have a BOM leaves one at the start of a line.
			text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
			fault := checkEncoding(text, number)
			if len(line) > limit {
				fault = fmt.Errorf("line %d is longer than the limit of %s; the file must hold one JSON object a line",
					number, Size(limit))
			} else if err != nil && !errors.Is(err, io.EOF) {
				fault = err
			}
			if fault != nil {
				yield(Line{Number: number}, fault)
				return
			}
			if len(text) > 0 && !yield(Line{Number: number, Text: text}, nil) {
				return
			}
		}
	}
}

// MaxCaseBytes is the longest line that a cases file may have. It stands here
// so that the public package dataset can use it without exporting it.
const MaxCaseBytes = 1 << 20

// Size spells a limit in bytes for a message.
func Size(n int) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}

// maxDepth is encoding/json's limit on nesting. The fast decoder has none, and could exhaust the stack.
const maxDepth = 10_000

// DecodeJSON is [json.Unmarshal], with the same errors and several times as fast.
func DecodeJSON(data []byte, into any) error {
	if isShallow(data) && fast.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into)
}

// ValidJSON is [json.Valid].
func ValidJSON(data []byte) bool { return isShallow(data) && fast.Valid(data) || json.Valid(data) }

func isShallow(data []byte) bool {
	return bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth
}
