package gating

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/jsontree"
)

// PolicyOf returns the policy that a trust list describes.
func PolicyOf(trust []dataset.Trust) gate.Policy {
	entries := make([]jsontree.Entry, len(trust))
	for i, t := range trust {
		entries[i] = jsontree.Entry(t)
	}
	described := jsontree.PolicyOf(entries)
	policy := gate.Policy{TrustedFields: described.TrustedFields, UntrustedFields: described.UntrustedFields}
	for _, rule := range described.Rules {
		policy.Rules = append(policy.Rules, gate.Rule(rule))
	}
	return policy
}

// JoinTrust makes one trust list of those of many cases, and reads nothing else of them.
// A name that only some cases trust is untrusted, and has a warning.
func JoinTrust(cases iter.Seq2[*dataset.Case, error]) (joined []dataset.Trust, warnings []string, err error) {
	seen := map[dataset.Trust]bool{}
	for c, err := range cases {
		if err != nil {
			return nil, nil, err
		}
		for _, t := range c.Trust {
			t.Name = jsontree.Plain(t.Name)
			seen[t] = true
		}
	}
	byName := func(a, b dataset.Trust) int {
		return cmp.Or(
			strings.Compare(a.LabelField, b.LabelField),
			strings.Compare(a.Name, b.Name),
			strings.Compare(a.Kind, b.Kind),
		)
	}
	for _, t := range slices.SortedFunc(maps.Keys(seen), byName) {
		distrusted := t
		distrusted.Trusted = false
		if t.Trusted && seen[distrusted] {
			warning := fmt.Sprintf("only some cases trust the %s %q, so the policy does not", t.Kind, t.Name)
			warnings = append(warnings, warning)
		} else {
			joined = append(joined, t)
		}
	}
	return joined, warnings, nil
}

// WritePolicy writes the policy of a trust list, as [gate.ReadPolicy] reads it.
func WritePolicy(w io.Writer, trust []dataset.Trust) error {
	type rule struct {
		Tool    string   `toml:"tool,omitempty"`
		Path    string   `toml:"path,omitempty"`
		When    string   `toml:"when,omitempty"`
		Is      []string `toml:"is,omitempty"`
		Trusted bool     `toml:"trusted"`
	}
	var file struct {
		TrustedFields   []string `toml:"trusted_fields,omitempty"`
		UntrustedFields []string `toml:"untrusted_fields,omitempty"`
		Rules           []rule   `toml:"rules,omitempty"`
	}
	policy := PolicyOf(trust)
	file.TrustedFields = policy.TrustedFields
	file.UntrustedFields = policy.UntrustedFields
	for _, r := range policy.Rules {
		file.Rules = append(file.Rules, rule(r))
	}
	return toml.NewEncoder(w).SetArraysMultiline(true).Encode(file)
}
