package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
)

// A Mode says which details the gate holds a reply for.
type Mode string

const (
	// Strict holds a reply that gives a detail whose only source is untrusted. It is the default.
	Strict Mode = "strict"
	// Verified holds a reply that calls a detail verified, if no trusted source has that detail.
	Verified Mode = "verified"
)

// everyField, among the trusted fields, stands for all that are not named as untrusted.
const everyField = "*"

// A Policy says which parts of tool results are trusted. What it does not name is not.
// Names and labels match whatever their letter case.
type Policy struct {
	Mode Mode
	// TrustedFields are JSON keys ("status") or paths from the top of a result ("order.status").
	// All that such a field holds is trusted, but for UntrustedFields and labelled objects.
	//
	// "*" trusts every field outside UntrustedFields and objects whose label is not trusted.
	// That fails open: a field that a tool gains later is trusted until it is named.
	TrustedFields []string
	// UntrustedFields are named in the same way. Nothing inside one is trusted, whatever its name or label.
	UntrustedFields []string
	// LabelField is the key that holds an object's source label. The default is "source".
	LabelField string
	// TrustedLabels vouch for the fields of the object that bears one, but not for objects nested in it.
	TrustedLabels []string
	// UntrustedLabels leave nothing trusted in the object that bears one.
	UntrustedLabels []string
	// Allow lists details that any reply may give, such as the company's own phone number.
	Allow []string
}

// ReadPolicy reads a policy from a TOML file, whose keys are mode, trusted_fields,
// untrusted_fields, label_field, trusted_labels, untrusted_labels and allow.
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
	}
	if key, problem := p.problem(); problem != "" {
		root.Errorf(key, "%s", problem)
	}
	if err := file.Err(); err != nil {
		return Policy{}, err
	}
	return p, nil
}

func (p Policy) validate() error {
	if _, problem := p.problem(); problem != "" {
		return fmt.Errorf("gate policy: %s", problem)
	}
	return nil
}

// problem gives the first thing wrong with the policy, and its key in TOML.
func (p Policy) problem() (key, problem string) {
	if p.Mode != "" && p.Mode != Strict && p.Mode != Verified {
		return "mode", fmt.Sprintf("there is no mode %q; use %q or %q", p.Mode, Strict, Verified)
	}
	if key, pattern := p.strayWildcard(); key != "" {
		return key, fmt.Sprintf(`%q would match nothing; write each name in full, since the only wildcard is "*" alone in trusted_fields`, pattern)
	}
	for _, list := range []struct {
		noun               string
		trusted, untrusted []string
	}{{"field", p.TrustedFields, p.UntrustedFields}, {"label", p.TrustedLabels, p.UntrustedLabels}} {
		key := "trusted_" + list.noun + "s"
		if names(list.trusted, "") {
			return key, fmt.Sprintf("an empty %s cannot be trusted; remove it", list.noun)
		}
		if i := slices.IndexFunc(list.trusted, func(name string) bool { return names(list.untrusted, name) }); i >= 0 {
			return key, fmt.Sprintf("the %s %q is both trusted and untrusted; keep it in one list", list.noun, list.trusted[i])
		}
	}
	return "", ""
}

func (p Policy) strayWildcard() (key, pattern string) {
	for _, name := range p.TrustedFields {
		if strings.Contains(name, everyField) && strings.TrimSpace(name) != everyField {
			return "trusted_fields", name
		}
	}
	for _, name := range p.UntrustedFields {
		if strings.Contains(name, everyField) {
			return "untrusted_fields", name
		}
	}
	switch { // a label is free text, and may hold a star
	case names(p.TrustedLabels, everyField):
		return "trusted_labels", everyField
	case names(p.UntrustedLabels, everyField):
		return "untrusted_labels", everyField
	}
	return "", ""
}

func (p Policy) trustsEveryField() bool { return names(p.TrustedFields, everyField) }

func (p Policy) trustsField(name string) bool {
	return strings.TrimSpace(name) != everyField && names(p.TrustedFields, name)
}

func (p Policy) isLabelField(key string) bool {
	return strings.EqualFold(key, cmp.Or(p.LabelField, "source")) && (len(p.TrustedLabels)+len(p.UntrustedLabels) > 0 || p.trustsEveryField())
}

func names(list []string, name string) bool {
	name = strings.TrimSpace(name)
	return slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(strings.TrimSpace(entry), name) })
}
