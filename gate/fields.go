package gate

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/doc"
)

// A result nested deeper than this, or with a longer key, counts as one that cannot be parsed.
const maxDepth, maxKeyBytes = 32, 256

// A key without one of these is a name, and no detail.
const detailMarks = "0123456789@."

// A field is one text of the conversation, such as a string in a tool's result.
type field struct {
	key, text string
	// isKey marks a key of a result, which may be a detail itself.
	isKey   bool
	trusted bool
	path    *trail
	// offset is where a call's argument starts in the JSON of all.
	offset int
}

// A trail is a path, last step first. Fields share the steps that they have in common.
type trail struct {
	before *trail
	step   doc.Step
}

func (t *trail) String() string {
	var path doc.Path
	for ; t != nil; t = t.before {
		path = append(path, t.step)
	}
	slices.Reverse(path)
	return path.String()
}

// A reading is a field with the values in it.
type reading struct {
	passage *detail.Passage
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
	if r.sure == nil && r.possible == nil || !strings.Contains(f.text, ".") {
		r.values = r.passage.Values()
	}
	return r
}

// parse refuses an object with a key twice: that is how text pasted into JSON overrides a field.
func parse(result string) (root *doc.Node, ok bool) {
	root, err := doc.Parse(strings.TrimPrefix(result, "\ufeff"))
	return root, err == nil && isSound(root, 0)
}

func isSound(n *doc.Node, depth int) bool {
	if depth == maxDepth {
		return n.Kind != doc.Object && n.Kind != doc.Array
	}
	seen := map[string]bool{}
	for _, member := range n.Members {
		key := doc.Plain(member.Key)
		if seen[key] || len(member.Key) > maxKeyBytes || !isSound(member.Value, depth+1) {
			return false
		}
		seen[key] = true
	}
	return !slices.ContainsFunc(n.Items, func(item *doc.Node) bool { return !isSound(item, depth+1) })
}

// loneValue is a result such as 3.76 or jane_doe_2152, which has no room for a stranger's words.
var loneValue = regexp.MustCompile(`^\s*"?(?:-?\d{1,6}(?:\.\d+)?|[a-z]+(?:_[a-z]+){0,3}_\d{1,6})"?\s*$`)

// places visits each node of a tool's result. One that cannot be parsed is a single string.
func places(trust *doc.Trust, result Message, visit func(doc.Place)) {
	root, ok := parse(result.Content)
	if !ok {
		root = doc.NewString(result.Content)
	}
	if len(result.Content) < maxKeyBytes && loneValue.MatchString(result.Content) {
		// It counts as a field without a name, so that "*" reaches it.
		wrapped := doc.NewObject().Add("", root)
		trust.Walk(result.Tool, wrapped, func(at doc.Place) {
			at.Path = nil
			visit(at)
		})
		return
	}
	trust.Walk(result.Tool, root, func(at doc.Place) {
		// Text that cannot be parsed may hold an untrusted field, unseen.
		if !ok && at.Trusted && strings.Contains(result.Content, "{") {
			at.Trusted = false
			at.Rule = ""
		}
		visit(at)
	})
}

// walkResult visits the texts of a tool's result.
func walkResult(trust *doc.Trust, result Message, visit func(field)) {
	trails := []*trail{nil} // for each depth, that of the latest node
	places(trust, result, func(at doc.Place) {
		depth := len(at.Path)
		f := field{trusted: at.Trusted}
		if depth > 0 {
			step := at.Path[depth-1]
			f.path = &trail{before: trails[depth-1], step: step}
			trails = append(trails[:depth], f.path)
			if strings.ContainsAny(step.Key, detailMarks) {
				visit(field{text: step.Key, isKey: true, trusted: at.Trusted, path: f.path})
			}
		}
		if at.Node.Kind != doc.String && at.Node.Kind != doc.Number {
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
