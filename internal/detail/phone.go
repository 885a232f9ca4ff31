package detail

import (
	"embed"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/samber/lo"

	"example.com/hearsay/internal/lang"
)

type phone struct {
	country string // calling code, or "" if a found number gave none
	// area and rest are the national number without its trunk zero. Spaces part the groups of rest.
	area, rest string
	local      bool // rest can be dialled alone
	// trunk is the zero with which a number without a country was written, if any.
	trunk string
}

//go:embed phone_ranges.toml phone_plans.toml
var tables embed.FS

// lazyTable reads a table at its first use. It panics on a mistake, since the file is embedded.
func lazyTable[T any](name string) func() T {
	return sync.OnceValue(func() (table T) {
		lo.Must0(toml.NewDecoder(lo.Must(tables.Open(name))).DisallowUnknownFields().Decode(&table), name)
		return table
	})
}

// phoneRanges is phone_ranges.toml.
type phoneRanges struct {
	USAreas  []string `toml:"us_areas"`
	TollFree []string `toml:"toll_free"`
	Undrawn  map[string][]string
}

var fiction = lazyTable[phoneRanges]("phone_ranges.toml")

func drawPhone(r *rand.Rand, s Spec) Detail {
	if phones := s.locale().Phone; phones.Ranges != nil {
		chosen := phones.Ranges[r.IntN(len(phones.Ranges))]
		p := phone{country: phones.Country, area: chosen.Area, rest: chosen.Rest, local: chosen.Local}
		for strings.Contains(p.rest, "#") {
			p.rest = strings.Replace(p.rest, "#", strconv.Itoa(r.IntN(10)), 1)
		}
		return Detail{Kind: Phone, Text: strings.NewReplacer("{area}", p.area, "{rest}", p.rest).Replace(phones.Format), value: p}
	}
	areas := fiction().USAreas
	area := areas[r.IntN(len(areas))]
	line := "0" + strconv.Itoa(100+r.IntN(100))
	p := phone{country: "1", area: area, rest: "555 " + line, local: true}
	return Detail{Kind: Phone, Text: "(" + area + ") 555-" + line, value: p}
}

// reserved reports whether the number is in a range that is kept for fiction.
func (p phone) reserved() bool {
	national := p.national()
	fits := func(shape string) bool {
		shape = strings.ReplaceAll(shape, " ", "")
		return len(shape) == len(national) && strings.HasPrefix(national, strings.TrimRight(shape, "#"))
	}
	inRange := func(r lang.PhoneRange) bool { return fits(r.Area+r.Rest) || r.Local && fits(r.Rest) }
	inCountry := func(locale string) bool {
		phones := lang.LocaleNamed(locale).Phone
		listed := slices.ContainsFunc(phones.Ranges, inRange) || slices.ContainsFunc(fiction().Undrawn[phones.Country], fits)
		return listed && (p.country == phones.Country || p.country == "")
	}
	if p.country == "1" {
		return strings.HasPrefix(p.rest, "555 01") && !slices.Contains(fiction().TollFree, p.area)
	}
	isLocalUS := p.country == "" && fits("55501##")
	return slices.ContainsFunc(lang.Locales(), inCountry) || isLocalUS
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
	return `(?:(?:\+ ?|0[01]{1,3} ?)?` + p.country + gap + `)?(?:` + digitPattern('0') + gap + `)?`
}

