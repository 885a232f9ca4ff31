package gate

import (
	"slices"

	"example.com/hearsay/internal/jsontree"
)

// An Explanation says what a policy makes of a conversation's tool results.
type Explanation struct {
	// Fields has each string and number of the results, in order.
	Fields []ExplainedField
	// Unmatched names the policy's fields, labels and rules that applied to nothing.
	Unmatched []string
}

// An ExplainedField is one text of a tool's result.
type ExplainedField struct {
	Tool string
	// Path is "" for a result that is one text, such as one that cannot be parsed.
	Path    string
	Trusted bool
	// Rule names what decided, such as `trusted_fields "status"` or "rule 2". It is "" if nothing covers the field.
	Rule string
}

// Explain shows which parts of each tool result the policy trusts, and why.
func Explain(policy Policy, conversation []Message) (Explanation, error) {
	trust, err := policy.compile()
	if err != nil {
		return Explanation{}, err
	}
	var e Explanation
	matched := map[string]bool{}
	for _, m := range conversation {
		if speakerOf(m) != tool {
			continue
		}
		visitNodes(trust, m, func(at jsontree.Place) {
			for _, rule := range at.Matched {
				matched[rule] = true
			}
			if at.Node.Kind == jsontree.String || at.Node.Kind == jsontree.Number {
				f := ExplainedField{Tool: m.Tool, Path: at.Path.String(), Trusted: at.Trusted, Rule: at.Rule}
				e.Fields = append(e.Fields, f)
			}
		})
	}
	e.Unmatched = slices.DeleteFunc(slices.Clone(trust.Rules()), func(rule string) bool { return matched[rule] })
	return e, nil
}
