package expand_test

import (
	"bytes"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/jsontree"
)

func TestLinesAreThoseOfEncodingJSON(t *testing.T) {
	var encoder expand.Encoder
	check := func(c *dataset.Case) {
		t.Helper()
		got := encoder.Encode(c)
		var want bytes.Buffer
		if err := jsontree.NewEncoder(&want).Encode(c); err != nil {
			t.Fatal(err)
		}
		if string(got)+"\n" != want.String() || expand.Hash(got) != c.SHA256 {
			t.Fatalf("got  %s\nwant %s", got, &want)
		}
	}
	for group, err := range gen.Groups(gen.Options{Selection: dataset.Selection{Companies: []string{"larkspur"}}}) {
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range group {
			check(c)
		}
	}
	odd := &dataset.Case{Trust: []dataset.Trust{}, Messages: []dataset.Message{{Content: "<\u2028\xff\t"}}}
	check(odd)
	odd.Messages[0].Content = "changed in place"
	check(odd)
	check(&dataset.Case{})
}
