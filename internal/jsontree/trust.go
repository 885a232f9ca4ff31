package jsontree

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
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
		if _, err := parseRulePath(entry.Name); err != nil && entry.Kind != LabelEntry {
			entry.Name = "[" + NewString(entry.Name).JSON() + "]" // a heading in plain text
		}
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
	path, _ := ParsePath(strings.ToLower(name))
	hasIndex := !slices.Equal(path, path.InEveryItem())
	return hasIndex || len(path) > 0 && slices.ContainsFunc(entries, func(other Entry) bool {
		steps, _ := ParsePath(strings.ToLower(other.Name))
		at := slices.Index(steps, path[0])
		return other.Kind == FieldEntry && other.Trusted && (at > 0 || at == 0 && len(path) == 1)
	})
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
	if !slices.Contains(t.Names, r.name) {
		t.Names = append(t.Names, r.name)
	}
	key := Plain(lo.LastOrEmpty(r.path).Key)
	t.byKey[key] = append(t.byKey[key], r)
}

// pathMarks matches a name that was surely meant as a path, and not as a key such as "Order No.".
var pathMarks = regexp.MustCompile(`[\[\]*]|\.\.|\.-|^\.`)

func (t *Trust) addFields(list string, names []string, trusted bool) error {
	for _, name := range names {
		name = strings.TrimSpace(name)
		title := fmt.Sprintf("%s %q", list, name)
		if name == Every && trusted {
			t.everyField = title
			t.Names = append(t.Names, title)
			continue
		}
		// A name counts both as a key and as a path, since a key may itself hold dots or slashes.
		t.add(&rule{name: title, trusted: trusted, path: Path{{Key: name}}, anyDepth: true})
		spellings := []string{name}
		if !trusted && strings.Contains(name, "/") && !strings.Contains(name, "[") {
			spellings = append(spellings, strings.ReplaceAll(strings.Trim(name, "/"), "/", "."))
		}
		for _, spelling := range spellings {
			path, err := parseRulePath(spelling)
			if !trusted {
				path = path.InEveryItem() // whoever distrusts the first note would not trust the second
			}
			if err = cmp.Or(err, checkIndexes(path)); err != nil && (pathMarks.MatchString(name) || name[0] == '$') {
				return &PolicyError{Key: list, Problem: err.Error()}
			}
			if err == nil && len(path) > 0 {
				// Distrust holds at any depth, so that an envelope around a record does not undo it.
				t.add(&rule{name: title, trusted: trusted, path: path, anyDepth: !trusted && name[0] != '$'})
			}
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
	add := func(list string, labels []string, trusted bool) error {
		for _, label := range labels {
			if value := Plain(label); value == Every {
				return &PolicyError{Key: list, Problem: `"*" would match nothing; write each label in full`}
			} else if value != "" {
				name := fmt.Sprintf("%s %q", list, label)
				t.add(&rule{name: name, trusted: trusted, label: path, values: []string{value}, shallow: trusted})
			}
		}
		return nil
	}
	return cmp.Or(add("trusted_labels", p.TrustedLabels, true), add("untrusted_labels", p.UntrustedLabels, false))
}

func (r Rule) compile(number int) (*rule, error) {
	compiled := &rule{name: fmt.Sprintf("rule %d", number), trusted: r.Trusted, tool: r.Tool, anyField: r.When == Every}
	compiled.values = lists.Map(r.Is, Plain)
	switch {
	case r.Tool == "" && r.Path == "" && r.When == "":
		return nil, errors.New("it names no place; give it a tool, a path or when")
	case (r.When == "") != (len(r.Is) == 0):
		return nil, errors.New(`when and is go together, as in when = "author.role" and is = ["agent"]`)
	case strings.Contains(r.Tool, Every):
		return nil, fmt.Errorf("the tool %q would match nothing; write its name in full, or leave it out", r.Tool)
	case slices.Contains(compiled.values, Every):
		return nil, errors.New(`the value "*" would match nothing; write each value in full`)
	}
	var err error
	compiled.path, err = parseRulePath(r.Path)
	err = cmp.Or(err, checkIndexes(compiled.path))
	if written := r.Path + r.When; strings.Contains(written, "/") && !strings.ContainsAny(written, `"'`) {
		err = errors.New(`part the steps of a path with dots, or write a key that holds a slash as ["a/b"]`)
	}
	if err == nil && r.When != "" && !compiled.anyField {
		compiled.label, err = parseLabelPath(r.When)
	}
	return compiled, err
}

// parseRulePath refuses a wildcard that stands for a part of a name, or for all fields.
func parseRulePath(text string) (Path, error) {
	path, err := ParsePath(text)
	hasStar := func(s Step) bool { return strings.Contains(s.Key, Every) && !strings.ContainsAny(text, `"'`) }
	if text == Every || slices.ContainsFunc(path, hasStar) {
		return nil, fmt.Errorf("%q would match nothing; write each name in full, as in orders.*.notes", text)
	}
	return path, err
}

func checkIndexes(path Path) error {
	if slices.ContainsFunc(path, func(s Step) bool { return s.Index < 0 && s.Index != AnyIndex }) {
		return fmt.Errorf("%q would match nothing; a policy cannot count from the end, so write []", path)
	}
	return nil
}

func parseLabelPath(text string) (Path, error) {
	path, err := parseRulePath(text)
	if slices.Contains(path, AnyItem) {
		return nil, fmt.Errorf("%q would match nothing; give the path from an object to its one label, without []", text)
	}
	return path, err
}

// A rule is a [Rule], or one of a policy's fields or labels, ready to match.
type rule struct {
	// name is how --explain calls the rule, such as "rule 2".
	name    string
	trusted bool
	tool    string
	// path is empty for a whole result or, with a label, for any object.
	path     Path
	anyDepth bool // path may start anywhere

	// A rule has a label if label is not empty or anyField is set.
	label    Path
	anyField bool
	// values has the labels for which the rule applies, in their [Plain] form.
	values []string
	// shallow is true if the label does not speak for nested objects.
	shallow bool
}

// Plain is a label or name as it is compared: in lower case, with one space between words.
func Plain(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// matches reports whether the steps of a rule name the node at a path. They may leave out "[]".
func (r *rule) matches(steps, path Path) bool {
	if len(steps) == 0 {
		return r.anyDepth || !slices.ContainsFunc(path, func(s Step) bool { return !s.InArray })
	}
	if len(path) == 0 {
		return false
	}
	step, actual := steps[len(steps)-1], path[len(path)-1]
	// "notes[]" is each member of a map of notes, but not each member of a note in a list.
	skipsItem := step.InArray && !actual.InArray && len(path) > 1 && path[len(path)-2].InArray &&
		(len(steps) == 1 || !steps[len(steps)-2].InArray)
	switch {
	case step.covers(actual) && !skipsItem && r.matches(steps[:len(steps)-1], path[:len(path)-1]):
		return true
	case actual.InArray:
		return (step == AnyItem || !step.InArray) && r.matches(steps, path[:len(path)-1])
	}
	// "notes[].text" distrusts the text of a lone note too.
	return step == AnyItem && !r.trusted && !r.hasLabel() && r.matches(steps[:len(steps)-1], path)
}

// covers reports whether a step of a rule's path stands for a step in a result.
func (s Step) covers(other Step) bool {
	switch {
	case !s.InArray:
		return !other.InArray && (s.Key == other.Key || Plain(s.Key) == Plain(other.Key))
	case other.InArray:
		return s.Index == AnyIndex || s.Index == other.Index
	}
	return s.Index == AnyIndex || strconv.Itoa(s.Index) == other.Key
}

// isFor reports whether the rule speaks of a tool's results. A result of an unknown tool
// may be that of any, so it gets the distrusting rules of all.
func (r *rule) isFor(tool string) bool {
	return r.tool == "" || strings.EqualFold(r.tool, tool) || tool == "" && !r.trusted
}

func (r *rule) hasLabel() bool { return r.anyField || len(r.label) > 0 }

// labelOf returns the object's label under this rule, if it has one, and whether the rule lists it.
func (r *rule) labelOf(object *Node) (label *Node, listed bool) {
	isListed := func(n *Node) bool {
		return n != nil && n.Kind != Object && n.Kind != Array && slices.Contains(r.values, Plain(n.Text))
	}
	if r.anyField {
		label = lists.Find(object.Members, func(m Member) bool { return isListed(m.Value) }).Value
	} else {
		label = find(object, r.label)
	}
	return label, isListed(label)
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

// Trust is a compiled [Policy]. It is safe for concurrent use.
type Trust struct {
	// byKey files each rule under the key that ends its path, or under "".
	byKey map[string][]*rule
	// Names has the name of each rule, as a [Place] gives it.
	Names []string
	// everyField is the name of the rule "*", if the policy has it.
	everyField string
}

// A Place is one node of a result, and what the policy makes of it.
type Place struct {
	// Path is reused between visits, so clone it to keep it.
	Path Path
	Node *Node
	// Parent is the nearest object that holds the node, or nil.
	Parent  *Node
	Trusted bool
	// Rule names the rule that decided, or is "" if none covers the place.
	Rule string
	// Matched names the rules that apply from this very node on, whether or not they decided.
	Matched []string
	// Label is set for an object that bears a label, known or not.
	Label *Node
}

// Walk visits every node of a tool's result, parents first. The tool is "" if it is not known.
//
// An untrusted rule beats every trusted one, and what no rule covers is not trusted.
func (t *Trust) Walk(tool string, result *Node, visit func(Place)) {
	w := walker{Trust: t, tool: tool, visit: visit}
	w.walk(Place{Path: make(Path, 0, 8), Node: result}, scope{})
}

type walker struct {
	*Trust
	tool  string
	visit func(Place)
}

// A scope names the rules that a node inherits from the nodes around it.
type scope struct {
	// distrusted is the rule, if any, that distrusts the node.
	distrusted string
	// byPath and byLabel are rules that trust: for the place, and for an object's label.
	byPath, byLabel string
	// shallow is true if byLabel ends at the next object.
	shallow bool
	// unlabelled is set inside an object whose label is unknown. No label counts there, nor does "*".
	unlabelled string
	// inner is the length of the path to the nearest [Node.Inner]. Where quoted, no name or label gains trust.
	inner  int
	quoted bool
}

func (w walker) walk(at Place, in scope) {
	if at.Node.Kind == Object && in.shallow {
		in.byLabel = ""
	}
	if at.Node.Inner {
		in.inner, in.quoted = len(at.Path), in.quoted || at.Node.Quoted
	}
	in = w.apply(&at, in)
	w.decide(&at, in)
	w.visit(at)
	for _, member := range at.Node.Members {
		w.walk(Place{Path: append(at.Path, Step{Key: member.Key}), Node: member.Value, Parent: at.Node}, in)
	}
	for i, item := range at.Node.Items {
		w.walk(Place{Path: append(at.Path, Step{InArray: true, Index: i}), Node: item, Parent: at.Parent}, in)
	}
}

// apply adds the rules that start at a node to its scope.
func (w walker) apply(at *Place, in scope) scope {
	rules := w.byKey[""]
	if key := at.Path.LastKey(); key != "" {
		rules = append(slices.Clip(rules), w.byKey[Plain(key)]...)
	}
	var vouching, doubting *rule
	for _, r := range rules {
		applies, doubts := w.test(r, at, in)
		if doubts {
			doubting = cmp.Or(doubting, r)
		}
		// The rule for label_field lists no values, and so has matched wherever it finds a label.
		if applies || doubts && len(r.values) == 0 {
			at.Matched = append(at.Matched, r.name)
		}
		switch {
		case !applies:
		case !r.trusted:
			in.distrusted = r.name
		case r.hasLabel():
			vouching = r
		default:
			in.byPath = r.name
		}
	}
	switch {
	case vouching != nil && in.unlabelled == "" && (!in.quoted || len(vouching.path) > 0):
		in.byLabel = vouching.name
		in.shallow = vouching.shallow
	case vouching == nil && doubting != nil:
		in.byPath, in.byLabel, in.unlabelled = "", "", doubting.name+" (the label is not trusted)"
	}
	return in
}

// test reports whether a rule applies to a node. A trusting rule doubts a node
// to which it would apply if the label were another.
func (w walker) test(r *rule, at *Place, in scope) (applies, doubts bool) {
	if !r.isFor(w.tool) {
		return false, false
	}
	if !r.hasLabel() {
		return w.leadsTo(r, at.Path, in), false
	}
	hasPath := len(r.path) > 0
	object := at.Node
	if hasPath && object.Kind != Object && object.Kind != Array && at.Parent != nil {
		object = at.Parent // the label of a text stands beside it
	}
	if object.Kind != Object || hasPath && !w.leadsTo(r, at.Path, in) {
		return false, false
	}
	label, listed := r.labelOf(object)
	if label != nil && object == at.Node && (listed || at.Label == nil) {
		at.Label = label
	}
	return listed, r.trusted && !listed && (label != nil || hasPath)
}

// leadsTo reports whether a rule names the node at a path.
func (w walker) leadsTo(r *rule, path Path, in scope) bool {
	if r.trusted && in.quoted {
		return !r.anyDepth && r.matches(r.path, path)
	}
	// A path that distrusts may start with the tool's name, as an audit shows it.
	namesTool := !r.trusted && len(r.path) > 1 && w.tool != "" && strings.EqualFold(r.path[0].Key, w.tool)
	return r.matches(r.path, path) || in.inner > 0 && r.matches(r.path, path[in.inner:]) ||
		namesTool && r.matches(r.path[1:], path)
}

// decide sets the verdict on a node, from the strongest rule in its scope.
func (w walker) decide(at *Place, in scope) {
	switch {
	case in.distrusted != "":
		at.Rule = in.distrusted
	case in.byPath != "" || in.byLabel != "":
		at.Trusted = true
		at.Rule = cmp.Or(in.byPath, in.byLabel)
	case in.unlabelled != "":
		at.Rule = in.unlabelled
	case w.everyField != "" && at.Parent != nil && !in.quoted:
		at.Trusted = true
		at.Rule = w.everyField
		at.Matched = append(at.Matched, w.everyField)
	}
}
