package invariants

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Matching costs a text's length times a pattern's, with its repeats written out.
const maxPatternSize = 16384

var errPatternSize = fmt.Errorf("with its repeats written out it is over %d characters long", maxPatternSize)

// portable refuses whatever Go, Python and JavaScript with the u flag do not
// all read alike. What none of them can read is left to the compiler.
func portable(pattern string) error {
	if pattern == "" {
		return errors.New("it matches any text")
	}
	var groupStarts []int
	size := 0 // of the pattern so far, with its repeats written out
	atom := 0 // the size of what a repeat would apply to, or 0 if none may come here
	for rest := pattern; rest != ""; {
		length := 1
		nextAtom := 1
		var err error
		switch rest[0] {
		case '\\':
			length, err = escapeLength(rest, "")
		case '[':
			length, err = classLength(rest)
		case '(':
			if strings.HasPrefix(rest, "(?:") {
				length = len("(?:")
			} else if strings.HasPrefix(rest, "(?") {
				err = errors.New("of the groups that begin with (? only (?: is portable")
			}
			groupStarts = append(groupStarts, size)
			nextAtom = 0
		case ')':
			if last := len(groupStarts) - 1; last >= 0 {
				nextAtom = size + 1 - groupStarts[last]
				groupStarts = groupStarts[:last]
			}
		case '^', '$', '|':
			nextAtom = 0
		case '*', '+', '?', '{':
			count := 1
			if rest[0] == '{' {
				length, count, err = repeat(rest)
			}
			if err == nil && atom == 0 {
				err = fmt.Errorf("%c has nothing to repeat", rest[0])
			}
			size += atom * (count - 1)
		case ']', '}':
			err = fmt.Errorf("a literal %c needs a backslash", rest[0])
		}
		if err != nil {
			return err
		}
		size += length
		if size > maxPatternSize {
			return errPatternSize
		}
		rest = rest[length:]
		atom = nextAtom
	}
	return nil
}

// escapeLength allows the few escapes that the three languages share, and any of also.
func escapeLength(text, also string) (int, error) {
	if len(text) >= 2 && strings.IndexByte(`^$\.*+?()[]{}|/fnrtv`+also, text[1]) >= 0 {
		return 2, nil
	}
	if len(text) >= 4 && text[1] == 'x' {
		if _, err := strconv.ParseUint(text[2:4], 16, 8); err == nil {
			return 4, nil
		}
	}
	return 0, fmt.Errorf("the escape %q is not portable", text[:min(2, len(text))])
}

func classLength(text string) (int, error) {
	first := 1
	if strings.HasPrefix(text, "[^") {
		first = 2
	}
	for i := first; i < len(text); {
		switch c := text[i]; {
		case c == '[' || (c == ']' && i == first):
			return 0, fmt.Errorf("inside a class, %c needs a backslash", c)
		case c == ']':
			return i + 1, nil
		case c == '\\':
			length, err := escapeLength(text[i:], "-")
			if err != nil {
				return 0, err
			}
			i += length
		default:
			i++
		}
	}
	return 0, errors.New("a class is not closed")
}

// repeat reads {n}, {n,} or {n,m}, and returns its length and its largest number, or 1.
func repeat(text string) (length, count int, err error) {
	body, _, closed := strings.Cut(text[1:], "}")
	low, high, _ := strings.Cut(body, ",")
	if high == "" {
		high = low
	}
	for _, number := range []string{low, high} {
		n, err := strconv.ParseUint(number, 10, 16)
		leadingZero := len(number) > 1 && number[0] == '0' // Go takes a{01} for literal text
		if err != nil || !closed || leadingZero {
			return 0, 0, errors.New("a { that starts no {n}, {n,} or {n,m} needs a backslash")
		}
		count = max(count, int(n), 1)
	}
	return len(body) + 2, count, nil
}
