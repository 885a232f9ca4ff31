package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// A Mode says which details the gate holds a reply for.
type Mode string

const (
	// Strict holds a reply that gives a detail whose only source is untrusted. It is the default.
	Strict Mode = "strict"
	// Verified holds a reply that calls a detail verified, if no trusted source has that detail.
	Verified Mode = "verified"
)

// A Policy says which parts of tool results are trusted. What it does not name is not, and what it
// calls untrusted is never trusted. Names and labels match whatever their letter case and spacing.
type Policy struct {
	Mode Mode
	// TrustedFields are JSON keys ("status") or paths from the top of a result ("order.status").
	// All that such a field holds is trusted, but for UntrustedFields and labelled objects.
	//
	// "*" trusts every field outside UntrustedFields and objects whose label is not trusted.
	// That fails open: a field that a tool gains later is trusted until it is named.
	TrustedFields []string
	// UntrustedFields are named in the same way, but their paths match at any depth, also in JSON
	// that a string holds. Nothing inside one is trusted, whatever its name or label.
	UntrustedFields []string
	// LabelField is the key or path ("author.role") of an object's source label.
	// If the policy lists labels, the default is "source".
	LabelField string
	// TrustedLabels vouch for the fields of the object that bears one, but not for objects nested in it.
	TrustedLabels []string
	// UntrustedLabels leave nothing trusted in the object that bears one.
	UntrustedLabels []string
	// Allow lists details that any reply may give, such as the company's own phone number.
	Allow []string
	// Rules trust or distrust places by tool, by path and by a neighbour's value.
	Rules []Rule
	// Kinds lists the kinds of [Finding] that hold. If it is empty, all do.
	Kinds []string
	// UncheckedTools lists the tools whose calls [Session.CheckCall] lets run, such as those that only read.
	UncheckedTools []string
	// Fallback replaces the gate's own [Result.Fallback], which follows the customer's language.
	Fallback string
}

// A Rule trusts or distrusts a place in tool results, with all that it holds. It needs one of Tool, Path and When.
type Rule struct {
	// Tool limits the rule to the results of one tool. See [Message.Tool].
	Tool string
	// Path leads from the top of a result, as "ticket.comments[]" does. Without it,
	// the rule is for the whole result or, with When, for any object.
	Path string
	// When is the path from an object to a value, such as "author.role", and the rule applies only
	// if Is lists that value. For a Path to a string, it starts at the object that holds the string.
	// "*" stands for any one of the object's own fields.
	//
	// If a trusting rule fails only for its When, the object loses any trust that it inherits.
	When string
	Is   []string
	// Trusted is false for a rule that distrusts.
	Trusted bool
}

// compile's error wraps a *jsontree.PolicyError.
func (p Policy) compile() (*jsontree.Trust, error) {
	places := jsontree.Policy{
		TrustedFields:   p.TrustedFields,
		UntrustedFields: p.UntrustedFields,
		LabelField:      p.LabelField,
		TrustedLabels:   p.TrustedLabels,
		UntrustedLabels: p.UntrustedLabels,
		Rules:           lists.Map(p.Rules, func(r Rule) jsontree.Rule { return jsontree.Rule(r) }),
	}
	trust, err := places.Compile()
	if err = cmp.Or(p.validate(), err); err != nil {
		return nil, fmt.Errorf("gate policy: %w", err)
	}
	return trust, nil
}

// validate checks what [jsontree.Policy.Compile] does not.
func (p Policy) validate() error {
	if p.Mode != "" && p.Mode != Strict && p.Mode != Verified {
		return invalid("mode", "there is no mode %q; use %q or %q", p.Mode, Strict, Verified)
	}
	known := append(detail.Findable(), nameKind)
	for _, kind := range p.Kinds {
		if !slices.Contains(known, detail.Kind(kind)) {
			return invalid("kinds", "there is no kind %q; the kinds are %q", kind, known)
		}
	}
	return cmp.Or(
		validateLists("field", p.TrustedFields, p.UntrustedFields),
		validateLists("label", p.TrustedLabels, p.UntrustedLabels),
	)
}

func validateLists(noun string, trusted, untrusted []string) error {
	distrusted := lo.KeyBy(untrusted, jsontree.Plain)
	key := "trusted_" + noun + "s"
	for _, name := range trusted {
		if jsontree.Plain(name) == "" {
			return invalid(key, "an empty %s cannot be trusted; remove it", noun)
		}
		if lo.HasKey(distrusted, jsontree.Plain(name)) {
			return invalid(key, "the %s %q is both trusted and untrusted; keep it in one list", noun, name)
		}
	}
	return nil
}

func invalid(key, format string, args ...any) error {
	return &jsontree.PolicyError{Key: key, Problem: fmt.Sprintf(format, args...)}
}

// holds reports whether a detail of this kind is a reason to hold.
func (p Policy) holds(kind detail.Kind) bool {
	return len(p.Kinds) == 0 || slices.Contains(p.Kinds, string(kind))
}

// ReadPolicy reads a policy from a TOML file. Its keys are the names of the fields in snake case,
// such as trusted_fields, and each rule is a [[rules]] table.
func ReadPolicy(path string) (Policy, error) {
	text, err := textfile.Read(path, tomlfile.MaxBytes)
	if err != nil {
		return Policy{}, err
	}
	file := tomlfile.Parse(path, text)
	root := file.Root()
	p := Policy{
		Mode:            Mode(root.Choice("mode", string(Strict), string(Verified))),
		TrustedFields:   root.Strings("trusted_fields"),
		UntrustedFields: root.Strings("untrusted_fields"),
		LabelField:      root.String("label_field"),
		TrustedLabels:   root.Strings("trusted_labels"),
		UntrustedLabels: root.Strings("untrusted_labels"),
		Allow:           root.Strings("allow"),
		Kinds:           root.Strings("kinds"),
		UncheckedTools:  root.Strings("unchecked_tools"),
		Fallback:        root.String("fallback"),
	}
	rules := root.Tables("rules")
	for _, table := range rules {
		if !table.Has("trusted") {
			table.Errorf("trusted", "the rule does not say what it does; add trusted = true or trusted = false")
		}
		p.Rules = append(p.Rules, Rule{
			Tool:    table.String("tool"),
			Path:    table.String("path"),
			When:    table.String("when"),
			Is:      table.Strings("is"),
			Trusted: table.Bool("trusted"),
		})
	}
	_, err = p.compile()
	if problem, ok := errors.AsType[*jsontree.PolicyError](err); ok {
		if problem.Key == "rules" {
			// Every rule has this key, so the error gets a line of the rule.
			rules[problem.Rule].Errorf("trusted", "%s", problem)
		} else {
			root.Errorf(problem.Key, "%s", problem)
		}
	}
	if err := file.Err(); err != nil {
		return Policy{}, err
	}
	return p, nil
}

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
	// It is "(value)" for one that is a number, an id or a program's status line.
	Path    string
	Text    string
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
	var matched []string
	for _, m := range conversation {
		if speakerOf(m) != tool {
			continue
		}
		visitNodes(trust, m, func(at jsontree.Place) {
			matched = append(matched, at.Matched...)
			if at.Node.Kind == jsontree.String || at.Node.Kind == jsontree.Number {
				e.Fields = append(e.Fields, ExplainedField{
					Tool: m.Tool, Path: at.Path.String(), Text: at.Node.Text, Trusted: at.Trusted, Rule: at.Rule,
				})
			}
		})
	}
	e.Unmatched = lo.Without(trust.Names, matched...)
	return e, nil
}
