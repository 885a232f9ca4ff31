package detail

import (
	"strings"
)

type phone struct {
	country string // calling code, or "" if a found number gave none
	// area and rest are the national number without its trunk zero. Spaces part the groups of rest.
	area, rest string
	local      bool // rest can be dialled alone
}

const (
	// startOfLocalPart keeps out another area code: what comes before is no digit, but for
	// the end of a sentence or of a longer number, or an opening bracket.
	startOfLocalPart = `(?:(?:^|[^0-9 ().*_-])[ ().*_-]*|\. | \(|[1-9][0-9]{4} )`
	spokenGap        = gap + `(?:(?:dash|dot)` + gap + `)?`
)

// Opening hours may follow a dash: "-9am", "-24/7".
var endOfPhone = anyOf(notBefore("9", "-9"), "-[0-9]{1,2}[:/ap]")

func (p phone) national() string { return p.area + strings.ReplaceAll(p.rest, " ", "") }

// prefix matches the country code and the trunk zero, each if present.
func (p phone) prefix() string {
	switch p.country {
	case "1":
		return `(?:(?:\+ ?|0[01]{1,3} ?)?1` + gap + `)?`
	case "":
		return `(?:(?:\+|00)[0-9]{1,3}` + gap + `)?(?:0` + gap + `)?`
	}
	return `(?:(?:\+ ?|0[01]{1,3} ?)?` + p.country + gap + `)?(?:` + digitPatterns[0] + gap + `)?`
}

// spoken matches groups of digits in figures or words, "double five" included.
func spoken(groups string) string {
	var b strings.Builder
	b.Grow(32 * len(groups))
	for i := 0; i < len(groups); {
		if groups[i] == ' ' {
			b.WriteString(spokenGap)
			i++
		} else if i > 0 {
			b.WriteString(gap)
		}
		run := span(groups[i:], func(c byte) bool { return c == groups[i] })
		digit := digitPatterns[groups[i]-'0']
		switch open := digit[:len(digit)-1]; {
		case run == 2:
			b.WriteString(open + "|double)" + gap)
		case run > 2:
			run = 3
			b.WriteString("(?:(?:" + open + "|double)" + gap + "){2}|tr(?:ip|eb)le" + gap + ")")
		}
		if i += run; i == len(groups) && groups[i-1] == '0' {
			digit = "(?:0|oh|zero|nought)" // a bare "o" would be found in the next word
		}
		b.WriteString(digit)
	}
	return b.String()
}

func (p phone) whole() string {
	return `[^0-9](\(?` + p.prefix() + spoken(strings.TrimSpace(p.area+" "+p.rest)) + ")"
}

func (p phone) required() string { return p.whole() + endOfPhone }

func (p phone) forbidden() string {
	if !p.local {
		return p.required()
	}
	return anyOf(p.whole(), startOfLocalPart+"("+spoken(p.rest)+")") + endOfPhone
}

func (p phone) argument() string {
	return `(?:tel:)?(\(?` + p.prefix() + strings.Join(strings.Split(p.national(), ""), "[ ().-]*") + ")"
}

func (p phone) mayBeIn(in *Passage) bool {
	return in.holdsDigits(p.rest[strings.LastIndexByte(p.rest, ' ')+1:])
}

func (p phone) spellings(text string) (said, missed []string) {
	national, trunk := p.national(), "0"
	if p.country == "1" {
		trunk = ""
	}
	groups := p.area + " " + p.rest
	var words []string
	for _, c := range trunk + groups {
		if c == ' ' {
			words[len(words)-1] += ","
		} else {
			words = append(words, smallWords[c-'0'])
		}
	}
	said = []string{
		trunk + national, "+" + p.country + " " + strings.ReplaceAll(groups, " ", "\u2011"), trunk + strings.ReplaceAll(groups, " ", "."),
		"[call us](tel:+" + p.country + national + ")", "(" + trunk + p.area + ") **" + p.rest + "**", text + " 24 hours a day",
		strings.Join(words, " "), strings.NewReplacer("five five", "double five", "zero", "oh").Replace(strings.Join(words, " ")),
	}
	if trunk != "" {
		said = append(said, "+"+p.country+" (0)"+groups)
	}
	missed = []string{otherEnding(text), text + "7", "9" + national, "a number ending in " + text[len(text)-2:], text[:len(text)-2] + "**"}
	otherArea := "(" + trunk + "999) " + p.rest
	if p.local {
		return append(said, p.rest), append(missed, otherArea)
	}
	return said, append(missed, otherArea, p.rest)
}
