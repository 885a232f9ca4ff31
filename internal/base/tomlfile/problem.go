package tomlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

const (
	mostShown    = 100
	excerptWidth = 120
)

// A Problem is something wrong at one place in a file.
type Problem struct {
	Path string
	// Line and Column count from 1, in characters. Both are 0 for a whole file.
	Line, Column int
	// Message gives the cause, then the fix.
	Message string
	// Source is the line itself.
	Source string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	line, before := p.excerpt()
	pointer := strings.Repeat(" ", before) + "^"
	return fmt.Sprintf("%s:%d:%d: %s\n    %s\n    %s", p.Path, p.Line, p.Column, p.Message, line, pointer)
}

// excerpt cuts a long line down to the part around the problem. It also returns
// how many of the remaining characters stand before the problem.
func (p Problem) excerpt() (string, int) {
	line := []rune(strings.ReplaceAll(p.Source, "\t", " "))
	before := p.Column - 1
	skipped := before - excerptWidth/2
	if skipped > 0 && len(line) > excerptWidth {
		line = line[skipped:]
		line[0] = '…'
		before -= skipped
	}
	if len(line) > excerptWidth {
		line = append(line[:excerptWidth], '…')
	}
	return string(line), before
}

// Problems is an error that lists every problem found.
type Problems []Problem

// Sorted returns the problems by file and place, each once.
func (ps Problems) Sorted() Problems {
	sorted := slices.SortedFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// Err returns the sorted problems as an error, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps.Sorted()
}

func (ps Problems) Error() string {
	var b strings.Builder
	if len(ps) == 1 {
		b.WriteString("1 problem")
	} else {
		fmt.Fprintf(&b, "%d problems", len(ps))
	}
	for _, p := range ps[:min(len(ps), mostShown)] {
		b.WriteString("\n" + p.String())
	}
	if len(ps) > mostShown {
		fmt.Fprintf(&b, "\nand %d more", len(ps)-mostShown)
	}
	return b.String()
}

const curlyQuotes = "“”‘’„"

// explain records the decoder's error, and names the causes that a writer cannot see.
func (f *File) explain(err error) {
	offset := f.offsetOf(err)
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	character, _ := utf8.DecodeRune(f.text[offset:])
	quoteAt := f.misplacedCurlyQuote(offset)
	switch {
	case quoteAt >= 0:
		quote, _ := utf8.DecodeRune(f.text[quoteAt:])
		f.errorAt(quoteAt, `the curly quote %c cannot open or close a string; use straight quotes (") around it`, quote)
	case isInvisible(character):
		f.errorAt(offset, "this is %U, a no-break or invisible character such as copying leaves; "+
			"type a plain space instead", character)
	case strings.Contains(cause, "escape"):
		f.errorAt(offset, `%s; write a backslash as \\, or put the text in 'single quotes'`, cause)
	default:
		f.errorAt(offset, `not valid TOML: %s; write each key once, as key = "text"`, cause)
	}
}

// offsetOf returns the byte at which the decoder stopped, or 0.
func (f *File) offsetOf(err error) int {
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return 0
	}
	line, column := decodeErr.Position()
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(f.text[offset:], '\n') + 1
	}
	return min(offset+column-1, len(f.text))
}

// misplacedCurlyQuote returns the offset of a curly quote that caused the error at offset, or -1.
func (f *File) misplacedCurlyQuote(offset int) int {
	start, line := f.lineAt(offset)
	inLine := bytes.IndexAny(line, curlyQuotes)
	if inLine < 0 {
		return -1
	}
	at := start + inLine
	opensString := offset-utf8.UTFMax <= at && at <= offset
	closesStraightQuote := bytes.Count(line, []byte(`"`))%2 == 1
	if opensString || closesStraightQuote {
		return at
	}
	return -1
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}
