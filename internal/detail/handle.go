package detail

import "strings"

// Handle is a name on a social or payment network, such as @shopdesk or $shopdesk. It is never drawn.
const Handle Kind = "handle"

func init() { register(kind{name: Handle, rank: 90, guess: guessHandle}) }

// A handle has the patterns of a fixed text, which is its name without the at sign.
type handle struct{ choice }

func (h handle) same(other value) bool { return other == value(h) }

// needles leaves out the at sign only where the name is no ordinary word.
func (h handle) needles() []string {
	name := needle(string(h.choice), "")
	hasMarks := len(name) < len(h.choice)
	if hasMarks || len(name) >= 8 || strings.ContainsAny(name, "0123456789") {
		return []string{"@" + name, name}
	}
	return []string{"@" + name}
}

// givenBy keeps "shop desk" from giving @shop_desk.
func (h handle) givenBy(match cursor) bool {
	cased := match.restWritten()
	hasSign := cased[0] == '@' || match.before() == '$'
	extraParts := len(segments(strings.ToLower(cased))) - len(segments(string(h.choice)))
	isSpelledOut := strings.Contains(cased, " ") && extraParts > 1
	return hasSign || isSpelledOut || strings.EqualFold(cased, string(h.choice))
}

func (h handle) givenInside(outer value) bool {
	_, isURL := outer.(url)
	return isURL
}

func guessHandle(at cursor) (Detail, int) {
	s := head(at.rest(), longestLabel)
	hasSign := s[0] == '@' || s[0] == '$' && isLetter(byteAt(s, 1))
	if !hasSign || isAlnum(at.before()) {
		return Detail{}, 0
	}
	name := s[1 : 1+span(s[1:], func(c byte) bool { return isAlnum(c) || oneOf("_.-")(c) })]
	name = strings.TrimRight(name, "_.-")
	if len(only(name, isLetter)) < 3 {
		return Detail{}, 0
	}
	return Detail{Kind: Handle, value: handle{choice: choice(name)}}, 1 + len(name)
}
