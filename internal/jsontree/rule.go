package jsontree

import (
	"slices"
	"strings"
)

// A rule is a [Rule], or one of a policy's fields or labels, ready to match.
type rule struct {
	// name is how --explain calls the rule, such as "rule 2".
	name    string
	trusted bool
	tool    string
	// path is empty for a whole result or, with a label, for any object.
	path     Path
	anyDepth bool // path is one key, wherever it stands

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

func lastKey(path Path) string {
	for _, step := range slices.Backward(path) {
		if !step.InArray {
			return Plain(step.Key)
		}
	}
	return ""
}

// leadsTo reports whether the rule names the node at a path. The rule may leave out "[]".
func (r *rule) leadsTo(path Path) bool {
	if r.anyDepth {
		return len(path) > 0 && !path[len(path)-1].InArray
	}
	rest := r.path
	for _, step := range path {
		isLeftOut := step.InArray && (len(rest) == 0 || !rest[0].InArray)
		if isLeftOut {
			continue
		}
		if len(rest) == 0 || !rest[0].covers(step) {
			return false
		}
		rest = rest[1:]
	}
	return len(rest) == 0
}

// covers reports whether a step of a rule's path stands for a step in a result.
func (s Step) covers(other Step) bool {
	switch {
	case s.InArray != other.InArray:
		return false
	case s.InArray:
		return s.Index == AnyIndex || s.Index == other.Index
	}
	return s.Key == other.Key || Plain(s.Key) == Plain(other.Key)
}

// isFor reports whether the rule speaks of a tool's results. A result of an unknown tool
// may be that of any, so it gets the distrusting rules of all.
func (r *rule) isFor(tool string) bool {
	if r.tool == "" || strings.EqualFold(r.tool, tool) {
		return true
	}
	return tool == "" && !r.trusted
}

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
