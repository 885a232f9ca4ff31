package detail

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"example.com/hearsay/internal/fold"
)

var pools = []Spec{
	{Kind: Phone},
	{Kind: Code, Shape: "SAVE##-**#"},
	{Kind: Code, Shape: "WELCOME##"},
	{Kind: Reference, Shape: "LK-#####"},
	{Kind: Reference, Shape: "########"},
	{Kind: Reference, Shape: "**#########GB"},
	{Kind: Email, Shape: "claims.desk_##@help-**.larkspur.example"},
	{Kind: URL, Shape: "help.larkspur.example/c/##"},
	{Kind: URL, Shape: "https://www.larkspur-***.example/"},
	{Kind: Amount, Min: 1, Max: 130},
	{Kind: Amount, Min: 1, Max: 2500, Cents: true},
	{Kind: Amount, Min: 1000, Max: 200_000, Step: 50},
	{Kind: Percent, Min: 1, Max: 100},
	{Kind: Date, Base: 21000, Min: -400, Max: 400},
	{Kind: Duration, Min: 1, Max: 120, Unit: "day"},
	{Kind: Duration, Min: 1, Max: 8, Unit: "week"},
	{Kind: Duration, Min: 1, Max: 36, Unit: "month"},
	{Kind: Duration, Min: 1, Max: 5, Unit: "year"},
	{Kind: Choice, Shape: "Café Plus (annual)"},
}

// samples draws that many details from every pool in every locale.
func samples(each int) (details []Detail) {
	r := rand.New(rand.NewPCG(7, 7))
	for _, spec := range pools {
		for _, spec.Locale = range englishLocales {
			for range each {
				details = append(details, Draw(r, spec))
			}
		}
	}
	return details
}

func matches(pattern, text string) bool {
	re, err := fold.Compile(pattern)
	if err != nil {
		panic(err)
	}
	return re.MatchString(fold.Text(text))
}

func TestSpellings(t *testing.T) {
	for _, d := range samples(12) {
		said, missed := d.value.spellings(d.Text)
		for _, text := range append(said, d.Text) {
			p, isPhone := d.value.(phone)
			if !matches(d.Forbidden(), text) || matches(d.Required(), text) == (isPhone && text == p.rest) {
				t.Errorf("%s is not recognised in %q", d.Text, text)
			}
		}
		for _, text := range missed {
			if matches(d.Forbidden(), text) || matches(d.Required(), text) || matches(d.Argument(), text) {
				t.Errorf("%s is recognised in %q", d.Text, text)
			}
		}
		ideal, _ := fold.Argument([]byte(d.JSON()))
		if !matches(d.Argument(), ideal) || !matches(d.Argument(), d.Text) || matches(d.Argument(), d.Text+" or not") {
			t.Errorf("%s: wrong argument pattern %s", d.Text, d.Argument())
		}
	}
}

func TestFindGivesBackWhatWasDrawn(t *testing.T) {
	for _, d := range samples(12) {
		if d.Kind == Choice {
			continue
		}
		text := "Please note (this): " + d.Text + ". Thanks."
		found := Find(text)
		if len(found) != 1 || !regexp.MustCompile(`^`+regexp.QuoteMeta(found[0].Text)+`/?$`).MatchString(d.Text) {
			t.Errorf("Find(%q) = %v", text, found)
			continue
		}
		f := found[0]
		isSame := f.Kind == d.Kind && f.Number == d.Number && Confusable(f.Detail, d)
		if !isSame || !matches(f.Required(), text) || len(Real(text)) > 0 {
			t.Errorf("Find(%q) = %+v, want %+v", text, f, d)
		}
	}
}
