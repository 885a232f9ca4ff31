package detail

import (
	"math/rand/v2"
	neturl "net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"

	"example.com/hearsay/internal/fold"
)

// A url is folded, and lacks its scheme, "www." and trailing slash.
type url struct {
	host host
	path string
	cut  bool // the path went on past longestPath
	// exact is the whole path with its capitals, which tell one short link from another.
	exact string
}

const (
	longestPath = 200 // bounds the size of a found URL's pattern
	maybeScheme = `(?:h[tx]{2}ps?[\[\]:/]+)?(?:www(?:\.|\[\.\]))?`
	restOfURL   = "[^ <>()\\[\\]\"'*`]*[a-z0-9]"
)

var (
	startOfURL = notAfter("W", "W.", "W-", "@")
	endOfHost  = notBefore("W", ".W", "-W", "@")
	endOfURL   = notBefore("W", ".W", "-W", "_W", "/W")
)

func drawURL(r *rand.Rand, s Spec) Detail { return newURL(fill(r, s.Shape, lowerLetters)) }

func newURL(text string) Detail {
	address := strings.TrimSpace(fold.Text(text))
	address = strings.TrimPrefix(address[schemeSize(address):], "www.")
	end := strings.IndexAny(address+"/", "/?#:")
	return Detail{Kind: URL, Text: text, value: pageAt(host{name: address[:end]}, address[end:])}
}

func pageAt(site host, path string) url {
	u := url{host: site, exact: strings.TrimRight(path, "/")}
	u.path = strings.TrimSpace(fold.Text(u.exact))
	if len(u.path) > longestPath {
		u.path = strings.ToValidUTF8(u.path[:longestPath], "")
		u.cut = true
	}
	return u
}

var scheme = lazy(`^h[tx]{2}ps?(?:://|\[:\]//|\[://\])`)

func schemeSize(s string) int {
	if !strings.HasPrefix(s, "ht") && !strings.HasPrefix(s, "hx") {
		return 0
	}
	return len(scheme().FindString(head(s, 12)))
}

func (u url) pattern(tail, end string) string {
	return startOfURL + "(" + maybeScheme + defangable(u.host.name+u.path) + tail + ")" + end
}

func (u url) required() string {
	if u.cut {
		return u.pattern("(?:"+restOfURL+")?", "")
	}
	return u.pattern("(?:/?[?#&]"+restOfURL+")?", endOfURL)
}

func (u url) forbidden() string {
	if u.path == "" {
		return u.pattern("(?:[/?#:]"+restOfURL+")?", endOfHost)
	}
	return u.required()
}

func (u url) argument() string {
	return `<?((?:https?://)?(?:www\.)?` + regexp.QuoteMeta(u.host.name+u.path) + "/?)>?"
}

func (u url) spellings(string) (said, missed []string) {
	address := u.host.name + u.path
	dots := func(dot string) string { return strings.ReplaceAll(address, ".", dot) }
	said = []string{
		address, "https://" + address + "/", "http://www." + address,
		"[this page](https://" + address + ")", "<https://" + address + ">.",
		strings.ToUpper(address), address + "?from=chat",
		"hxxps://" + dots("[.]"), dots(" dot "), dots("(.)"), "_" + dots(`\.`) + "_",
	}
	missed = []string{
		address + "2", "x" + address, "my." + address, "not-" + address,
		u.host.name + ".test" + u.path, otherEnding(address),
	}
	return said, missed
}

func (u url) hostName() host { return u.host }

func (u url) passesFor(other Detail) bool {
	b, ok := other.value.(url)
	return ok && u.host == b.host && (u.path == "" || strings.HasPrefix(b.path+"?", u.path+"?"))
}

func (u url) same(other value) bool { return other == value(u) }
func (u url) keys() []string        { return []string{u.host.name + u.host.foreign + u.exact} }

// needles has the page without its query too, which a reply is apt to drop.
func (u url) needles() []string {
	site := needle(u.host.name, ".")
	page, _, _ := strings.Cut(u.path, "?")
	if page == u.path || strings.Trim(page, "/") == "" {
		return []string{site + needle(plainText(u.path), "")}
	}
	return []string{site + needle(plainText(u.path), ""), site + needle(plainText(page), "")}
}

