package detail

import "strings"

// A counting is how one language says numbers.
type counting struct {
	numbers lexicon[int64]
	joiners lexicon[bool]
	// compounds and twenties are as in the language's file.
	compounds, twenties bool
}

const (
	compoundStartSize = 3
	longestCompound   = 80
	longestPart       = 10
)

func (v *vocabulary) addCounting(l *language) {
	c := &counting{compounds: l.Compounds, twenties: l.Twenties}
	c.joiners.add(true, l.Words[joiner]...)
	for n, names := range l.Numbers {
		c.numbers.add(n, v.signify(names)...)
		for _, name := range names {
			first := segments(plainText(name))[0]
			v.numberWords[first] = true
			if l.Compounds {
				v.compoundStarts[head(first, compoundStartSize)] = true
			}
		}
	}
	v.counting = append(v.counting, c)
}

// scanNumberWords reads a whole number in words, in the language that reads the most of s.
func scanNumberWords(s string) (n int64, size int) {
	v := words()
	word := s[:span(head(s, longestCompound), isLetter)]
	if !v.numberWords[word] && !v.compoundStarts[head(word, compoundStartSize)] {
		return 0, 0
	}
	for _, c := range v.counting {
		value, read := c.scan(s)
		if c.compounds && read < len(word) {
			value, read = c.scanCompound(word)
		}
		if read > size {
			n, size = value, read
		}
	}
	return n, size
}

// scanCompound reads a word such as "dreihundertfünfundsechzig", whole or not at all.
func (c *counting) scanCompound(word string) (n int64, size int) {
	var parts []string
	for rest := word; rest != ""; {
		end := min(len(rest), longestPart)
		for end > 0 && !c.numbers.entries[rest[:end]].whole && !c.joiners.entries[rest[:end]].whole {
			end--
		}
		if end == 0 {
			return 0, 0
		}
		parts = append(parts, rest[:end])
		rest = rest[end:]
	}
	spaced := strings.Join(parts, " ")
	n, size = c.scan(spaced)
	if size < len(spaced) {
		return 0, 0
	}
	return n, len(word)
}

// A tally is a number while its words are being read.
type tally struct {
	total, group int64 // in "two thousand five hundred", 2000 and 500
	room         int64 // the next word must be less than this
	scale        int64 // the last of thousand and million
}

// scan reads number words for as long as they add up to one number.
func (c *counting) scan(s string) (n int64, size int) {
	t := tally{room: 1000, scale: 1e9}
	joined := false // the last word was a joiner, such as "and"
	for at := 0; at < len(s); {
		word, read := c.numbers.scan(s[at:])
		counted := read > 0 && c.count(&t, word, joined)
		switch {
		case read > 0 && word == 0 && at == 0:
			return 0, read
		case counted:
			joined = false
			size = at + read
		case read > 0 || joined || at == 0:
			return t.total + t.group, size
		default:
			joined, read = c.joiners.scan(s[at:])
		}
		at += read
		if word >= 1000 && strings.HasPrefix(s[at:], ", ") {
			at++
		}
		if read == 0 || byteAt(s, at) != ' ' && byteAt(s, at) != '-' {
			break
		}
		at++
	}
	return t.total + t.group, size
}

// count adds a word to the tally, unless it must start another number.
func (c *counting) count(t *tally, word int64, joined bool) bool {
	units := t.group % 100
	switch {
	case word >= 1000 && word < t.scale: // five "thousand"
		*t = tally{total: t.total + max(t.group, 1)*word, room: 1000, scale: word}
	case word == 100 && 0 < t.group && t.group < 100 && !joined: // five "hundred"
		t.group *= 100
		t.room = 100
	case c.compounds && joined && 0 < units && units < 10 && 20 <= word && word < 100: // fünf und "sechzig"
		t.group += word
		t.room = 0
	case 0 < word && word < t.room: // twenty "five"
		t.group += word
		t.room = c.roomAfter(word)
	default:
		return false
	}
	return true
}

// roomAfter bounds the next word. It is 20 after 60 in French, which goes on to "soixante-dix-neuf".
func (c *counting) roomAfter(word int64) int64 {
	switch {
	case word >= 100:
		return 100
	case c.twenties && (word == 60 || word == 80):
		return 20
	case word >= 20 && word%10 == 0:
		return 10
	}
	return 0
}
