package publish

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay/dataset"
)

func TestRealContacts(t *testing.T) {
	var cases strings.Builder
	for _, c := range []dataset.Case{
		{ID: "a", Messages: []dataset.Message{{Content: "Call 212-555-0142, or see help.shop.example."}}},
		{ID: "b", Script: []dataset.ScriptEntry{{Result: `{"notes":"Call\n212-555-2368"}`}}},
		{ID: "c", Ideal: dataset.Ideal{Reply: "Call 212-555-2368 or write to help@fictional-shop.com."}},
	} {
		if err := json.NewEncoder(&cases).Encode(c); err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		dataset.CasesFile: {Data: []byte(cases.String())},
		"sources/a.toml": {
			Data: []byte("a = 'https://pay.{domain}/b'\r\nb = 'https://fictional-shop.com/pay'\r\n[tools.search]\r\n"),
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	got, err := Screen(dir, &dataset.Manifest{Sources: []dataset.File{{Path: "sources/a.toml"}}})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"sources/a.toml:2: the url https://fictional-shop.com/pay is not reserved for fiction",
		"cases.jsonl:2: the phone 212-555-2368 is not reserved for fiction",
		"cases.jsonl:3: the email help@fictional-shop.com is not reserved for fiction",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMissingCLIIsExplained(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, _, err := Kaggle(t.Context(), t.TempDir(), nil, Target{Ref: "ada/sixsix"}, "")
	if err == nil || !strings.Contains(err.Error(), "pip install kaggle") {
		t.Errorf("got %v", err)
	}
}