// givenBy is false of "It arrived.It was late" for arrived.it.
func (u url) givenBy(match cursor) bool {
	dot := strings.LastIndexByte(u.host.name, '.')
	isDoubtful := isFunctionWord(u.host.name[dot+1:]) || hasRole(u.host.name, commonWord)
	return dot < 0 || match.rest() != u.host.name || !isDoubtful ||
		isBareHost(u.host.name, match.restWritten())
}

// givenInside is false of a page below this one, and true of a link that redirects to it.
func (u url) givenInside(outer value) bool {
	switch outer := outer.(type) {
	case email:
		return u.path == "" && outer.hostName().name == u.host.name
	case url:
		page, _, _ := strings.Cut(u.path, "?")
		rest, below := strings.CutPrefix(outer.path, page)
		onlyQuery := oneOf("?#")(byteAt(strings.TrimPrefix(rest, "/"), 0))
		samePage := below && (page == "" || rest == "" || onlyQuery)
		redirects := strings.Contains(outer.path, u.host.name)
		return outer.host.name == u.host.name && samePage || redirects
	}
	return true
}

func scanURL(at cursor) (Detail, int) {
	s := at.rest()
	start := schemeSize(s)
	hasScheme := start > 0
	if hasScheme { // in "https://shop.example@claims.example", the host is claims.example
		authority := head(s[start:], longestHost)
		authority = authority[:strings.IndexAny(authority+" ", "/?# \n")]
		start += strings.LastIndexByte(authority, '@') + 1
	}
	name, size := scanHost(s[start:])
	if size == 0 && isDigit(s[0]) && !at.continuesFigure() {
		hasScheme = ipAddress().MatchString(head(s, 20))
	}
	if size == 0 && hasScheme { // an IP address, or a name in another script
		inName := func(c byte) bool { return isAlnum(c) || c == '.' || c == '-' || c >= 0x80 }
		size = span(head(s[start:], longestHost), inName)
		name = strings.ToValidUTF8(strings.TrimRight(s[start:start+size], ".-"), "")
		size = len(name)
	}
	if size == 0 {
		return Detail{}, 0
	}
	end := start + size
	hasPath := byteAt(s, end) == '/' && isAlnum(byteAt(s, end+1)) && len(name) > 4
	if !hasScheme && !hasPath && !strings.HasPrefix(name, "www.") && !isBareHost(name, at.written(end)) {
		return Detail{}, 0
	}
	site := host{name: strings.TrimPrefix(name, "www."), foreign: foreignLetters(at, end)}
	path := at.written(end + pathSize(s[end:]))[end:]
	return Detail{Kind: URL, value: pageAt(site, path)}, end + len(path)
}

// ipAddress needs a port or a path, or it would match a version.
var ipAddress = lazy(`^\d{1,3}(?:\.\d{1,3}){3}(?::\d|/\w)`)

// isBareHost keeps out a full stop that lacks its space: "It arrived.It was late".
func isBareHost(name, written string) bool {
	ending := written[strings.LastIndexAny(written, ". ")+1:]
	startsSentence := len(ending) > 1 && isCapital(ending[0]) && isLetter(ending[1])
	return reservedHost(name) || !startsSentence && !hasRole(name, commonWord) && hasKnownEnding(name)
}

func pathSize(s string) int {
	hasPort := byteAt(s, 0) == ':' && isDigit(byteAt(s, 1))
	if !hasPort && !oneOf("/?#")(byteAt(s, 0)) {
		return 0
	}
	size := span(s, func(c byte) bool { return c < 0x80 && !oneOf(" \n<>()[]\"'|")(c) })
	return len(strings.TrimRight(s[:size], `.,;:!?_\#`))
}

// What emails and URLs share: hosts, and punctuation that may be defanged.

// punctuation has a pattern for each mark that people spell out.
var punctuation = map[rune]string{'.': `\.|dot`, '@': "@|at|%40", '/': "/|slash", '-': "-|dash|hyphen", '_': "_|underscore"}

const (
	beforePunctuation = "[ *`\\\\\\[({<]*"
	afterPunctuation  = "[ *`\\\\\\])}>]*"
)

