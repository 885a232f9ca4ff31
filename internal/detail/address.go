package detail

import (
	"cmp"
	"slices"
	"strings"
)

type address struct {
	choice // its patterns are those of a fixed text
	number string
	// name is run together, and street is one spelling of its sort: "oldmill" and "rd".
	name, street string
	// last is the name's last word, and initials has those of the words before it, which are often shortened.
	initials, last string
}

// same tells Mill Road from Mill Lane, but not "Mayor Street" from "Calle Mayor".
func (a address) same(other value) bool {
	b, ok := other.(address)
	v := words()
	isSameSort := a.street == b.street || v.streetLanguage[a.street] != v.streetLanguage[b.street] ||
		slices.ContainsFunc(v.streets.get(a.street), func(name string) bool { return plainText(name) == b.street })
	isSameName := a.name == b.name || a.last != "" && a.initials+a.last == b.initials+b.last
	return ok && a.number == b.number && isSameName && isSameSort
}

// givenBy is false of "14 mill workers" and "14 Mill Road" for 14 Mill Lane.
func (a address) givenBy(match cursor) bool {
	if strings.HasPrefix(match.rest(), a.number+". ") { // "Take bus 27. Station Road is your stop"
		return false
	}
	if said := match.rest(); a.street == "" || a.name == "" || !strings.HasSuffix(skeleton(said), a.name) || a.hasStreet(said) {
		return !strings.Contains(strings.TrimLeft(said, "0123456789, "), ", ") || match.restWritten() != said
	}
	return match.restWritten() != match.rest() && !startsWithStreet(match.nextWord(match.end-match.at))
}

func (a address) hasStreet(said string) bool {
	return slices.ContainsFunc(segments(said), func(word string) bool { return word != a.name && startsWithStreet(word) })
}

func (a address) keys() []string {
	return []string{a.number + " " + a.name, a.number + " " + a.initials + a.last}
}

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
func guessAddress(at cursor) (Detail, int) {
	s := head(at.rest(), 96)
	cased := at.written(len(s))
	if cased == s && isDigit(s[0]) && at.mayOpenAddress() {
		cased = withCapitals(s)
	}
	if !isDigit(s[0]) && !isCapital(cased[0]) && !startsWithStreet(s) {
		return Detail{}, 0
	}
	var a address
	var size int
	if house := cmp.Or(houseNumberSize(s), houseNameSize(s)); house > 0 {
		size = a.scanNumberFirst(s, cased, house)
	} else {
		size = a.scanNumberLast(s, cased)
	}
	if size == 0 && at.mayOpenAddress() {
		size = a.scanUnknownStreet(cased, cased == at.written(len(s)))
	}
	if size == 0 || a.name+a.street == "" {
		return Detail{}, 0
	}
	a.choice = choice(strings.Join(segments(s[:size]), " "))
	return Detail{Kind: Address, value: a}, size
}

// withCapitals gives the names in "17 old mill road" the capitals that its writer does without.
func withCapitals(s string) string {
	cased := []byte(s)
	for at := 0; at < len(s); at += tokenSize(s[at:]) {
		word := s[at : at+tokenSize(s[at:])]
		if isLetter(s[at]) && !isFunctionWord(word) && !isUnit(word) {
			cased[at] -= 'a' - 'A'
		}
	}
	return string(cased)
}

// mayOpenAddress is true after "to" or a colon, and at the start of a text.
func (c cursor) mayOpenAddress() bool {
	before := c.plain[max(c.at-16, 0):max(c.at-1, 0)]
	lastWord := before[strings.LastIndexAny(before, " \n")+1:]
	return before == "" || oneOf(":,")(before[len(before)-1]) || c.before() == '\n' || hasRole(lastWord, addressCue)
}

const capitalisedWords, houseNumber = `([A-Z][a-z']+(?:(?: de[mnr])? [A-Z][a-z']+){0,2})`, `(\d+[a-zA-Z]?)`

var unknownStreet = lazy("^" + anyOf(houseNumber+" "+capitalisedWords, capitalisedWords+" "+houseNumber) +
	`\b([,\n] ?(?:\d{4,5} )?[A-Z])?`)

// scanUnknownStreet reads "17 Kestrel Fold, Nowhereham" and "Am Bach 7, 99999 Nirgendwo", which have no word for a street.
func (a *address) scanUnknownStreet(cased string, hasCapitals bool) int {
	groups := unknownStreet().FindStringSubmatch(cased)
	if groups == nil {
		return 0
	}
	// Without a town, "Gate 12" is no address, nor "Galaxy Tab 9". "9 The Maltings" is, if its writer gave it capitals.
	name, town := strings.Fields(strings.ToLower(groups[2]+groups[3])), groups[5]
	if _, street := splitJoinedStreet(name[len(name)-1]); street != "" { // it is read from its own first word
		return 0
	}
	if town == "" && (len(name) < 2 || !isFunctionWord(name[0]) || !hasCapitals) {
		return 0
	}
	name = slices.DeleteFunc(name, isFunctionWord)
	*a = address{number: strings.ToLower(groups[1] + groups[4]), name: skeleton(strings.Join(name, ""))}
	return len(groups[0]) - len(town)
}

