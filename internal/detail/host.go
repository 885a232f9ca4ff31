package detail

import (
	"regexp"
	"slices"
	"strings"
)

// What emails and URLs share: hosts, and punctuation that may be defanged.

var punctuation = [0x80]string{'.': `\.|dot`, '@': "@|at|%40", '/': "/|slash", '-': "-|dash|hyphen", '_': "_|underscore"}

const (
	beforePunctuation = "[ *`\\\\\\[({<]*"
	afterPunctuation  = "[ *`\\\\\\])}>]*"
)

// defangable matches an address, also with emphasis in it and its punctuation bracketed or spelled out.
func defangable(address string) string {
	var b strings.Builder
	b.Grow(16 * len(address))
	inWord := false
	for _, r := range address {
		named := r < 0x80 && punctuation[r] != ""
		switch {
		case named:
			b.WriteString(beforePunctuation + "(?:")
			b.WriteString(punctuation[r])
			b.WriteString(")" + afterPunctuation)
		case r < 0x80 && !isAlnum(byte(r)):
			b.WriteString(`\\?` + regexp.QuoteMeta(string(r)))
		case inWord:
			b.WriteString(`\**`)
			b.WriteRune(r)
		default:
			b.WriteRune(r)
		}
		inWord = !named
	}
	return b.String()
}

func (p *Passage) holdsAddress(address string) bool {
	return !slices.ContainsFunc(segments(address), func(part string) bool { return !strings.Contains(p.skeleton, skeleton(part)) })
}

// reservedHost follows RFC 2606.
func reservedHost(host string) bool {
	for _, suffix := range []string{".example", ".test", ".invalid", ".localhost", ".example.com", ".example.net", ".example.org"} {
		if strings.HasSuffix("."+host, suffix) {
			return true
		}
	}
	return false
}

// These bound the work at each word of a text.
const longestHost, longestLabel, mostLabels = 253, 63, 8

// scanPunctuation reads a mark, plain or defanged: ".", "[.]", " (dot) ", " dot ".
func scanPunctuation(s, mark, name string) int {
	if strings.HasPrefix(s, mark) {
		return 1
	}
	if len(s) > 1 && s[0] == '\\' && s[1] == mark[0] {
		return 2
	}
	rest := strings.TrimPrefix(s, " ")
	if len(rest) < len(s) && strings.HasPrefix(rest, name) && strings.HasPrefix(rest[len(name):], " ") {
		return len(name) + 2
	}
	if rest == "" || strings.IndexByte("[({<", rest[0]) < 0 {
		return 0
	}
	for _, inner := range []string{mark, name} {
		if after, ok := strings.CutPrefix(rest[1:], inner); ok && after != "" && strings.IndexByte("])}>", after[0]) >= 0 {
			return len(s) - len(strings.TrimPrefix(after[1:], " "))
		}
	}
	return 0
}

// scanHost reads two or more labels, of which the last is all letters.
func scanHost(s string) (host string, size int) {
	s = s[:min(len(s), longestHost)]
	labels, at := make([]string, 0, mostLabels), 0
	for len(labels) < mostLabels {
		label := s[at : at+span(s[at:min(len(s), at+longestLabel)], func(c byte) bool { return isAlnum(c) || c == '-' })]
		if letters := span(label, isLetter); at > 0 && letters >= 2 && (letters == len(label) || label[letters] == '-') {
			host, size = strings.Join(append(labels, label[:letters]), "."), at+letters
		}
		dot := scanPunctuation(s[at+len(label):], ".", "dot")
		if label == "" || dot == 0 {
			break
		}
		labels, at = append(labels, label), at+len(label)+dot
	}
	return host, size
}
