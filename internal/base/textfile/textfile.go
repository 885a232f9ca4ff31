// Package textfile reads text as people save it. Every reader here returns
// UTF-8 with LF line ends, from UTF-8 or UTF-16 with or without CRLF and a BOM.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const saveAsUTF8 = "save the file as UTF-8"

// compressed names formats by the bytes with which their files begin.
var compressed = map[string]string{
	"\x1f\x8b": "gzip", "\x28\xb5\x2f\xfd": "zstd", "PK\x03\x04": "zip", "\xfd7zXZ": "xz", "BZh91AY&SY": "bzip2",
}

// Read returns the text of the file at path, refusing more than limit bytes of it.
func Read(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return readFile(f, path, limit)
}

// ReadFS is [Read] for a file in fsys.
func ReadFS(fsys fs.FS, name string, limit int) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return readFile(f, name, limit)
}

func readFile(f io.ReadCloser, name string, limit int) ([]byte, error) {
	defer f.Close()
	text, err := ReadAll(f, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// ReadAll is [Read] for a stream. Its errors name no file.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, fmt.Errorf("larger than the limit of %s; shorten or split it", Size(limit))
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
