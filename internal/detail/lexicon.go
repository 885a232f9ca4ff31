package detail

import "strings"

// A lexicon gives the meanings of phrases.
type lexicon[T any] struct {
	entries map[string]lexiconEntry[T]
}

type lexiconEntry[T any] struct {
	meaning T
	whole   bool // a phrase ends here
	goesOn  bool // a longer one starts so
}

func lexiconKey(plain string) string {
	if strings.IndexByte(plain, '-') < 0 {
		return plain
	}
	return strings.ReplaceAll(plain, "-", " ")
}

func (l *lexicon[T]) add(meaning T, phrases ...string) {
	if l.entries == nil {
		l.entries = map[string]lexiconEntry[T]{}
	}
	for _, phrase := range phrases {
		key := lexiconKey(plainText(phrase))
		for end := 0; end < len(key); {
			end += tokenSize(key[end:])
			entry := l.entries[key[:end]]
			if end == len(key) {
				entry.meaning = meaning
				entry.whole = true
			} else {
				entry.goesOn = true
			}
			l.entries[key[:end]] = entry
		}
	}
}

// get gives the meaning of a phrase in plain text, or the zero value.
func (l *lexicon[T]) get(plain string) T { return l.entries[lexiconKey(plain)].meaning }

// scan reads the longest phrase at the start of plain text.
func (l *lexicon[T]) scan(s string) (meaning T, size int) {
	for end := 0; end < len(s); {
		end += tokenSize(s[end:])
		entry := l.entries[lexiconKey(s[:end])]
		if entry.whole {
			meaning, size = entry.meaning, end
		}
		if !entry.goesOn {
			break
		}
	}
	return meaning, size
}
