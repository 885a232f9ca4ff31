package jsontree

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A PolicyError says what is wrong with one key of a policy.
type PolicyError struct {
	// Key is the key in TOML, such as "trusted_fields".
	Key string
	// Rule is the index of the rule, if Key is "rules".
	Rule    int
	Problem string
}

func (e *PolicyError) Error() string { return e.Problem }

// Compile prepares the policy. Its error is a [*PolicyError].
func (p Policy) Compile() (*Trust, error) {
	t := &Trust{byKey: map[string][]*rule{}}
	err := cmp.Or(
		t.addFields("trusted_fields", p.TrustedFields, true),
		t.addFields("untrusted_fields", p.UntrustedFields, false),
		t.addLabels(p),
	)
	if err != nil {
		return nil, err
	}
	for i, r := range p.Rules {
		compiled, err := r.compile(i + 1)
		if err != nil {
			return nil, &PolicyError{Key: "rules", Rule: i, Problem: fmt.Sprintf("rule %d: %v", i+1, err)}
		}
		t.add(compiled)
	}
	return t, nil
}

func (t *Trust) add(r *rule) {
	if !slices.Contains(t.names, r.name) {
		t.names = append(t.names, r.name)
	}
	key := lastKey(r.path)
	t.byKey[key] = append(t.byKey[key], r)
}

func (t *Trust) addFields(list string, names []string, trusted bool) error {
	for _, name := range names {
		name = strings.TrimSpace(name)
		title := fmt.Sprintf("%s %q", list, name)
		if name == Every && trusted {
			t.everyField = title
			t.names = append(t.names, title)
			continue
		}
		// A name counts both as a key and as a path, since a key may itself hold dots or brackets.
		t.add(&rule{name: title, trusted: trusted, path: Path{{Key: name}}, anyDepth: true})
		path, err := parseRulePath(name)
		if err != nil && strings.Contains(name, Every) {
			return &PolicyError{Key: list, Problem: err.Error()}
		}
		if err != nil || len(path) == 0 {
			continue // it is a key, and no path
		}
		if !trusted {
			// Whoever distrusts the first note would not trust the second.
			path = path.InEveryItem()
		}
		t.add(&rule{name: title, trusted: trusted, path: path})
	}
	return nil
}

func (t *Trust) addLabels(p Policy) error {
	if p.LabelField == "" && len(p.TrustedLabels)+len(p.UntrustedLabels) == 0 {
		return nil
	}
	field := cmp.Or(p.LabelField, "source")
	path, err := parseLabelPath(field)
	if err != nil {
		return &PolicyError{Key: "label_field", Problem: err.Error()}
	}
	// This rule has no values, so it finds the objects whose label is unknown.
	t.add(&rule{name: fmt.Sprintf("label_field %q", field), trusted: true, label: path})
	for _, label := range p.TrustedLabels {
		name := fmt.Sprintf("trusted_labels %q", label)
		t.add(&rule{name: name, trusted: true, label: path, values: []string{Plain(label)}, shallow: true})
	}
	for _, label := range p.UntrustedLabels {
		if Plain(label) != "" {
			t.add(&rule{name: fmt.Sprintf("untrusted_labels %q", label), label: path, values: []string{Plain(label)}})
		}
	}
	return nil
}

func (r Rule) compile(number int) (*rule, error) {
	compiled := &rule{name: fmt.Sprintf("rule %d", number), trusted: r.Trusted, tool: r.Tool, anyField: r.When == Every}
	switch {
	case r.Tool == "" && r.Path == "" && r.When == "":
		return nil, errors.New("it names no place; give it a tool, a path or when")
	case (r.When == "") != (len(r.Is) == 0):
		return nil, errors.New(`when and is go together, as in when = "author.role" and is = ["agent"]`)
	case strings.Contains(r.Tool, Every):
		return nil, fmt.Errorf("the tool %q would match nothing; write its name in full, or leave it out", r.Tool)
	}
	for _, value := range r.Is {
		if Plain(value) == Every {
			return nil, fmt.Errorf("the value %q would match nothing; write each value in full", value)
		}
		compiled.values = append(compiled.values, Plain(value))
	}
	var err error
	compiled.path, err = parseRulePath(r.Path)
	if err == nil && r.When != "" && !compiled.anyField {
		compiled.label, err = parseLabelPath(r.When)
	}
	return compiled, err
}

// parseRulePath also takes JSONPath's "$" for the top.
func parseRulePath(text string) (Path, error) {
	if strings.Contains(strings.ReplaceAll(text, "[*]", ""), Every) {
		const fix = `write each name in full, since the only wildcard is "*" alone in trusted_fields`
		return nil, fmt.Errorf("%q would match nothing; %s", text, fix)
	}
	if strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$[") {
		text = strings.TrimPrefix(text[1:], ".")
	}
	return ParsePath(text)
}

func parseLabelPath(text string) (Path, error) {
	path, err := parseRulePath(text)
	if slices.Contains(path, Step{InArray: true, Index: AnyIndex}) {
		const fix = "give the path from an object to its one label, without []"
		return nil, fmt.Errorf("%q would match nothing; %s", text, fix)
	}
	return path, err
}
