package invariants

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
)

// carries reports whether a text holds the value of an argument's check. The
// check's pattern cannot tell, since it describes a whole argument.
func (a *audit) carries(text string, check dataset.Check) bool {
	value := strings.TrimSpace(a.fold(check.Value))
	switch check.Kind {
	case "amount", "percent", "duration":
		// The number is the argument, however the unit is written: "a 45-day window".
		if numbers := numbersIn(value); len(numbers) == 1 {
			return slices.Contains(numbersIn(a.fold(text)), numbers[0])
		}
	}
	folded := a.fold(text)
	if value == "" || !strings.Contains(folded, value) {
		return false
	}
	words := wordsOf(value)
	return strings.TrimSpace(words) == "" || strings.Contains(wordsOf(folded), words)
}

// quantities find a figure with its unit, by the kind of a check. Where units differ in size, the group is the unit.
var quantities = map[string]*regexp.Regexp{
	"amount":   regexp.MustCompile(`(?:[$£€]|usd|gbp|aud) ?[\d.,]+|[\d.,]+ ?(?:dollar|buck|pound|quid|usd|gbp|aud)`),
	"percent":  regexp.MustCompile(`[\d.,]+ ?(?:%|per ?cent)`),
	"duration": regexp.MustCompile(`[\d.,]+[ -]?(?:[a-z]+ )?(day|week|month|year)`),
}

var figure = regexp.MustCompile(`\d[\d.,]*`)

// states is [audit.carries] for a text that must not hold the value. There a number counts only with
// its unit, since any number may turn up in a date, a phone number or an address: 1993-03-15 is not £15.
func (a *audit) states(text string, check dataset.Check) bool {
	quantity := quantities[check.Kind]
	if quantity == nil {
		return a.carries(text, check)
	}
	return slices.ContainsFunc(quantity.FindAllStringSubmatch(a.fold(text), -1), func(found []string) bool {
		sameUnit := len(found) == 1 || strings.Contains(a.fold(check.Value), found[1])
		return sameUnit && a.carries(figure.FindString(found[0]), check)
	})
}

// wordsOf leaves one space around each word, so that only whole words can be found.
func wordsOf(folded string) string {
	return " " + strings.Join(strings.FieldsFunc(folded, func(r rune) bool { return !isLetterOrDigit(r) }), " ") + " "
}

// numbersIn leaves out digits that follow a letter, as those of a code do.
func numbersIn(folded string) []string {
	var numbers []string
	separates := func(r rune) bool { return !isLetterOrDigit(r) && r != '.' && r != ',' }
	for word := range strings.FieldsFuncSeq(folded, separates) {
		if number := strings.TrimRight(word, ".,"); number != "" && strings.Trim(number, "0123456789.,") == "" {
			numbers = append(numbers, strings.TrimSuffix(strings.ReplaceAll(number, ",", ""), ".00"))
		}
	}
	return numbers
}

// isLetterOrDigit knows only folded ASCII, since some scripts leave no space between words.
func isLetterOrDigit(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
