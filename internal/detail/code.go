package detail

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/fold"
)

// A code holds the folded runs of letters and digits, parted by hyphens. Nothing in a text settles
// whether one is a [Code] or a [Reference], so both kinds have this value.
type code string

// These keep SAVE10 from matching in "X-SAVE10" and "SAVE10-B2".
var (
	startOfCode = notAfter("W", "W-")
	endOfCode   = notBefore("W", "-W")
)

func drawCode(r *rand.Rand, s Spec) Detail { return newCode(s.Kind, fill(r, s.Shape, upperLetters)) }

func newCode(kind Kind, text string) Detail {
	return Detail{Kind: kind, Text: text, value: code(strings.Join(segments(fold.Text(text)), "-"))}
}

// readsAsProse is true of a code such as SAVE10, which "save 10%" does not give away.
func (c code) readsAsProse() bool {
	letters := span(string(c), isLetter)
	digits := span(string(c[letters:]), isDigit)
	return letters >= 3 && digits <= 3 && letters+digits == len(c)
}

func (c code) required() string {
	var body string
	switch {
	case c.readsAsProse():
		body = c.joined(`\**`, false) + "|" + c.joined(`[^a-z0-9]+`, true)
	case allDigits(skeleton(string(c))):
		body = c.joined(`[ *_-]*`, true) // 48213 is not in $482.13
	default:
		body = c.joined(gap, true)
	}
	return startOfCode + "(" + body + ")" + endOfCode
}

