package detail

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"
)

// What emails and URLs share: hosts, and punctuation that may be defanged.

// punctuation has a pattern for each mark that people spell out.
var punctuation = [0x80]string{
	'.': `\.|dot`, '@': "@|at|%40", '/': "/|slash", '-': "-|dash|hyphen", '_': "_|underscore",
}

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

// reservedHost follows RFC 2606.
func reservedHost(name string) bool {
	for suffix := range strings.FieldsSeq("example test invalid localhost example.com example.net example.org") {
		if strings.HasSuffix("."+name, "."+suffix) {
			return true
		}
	}
	return false
}

// These bound the work at each word of a text.
const (
	longestHost  = 253
	longestLabel = 63
	mostLabels   = 8
)

// A host is a domain name in plain letters, without "www.".
type host struct {
	name string
	// foreign has the letters that were accented or of another script. They make it another host.
	foreign string
}

func foreignLetters(at cursor, size int) string {
	start, end := at.original(at.at, at.at+size)
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && (unicode.IsLetter(r) || unicode.Is(unicode.Mn, r)) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(at.text[start:end]))
}

// Host gives the host of a URL or an email as a URL of its own.
func (d Detail) Host() (site Detail, ok bool) {
	v, ok := d.value.(hosted)
	if !ok {
		return Detail{}, false
	}
	return Detail{Kind: URL, Text: v.hostName().name, value: url{host: v.hostName()}}, true
}

// hasKnownEnding reports whether a name ends as a host can, which "notes.txt" does not.
func hasKnownEnding(name string) bool {
	_, listed := publicsuffix.PublicSuffix("x" + name[strings.LastIndexByte(name, '.'):])
	suffix, _ := publicsuffix.PublicSuffix(name)
	return listed || strings.Contains(suffix, ".") || reservedHost(name)
}

// scanPunctuation reads a mark, plain or defanged: ".", "[.]", " (dot) ", " punto ".
func scanPunctuation(s, mark string) int {
	if strings.HasPrefix(s, mark) {
		return 1
	}
	at := oneSpace(s)
	bracketed := oneOf("[({<")(byteAt(s, at))
	if bracketed {
		at++
	}
	if at == 0 {
		return 0
	}
	name, size := words().symbols.scan(s[at:])
	if strings.HasPrefix(s[at:], mark) {
		name, size = mark, 1
	}
	at += size
	switch {
	case name != mark:
		return 0
	case bracketed && oneOf("])}>")(byteAt(s, at)):
		return at + 1 + span(head(s[at+1:], 1), oneOf(" "))
	case !bracketed && byteAt(s, at) == ' ':
		return at + 1
	}
	return 0
}

// scanHost reads two or more labels, of which the last is all letters.
func scanHost(s string) (name string, size int) {
	s = head(s, longestHost)
	labels := make([]string, 0, mostLabels)
	for at := 0; len(labels) < mostLabels; {
		label := s[at : at+span(head(s[at:], longestLabel), func(c byte) bool { return isAlnum(c) || c == '-' })]
		letters := span(label, isLetter)
		if at > 0 && letters >= 2 && (letters == len(label) || label[letters] == '-') {
			name = strings.Join(append(labels, label[:letters]), ".")
			size = at + letters
		}
		dot := scanPunctuation(s[at+len(label):], ".")
		// In other languages the name of a dot is an ordinary word too: "point de vente".
		mark := s[at+len(label):][:dot]
		isWord := dot > 3 && isLetter(mark[1]) && mark[0] == ' ' && mark != " dot "
		if label == "" || dot == 0 || isWord && !reachesEnding(s[at+len(label)+dot:]) {
			break
		}
		labels = append(labels, label)
		at += len(label) + dot
	}
	return name, size
}

// reachesEnding reports whether s starts with an ending that is no word of any language, or goes on as a host.
func reachesEnding(s string) bool {
	label := s[:span(head(s, longestLabel), isAlnum)]
	isEnding := reservedHost(label) || label == "com" || label == "net" || label == "org"
	return isEnding || scanPunctuation(s[len(label):], ".") > 1
}
