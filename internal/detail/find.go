package detail

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Found is a detail and the bytes of the text that it covers.
type Found struct {
	Detail
	Start, End int
}

// Find gives the details of any kind but choice in ordinary text, in order and without
// overlaps. It takes time linear in the text.
func Find(text string) []Found { return Read(text).Find() }

// Real gives the phones, emails and URLs in text that are not reserved for fiction.
func Real(text string) []Found {
	return slices.DeleteFunc(Find(text), func(f Found) bool {
		switch v := f.value.(type) {
		case phone:
			return v.reserved()
		case email:
			return reservedHost(v.host())
		case url:
			return reservedHost(v.host)
		}
		return true
	})
}

// Find is [Find] on the passage.
func (p *Passage) Find() []Found {
	var found []Found
	folded := p.mapping.Folded
	for i := 0; i < len(folded); {
		r, size := utf8.DecodeRuneInString(folded[i:])
		if isAlnum(folded[i]) || strings.ContainsRune("$£€¥₹+(", r) {
			if d, n := (place{p, i}).scan(); n > 0 {
				at := p.mapping.Original(i, i+n)
				// One character may fold to several, and so end one detail and start the next.
				if d.Text = p.text[at[0]:at[1]]; len(found) == 0 || found[len(found)-1].End <= at[0] {
					found = append(found, Found{d, at[0], at[1]})
				}
				i += n
				continue
			}
		}
		i += max(size, span(folded[i:], isAlnum))
	}
	return found
}

// A place is the start of a word in a passage's folded text.
type place struct {
	*Passage
	at int
}

// Each scanner reads its kind from the start of folded text, and gives the bytes read or 0.
// Those whose text is least likely to be anything else come first.
var scanners = []func(string) (Detail, int){scanEmail, scanURL, scanDate, scanAmount, scanPercent, scanDuration}

func (p place) scan() (Detail, int) {
	for _, scan := range scanners {
		if d, size := scan(p.rest()); size > 0 {
			return d, size
		}
	}
	if d, size := scanPhone(p); size > 0 {
		return d, size
	}
	return scanCode(p)
}

func (p place) rest() string { return p.mapping.Folded[p.at:] }

// original gives the next size bytes as they were written.
func (p place) original(size int) string {
	at := p.mapping.Original(p.at, p.at+size)
	return p.text[at[0]:at[1]]
}

// wordBefore skips a linking word, as in "the code is" and "set the PIN to".
func (p place) wordBefore() string {
	words := segments(p.mapping.Folded[max(p.at-24, 0):p.at])
	if n := len(words); n > 1 && slices.Contains([]string{"is", "was", "as", "to", "no"}, words[n-1]) {
		return words[n-2]
	} else if n > 0 {
		return words[n-1]
	}
	return ""
}
