package detail

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"

	"example.com/hearsay/internal/fold"
)

// URL is the address of a site or a page.
const URL Kind = "url"

func init() {
	draw := func(r *rand.Rand, s Spec) Detail { return newURL(fill(r, s.Shape, lowerLetters)) }
	register(kind{name: URL, rank: 20, shaped: true, draw: draw, scan: scanURL})
}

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

var scheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^h[tx]{2}ps?(?:://|\[:\]//|\[://\])`) })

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
func (u url) reserved() bool { return reservedHost(u.host.name) }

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

// givenInside is false of a page below this one and of a host that ends as this one does.
// It is true of a link that redirects to it.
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

// isBareHost keeps out a full stop that lacks its space: "It arrived.It was late".
func isBareHost(name, written string) bool {
	ending := written[strings.LastIndexAny(written, ". ")+1:]
	startsSentence := len(ending) > 1 && isCapital(ending[0]) && isLetter(ending[1])
	return reservedHost(name) || !startsSentence && hasKnownEnding(name)
}

func pathSize(s string) int {
	hasPort := byteAt(s, 0) == ':' && isDigit(byteAt(s, 1))
	if !hasPort && !oneOf("/?#")(byteAt(s, 0)) {
		return 0
	}
	size := span(s, func(c byte) bool { return c < 0x80 && !oneOf(" \n<>()[]\"'|")(c) })
	return len(strings.TrimRight(s[:size], `.,;:!?_\#`))
}
