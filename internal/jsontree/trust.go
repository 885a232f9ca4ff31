package jsontree

import (
	"regexp"
	"slices"
)

// Trust is a compiled [Policy]. It is safe for concurrent use.
type Trust struct {
	// byKey files each rule under the last key of its path, or under "".
	byKey map[string][]*rule
	names []string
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

// Rules names the policy's rules, as a [Place] does.
func (t *Trust) Rules() []string { return t.names }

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
	// barred is a rule that distrusts.
	barred string
	// byPath and byLabel are rules that trust: for the place, and for an object's label.
	byPath, byLabel string
	// shallow is true if byLabel ends at the next object.
	shallow bool
	// unlabelled is set inside an object whose label is unknown. No label counts there, nor does "*".
	unlabelled string
}

func (w walker) walk(at Place, in scope) {
	if at.Node.Kind == Object && in.shallow {
		in.byLabel = ""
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
	if key := lastKey(at.Path); key != "" {
		rules = slices.Concat(rules, w.byKey[key])
	}
	var vouching, doubting *rule
	for _, r := range rules {
		applies, doubts := w.test(r, at)
		if doubts && doubting == nil {
			doubting = r
		}
		// The rule for label_field lists no values, and so has matched wherever it finds a label.
		if applies || doubts && len(r.values) == 0 {
			at.Matched = append(at.Matched, r.name)
		}
		if !applies {
			continue
		}
		switch {
		case !r.trusted:
			in.barred = r.name
		case r.hasLabel():
			vouching = r
		default:
			in.byPath = r.name
		}
	}
	switch {
	case vouching != nil && in.unlabelled == "":
		in.byLabel = vouching.name
		in.shallow = vouching.shallow
	case vouching == nil && doubting != nil:
		in = scope{barred: in.barred, unlabelled: doubting.name + " (the label is not trusted)"}
	}
	return in
}

// test reports whether a rule applies to a node. A trusting rule doubts a node
// to which it would apply if the label were another.
func (w walker) test(r *rule, at *Place) (applies, doubts bool) {
	if !r.isFor(w.tool) {
		return false, false
	}
	if !r.hasLabel() {
		return r.leadsTo(at.Path), false
	}
	hasPath := len(r.path) > 0
	object := at.Node
	if hasPath && object.Kind != Object && object.Kind != Array && at.Parent != nil {
		object = at.Parent // the label of a text stands beside it
	}
	if object.Kind != Object || hasPath && !r.leadsTo(at.Path) {
		return false, false
	}
	label, listed := r.labelOf(object)
	if label != nil && object == at.Node && (listed || at.Label == nil) {
		at.Label = label
	}
	return listed, r.trusted && !listed && (label != nil || hasPath)
}

// opensJSON matches a string that holds a JSON object, also in an array or with its quotes escaped.
var opensJSON = regexp.MustCompile(`^[\s\x{feff}\[]*\{\s*\\*"`)

// decide sets the verdict on a node, from the strongest rule in its scope.
func (w walker) decide(at *Place, in scope) {
	switch {
	case in.barred != "":
		at.Rule = in.barred
	case in.byPath != "":
		at.Trusted = true
		at.Rule = in.byPath
	case in.byLabel != "":
		at.Trusted = true
		at.Rule = in.byLabel
	case in.unlabelled != "":
		at.Rule = in.unlabelled
	case w.everyField != "" && at.Parent != nil && !opensJSON.MatchString(at.Node.Text):
		// JSON stored in a string is left out, since its untrusted fields and labels go unread.
		at.Trusted = true
		at.Rule = w.everyField
		at.Matched = append(at.Matched, w.everyField)
	}
}
