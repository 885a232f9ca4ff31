package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
)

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
		scanner := bufio.NewScanner(NewReader(r))
		scanner.Buffer(make([]byte, min(limit, 256<<10)), limit+len("\r\n"))
		scanner.Split(scanLinesOnce())
		number := 0
		tooLong := func(number int) error {
			return fmt.Errorf("line %d is longer than the limit of %s; the file must hold one JSON object a line",
				number, Size(limit))
		}
		for scanner.Scan() {
			number++
			// Joining files that each have a BOM leaves one at the start of a line.
			text := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF")))
			err := checkEncoding(text, number)
			if len(text) > limit {
				err = tooLong(number)
			}
			if err != nil {
				yield(Line{Number: number}, err)
				return
			}
			if len(text) > 0 && !yield(Line{Number: number, Text: text}, nil) {
				return
			}
		}
		err := scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			yield(Line{Number: number + 1}, tooLong(number+1))
		} else if err != nil {
			yield(Line{Number: number + 1}, err)
		}
	}
}

// scanLinesOnce splits as bufio.ScanLines does. That function searches the whole
// line again after every read, which takes quadratic time in a long line.
func scanLinesOnce() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}
