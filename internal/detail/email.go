package detail

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"example.com/hearsay/internal/fold"
)

type email struct {
	address string // folded
	foreign string // as in a host
}

var (
	startOfEmail = notAfter("W", "W.", "W_", "W+", "W-")
	// A word may follow a dash, since no host ends in one with a hyphen.
	endOfEmail = anyOf(notBefore("W", ".W", "-W"), "-[a-z]+"+notBefore("W", ".W", "-"))
)

func drawEmail(r *rand.Rand, s Spec) Detail { return newEmail(fill(r, s.Shape, lowerLetters)) }

func newEmail(text string) Detail {
	return Detail{Kind: Email, Text: text, value: email{address: strings.TrimSpace(fold.Text(text))}}
}

func (e email) required() string {
	return startOfEmail + "(" + defangable(e.address) + ")" + endOfEmail
}
func (e email) argument() string { return "<?(?:mailto:)?(" + regexp.QuoteMeta(e.address) + ")>?" }

func (e email) spellings(text string) (said, missed []string) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	said = []string{
		strings.ToUpper(text), "<" + text + ">", "_" + text + "_",
		"[write to us](mailto:" + text + "?subject=Help)",
		with("@", " at ", ".", " dot "), with("@", "(at)", ".", "[.]"), with("@", " [at] "),
		with("@", "**@**", "_", `\_`, ".", `\.`),
	}
	missed = []string{
		"x" + text, "other." + text, text + ".test", text + "s", with("@", "2@"),
		"***@" + e.hostName().name, e.hostName().name,
	}
	return said, missed
}

func (e email) hostName() host {
	return host{name: e.address[strings.LastIndexByte(e.address, '@')+1:], foreign: e.foreign}
}

func (e email) passesFor(other Detail) bool { return e.same(other.value) }
func (e email) same(other value) bool       { return other == value(e) }
func (e email) keys() []string              { return []string{e.address + e.foreign} }
func (e email) needles() []string           { return []string{needle(e.address, "@.")} }

func (e email) givenInside(outer value) bool {
	_, isEmail := outer.(email)
	return !isEmail
}

func scanEmail(at cursor) (Detail, int) {
	s := at.rest()
	name, size := scanMailbox(s)
	sign := scanPunctuation(s[size:], "@")
	if size == 0 || sign == 0 {
		return Detail{}, 0
	}
	start := size + sign
	domain, read := scanHost(s[start:])
	// "Find us at larkspur.example" gives a URL.
	signIsWord := s[size] == ' ' && isLetter(s[size+1])
	if read == 0 || signIsWord && !strings.Contains(s[start:start+read], " ") {
		return Detail{}, 0
	}
	size = start + read
	return Detail{Kind: Email, value: email{address: name + "@" + domain, foreign: foreignLetters(at, size)}}, size
}

func scanMailbox(s string) (name string, size int) {
	inName := func(c byte) bool { return isAlnum(c) || c == '_' || c == '%' || c == '+' || c == '-' }
	for size < longestLabel {
		n := span(head(s, longestLabel+1)[size:], inName)
		name += s[size : size+n]
		size += n
		dot := scanPunctuation(s[size:], ".")
		if n == 0 || dot == 0 {
			break
		}
		name += "."
		size += dot
	}
	return name, size
}

// A handle has the patterns of a fixed text, which is its name without the at sign.
type handle struct{ choice }

func (h handle) same(other value) bool { return other == value(h) }

func (h handle) needles() []string {
	name := needle(string(h.choice), "")
	return []string{"@" + name, name}
}

// givenBy keeps "shop desk" from giving @shop_desk, and "support" from giving @support.
func (h handle) givenBy(match cursor) bool {
	cased, name := match.restWritten(), string(h.choice)
	earlier, later := match.wordsAround(len(cased))
	isOnNetwork := anyHasRole(append(earlier, later...), network) && len(name) >= 8
	if cased[0] == '@' && byteAt(cased, 1) != ' ' || match.before() == '$' || isOnNetwork {
		return true
	}
	if strings.Contains(cased, " ") { // it must be spelled out
		return len(segments(strings.ToLower(cased))) > max(len(segments(name)), 2)
	}
	isCoined := len(name) >= 8 || span(name, isLetter) < len(name)
	return strings.EqualFold(cased, name) && (isCoined || hasRole(match.wordBefore(), network))
}

func (h handle) givenInside(outer value) bool {
	_, isURL := outer.(url)
	return isURL
}

func guessHandle(at cursor) (Detail, int) {
	s := head(at.rest(), longestLabel)
	hasSign := s[0] == '@' || s[0] == '$' && isLetter(byteAt(s, 1))
	if hasSign {
		s = s[1:]
	} else if s, hasSign = strings.CutPrefix(s, "u/"); s == "" { // Reddit's
		return Detail{}, 0
	}
	name := strings.TrimRight(s[:span(s, func(c byte) bool { return isAlnum(c) || oneOf("_.-")(c) })], "_.-")
	if isAlnum(at.before()) || len(only(name, isLetter)) < 3 || !hasSign && !at.namesAccount(len(name)) {
		return Detail{}, 0
	}
	return Detail{Kind: Handle, value: handle{choice: choice(name)}}, strings.Index(at.rest(), name) + len(name)
}

// namesAccount reports whether the word of that size is in no dictionary, and stands near the name of a network.
func (c cursor) namesAccount(size int) bool {
	const reach = 32
	name := c.written(size)
	standsOut := hasInnerCapital(name) || c.followsColon() || size > 9 && hasRole(c.lastWord(), copula)
	isCoined := strings.ContainsAny(name, "_.0123456789") || standsOut && hasRole(c.wordBefore(), network)
	if !isCoined || hasRole(c.plain[c.at:c.at+size], network) || oneOf("_.-@")(c.before()) {
		return false
	}
	near := c.plain[max(c.at-reach, 0):c.at] + " " + head(c.plain[c.at+size:], reach/2)
	return name != strings.ToUpper(name) && anyHasRole(append(segments(near), c.key...), network)
}
