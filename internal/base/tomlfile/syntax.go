package tomlfile

import (
	"bytes"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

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
