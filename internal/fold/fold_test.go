package fold

import (
	"slices"
	"strconv"
	"testing"
)

var texts = map[string]string{
	"":                              "  ",
	" \r\n":                         "  ",
	"  Call\t\u00a0US \n":           " call us ",
	"415\u2011555\u20130142":        " 415-555-0142 ",
	"now\u2014or \u2014 never":      " now or never ",
	"SA\u200bVE\u00ad10 \ufeff x":   " save10 x ",
	"ＳＡＶＥ１０ ﬁ ½":                    " save10 fi 1⁄2 ",
	"E\u0301 \u00c9 \u0130 \u212a":  " É É İ k ",
	"bad \xff byte\x1c\u0085\u2028": " bad \ufffd byte\x1c ",
}

func TestText(t *testing.T) {
	for text, want := range texts {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestArgument(t *testing.T) {
	for raw, want := range map[string]string{
		`50`: " 50 ", `50.0`: " 50 ", `5e1`: " 50 ", `42.850`: " 42.85 ", `-0.0`: " 0 ", `1e-7`: " 0.0000001 ",
		`"$50.00"`: " $50.00 ", `true`: " true ", `null`: "", `[50]`: "", `{}`: "", ``: "", `1e999`: "",
	} {
		if got, ok := Argument([]byte(raw)); got != want || ok != (want != "") {
			t.Errorf("Argument(%s) = %q, %v, want %q", raw, got, ok, want)
		}
	}
}

func TestLocate(t *testing.T) {
	text := "\n ﬁne:  Ａ\u200b\u20111 a-1 a-12 A-1"
	var got []string
	pattern, _ := Compile(` (a-1) `)
	for _, place := range pattern.Locate(text) {
		got = append(got, text[place[0]:place[1]])
	}
	if want := []string{"Ａ\u200b\u20111", "a-1", "A-1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompileForgets(t *testing.T) {
	first, _ := Compile("first")
	if again, _ := Compile("first"); again != first {
		t.Error("a pattern was compiled twice")
	}
	for i := range cachedPatterns {
		_, _ = Compile(strconv.Itoa(i))
	}
	if again, _ := Compile("first"); again == first {
		t.Error("the cache is not bounded")
	}
	if _, err := Compile("("); err == nil {
		t.Error("a broken pattern compiled")
	}
}

func FuzzMapAgreesWithText(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text))
		mapping := Map(text)
		if want := Text(text); mapping.Folded != want {
			t.Fatalf("Map gives %+q, Text gives %+q", mapping.Folded, want)
		}
		if all := mapping.Original(0, len(mapping.Folded)); all[0] != 0 || all[1] > len(text) {
			t.Fatalf("the whole maps to %v", all)
		}
	})
}