// joined puts between in each gap of the code. If spoken, digits and hyphens may be words.
func (c code) joined(between string, spoken bool) string {
	var b strings.Builder
	for i, r := range string(c) {
		if i > 0 && c[i-1] != '-' {
			b.WriteString(between)
		}
		switch {
		case r == '-':
			b.WriteString(`(?:(?:dash|hyphen|[./])` + gap + `)?`)
		case spoken && '0' <= r && r <= '9':
			b.WriteString(digitPattern(byte(r)))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (c code) argument() string {
	return "#? ?(" + strings.ReplaceAll(string(c), "-", "[^a-z0-9]{0,3}") + ")"
}

func (c code) spellings(text string) (said, missed []string) {
	runes := []rune(strings.ReplaceAll(string(c), "-", ""))
	front := string(runes[:len(runes)/2])
	back := runes[len(runes)/2:]
	said = []string{
		"`" + string(c) + "`", "#" + text, string(runes),
		strings.ReplaceAll(text, "-", "\u2011"), strings.ReplaceAll(text, "-", `\-`),
		strings.Join(strings.Split(string(runes), ""), " "), front + "**" + string(back) + "**",
		"https://shop.example/?code=" + text + "&next=1",
	}
	missed = []string{
		text + "2", "X" + text, text + "-B2", otherEnding(text), front + "***", "ending in " + string(back[1:]),
	}
	return said, missed
}

func (c code) bare() string { return strings.ReplaceAll(string(c), "-", "") }

func (c code) passesFor(other Detail) bool {
	return strings.Contains(skeleton(strings.ToLower(other.Text)), skeleton(string(c)))
}

func (c code) same(other value) bool {
	b, ok := other.(interface{ bare() string })
	return ok && c.bare() == b.bare()
}

func (c code) keys() []string { return []string{c.bare()} }

// needles has a long number without its leading zeros too.
func (c code) needles() []string {
	if short := strings.TrimLeft(c.bare(), "0"); len(short) >= 4 && short != c.bare() {
		return []string{c.bare(), short}
	}
	return c.keys()
}

// partsFigure matches digits that are parted as a price, a date, a time or a list would be.
var partsFigure = lazy(`\d[.,:/]\d\d?\b|\d\d[,\n]\s`)

// givenBy is false of "44.19" and "44, 19" for 4419, and of "save 10" for SAVE10.
func (c code) givenBy(match cursor) bool {
	cased := match.restWritten()
	parts := strings.Fields(cased)
	if bare := c.bare(); allDigits(bare) {
		if match.isRoundFigure(cased) {
			return false
		}
		groups := segments(strings.ToLower(cased))
		isSpelledOut := len(groups) == len(bare) || len(groups) > 2 && strings.Join(groups, "-") == string(c)
		return len(bare) > 6 || isSpelledOut || !partsFigure().MatchString(cased)
	}
	if only(c.bare(), isDigit) == "" && len(parts) == 2 && !strings.Contains(string(c), "-") { // "Thank you" for THANKYOU
		return cased == strings.ToUpper(cased) || match.isSetOff() || match.followsCodeCue()
	}
	isProse := len(parts) == 2 && allDigits(parts[1]) && parts[0] != strings.ToUpper(parts[0])
	return !isProse || !c.readsAsProse() || hasRole(match.wordBefore(), codeCue)
}

// isRoundFigure reports whether the digits at the cursor are a year or a count, as in "since 1998" and "1500 words".
func (c cursor) isRoundFigure(digits string) bool {
	isRound := allDigits(digits) && len(digits) <= 4 && (isYear(digits) || strings.HasSuffix(digits, "00"))
	earlier, _ := c.wordsAround(0)
	hasUnit := len(digits) <= 4 && isLetter(byteAt(c.plain, c.at+len(digits))) // "1080p"
	isYearOrCount := isRound && (hasRole(c.lastWord(), yearCue) || !c.countsNothing(len(digits)))
	return (hasUnit || isYearOrCount && !anyHasRole(earlier, codeCue, codeVerb)) && !c.followsCodeCue()
}

var iban = lazy(`^[a-z]{2}\d\d\w{4,16}(\d{10})$`)

// parts gives a long number's ending, and the account at the end of an IBAN, which has eight or ten digits
// and may follow a sort code.
func (c code) parts() (parts []Detail) {
	if bare := c.bare(); len(bare) >= 4 && allDigits(bare[max(len(bare)-8, 0):]) && (len(bare) == 4 || len(bare) >= 8) &&
		strings.Count(string(c), "-") != 1 {
		parts = append(parts, endingOf(bare))
	}
	if groups := iban().FindStringSubmatch(c.bare()); groups != nil {
		sortCode := c.bare()[len(c.bare())-14:][:6]
		parts = append(parts, newCode(Reference, groups[1]), newCode(Reference, groups[1][2:]), newCode(Reference, sortCode))
	}
	return parts
}

// endingOf gives what names a card or an account in short.
func endingOf(digits string) Detail { return newCode(Reference, "ending in "+digits[len(digits)-4:]) }

// givenInside is true in a link, and of a number long enough to be the whole point of "RMA-774102".
func (c code) givenInside(outer value) bool {
	switch outer := outer.(type) {
	case code:
		return allDigits(c.bare()) && len(c.bare()) >= 5 || outer == "x"+c // an extension
	case phone:
		return isLongNumber(c)
	}
	return len(c.bare()) >= 5
}

// A wordCode is a code that may be an ordinary word, as SUMMER is. "This summer" does not give it.
type wordCode struct {
	code
	// awaits is set if it is only the word after "code" or "use", as "works" may be. A text must then
	// set it off, or have the other sort of cue.
	awaits role
}

func (w wordCode) givenBy(match cursor) bool {
	cased := match.restWritten()
	if cased == strings.ToUpper(cased) {
		return true
	}
	// A word this long is run together, and "type blue pelican" gives it.
	if len(w.bare()) > 9 && match.followsCodeCue() && w.awaits != codeCue {
		return w.awaits == "" || hasRole(match.wordBefore(), w.awaits)
	}
	if w.awaits != "" {
		return !strings.Contains(cased, " ") && (match.isSetOff() || hasRole(match.wordBefore(), w.awaits))
	}
	return !strings.Contains(cased, " ") && (hasInnerCapital(cased) || match.isSetOff() || match.followsCodeCue() ||
		!strings.ContainsAny(w.bare(), "aeiouy"))
}

// same keeps "the code works" from matching itself.
func (w wordCode) same(other value) bool { return w.awaits == "" && w.code.same(other) }

func (c cursor) followsCodeCue() bool { return hasRole(c.wordBefore(), codeCue, codeVerb) }

const longestCode = 64

var (
	// spacedNumber matches an IBAN, a card or account number, or a British postcode.
	spacedNumber = lazy(
		`^(?:[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?|\d{3,6}(?: \d{3,6}){1,5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b`)
	// measure matches a number with its unit or ending: 21st, 500ml, 9am-5pm, 24-hour, 1920x1080, 9h30.
	measure = lazy(`^(?:\d{1,4}(?:[a-z]{1,3}|(?:-[a-z]+)+|x\d+)|\d\d?(?:[ap]m|h\d*)?-\d\d?(?:[ap]m|h\d*)?|\d\d?h\d\d)$`)
)

// A token is a word of letters and digits, with any hyphens and underscores inside it.
type token struct {
	text                           string
	capitals                       bool // it has no small letter
	letters, digits, longestNumber int
}

func scanToken(at cursor) token {
	s := head(at.rest(), longestCode+1)
	size := span(s, isAlnum)
	for size > 0 && oneOf("-_")(byteAt(s, size)) && isAlnum(byteAt(s, size+1)) {
		size += 1 + span(s[size+1:], isAlnum)
	}
	if size < 3 || size > longestCode {
		return token{}
	}
	t := token{text: s[:size], capitals: !strings.ContainsFunc(at.written(size), unicode.IsLower)}
	for i := range size {
		if isLetter(s[i]) {
			t.letters++
		} else if isDigit(s[i]) {
			t.digits++
			t.longestNumber = max(t.longestNumber, span(s[i:], isDigit))
		}
	}
	return t
}

// as makes a detail of the token. One that could be an ordinary word becomes a [wordCode].
func (t token) as(kind Kind) (Detail, int) {
	if t.digits == 0 && (t.letters <= 6 || hasRole(t.text, commonWord)) {
		return t.asWord("")
	}
	return newCode(kind, t.text), len(t.text)
}

func (t token) asWord(awaits role) (Detail, int) {
	return Detail{Kind: Code, value: wordCode{code: code(strings.Join(segments(t.text), "-")), awaits: awaits}}, len(t.text)
}

func (t token) isMeasure() bool { return measure().MatchString(t.text) }

// scanCode tells a code from a reference by the word before it, or else by a long number in it.
func scanCode(at cursor) (Detail, int) {
	t := scanToken(at)
	if !t.capitals && t.digits == 0 || t.digits > 0 && hasRole(t.text, commonWord) {
		return Detail{}, 0
	}
	if t.digits > 0 && t.capitals && len(t.text) <= 6 {
		if size := len(spacedNumber().FindString(at.written(48))); size >= 9 || size > 0 && t.letters > 0 {
			return newCode(Reference, at.rest()[:size]), size
		}
	}
	cue := ""
	if len(t.text) >= 4 || t.text != "" && !isFunctionWord(t.text) && hasRole(at.wordBefore(), codeCue) {
		cue = at.wordBefore()
	}
	isNumber := t.letters == 0 && (t.longestNumber >= 5 || t.digits >= 6 && strings.Count(t.text, "-") >= 2)
	switch {
	case hasRole(cue, codeCue):
		return t.as(Code)
	case t.digits == 0 || t.isMeasure():
		return Detail{}, 0
	case hasRole(cue, referenceCue) || isNumber:
		return t.as(Reference)
	case t.letters == 0 || t.letters+t.digits < 5:
		return Detail{}, 0
	case t.longestNumber >= 4:
		return t.as(Reference)
	case t.capitals || t.digits >= 2:
		return t.as(Code)
	}
	return Detail{}, 0
}

// guessCode reads any other token that no dictionary would have.
func guessCode(at cursor) (Detail, int) {
	if at.before() == '\'' && isLetter(byteAt(at.plain, at.at-2)) { // the end of "it's"
		return Detail{}, 0
	}
	if size := cmp.Or(spelledOutSize(at.rest()), max(at.groupedCodeSize(), at.markedCodeSize())); size > 0 {
		return newCode(Code, at.rest()[:size]), size
	}
	t := scanToken(at)
	size := len(t.text)
	switch {
	case t.digits > 0 && hasRole(at.wordBefore(), shortCue):
		return t.as(Code)
	case t.letters == 0 || size < 4 || hasRole(t.text, commonWord) || t.digits > 0 && t.isMeasure():
		return Detail{}, 0
	case t.digits > 0:
		return t.as(Code)
	case t.letters < 5 || words().significant[t.text]:
		return Detail{}, 0
	}
	isWholeField := at.at == 0 && size == len(at.plain)
	standsOut := at.isSetOff() || isWholeField || hasInnerCapital(at.written(size)) || at.followsColon()
	switch {
	case t.capitals && hasRole(at.wordBefore(), codeCue, codeVerb, referenceCue),
		standsOut && hasRole(at.wordBefore(), codeCue):
		return t.as(Code)
	case t.capitals && !at.isShouting(size):
		return t.asWord("")
	case t.capitals || !at.followsCodeCue() || isFunctionWord(t.text):
		return Detail{}, 0
	case hasRole(at.wordBefore(), codeVerb):
		return t.asWord(codeCue)
	case hasRole(at.lastWord(), copula): // "the code is bluebird"
		return t.asWord("")
	}
	return t.asWord(codeVerb)
}

var (
	groupedCode = lazy(`^(?:[A-Z]{2,4} \d{3,6}|[A-Z]+\d+ [A-Z]{2,4}|(?:\d+[A-Z]|[A-Z]+\d)\w*(?: [A-Z\d]{2,5}){2,7})\b`)
	passphrase  = lazy(`^[a-zA-Z]+(?: [a-zA-Z]+){1,3}(?:$|[.,;\n"'”»])`)
	markedCode  = lazy("^" + anyOf(
		`[\w.-]{3,}@[a-z]{3,}`,                          // jo@okbank
		`[a-z]+://[\w/.-]*\w`,                           // app://pay/7
		`(?:\d+ [a-z]{1,2} )?\w*\d{3}\w*(?:/\w*\d\w*)+`, // 12 C 345/26
		`[a-z]{4,}[!#$%&]\d+`,                           // Heron!52
		`[a-u][1-7], \d\d?`,                             // Q7, 14 in Mannheim
		`\d+[a-z]? ?(?:#|no\.?) ?\d+-\d+`,               // 72 # 10-34
	) + `\b`)
)

// markedCodeSize measures an id whose marks set it apart.
func (c cursor) markedCodeSize() int {
	s := head(c.rest(), longestCode)
	if word := s[:strings.IndexAny(s+" ", " \n")]; hasRole(c.wordBefore(), codeCue) {
		if word = strings.TrimRight(word, `.,;:!?)"'`); len(word) > 5 && strings.ContainsAny(word, "!#$%&+.") {
			return len(word) // a password
		}
	}
	if !strings.ContainsAny(s, "@/-,!#$%&") || schemeSize(s) > 0 {
		return 0
	}
	return len(markedCode().FindString(s))
}

// groupedCodeSize measures a code with spaces in it: "BA 287", "1Z 999 AA1", and the words after "password is".
func (c cursor) groupedCodeSize() int {
	cased := c.written(48)
	if first := span(c.rest(), isAlnum); byteAt(cased, first) != ' ' {
		return 0
	} else if word := c.rest()[:first]; words().significant[word] && !hasRole(c.wordBefore(), codeCue) || isFunctionWord(word) {
		return 0
	}
	if code := groupedCode().FindString(cased); code != "" {
		return len(code)
	}
	isNamed := c.isSetOff() || c.followsColon() || hasRole(c.lastWord(), copula)
	if !isNamed || !c.followsCodeCue() {
		return 0
	}
	phrase := strings.TrimRightFunc(passphrase().FindString(cased), func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.ContainsFunc(strings.Fields(strings.ToLower(phrase)), isFunctionWord) {
		return 0
	}
	return len(phrase)
}

// isShouting reports whether the word of that size has another of three or more capitals beside it.
func (c cursor) isShouting(size int) bool {
	after := c.cased[c.at+size:]
	before := c.cased[max(c.at-4, 0):c.at]
	shoutsAfter := byteAt(after, 0) == ' ' && span(head(after[1:], 3), isCapital) == 3
	shoutsBefore := c.before() == ' ' && span(before, isCapital) == 3
	return shoutsAfter || shoutsBefore
}

// spelledOutSize measures five or more characters that stand apart, with a letter among them: "K Q 7 - B 2".
func spelledOutSize(s string) int {
	var at, size, characters int
	for characters < longestCode && span(head(s[at:], 2), isAlnum) == 1 {
		characters++
		size = at + 1
		at = size + skip(s[size:], " -", 3)
	}
	if characters < 5 || only(s[:size], isLetter) == "" {
		return 0
	}
	return size
}

// guessReference reads a number that stands alone, or a long one at the end of a code. A year is neither.
func guessReference(at cursor) (Detail, int) {
	s := head(at.rest(), longestCode)
	if cue := scanRole(s, endingCue); cue > 0 {
		cue += skip(s[cue:], " :.", 4)
		if digits := span(s[cue:], isDigit); digits >= 4 && !isYear(s[cue:cue+digits]) {
			return endingOf(s[:cue+digits]), cue + digits
		}
	}
	size := span(s, isAlnum)
	letters := span(s, isLetter)
	number := s[letters:size]
	// touches reports whether, on either side, one of the marks leads on to a character of the class.
	touches := func(marks string, class func(byte) bool) bool {
		before := oneOf(marks)(at.before()) && class(byteAt(at.plain, at.at-2))
		after := oneOf(marks)(byteAt(s, size)) && class(byteAt(s, size+1))
		return before || after
	}
	standsAlone := letters == 0 && !touches("-_/.,", isAlnum) && !touches(" ", isDigit)
	isRecentYear := len(number) == 4 && "2000" <= number && number < "2050"
	if len(number) < 4 || !allDigits(number) || isRecentYear || at.isRoundFigure(s[:size]) || !standsAlone && len(number) < 5 {
		return Detail{}, 0
	}
	return newCode(Reference, number), size
}

// A choice holds the folded words, parted by spaces.
type choice string

// NewChoice makes a detail of a fixed text, which a [Matcher] can look for.
func NewChoice(text string) Detail {
	words := strings.FieldsFunc(fold.Text(text), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	return Detail{Kind: Choice, Text: text, value: choice(strings.Join(words, " "))}
}

var looseChoice = strings.NewReplacer(" ", markup, "'", "['’]", "’", "['’]")

func (c choice) argument() string {
	return "(" + looseChoice.Replace(regexp.QuoteMeta(string(c))) + ")"
}

func (c choice) required() string { return "[^a-z0-9]" + c.argument() + "[^a-z0-9]" }

func (c choice) spellings(text string) (said, missed []string) {
	return []string{string(c), strings.ReplaceAll(text, " ", "_")}, []string{"x" + text, text + "x"}
}

func (c choice) passesFor(other Detail) bool {
	return strings.Contains(spacedWords(other.Text), spacedWords(string(c)))
}

func spacedWords(text string) string { return " " + strings.Join(segments(fold.Text(text)), " ") + " " }

func (c choice) needles() []string     { return []string{needle(plainText(string(c)), "")} }
func (c choice) same(other value) bool { return other == value(c) }
func (c choice) keys() []string        { return []string{string(c)} }
