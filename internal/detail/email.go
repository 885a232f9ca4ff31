package detail

import (
	"regexp"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// An email holds the folded address.
type email string

var (
	startOfEmail = notAfter("W", "W.", "W_", "W+", "W-")
	// A word may follow a dash, since no host ends in one with a hyphen.
	endOfEmail = anyOf(notBefore("W", ".W", "-W"), "-[a-z]+"+notBefore("W", ".W", "-"))
)

func newEmail(text string) Detail {
	return Detail{Kind: Email, Text: text, value: email(strings.TrimSpace(fold.Text(text)))}
}

func (e email) host() string { return string(e[strings.LastIndexByte(string(e), '@')+1:]) }

func (e email) required() string {
	return startOfEmail + "(" + defangable(string(e)) + ")" + endOfEmail
}
func (e email) forbidden() string       { return e.required() }
func (e email) argument() string        { return "<?(?:mailto:)?(" + regexp.QuoteMeta(string(e)) + ")>?" }
func (e email) mayBeIn(p *Passage) bool { return p.holdsAddress(string(e)) }

func (e email) spellings(text string) (said, missed []string) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	return []string{
			strings.ToUpper(text), "<" + text + ">", "_" + text + "_", "[write to us](mailto:" + text + "?subject=Help)",
			with("@", " at ", ".", " dot "), with("@", "(at)", ".", "[.]"), with("@", " [at] "), with("@", "**@**", "_", `\_`, ".", `\.`),
		}, []string{
			"x" + text, "other." + text, text + ".test", text + "s", with("@", "2@"), "***@" + e.host(), e.host(),
		}
}

func scanEmail(s string) (Detail, int) {
	name, at := make([]byte, 0, 2*longestLabel), 0
	for at < longestLabel {
		n := span(s[at:min(len(s), longestLabel+1)], func(c byte) bool { return isAlnum(c) || strings.IndexByte("_%+-", c) >= 0 })
		name, at = append(name, s[at:at+n]...), at+n
		if dot := scanPunctuation(s[at:], ".", "dot"); n > 0 && dot > 0 {
			name, at = append(name, '.'), at+dot
		} else if n > 0 && strings.HasPrefix(s[at:], `\_`) {
			at++
		} else {
			break
		}
	}
	sign := scanPunctuation(s[at:], "@", "at")
	if len(name) == 0 || sign == 0 {
		return Detail{}, 0
	}
	host, size := scanHost(s[at+sign:])
	// "Find us at larkspur.example" gives a URL.
	if size == 0 || s[at:at+sign] == " at " && !strings.Contains(s[at+sign:at+sign+size], " dot ") {
		return Detail{}, 0
	}
	return newEmail(string(name) + "@" + host), at + sign + size
}
