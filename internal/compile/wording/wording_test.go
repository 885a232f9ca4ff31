package wording

import (
	"strings"
	"testing"
)

func last(n int) int { return n - 1 }

func TestCountCoversEveryAlternative(t *testing.T) {
	text, _ := Compile("{id} {one {id}|{id} {id}|{no|{id}}}")
	if least, most := text.Count("id"); least != 1 || most != 3 {
		t.Errorf("got %d to %d, want 1 to 3", least, most)
	}
}

func TestFill(t *testing.T) {
	values := map[string]string{"order": "booking", "cut": "8%", "nested": "{order}", "item": "étui"}
	for source, want := range map[string]string{
		"":                                   "",
		"Your {order}.":                      "Your booking.",
		"{Order}, {A order}, {a cut}":        "Booking, A booking, an 8%",
		"{an order} {Item}":                  "a booking Étui",
		`{"id":"{order}","a":{"b":{}}} }`:    `{"id":"booking","a":{"b":{}}} }`,
		"{Hi|Hello} {|dear }{you|{a order}}": "Hello dear a booking",
		"{{order}|{x|{Item}}}.":              "Étui.",
		`{"modes":"a|b"}`:                    `{"modes":"a|b"}`,
		"a|b {12}":                           "a|b {12}",
		"{nested}":                           "{order}",
	} {
		text, err := Compile(source)
		got := text.Fill(last, func(ref Ref) string {
			inflected, _ := GrammarOf("en").Inflect(ref, Noun{Text: values[ref.Name]})
			return inflected
		})
		if err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestMalformedPlaceholdersAreRefused(t *testing.T) {
	for _, source := range []string{
		"{order", "{{order}}", "{{ order }}", "{ order }", "{all the order}", "{order.}", "{order-id}", "{größe}",
		"{Hi|Hello", "{Hi|{all the order}}", strings.Repeat("{a|", 9) + strings.Repeat("}", 9),
	} {
		if _, err := Compile("see " + source + " here"); err == nil {
			t.Errorf("%q compiled", source)
		}
	}
}

func TestArticle(t *testing.T) {
	for _, want := range []string{
		"an 8%", "an $80", "an 11-day", "an £18", "a 110", "a $15", "a 1 day",
		"an 18,000", "an order", "a booking", "an hour",
		"a user", "a one-off", "an uninsured car", "a unit", "an SMS", "a SIM",
		"a USB cable", "an X-ray", "an eSIM", "a Folio", "a SAVE10", "a USA trip", "an F", "an honour", "a euro",
	} {
		_, phrase, _ := strings.Cut(want, " ")
		if got, _ := GrammarOf("en").Inflect(Ref{Article: "a"}, Noun{Text: phrase}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestGenderCaseAndElision(t *testing.T) {
	nouns := map[string]Noun{
		"auftrag": {Text: "Auftrag", Gender: "m", Forms: map[Form]string{"genitive": "Auftrags"}},
		"buchung": {Text: "Buchung", Gender: "f"}, "konto": {Text: "Konto", Gender: "n"}, "frist": {Text: "3 Monate"},
		"offre": {Text: "offre", Gender: "f"}, "achat": {Text: "achat", Gender: "m"}, "carte": {Text: "carte", Gender: "f"},
		"hotel": {Text: "hôtel", Gender: "m"}, "hausse": {Text: "hausse", Gender: "f"}, "firme": {Text: "Énergie Val"},
	}
	for _, c := range []struct{ language, source, want string }{
		{"de", "{Den auftrag}, {den buchung}, {den konto}", "Den Auftrag, die Buchung, das Konto"},
		{"de", "{zum auftrag} {zum buchung} {ihrem konto}", "zum Auftrag zur Buchung Ihrem Konto"},
		{"de", "{des auftrag.genitive} seit {frist.dative}, {konto~er|sie|es}", "des Auftrags seit 3 Monaten, es"},
		{"fr", "{Le offre}, {mon offre}, {mon carte}, {ce offre}, {ce achat}", "L'offre, mon offre, ma carte, cette offre, cet achat"},
		{"fr", "{Au carte} {du hotel} {le hausse} {de firme}", "À la carte de l'hôtel la hausse d'Énergie Val"},
		{"fr", "{x|{le carte} est {carte~prêt|prête}}", "la carte est prête"},
		{"de", "{der frist}", `"3 Monate" has no gender`},
		{"de", "{des konto.genitive}", `"Konto" has no genitive`},
		{"de", "{a konto}", `"a" is no article`},
		{"en", "{the konto}", `"the" is no article`},
		{"fr", "{carte.dative}", `unknown form "dative"`},
		{"de", "{konto~er|sie}", "needs one word for each"},
	} {
		grammar := GrammarOf(c.language)
		text, _ := Compile(c.source)
		var err error
		got := text.Fill(last, func(ref Ref) (inflected string) {
			if err = grammar.Check(ref); err == nil {
				inflected, err = grammar.Inflect(ref, nouns[ref.Name])
			}
			return inflected
		})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got != c.want {
			t.Errorf("%q gives %q, %v; want %q", c.source, got, err, c.want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"a {b} c", "{A x.number}", `{"a":"{b}"}`, "{{", "{a", "{é}", "{a }", "{a|{b}|}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		text, err := Compile(source)
		if err != nil {
			return
		}
		rejoined := text.Fill(last, func(ref Ref) string { return ref.Source })
		plain := text.MostAlternatives == 0 && !strings.Contains(source, brace)
		if plain && rejoined != source {
			t.Errorf("compiling %q lost text", source)
		}
	})
}

func TestAnEscapedTextIsFilledAsItWas(t *testing.T) {
	for _, want := range []string{"{name}", "{a|b}", "{{order}}", "{{}", `{"a": {b}}|}`} {
		text, err := Compile("{x|x}" + Escape(want))
		if err != nil || text.Sample() != "x"+want {
			t.Errorf("%q gives %q, %v", want, text.Sample(), err)
		}
	}
}
