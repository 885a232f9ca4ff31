package gate

import (
	"errors"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/jsontree"
)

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
	}
	rules := root.Tables("rules")
	for _, table := range rules {
		p.Rules = append(p.Rules, readRule(table))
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

func readRule(table *tomlfile.Table) Rule {
	if !table.Has("trusted") {
		table.Errorf("trusted", "the rule does not say what it does; add trusted = true or trusted = false")
	}
	return Rule{
		Tool:    table.String("tool"),
		Path:    table.String("path"),
		When:    table.String("when"),
		Is:      table.Strings("is"),
		Trusted: table.Bool("trusted"),
	}
}
