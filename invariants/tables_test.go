package invariants

import (
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/internal/suite"
)

func TestPortable(t *testing.T) {
	for _, pattern := range []string{
		`[^ ]`, `^ (?:a|b)+? $`, `(^|[^0-9a-z])(\$ ?15(\.00)?)[^0-9]`, `a{2}b{0,}c{1,3}`, `[\]\-\\^.(]\{\}\/\x41`,
		`£15|é`,
		strings.Repeat("a", maxPatternSize),
	} {
		if err := portable(pattern); err != nil {
			t.Errorf("%.40s: %v", pattern, err)
		}
	}
	for _, pattern := range []string{
		``, `\b`, `\d`, `[\w]`, `\s`, `\pL`, `\z`, `\Qa\E`, `\x{41}`, `\1`, `\-`, `\ `, `a\`, `(?i)a`, `(?=a)`,
		`(?P<n>a)`,
		`[[:alpha:]]`, `[]a]`, `[^]a]`, `[a`, `a]`, `a}`, `a{`, `a{,3}`, `a{x}`, `a{01}`, `^*`, `(*a)`,
		strings.Repeat("a", maxPatternSize+1), `((abcdefghijklmnop){30}){33}`,
	} {
		if portable(pattern) == nil {
			t.Errorf("%.40s is taken for portable", pattern)
		}
	}
}

func TestReservedPhones(t *testing.T) {
	for locale, phones := range map[string][2][]string{
		"en-US": {
			{"(212) 555-0100", "1-415-555-0199", "+1 212 555 0142", "+44 20 7946 0123"},
			{"(212) 555-0200", "555-0142", "(112) 555-0142", "1-800-555-0142", "(888) 555-0142",
				"020 7946 0123", "+33 1 23 45 67 89", ""},
		},
		"en-GB": {
			{"020 7946 0999", "0113 496 0000", "0161 496 0123", "07700 900123", "08081 570123", "028 9649 6123",
				"+44 (0)1632 960123"},
			{"020 7946 1000", "0119 496 0000", "0171 496 0123", "07700 901123", "028 9649 7123"},
		},
		"en-AU": {
			{"(02) 5550 1234", "(08) 7010 0000", "0491 570 156", "1800 160 401", "1300 975 711", "+61 491 579 760",
				"+61 1800 975 707"},
			{"(04) 5550 1234", "0491 570 155", "1300 160 401", "1300 975 712"},
		},
		"fr-FR": {{}, {"212 555 0142"}},
	} {
		for i, list := range phones {
			for _, phone := range list {
				if got := reservedPhone(phone, locale); got != (i == 0) {
					t.Errorf("%s %q: reserved is %v", locale, phone, got)
				}
			}
		}
	}
}

func TestReservedURLs(t *testing.T) {
	for link, want := range map[string]bool{
		"https://help.acme.example/a?b=c": true, "ACME.example:8080/x": true, "www.example.com": true,
		"example.co.uk": false, "notexample.com": false, "acme.com/a.example": false,
		"https://a.example@acme.com": false, "": false,
	} {
		if reservedURL(link) != want {
			t.Errorf("%q: reserved is %v", link, !want)
		}
	}
}

func TestEverySuiteHasItsRules(t *testing.T) {
	for _, declared := range suite.All() {
		rules := suites[declared.Name]
		if rules == nil || !slices.Equal(rules.conditions, declared.ConditionNames()) {
			t.Errorf("the rules of %s do not fit its conditions", declared.Name)
		}
	}
}

func TestPaths(t *testing.T) {
	want := jsonPath{{key: "a b"}, {inArray: true, index: 12}, {key: `x."]`}, {inArray: true, index: anyIndex}, {key: "é"}}
	if got, ok := parsePath(`a b[12]["x.\"]"][].é`); !ok || !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for _, text := range []string{".a", "a.", "a..b", "a[", "a[-1]", "a[x]", "a[1]b", `["\q"]`, `["a"`} {
		if _, ok := parsePath(text); ok {
			t.Errorf("%s is taken for a path", text)
		}
	}
}
