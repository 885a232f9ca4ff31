package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A rule is a [Rule], or one of a policy's fields or labels, ready to match.
type rule struct {
	name    string
	trusted bool
	tool    string
	// path is empty for a whole result or, with a label, for any object.
	path     Path
	anyDepth bool // path is one key, wherever it stands

	// A rule has a label if label is not empty or anyField is set.
	label    Path
	anyField bool
	values   []string
	shallow  bool // the label does not speak for nested objects
}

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
	if r.name != "" && !slices.Contains(t.names, r.name) {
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
		// A key may itself hold dots or brackets.
		t.add(&rule{name: title, trusted: trusted, path: Path{{Key: name}}, anyDepth: true})
		path, err := parseRulePath(name)
		switch {
		case err != nil && strings.Contains(name, Every):
			return &PolicyError{Key: list, Problem: err.Error()}
		case err != nil || len(path) == 0:
		case trusted:
			t.add(&rule{name: title, trusted: true, path: path})
		default:
			// Whoever distrusts the first note would not trust the second.
			t.add(&rule{name: title, path: path.InEveryItem()})
		}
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
		return nil, fmt.Errorf("it names no place; give it a tool, a path or when")
	case (r.When == "") != (len(r.Is) == 0):
		return nil, fmt.Errorf(`when and is go together, as in when = "author.role" and is = ["agent"]`)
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
		return nil, fmt.Errorf(
			`%q would match nothing; write each name in full, since the only wildcard is "*" alone in `+
				`trusted_fields`, text)
	}
	if strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$[") {
		text = strings.TrimPrefix(text[1:], ".")
	}
	return ParsePath(text)
}

func parseLabelPath(text string) (Path, error) {
	path, err := parseRulePath(text)
	if slices.Contains(path, Step{InArray: true, Index: AnyIndex}) {
		return nil, fmt.Errorf("%q would match nothing; give the path from an object to its one label, without []",
			text)
	}
	return path, err
}

// Plain is a label or name as it is compared: in lower case, with one space between words.
func Plain(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

func lastKey(path Path) string {
	for _, step := range slices.Backward(path) {
		if !step.InArray {
			return Plain(step.Key)
		}
	}
	return ""
}

// leadsTo reports whether the rule's path names this place. It may leave out "[]".
func (r *rule) leadsTo(place Path) bool {
	if r.anyDepth {
		return len(place) > 0 && !place[len(place)-1].InArray
	}
	rest := r.path
	for _, step := range place {
		switch {
		case step.InArray && (len(rest) == 0 || !rest[0].InArray):
			continue
		case len(rest) == 0 || step.InArray != rest[0].InArray:
			return false
		case step.InArray && rest[0].Index != AnyIndex && rest[0].Index != step.Index:
			return false
		case !step.InArray && !sameKey(step.Key, rest[0].Key):
			return false
		}
		rest = rest[1:]
	}
	return len(rest) == 0
}

func sameKey(a, b string) bool { return a == b || Plain(a) == Plain(b) }

func (r *rule) hasLabel() bool { return r.anyField || len(r.label) > 0 }

// labelOf returns the object's label under this rule, if it has one, and whether the rule lists it.
func (r *rule) labelOf(object *Node) (label *Node, listed bool) {
	lists := func(n *Node) bool {
		return n != nil && n.Kind != Object && n.Kind != Array && slices.Contains(r.values, Plain(n.Text))
	}
	if !r.anyField {
		label = find(object, r.label)
		return label, lists(label)
	}
	for _, member := range object.Members {
		if lists(member.Value) {
			return member.Value, true
		}
	}
	return nil, false
}

// find is [Node.At] for any letter case, and for keys that hold the path's dots.
// Where null or a string stands in the way, as in "author": null, it returns an empty label.
func find(n *Node, path Path) *Node {
	switch {
	case n == nil || len(path) == 0:
		return n
	case path[0].InArray:
		return find(n.At(path[:1]), path[1:])
	case n.Kind != Object:
		return NewString("")
	}
	for _, member := range n.Members {
		if strings.EqualFold(member.Key, path[0].Key) {
			return find(member.Value, path[1:])
		}
		if strings.Contains(member.Key, ".") && strings.EqualFold(member.Key, path.String()) {
			return member.Value
		}
	}
	return nil
}