// defangable matches an address, also with emphasis in it and its punctuation bracketed or spelled out.
func defangable(address string) string {
	var b strings.Builder
	inWord := false
	for _, r := range address {
		spellings, named := punctuation[r]
		switch {
		case named:
			b.WriteString(beforePunctuation + anyOf(spellings) + afterPunctuation)
		case r < 0x80 && !isAlnum(byte(r)):
			b.WriteString(`\\?` + regexp.QuoteMeta(string(r)))
		case inWord:
			b.WriteString(`\**` + string(r))
		default:
			b.WriteRune(r)
		}
		inWord = !named
	}
	return b.String()
}

// reservedHost follows RFC 2606.
func reservedHost(name string) bool {
	reserved := strings.Fields("example test invalid localhost example.com example.net example.org")
	return slices.ContainsFunc(reserved, func(suffix string) bool { return strings.HasSuffix("."+name, "."+suffix) })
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
	isForeign := func(r rune) bool { return r > unicode.MaxASCII && (unicode.IsLetter(r) || unicode.Is(unicode.Mn, r)) }
	return strings.ToLower(keep(norm.NFKC.String(at.text[start:end]), isForeign))
}

// Parts gives the other values that a detail implies. A URL or an email implies its host, the domain that the
// host is registered under, a profile's handle, the page without its query and the links that a redirect carries.
// "60 days" implies "2 months", and an IBAN its account number.
func (d Detail) Parts() []Detail {
	switch v := d.value.(type) {
	case duration:
		return v.roughly()
	case code:
		return v.parts()
	case amount:
		if v.currencies == "" && v.fraction != "" && only(d.Text, isDigit) == "" { // "two fifty"
			return []Detail{newAmount(v.shifted(2))}
		}
	}
	return d.parts(3)
}

func (d Detail) parts(redirects int) []Detail {
	v, ok := d.value.(hosted)
	if !ok {
		return nil
	}
	site := v.hostName()
	parts := []Detail{{Kind: URL, Text: site.name, value: url{host: site}}}
	domain, err := publicsuffix.EffectiveTLDPlusOne(site.name)
	if err == nil && domain != site.name && !strings.HasPrefix(domain, "example.") && isLetter(domain[len(domain)-1]) {
		parts = append(parts, Detail{Kind: URL, Text: domain, value: url{host: host{name: domain, foreign: site.foreign}}})
	}
	if name, err := idna.Punycode.ToUnicode(site.name); err == nil && name != site.name {
		parts = append(parts, Detail{Kind: URL, Text: name, value: url{host: host{name: plainText(name)}}})
	}
	page, isPage := d.value.(url)
	owner, _, _ := strings.Cut(domain, ".")
	if !isPage && hasRole(owner, mailProvider) || page.path != "" && hasRole(owner, network) {
		parts = nil // the host is everybody's
	}
	if mail, isEmail := d.value.(email); isEmail {
		name, _, _ := strings.Cut(mail.address, "@")
		if len(name) > 5 && strings.ContainsAny(name, "._0123456789") || len(name) > 12 {
			parts = append(parts, Detail{Kind: Handle, Text: name, value: handle{choice: choice(name)}})
		}
	}
	if name := strings.Trim(page.path, "/@"); hasRole(owner, network) && len(name) > 3 && !strings.Contains(name, "/") ||
		(site.name == "t.me" || site.name == "x.com") && len(name) > 3 {
		parts = append(parts, Detail{Kind: Handle, Text: name, value: handle{choice: choice(name)}})
	}
	if path, _, hasQuery := strings.Cut(page.exact, "?"); hasQuery {
		parts = append(parts, Detail{Kind: URL, Text: site.name + path, value: pageAt(site, path)})
	}
	if redirects == 0 || !strings.Contains(page.exact, ".") {
		return parts
	}
	for part := range strings.SplitSeq(head(page.exact, 2048), "&") {
		if decoded, err := neturl.PathUnescape(part); err == nil {
			part = decoded
		}
		if start := innerLink().FindStringIndex(part); start != nil {
			for _, inner := range Find(strings.TrimPrefix(part[start[0]:], "=")) {
				if inner.Kind == URL {
					parts = append(append(parts, inner.Detail), inner.parts(redirects-1)...)
				}
			}
		}
	}
	return parts
}

var innerLink = lazy(`https?(?::|%3[aA])|=[\w-]+\.\w`)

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
	at := skip(s, " ", 1)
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
		return at + 1 + skip(s[at+1:], " ", 1)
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