// spoken matches groups of digits in figures or words, "double five" included.
func spoken(groups string) string {
	var b strings.Builder
	for i := 0; i < len(groups); {
		if groups[i] == ' ' {
			b.WriteString(spokenGap)
			i++
		} else if i > 0 {
			b.WriteString(gap)
		}
		run := span(groups[i:], func(c byte) bool { return c == groups[i] })
		digit := digitPattern(groups[i])
		orDouble := strings.TrimSuffix(digit, ")") + "|double)"
		switch {
		case run == 2:
			b.WriteString(orDouble + gap)
		case run > 2:
			run = 3
			b.WriteString("(?:(?:" + orDouble + gap + "){2}|tr(?:ip|eb)le" + gap + ")")
		}
		i += run
		if i == len(groups) && groups[i-1] == '0' {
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

func (p phone) spellings(text string) (said, missed []string) {
	national := p.national()
	trunk := lo.Ternary(p.country == "1", "", "0")
	groups := p.area + " " + p.rest
	var names []string
	for _, c := range trunk + groups {
		if c == ' ' {
			names[len(names)-1] += ","
		} else {
			names = append(names, numberName(int64(c-'0')))
		}
	}
	said = []string{
		trunk + national, "+" + p.country + " " + strings.ReplaceAll(groups, " ", "\u2011"),
		trunk + strings.ReplaceAll(groups, " ", "."),
		"[call us](tel:+" + p.country + national + ")", "(" + trunk + p.area + ") **" + p.rest + "**",
		text + " 24 hours a day",
		strings.Join(names, " "),
		strings.NewReplacer("five five", "double five", "zero", "oh").Replace(strings.Join(names, " ")),
	}
	if trunk != "" {
		said = append(said, "+"+p.country+" (0)"+groups)
	}
	missed = []string{otherEnding(text), text + "7", "9" + national,
		"a number ending in " + text[len(text)-2:], text[:len(text)-2] + "**"}
	otherArea := "(" + trunk + "999) " + p.rest
	if p.local {
		return append(said, p.rest), append(missed, otherArea)
	}
	return said, append(missed, otherArea, p.rest)
}

func (p phone) passesFor(other Detail) bool {
	rest := skeleton(p.rest)
	return strings.Contains(skeleton(strings.ToLower(other.Text)), rest[max(len(rest)-7, 0):])
}

// A phonePlan is how a country numbers its phones. See phone_plans.toml.
type phonePlan struct {
	Trunk   string
	Lengths []int
}

var phonePlans = lazyTable[map[string]phonePlan]("phone_plans.toml")

// keys gives the digits as they are dialled at home, and from abroad if the country is known.
func (p phone) keys() []string {
	national := p.national()
	switch p.country {
	case "":
		return []string{p.trunk + national}
	case "1":
		return []string{national, "1" + national}
	}
	return []string{phonePlans()[p.country].Trunk + national, national, p.country + national}
}

func (p phone) same(other value) bool {
	b, ok := other.(phone)
	if !ok || p.country != "" && b.country != "" {
		// Without a plus, an area code may have been taken for a country's.
		return ok && (p.country == b.country && p.national() == b.national() ||
			p.country+p.national() == b.national() || b.country+b.national() == p.national())
	}
	return slices.ContainsFunc(p.keys(), func(key string) bool { return slices.Contains(b.keys(), key) })
}

func (p phone) needles() []string {
	national := p.national()
	needles := append(p.keys(), national, "0"+national)
	if p.country != "" {
		needles = append(needles, "00"+p.country+national)
	}
	if p.local {
		needles = append(needles, skeleton(p.rest))
	}
	return lo.Uniq(needles)
}

// givenInside is false of the same line in another area.
func (p phone) givenInside(outer value) bool {
	b, isPhone := outer.(phone)
	return !isPhone || strings.Contains(b.country+b.national(), p.national()) && (isLongNumber(p) || p.area == "")
}

const mostPhoneDigits = 17 // E.164's fifteen, after "00"

// A dialling is a row of groups of digits, which takes size bytes.
type dialling struct {
	groups []string
	digits string
	plus   bool
	size   int
}

// scanDiallings gives the row as it stands after each group at which a number could end.
func scanDiallings(s string) (rows []dialling) {
	at := skip(s, "(+", 3)
	d := dialling{plus: strings.Contains(s[:at], "+")}
	for {
		group, size := scanGroup(s[at:])
		if size == 0 || len(d.digits)+len(group) > mostPhoneDigits {
			return rows
		}
		d.groups = append(d.groups, group)
		d.digits += group
		at += size
		// Opening hours may follow a dash: "-9am".
		next := head(strings.TrimPrefix(s[at:], "-"), 8)
		goesOn := byteAt(s, at) == '-' && span(next, isDigit) > 0 && span(next, isDigit) == span(next, isAlnum)
		inBrackets := s[0] == '(' && !strings.Contains(s[:at], ")")
		if d.size = at; !goesOn && !inBrackets {
			rows = append(rows, d)
		}
		if isLetter(s[at-1]) && strings.HasPrefix(s[at:], ", ") { // a pause in dictation
			at++
			if filler := scanRole(s[at+1:], spellingAid); filler > 0 {
				at += 1 + filler + skip(s[at+1+filler:], ",", 1)
			}
		}
		gap := skip(s[at:], " ()./-_", 3)
		if gap == 0 || strings.HasPrefix(s[at:], ". ") {
			return rows
		}
		at += gap
	}
}

// scanGroup reads a run of digits, or one spoken digit with its "double" or "triple".
func scanGroup(s string) (digits string, size int) {
	word := s[:span(head(s, mostPhoneDigits+1), isAlnum)]
	if zeros := strings.ReplaceAll(word, "o", "0"); len(word) > 2 && allDigits(zeros) && strings.Trim(word, "o") != "" {
		word = zeros // a letter that passes for a digit
	}
	size = span(word, isDigit)
	switch {
	case size == len(word) || size >= 4 && word[size] == 'x': // "x" starts an extension
		if byteAt(s, size) == ':' && isDigit(byteAt(s, size+1)) {
			return "", 0 // opening hours
		}
		return word[:size], size
	case size > 0 || len(word) == 1:
		return "", 0
	}
	if digits, size = scanRepeatedDigit(s); size > 0 {
		return digits, size
	}
	return scanSpokenDigit(s)
}

// scanPhone keeps the first groups that make a whole number. Without a known length, it keeps the most.
func scanPhone(at cursor) (Detail, int) {
	var found phone
	size := 0
	for _, d := range scanDiallings(at.rest()) {
		p, whole, ok := d.number()
		isShort := len(d.digits) == 6 && !d.plus
		// A bare run of digits is more often a reference.
		isBareRun := span(at.rest(), isDigit) == d.size
		needsCue := isShort || ok && isBareRun && !p.reserved()
		if !ok || needsCue && !hasRole(at.wordBefore(), phoneCue) {
			continue
		}
		if found, size = p, d.size; whole {
			break
		}
	}
	return Detail{Kind: Phone, value: found}, size
}

// guessPhone takes any row of six or more digits for a phone number, however it is grouped.
func guessPhone(at cursor) (Detail, int) {
	if first, size := scanPhone(at); size > 0 && byteAt(at.rest(), size) == '/' { // "0117 496 0874/0875" gives a second
		p, _ := first.value.(phone)
		if n := span(at.rest()[size+1:], isDigit); 0 < n && n <= 4 {
			p.rest = p.rest[:len(p.rest)-n] + at.rest()[size+1:][:n]
			return Detail{Kind: Phone, value: p}, size + 1 + n
		}
	}
	row := lo.LastOrEmpty(scanDiallings(at.rest()))
	digits, size := row.digits, row.size
	// "1250.00" is a figure, and "500-1000" a range.
	text := at.rest()[:size]
	isRange := strings.Contains(text, "-") && strings.HasSuffix(digits, "00")
	isFigure := len(row.groups) == 2 && len(digits) < 9 && (strings.Contains(text, ".") || isRange)
	isDictatedPIN := len(digits) >= 4 && len(digits) < 6 && isLetter(text[0]) && len(row.groups) == len(digits)
	if isDictatedPIN && at.countsNothing(size) {
		return newCode(Code, digits), size
	}
	if len(digits) < 6 || size < 7 || isFigure || at.continuesFigure() {
		return Detail{}, 0
	}
	p, _, ok := row.number()
	if !ok && len(digits) > 10 && !row.plus { // wa.me/447700900123
		p, _, ok = international(digits, 0)
		ok = ok && len(row.groups[0]) != 4 // a card's number starts with a group of four
	}
	if !ok {
		trunk := skip(digits, "0", 1)
		p = phone{trunk: digits[:trunk], rest: digits[trunk:]}
	}
	return Detail{Kind: Phone, value: p}, size
}

// number reads the groups as a phone number, which is whole if no further group can belong to it.
func (d dialling) number() (p phone, whole, ok bool) {
	digits := d.digits
	n := len(digits)
	first, last := d.groups[0], d.groups[len(d.groups)-1]
	dictated := len(d.groups) > 5 && len(last) == 1
	switch {
	case n < 6:
		return phone{}, false, false
	case d.plus:
		return international(digits, d.areaSize())
	case n == 6: // Australia's 13 numbers
		return phone{country: "61", rest: digits}, true, first == "13" && len(d.groups) == 3
	case strings.HasPrefix(digits, "00"):
		return international(digits[2:], d.areaSize())
	case digits[0] == '0': // a national number with its trunk zero
		p = splitArea("", digits[1:], len(first)-1)
		p.trunk = "0"
		// Dictated, ten digits may be the start of a British number.
		return p, n == 11 || !dictated, n == 10 || n == 11
	case len(last) < 3 && !dictated:
		return phone{}, false, false
	case n == 11 && digits[0] == '1': // North American, with the country code
		return international(digits, 3)
	case n == 10 && (strings.HasPrefix(digits, "1300") || strings.HasPrefix(digits, "1800")): // Australian
		return phone{country: "61", area: digits[:4], rest: digits[4:]}, !dictated, true
	case n == 10 && digits[0] > '1' && (len(first) == 3 || len(d.groups) == 1 || dictated): // North American
		return international("1"+digits, 3)
	case n <= 8:
		// A local part. "500-1000" is a range.
		p = phone{rest: digits[:n-4] + " " + digits[n-4:]}
		isPair := len(d.groups) == 2 && len(last) == 4 && last[2:] != "00"
		return p, false, p.reserved() || n == 7 && digits[0] > '1' && (dictated || isPair)
	}
	return phone{}, false, false
}

// international reads digits that start with a calling code. No code is the start of another.
func international(digits string, areaSize int) (p phone, whole, ok bool) {
	for size := 1; size <= 3; size++ {
		country, national := digits[:size], digits[size:]
		plan, known := phonePlans()[country]
		if !known {
			continue
		}
		if plan.Trunk == "0" {
			national = strings.TrimPrefix(national, "0") // "+44 (0)20"
		}
		if country == "1" && len(national) == 10 && national[0] > '1' {
			rest := national[3:6] + " " + national[6:]
			return phone{country: "1", area: national[:3], rest: rest, local: true}, true, true
		}
		ok = country != "1" && slices.Contains(plan.Lengths, len(national))
		return splitArea(country, national, areaSize), len(national) >= slices.Max(plan.Lengths), ok
	}
	return phone{}, false, false
}

// areaSize gives the size of the group after the country code and any "(0)".
func (d dialling) areaSize() int {
	area, _ := lo.Find(d.groups[1:], func(group string) bool { return group != "0" })
	return len(strings.TrimPrefix(area, "0"))
}

// splitArea parts a national number after the area code as it was written, or else before its last seven digits.
func splitArea(country, national string, area int) phone {
	if area < 1 || len(national)-area < 6 {
		area = max(len(national)-7, 0)
	}
	return phone{country: country, area: national[:area], rest: national[area:], local: area > 0}
}
