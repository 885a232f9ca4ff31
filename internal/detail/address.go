package detail

import (
	"slices"
	"strings"
)

// Address is a house number and a street, or a post box. It is found, but never drawn.
const Address Kind = "address"

func init() {
	register(kind{name: Address, rank: 100, guess: guessAddress, guessInside: []Kind{Reference}})
}

type address struct {
	choice // its patterns are those of a fixed text
	number string
	// name is run together, and street is one spelling of its sort: "oldmill" and "rd".
	name, street string
}

func (a address) same(other value) bool {
	b, ok := other.(address)
	return ok && a.number == b.number && a.name == b.name
}

func (a address) keys() []string { return []string{a.number + " " + a.name} }

// needles has each order that the five languages use, since a translated reply may change it.
func (a address) needles() []string {
	var needles []string
	if a.name != "" {
		needles = append(needles, a.number+a.name, a.name+a.number)
	}
	for _, spelling := range words().streets.get(a.street) {
		street := skeleton(plainText(spelling))
		needles = append(needles, street+a.name+a.number)
		if a.name != "" {
			needles = append(needles, a.number+a.name+street, a.number+street+a.name, a.name+street+a.number)
		}
	}
	return needles
}

const mostAddressWords = 6

// guessAddress reads "12 Old Mill Rd", "12 rue de la Paix", "Calle Mayor, 5", "Hauptstraße 5" and "PO Box 12".
func guessAddress(at place) (Detail, int) {
	s := head(at.rest(), 96)
	cased := at.written(len(s))
	if !isDigit(s[0]) && !isCapital(cased[0]) && !startsWithStreet(s) || !strings.ContainsAny(s, "0123456789") {
		return Detail{}, 0
	}
	var a address
	i := houseNumberSize(s)
	a.number = s[:i]
	numberFirst, streetFirst, end := i > 0, false, 0
	for range mostAddressWords {
		if i > 0 {
			gap := span(head(s[i:], 2), oneOf(" ,.-'#"))
			if gap == 0 || end > 0 && s[i] != ' ' && s[i] != '-' && s[i] != '\'' {
				break
			}
			i += gap
		}
		if size := houseNumberSize(s[i:]); size > 0 {
			if !numberFirst && a.street != "" && (a.name != "" || hasRole(a.street, numberedPlace)) {
				a.number = s[i : i+size]
				end = i + size
			}
			break
		}
		size := a.addWord(s[i:], cased[i:])
		if size == 0 {
			break
		}
		i += size
		streetFirst = streetFirst || a.street != "" && a.name == ""
		if numberFirst && a.street != "" && a.name != "" && (!streetFirst || isCapital(cased[i-size])) {
			end = i
			if !streetFirst {
				break
			}
		}
	}
	if end == 0 {
		return Detail{}, 0
	}
	a.choice = choice(strings.Join(segments(s[:end]), " "))
	return Detail{Kind: Address, value: a}, end
}

func startsWithStreet(s string) bool {
	_, size := words().streets.scan(s)
	return size > 0
}

// addWord takes the next word into the street or its name, and gives its size, or 0 if it is neither.
func (a *address) addWord(s, cased string) int {
	if _, size := words().streets.scan(s); size > 0 && a.street == "" {
		if hasRole(s[:size], numberedPlace) && a.name+a.number != "" {
			return 0
		}
		a.street = s[:size]
		return size
	}
	word := s[:span(s, isAlnum)]
	switch {
	case word == "":
		return 0
	case isDigit(word[0]) && a.number != "" && hasRole(word[span(word, isDigit):], dayEnding): // "350 5th Avenue"
	case a.street != "" && hasRole(word, spellingAid): // "Rua Augusta, nº 120"
		return len(word)
	case a.street != "" && hasRole(word, streetLink):
	case !isCapital(cased[0]):
		return 0
	case a.street == "" && a.number == "" && a.name != "":
		return 0 // of "Adresse Berliner Str. 12", the first word is no part
	case a.street == "":
		// German joins the two: "Hauptstraße".
		for i := 3; i <= len(word)-3; i++ {
			if slices.Contains(words().joinedStreets, word[i:]) {
				a.name += word[:i]
				a.street = word[i:]
				return len(word)
			}
		}
	}
	a.name += word
	return len(word)
}

// houseNumberSize measures "12" or "221b".
func houseNumberSize(s string) int {
	digits, size := span(s, isDigit), span(s, isAlnum)
	if digits == 0 || digits > 5 || size > digits+1 {
		return 0
	}
	return size
}
