package jsontree

import (
	"cmp"
	"slices"
	"strings"
)

// Every, among a policy's trusted fields, stands for all fields. As a rule's
// When, it stands for any one of an object's own fields.
const Every = "*"

// A Policy says which parts of tool results are trusted. gate.Policy, which
// has the same fields, documents them.
type Policy struct {
	TrustedFields   []string
	UntrustedFields []string
	LabelField      string
	TrustedLabels   []string
	UntrustedLabels []string
	Rules           []Rule
}

// A Rule trusts or distrusts a place and all that it holds. See gate.Rule.
type Rule struct {
	Tool    string
	Path    string
	When    string
	Is      []string
	Trusted bool
}

// An Entry is one item of a case's trust list. A dataset.Trust converts to it.
type Entry struct {
	Kind       string
	Name       string
	Trusted    bool
	LabelField string
}

// The kinds of an [Entry].
const (
	FieldEntry = "field"
	LabelEntry = "label"
)

// PolicyOf returns the policy that a case's trust list describes. Where the
// list does not say which field holds a label, any of an object's own may.
func PolicyOf(entries []Entry) Policy {
	var p Policy
	for _, entry := range entries {
		switch {
		case entry.Kind == LabelEntry:
			p.addLabel(entry)
		case entry.Trusted:
			p.TrustedFields = append(p.TrustedFields, entry.Name)
		case reachesTooFar(entry.Name, entries):
			p.Rules = append(p.Rules, Rule{Path: entry.Name})
		default:
			p.UntrustedFields = append(p.UntrustedFields, entry.Name)
		}
	}
	return p
}

func (p *Policy) addLabel(entry Entry) {
	when := cmp.Or(entry.LabelField, Every)
	i := slices.IndexFunc(p.Rules, func(r Rule) bool { return r.When == when && r.Trusted == entry.Trusted })
	if i < 0 {
		i = len(p.Rules)
		p.Rules = append(p.Rules, Rule{When: when, Trusted: entry.Trusted})
	}
	p.Rules[i].Is = append(p.Rules[i].Is, entry.Name)
}

// reachesTooFar reports whether a name needs a rule to mean just its own place.
// Among untrusted fields, "notes" would cover a trusted "support.notes" too,
// and "notes[1]" every note.
func reachesTooFar(name string, entries []Entry) bool {
	path, err := ParsePath(name)
	if err != nil {
		return false
	}
	if !slices.Equal(path, path.InEveryItem()) {
		return true
	}
	return len(path) == 1 && slices.ContainsFunc(entries, func(other Entry) bool {
		steps, _ := ParsePath(strings.ToLower(other.Name)) // a heading in plain text has none
		return other.Kind == FieldEntry && other.Trusted && slices.Contains(steps, Step{Key: strings.ToLower(name)})
	})
}
