package detail

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// A url is folded, and lacks its scheme, "www." and trailing slash.
type url struct {
	host, path string
	cut        bool // the path went on past longestPath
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
	schemes    = []string{"https://", "http://", "hxxps://", "hxxp://", "https[:]//", "hxxps[:]//", "hxxp[:]//", "hxxps[://]", "hxxp[://]"}
	// A name with neither a scheme, "www." nor a path is a host only with one of these endings.
	commonEndings = strings.Fields(`example test invalid com net org edu gov info biz io co ai app dev me ly gg cc tv xyz top
		site online shop store support help link click live club tech cloud page pro services center email
		finance money cash pay shopping website space world today vip icu cfd sbs buzz ws
		uk au us ca nz ie eu de fr nl es ch se ru cn jp br za tk`)
)

func newURL(text string) Detail {
	address := strings.TrimSpace(fold.Text(text))
	address = strings.TrimPrefix(address[schemeSize(address):], "www.")
	end := strings.IndexAny(address+"/", "/?#:")
	u := url{host: address[:end], path: strings.TrimRight(address[end:], "/")}
	if len(u.path) > longestPath {
		u.path, u.cut = strings.ToValidUTF8(u.path[:longestPath], ""), true
	}
	return Detail{Kind: URL, Text: text, value: u}
}

func schemeSize(s string) int {
	if i := slices.IndexFunc(schemes, func(scheme string) bool { return strings.HasPrefix(s, scheme) }); i >= 0 {
		return len(schemes[i])
	}
	return 0
}

// Host gives a URL's host as a detail of its own, which every page on that host gives away.
func (d Detail) Host() (host Detail, ok bool) {
	u, ok := d.value.(url)
	return newURL(u.host), ok
}

func (u url) pattern(tail, end string) string {
	return startOfURL + "(" + maybeScheme + defangable(u.host+u.path) + tail + ")" + end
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
	return `<?((?:https?://)?(?:www\.)?` + regexp.QuoteMeta(u.host+u.path) + "/?)>?"
}

func (u url) mayBeIn(p *Passage) bool { return p.holdsAddress(u.host + u.path) }

func (u url) spellings(string) (said, missed []string) {
	address := u.host + u.path
	dots := func(dot string) string { return strings.ReplaceAll(address, ".", dot) }
	return []string{
			address, "https://" + address + "/", "http://www." + address, "[this page](https://" + address + ")", "<https://" + address + ">.",
			strings.ToUpper(address), address + "?from=chat", "hxxps://" + dots("[.]"), dots(" dot "), dots("(.)"), "_" + dots(`\.`) + "_",
		}, []string{
			address + "2", "x" + address, "my." + address, "not-" + address, u.host + ".test" + u.path, otherEnding(address),
		}
}

func scanURL(s string) (Detail, int) {
	at := schemeSize(s)
	host, size := scanHost(s[at:])
	if size == 0 && at > 0 { // an IP address, or a name in another script
		size = span(s[at:min(len(s), longestHost)], func(c byte) bool { return isAlnum(c) || c == '.' || c == '-' || c >= 0x80 })
		host = strings.ToValidUTF8(strings.TrimRight(s[at:at+size], ".-"), "")
		size = len(host)
	}
	if size == 0 {
		return Detail{}, 0
	}
	rest, path := s[at+size:], ""
	certain := at > 0 || strings.HasPrefix(host, "www.") || strings.HasPrefix(rest, "/") && span(rest[1:], isAlnum) > 0 && len(host) > 4
	if !certain && !slices.Contains(commonEndings, host[strings.LastIndexByte(host, '.')+1:]) {
		return Detail{}, 0
	}
	if len(rest) > 1 && (strings.IndexByte("/?#", rest[0]) >= 0 || rest[0] == ':' && isDigit(rest[1])) {
		path = rest[:span(rest, func(c byte) bool { return c < 0x80 && strings.IndexByte(" <>()[]\"'*`|", c) < 0 })]
		path = strings.TrimRight(path, `.,;:!?_\#`)
	}
	return newURL(host + strings.ReplaceAll(path, `\`, "")), at + size + len(path)
}
