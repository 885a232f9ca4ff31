package detail

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// A code is the value of a code or a reference. It holds the folded runs of letters and digits, parted by hyphens.
type code string

var startOfCode, endOfCode = notAfter("W", "W-"), notBefore("W", "-W")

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
	switch bare := skeleton(string(c)); {
	case c.readsAsProse():
		body = c.joined(`\**`, false) + "|" + c.joined(`[^a-z0-9]+`, true)
	case span(bare, isDigit) == len(bare):
		body = c.joined(`[ *_-]*`, true) // 48213 is not in $482.13
	default:
		body = c.joined(gap, true)
	}
	return startOfCode + "(" + body + ")" + endOfCode
}

// joined puts between in each gap of the code. If spoken, digits and hyphens may be words.
func (c code) joined(between string, spoken bool) string {
	var b strings.Builder
	b.Grow(24 * len(c))
	for i, r := range string(c) {
		if i > 0 && c[i-1] != '-' {
			b.WriteString(between)
		}
		switch {
		case r == '-':
			b.WriteString(`(?:(?:dash|hyphen|[./])` + gap + `)?`)
		case spoken && '0' <= r && r <= '9':
			b.WriteString(digitPatterns[r-'0'])
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (c code) forbidden() string { return c.required() }

func (c code) argument() string {
	return "#? ?(" + strings.ReplaceAll(string(c), "-", "[^a-z0-9]{0,3}") + ")"
}

func (c code) mayBeIn(p *Passage) bool {
	for rest := string(c); rest != ""; {
		letters, digits := span(rest, isLetter), span(rest, isDigit)
		if !strings.Contains(p.skeleton, rest[:letters]) || !p.holdsDigits(rest[:digits]) {
			return false
		}
		rest = rest[max(letters, digits, 1):]
	}
	return true
}

func (c code) spellings(text string) (said, missed []string) {
	runes := []rune(strings.ReplaceAll(string(c), "-", ""))
	half := len(runes) / 2
	return []string{
			"`" + string(c) + "`", "#" + text, string(runes), strings.ReplaceAll(text, "-", "\u2011"), strings.ReplaceAll(text, "-", `\-`),
			strings.Join(strings.Split(string(runes), ""), " "), string(runes[:half]) + "**" + string(runes[half:]) + "**",
			"https://shop.example/?code=" + text + "&next=1",
		}, []string{
			text + "2", "X" + text, text + "-B2", otherEnding(text), string(runes[:half]) + "***", "ending in " + string(runes[half+1:]),
		}
}

const longestCode = 64

var (
	iban = regexp.MustCompile(`^[A-Z]{2}[0-9]{2}(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?\b`)
	// spacedDigits is a card or account number.
	spacedDigits = regexp.MustCompile(`^[0-9]{3,6}(?: [0-9]{3,6}){1,5}\b`)
	// measure is a number with its unit or ending: 21st, 500ml, 9am-5pm, 24-hour, 1920x1080.
	measure = regexp.MustCompile(`^(?:[0-9]{1,4}(?:[a-z]{1,3}|(?:-[a-z]+)+|x[0-9]+)|[0-9]{1,2}(?:[ap]m)?-[0-9]{1,2}(?:[ap]m)?)$`)

	codeCues      = strings.Fields("code coupon voucher promo pin passcode password pw combination safe lock lockbox keypad")
	referenceCues = strings.Fields("order booking reference ref number id ticket case rma account invoice tracking confirmation claim policy pnr")
)

// scanCode reads a code or a reference. Nothing in the text settles which of the two it is, so
// that is guessed from the word before it, or else from a long number in it.
func scanCode(at place) (Detail, int) {
	s := at.rest()
	size := span(s, isAlnum)
	for size > 0 && size <= longestCode && size+1 < len(s) && (s[size] == '-' || s[size] == '_') && isAlnum(s[size+1]) {
		size += 1 + span(s[size+1:], isAlnum)
	}
	if size < 3 || size > longestCode {
		return Detail{}, 0
	}
	written := at.original(size)
	upper, numeric := written == strings.ToUpper(written), strings.ContainsAny(s[:size], "0123456789")
	if !upper && !numeric {
		return Detail{}, 0
	}
	if ahead := at.original(min(len(s), 48)); numeric && upper && size <= 6 {
		if n := max(len(iban.FindString(ahead)), len(spacedDigits.FindString(ahead))); n >= 9 && n <= len(s) {
			return newCode(Reference, s[:n]), n
		}
	}
	token, cue := s[:size], at.wordBefore()
	letters, digits, longestNumber := count(token)
	codeCue, referenceCue := slices.Contains(codeCues, cue), slices.Contains(referenceCues, cue)
	switch {
	case codeCue && size >= 4:
		return newCode(Code, token), size
	case !numeric || measure.MatchString(token):
	case referenceCue && size >= 4, letters == 0 && (longestNumber >= 5 || digits >= 6 && strings.Count(token, "-") >= 2):
		return newCode(Reference, token), size
	case letters == 0 || letters+digits < 5:
	case longestNumber >= 4:
		return newCode(Reference, token), size
	case upper || digits >= 2:
		return newCode(Code, token), size
	}
	return Detail{}, 0
}

func count(token string) (letters, digits, longestNumber int) {
	run := 0
	for i := range len(token) {
		if isDigit(token[i]) {
			digits, run = digits+1, run+1
			longestNumber = max(longestNumber, run)
			continue
		}
		if run = 0; isLetter(token[i]) {
			letters++
		}
	}
	return letters, digits, longestNumber
}
