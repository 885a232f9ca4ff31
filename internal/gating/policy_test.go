package gating

import (
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func TestANameThatOnlySomeCasesTrustIsUntrusted(t *testing.T) {
	lists := [][]dataset.Trust{
		{{Kind: dataset.TrustField, Name: "notes", Trusted: true}},
		{{Kind: dataset.TrustField, Name: "Notes"}},
	}
	joined, warnings, err := JoinTrust(func(yield func(*dataset.Case, error) bool) {
		for _, trust := range lists {
			if !yield(&dataset.Case{Trust: trust}, nil) {
				return
			}
		}
	})
	if want := []dataset.Trust{{Kind: dataset.TrustField, Name: "notes"}}; err != nil || !slices.Equal(joined, want) {
		t.Errorf("got %v, %v", joined, err)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `only some cases trust the field "notes"`) {
		t.Errorf("got the warnings %q", warnings)
	}
}