// scanNumberFirst reads "12 Old Mill Rd", which ends with its street, and "12 rue de la Paix",
// which ends with its last word in capitals.
func (a *address) scanNumberFirst(s, cased string, at int) (size int) {
	a.number = skeleton(s[:at])
	if digits := span(s, isDigit); digits > 0 && at > digits+1 { // "12bis" is also "12 bis"
		a.number = s[:digits]
	}
	streetFirst := false
	for range mostAddressWords {
		gap := addressGap(s[at:])
		if gap == 0 || size > 0 && !oneOf(" -'")(s[at]) && (s[at] != '.' || len(a.last) > 3) || houseNumberSize(s[at+gap:]) > 0 {
			break
		}
		start := at + gap
		read := a.addWord(s[start:], cased[start:])
		if read == 0 {
			break
		}
		at = start + read
		switch {
		case a.street == "":
			continue
		case a.name == "":
			streetFirst = true
		case !streetFirst:
			return at
		case isCapital(cased[start]):
			size = at
		}
	}
	return size
}

// scanNumberLast reads "Calle Mayor, 5" and "PO Box 12".
func (a *address) scanNumberLast(s, cased string) int {
	at := 0
	for range mostAddressWords {
		if read := houseNumberSize(s[at:]); read > 0 {
			if a.street == "" || a.name == "" && !hasRole(a.street, numberedPlace) {
				return 0
			}
			a.number = s[at : at+read]
			return at + read
		}
		read := a.addWord(s[at:], cased[at:])
		gap := addressGap(s[at+read:])
		if read == 0 || gap == 0 {
			return 0
		}
		at += read + gap
	}
	return 0
}

// PlaceName drops the words of a street or a town that have several spellings, if others are left: "Quince" of "Quince Ln".
func PlaceName(text string) string {
	isSort := func(word string) bool { return startsWithStreet(word) || hasRole(word, streetFiller) }
	return cmp.Or(strings.Join(slices.DeleteFunc(segments(plainText(text)), isSort), " "), text)
}

func addressGap(s string) int { return skip(s, " ,.-'#", 2) }

func startsWithStreet(s string) bool {
	_, size := words().streets.scan(s)
	return size > 0
}

// addWord takes the next word into the street or its name, and gives its size, or 0 if it is neither.
func (a *address) addWord(s, cased string) int {
	word := s[:span(s, isAlnum)]
	isSaint := word == "st" && a.number != "" && a.name == "" // "10 St John's Road"
	if _, size := words().streets.scan(s); size > 0 && a.street == "" && !isSaint {
		if hasRole(s[:size], numberedPlace) && a.name+a.number != "" {
			return 0
		}
		a.street = s[:size]
		return size
	}
	if word == "s" && a.name != "" && cased[0] == 's' { // "Tanner's Row" is also "Tanners Row"
		a.name += word
		return 1
	}
	if word == "" || isSaint {
		return len(word)
	}
	next := s[len(word)+addressGap(s[len(word):]):]
	isName := startsWithStreet(next) && !strings.HasPrefix(next, "st. ") && isCapital(cased[0]) // "West Street"
	if aid := scanRole(s, spellingAid); aid > 0 && a.street != "" {                             // "Rua Nova, n.º 5"
		return aid
	}
	isLink := a.street != "" && hasRole(word, streetLink) // "rue de la Paix"
	if isLink || a.number != "" && !isName && hasRole(word, streetFiller) {
		return len(word)
	}
	isOrdinal := isDigit(word[0]) && a.number != "" && hasRole(word[span(word, isDigit):], dayEnding) // "350 5th Avenue"
	if isOrdinal {
		a.name += word
		return len(word)
	}
	if n, size := words().ordinals.scan(s); size > 0 && a.number != "" && a.street == "" { // "350 Fifth Avenue"
		a.name += ordinalFigure(n)
		return size
	}
	// Of "Adresse Berliner Str. 12", the first word is no part.
	isSecondName := a.street == "" && a.number == "" && a.name != ""
	if !isCapital(cased[0]) || isSecondName {
		return 0
	}
	name := word
	if a.street == "" {
		name, a.street = splitJoinedStreet(word)
	}
	a.name, a.initials, a.last = a.name+name, a.initials+head(a.last, 1), name
	return len(word)
}

// splitJoinedStreet parts a German word such as "hauptstrasse". Any other word is all name.
func splitJoinedStreet(word string) (name, street string) {
	const shortestPart = 3
	for i := shortestPart; i <= len(word)-shortestPart; i++ {
		if slices.Contains(words().joinedStreets, word[i:]) {
			return word[:i], word[i:]
		}
	}
	return word, ""
}

// houseNameSize measures "Rose Cottage", which stands in for a number.
func houseNameSize(s string) int {
	first := span(s, isLetter) + 1
	if size := scanRole(s[min(first, len(s)):], houseWord); size > 0 && s[first-1] == ' ' {
		return first + size
	}
	return 0
}

// houseNumberSize measures "12" or "221b".
func houseNumberSize(s string) int {
	digits, size := span(s, isDigit), span(s, isAlnum)
	if digits == 0 || digits > 5 || size > digits+1 && !hasRole(s[digits:size], streetFiller) {
		return 0
	}
	return size
}
