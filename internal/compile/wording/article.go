package wording

import (
	"slices"
	"strings"
)

// Beginnings whose sound is not that of their first letter.
var (
	silentConsonant = []string{"hour", "honest", "honor", "honour", "heir"}
	consonantSound  = []string{"eu", "ewe", "one-", "one ", "once", "uni", "usa", "use", "usu", "uti"}
	// negations start like "unit" and sound otherwise: "an uninsured car".
	negations = []string{"unin", "unim", "unid"}
)

// article returns "a " or "an ", by how English speech starts the phrase.
func article(phrase string) string {
	if startsWithVowelSound(strings.TrimLeft(phrase, `$£€"'(#`)) {
		return "an "
	}
	return "a "
}

func startsWithVowelSound(phrase string) bool {
	if phrase == "" {
		return false
	}
	if digits := leading(phrase, '0', '9'); digits != "" {
		// Eight, eighty and eight hundred; eleven and eighteen, also of thousands.
		startsWithTens := len(digits)%3 == 2
		return digits[0] == '8' || (startsWithTens && (digits[:2] == "11" || digits[:2] == "18"))
	}
	if spelledOut(phrase) {
		return strings.ContainsRune("AEFHILMNORSX", rune(phrase[0]))
	}
	lower := strings.ToLower(phrase)
	starts := func(prefix string) bool { return strings.HasPrefix(lower, prefix) }
	if slices.ContainsFunc(silentConsonant, starts) || slices.ContainsFunc(negations, starts) {
		return true
	}
	return strings.ContainsRune("aeiou", rune(lower[0])) && !slices.ContainsFunc(consonantSound, starts)
}

// spelledOut tells "SMS" and "USB", which are read by letter, from "SIM" and "SAVE".
func spelledOut(phrase string) bool {
	capitals := leading(phrase, 'A', 'Z')
	switch len(capitals) {
	case 1:
		return leading(phrase[1:], 'a', 'z') == "" // "X-ray", and not "Folio"
	case 2:
		return true
	case 3:
		return !strings.ContainsRune("AEIOU", rune(capitals[1]))
	}
	return false
}

// leading returns the bytes from low to high with which s starts.
func leading(s string, low, high byte) string {
	n := 0
	for n < len(s) && low <= s[n] && s[n] <= high {
		n++
	}
	return s[:n]
}
