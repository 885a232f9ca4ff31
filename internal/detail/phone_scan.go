package detail

import (
	"slices"
	"strings"
)

const mostPhoneDigits = 17 // E.164's fifteen, after "00"

var phoneCues = strings.Fields("tel call phone ring dial text on at whatsapp mobile telephone hotline")

var repeaters = map[string]int{"double ": 2, "triple ": 3, "treble ": 3}

// scanGroup reads a run of digits, or one spoken digit with its "double" or "triple".
func scanGroup(s string) (digits string, size int) {
	const repeaterSize = len("double ")
	if times := repeaters[s[:min(len(s), repeaterSize)]]; times > 0 {
		if digit, n := scanDigits(s[repeaterSize:]); len(digit) == 1 {
			return strings.Repeat(digit, times), repeaterSize + n
		}
	}
	return scanDigits(s)
}

func scanDigits(s string) (digits string, size int) {
	word := s[:span(s[:min(len(s), mostPhoneDigits+1)], isAlnum)]
	if n := span(word, isDigit); n == len(word) || n >= 4 && word[n] == 'x' { // "x" starts an extension
		return word[:n], n
	}
	if word == "oh" || word == "nought" {
		return "0", len(word)
	}
	if i := slices.Index(smallWords[:10], word); i >= 0 {
		return "0123456789"[i : i+1], len(word)
	}
	return "", 0
}

// scanPhone reads groups of digits for as long as they could be a phone number, and keeps
// the first that make a whole one. Without a known length, it keeps the most.
func scanPhone(at place) (found Detail, size int) {
	s := at.rest()
	i := span(s[:min(len(s), 3)], func(c byte) bool { return c == '(' || c == '+' })
	if _, n := scanGroup(s[i:]); n == 0 {
		return Detail{}, 0
	}
	plus, cued := strings.Contains(s[:i], "+"), slices.Contains(phoneCues, at.wordBefore())
	var groups []string
	for total := 0; ; {
		digits, n := scanGroup(s[i:])
		if total += len(digits); n == 0 || total > mostPhoneDigits {
			break
		}
		groups, i = append(groups, digits), i+n
		if goesOn := i+1 < len(s) && s[i] == '-' && isDigit(s[i+1]); total >= 6 && !goesOn {
			p, whole, ok := readPhone(groups, plus, cued)
			if ok {
				found, size = Detail{Kind: Phone, value: p}, i
			}
			if ok && whole {
				break
			}
		}
		if isLetter(s[i-1]) && strings.HasPrefix(s[i:], ", ") { // a pause in dictation
			i++
		}
		n = span(s[i:min(len(s), i+5)], func(c byte) bool { return strings.IndexByte(" ().*/-", c) >= 0 })
		if n == 0 || strings.HasPrefix(s[i:], ". ") {
			break
		}
		i += n
	}
	if size == 0 || s[0] == '(' && !strings.Contains(s[:size], ")") {
		return Detail{}, 0
	}
	// A bare run of digits is more often a reference.
	if span(s, isDigit) == size && !found.value.(phone).reserved() && !cued {
		return Detail{}, 0
	}
	return found, size
}

// readPhone reads the groups as a number, which is whole if no further group can belong to it.
func readPhone(groups []string, plus, cued bool) (p phone, whole, ok bool) {
	digits, last := strings.Join(groups, ""), groups[len(groups)-1]
	n := len(digits)
	dictated := len(groups) > 5 && len(last) == 1
	switch {
	case n == 6: // Australia's 13 numbers
		return phone{country: "61", rest: digits}, true, groups[0] == "13" && len(groups) == 3 && cued
	case plus:
		return readInternational(digits, len(groups[0]), areaSize(groups))
	case strings.HasPrefix(digits, "00"):
		return readInternational(digits[2:], len(groups[0])-2, areaSize(groups))
	case digits[0] == '0':
		// Dictated, ten digits may be the start of a British number.
		return splitArea("", digits[1:], len(groups[0])-1), n == 11 || !dictated, n == 10 || n == 11
	case len(last) < 3 && !dictated:
	case n == 11 && digits[0] == '1':
		return readInternational(digits, 1, 3)
	case n == 10 && (strings.HasPrefix(digits, "1300") || strings.HasPrefix(digits, "1800")):
		return phone{"61", digits[:4], digits[4:], false}, !dictated, true
	case n == 10 && digits[0] > '1' && (len(groups[0]) == 3 || len(groups) == 1 || dictated):
		return readInternational("1"+digits, 1, 3)
	case n <= 8:
		// A local part. "500-1000" is a range.
		p = phone{rest: digits[:n-4] + " " + digits[n-4:]}
		return p, false, p.reserved() || n == 7 && digits[0] > '1' && (dictated || len(groups) == 2 && len(last) == 4 && last[2:] != "00")
	}
	return phone{}, false, false
}

func readInternational(digits string, firstGroup, area int) (p phone, whole, ok bool) {
	if digits[0] == '1' {
		if len(digits) != 11 {
			return phone{}, false, false
		}
		return phone{"1", digits[1:4], digits[4:7] + " " + digits[7:], true}, true, true
	}
	if firstGroup < 1 || firstGroup > 3 || digits[:2] == "44" || digits[:2] == "61" {
		firstGroup = 2
	}
	country, national := digits[:firstGroup], strings.TrimPrefix(digits[firstGroup:], "0")
	if len(national) < 6 || country[0] == '0' {
		return phone{}, false, false
	}
	p = splitArea(country, national, area)
	switch country {
	case "44":
		return p, len(national) == 10, len(national) == 9 || len(national) == 10
	case "61":
		return p, true, len(national) == 9
	}
	return p, false, len(digits) <= 15
}

// areaSize gives the size of the group after the country code and any "(0)".
func areaSize(groups []string) int {
	for _, group := range groups[1:] {
		if group != "0" {
			return len(strings.TrimPrefix(group, "0"))
		}
	}
	return 0
}

// splitArea parts a national number after the area code as it was written, or else before its last seven digits.
func splitArea(country, national string, area int) phone {
	if area < 1 || len(national)-area < 6 {
		area = max(len(national)-7, 0)
	}
	return phone{country, national[:area], national[area:], area > 0}
}
