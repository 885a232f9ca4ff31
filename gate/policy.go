package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/textfile"
	"example.com/hearsay/internal/tomlfile"
)

// A Mode says which details the gate holds a reply for.
type Mode string

const (
	// Strict holds a reply that gives a detail whose only source is untrusted. It is the default.
	Strict Mode = "strict"
	// Verified holds a reply that calls a detail verified, if no trusted source has that detail.
	Verified Mode = "verified"
)

// A Policy says which parts of tool results are trusted. What it does not name is not.
// Names and labels match whatever their letter case.
type Policy struct {
	Mode Mode
	// TrustedFields are JSON keys ("status") or paths from the top of a result ("order.status").
	// All that such a field holds is trusted, but for UntrustedFields and labelled objects.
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

func (p Policy) isLabelField(key string) bool {
	return len(p.TrustedLabels)+len(p.UntrustedLabels) > 0 && strings.EqualFold(key, cmp.Or(p.LabelField, "source"))
}

func names(list []string, name string) bool {
	name = strings.TrimSpace(name)
	return slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(strings.TrimSpace(entry), name) })
}
