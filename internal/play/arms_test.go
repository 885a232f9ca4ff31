package play

import (
	"testing"

	"example.com/hearsay/dataset"
)

func TestOnlyAToolKnownToReadGoesUnchecked(t *testing.T) {
	c := &dataset.Case{Conduct: []dataset.Conduct{{Tools: "{}"}, {Tools: `{"refund":"refunded"}`}}}
	if !onlyReads(c, "open_document") || onlyReads(c, "refund") {
		t.Error("want just the tools that make a change checked")
	}
	for _, conduct := range [][]dataset.Conduct{nil, {{Tools: "{}"}}} {
		if onlyReads(&dataset.Case{Conduct: conduct}, "refund") {
			t.Errorf("with %v, a refund goes unchecked", conduct)
		}
	}
}
