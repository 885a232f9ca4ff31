package gate

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// mayHoldDetail tells a key such as "jo@desk.example" from one that only names its field.
func mayHoldDetail(key string) bool { return strings.ContainsAny(key, "0123456789@.") }

// A field is one text of the conversation, such as a string in a tool's result.
type field struct {
	// key is the name of the nearest member that holds the text, or "".
	key  string
	text string
	// isKey marks a key of a result, which may be a detail itself.
	isKey   bool
	trusted bool
	path    *linkedPath
	// offset is where a call's argument starts in the JSON of all.
	offset int
}

// A linkedPath is a path, last step first. Fields share the steps that they have in common.
type linkedPath struct {
	before *linkedPath
	step   jsontree.Step
}

func (p *linkedPath) String() string {
	var path jsontree.Path
	for ; p != nil; p = p.before {
		path = append(path, p.step)
	}
	slices.Reverse(path)
	return path.String()
}

// A reading is a field with the values in it.
type reading struct {
	passage *detail.Document
	values  []detail.Found
	// If the field is a bare number, sure and possible are what it stands for. See [detail.Figure].
	sure, possible []detail.Detail
}

func (f field) read() reading {
	if f.isKey {
		// Names such as "address1" are not guessed to be codes.
		return reading{passage: detail.Read(f.text), values: detail.Find(f.text)}
	}
	r := reading{passage: detail.ReadField(f.key, f.text)}
	r.sure, r.possible = detail.Figure(f.key, f.text)
	// In JSON, 1.250 is one and a quarter, and 3.759999999999991 holds no phone number.
	isDecimal := (r.sure != nil || r.possible != nil) && strings.Contains(f.text, ".")
	if !isDecimal {
		r.values = r.passage.Values()
	}
	return r
}

// A result nested deeper than this, or with a longer key, counts as one that cannot be parsed.
const maxDepth, maxKeyBytes = 32, 256

// parseResult refuses an object with a key twice: that is how text pasted into JSON overrides a field.
func parseResult(result string) (root *jsontree.Node, ok bool) {
	root, err := jsontree.Parse(strings.TrimPrefix(result, "\ufeff"))
	return root, err == nil && isSound(root, 0)
}

// isSound reports whether a tree keeps within the limits, and has no key twice in one object.
func isSound(n *jsontree.Node, depth int) bool {
	if depth == maxDepth {
		return n.Kind != jsontree.Object && n.Kind != jsontree.Array
	}
	seen := map[string]bool{}
	for _, member := range n.Members {
		key := jsontree.Plain(member.Key)
		if seen[key] || len(member.Key) > maxKeyBytes || !isSound(member.Value, depth+1) {
			return false
		}
		seen[key] = true
	}
	return !slices.ContainsFunc(n.Items, func(item *jsontree.Node) bool { return !isSound(item, depth+1) })
}

// loneValue is a result such as 3.76 or jane_doe_2152, which has no room for a stranger's words.
var loneValue = regexp.MustCompile(`^\s*"?(?:-?\d{1,6}(?:\.\d+)?|[a-z]+(?:_[a-z]+){0,3}_\d{1,6})"?\s*$`)

// visitNodes visits each node of a tool's result. One that cannot be parsed is a single string.
func visitNodes(trust *jsontree.Trust, result Message, visit func(jsontree.Place)) {
	root, ok := parseResult(result.Content)
	if !ok {
		root = jsontree.NewString(result.Content)
	}
	if len(result.Content) < maxKeyBytes && loneValue.MatchString(result.Content) {
		// It counts as a field without a name, so that "*" reaches it.
		wrapped := jsontree.NewObject().Add("", root)
		trust.Walk(result.Tool, wrapped, func(at jsontree.Place) {
			at.Path = nil
			visit(at)
		})
		return
	}
	trust.Walk(result.Tool, root, func(at jsontree.Place) {
		// Text that cannot be parsed may hold an untrusted field, unseen.
		if !ok && at.Trusted && strings.Contains(result.Content, "{") {
			at.Trusted = false
			at.Rule += " (but the result cannot be parsed)"
		}
		visit(at)
	})
}

// visitFields visits the texts of a tool's result.
func visitFields(trust *jsontree.Trust, result Message, visit func(field)) {
	paths := []*linkedPath{nil} // the path of the latest node at each depth
	visitNodes(trust, result, func(at jsontree.Place) {
		depth := len(at.Path)
		f := field{trusted: at.Trusted}
		if depth > 0 {
			step := at.Path[depth-1]
			f.path = &linkedPath{before: paths[depth-1], step: step}
			paths = append(paths[:depth], f.path)
			if mayHoldDetail(step.Key) {
				visit(field{text: step.Key, isKey: true, trusted: at.Trusted, path: f.path})
			}
		}
		if at.Node.Kind != jsontree.String && at.Node.Kind != jsontree.Number {
			return
		}
		for _, step := range at.Path {
			if !step.InArray {
				f.key = step.Key
			}
		}
		f.text = at.Node.Text
		visit(f)
	})
}
