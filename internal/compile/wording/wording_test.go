package wording

import (
	"slices"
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
		got := text.Fill(last, func(ref Ref) string { return values[ref.Name] })
		if err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestMalformedPlaceholdersAreRefused(t *testing.T) {
	for _, source := range []string{
		"{order", "{{order}}", "{{ order }}", "{ order }", "{the order}", "{order.name}", "{order-id}", "{größe}",
		"{Hi|Hello", "{Hi|{the order}}", strings.Repeat("{a|", 9) + strings.Repeat("}", 9),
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
		"a USB cable", "an X-ray", "an eSIM", "a Folio", "a SAVE10",
	} {
		_, phrase, _ := strings.Cut(want, " ")
		if got := article(phrase) + phrase; got != want {
			t.Errorf("got %q, want %q", got, want)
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
		hasArticle := slices.ContainsFunc(text.Refs, func(ref Ref) bool { return ref.article })
		plain := text.MostAlternatives() == 0 && !hasArticle && !strings.Contains(source, brace)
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
