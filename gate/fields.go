package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/shown"
)

// mayHoldDetail tells a key such as "jo@desk.example" from one that only names its field.
func mayHoldDetail(key string) bool { return strings.ContainsAny(key, "0123456789@.") }

// A field is one text of the conversation, such as a string in a tool's result.
type field struct {
	// key is the name of the nearest member that holds the text, or "".
	key  string
	text string
	// isKey marks a key of a result, which may be a detail itself.
	isKey bool
	// tool and path say where a result's text stands.
	tool string
	path *linkedPath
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

// A scan is a text with the values in it.
type scan struct {
	document *detail.Document
	values   []detail.Found
	// If the text is a bare number, sure and possible are what it stands for. See [detail.Figure].
	sure, possible []detail.Detail
}

func (f field) scan() *scan {
	if f.isKey {
		// Names such as "address1" are not guessed to be codes.
		return &scan{document: detail.Read(f.text), values: detail.Find(f.text)}
	}
	r := &scan{document: detail.ReadField(f.key, f.text)}
	r.sure, r.possible = detail.Figure(f.key, f.text)
	// In JSON, 1.250 is one and a quarter, and 3.759999999999991 holds no phone number.
	isDecimal := (r.sure != nil || r.possible != nil) && strings.Contains(f.text, ".")
	if !isDecimal {
		r.values = r.document.Values()
	}
	return r
}

// views gives the field as it is written and, if it has markup, as it is shown.
func (f field) views() (fields []field) {
	for _, view := range shown.Views(f.text) {
		f.text = view
		fields = append(fields, f)
	}
	return fields
}

// A result nested deeper than this, or with a longer key, counts as one that cannot be parsed.
const maxDepth, maxKeyBytes = 32, 256

// parseResult reads JSON or Python's str() of it, and any records in its strings.
// It refuses an object with a key twice: that is how text pasted into JSON overrides a field.
func parseResult(text string, depth int) (root *jsontree.Node, ok bool) {
	root, err := jsontree.ParseResult(strings.TrimPrefix(text, "\ufeff"))
	return root, err == nil && expand(root, depth)
}

// expand replaces each string that holds a record with that record, and reports whether the tree is sound.
func expand(n *jsontree.Node, depth int) bool {
	if depth >= maxDepth {
		return n.Kind != jsontree.Object && n.Kind != jsontree.Array
	}
	if n.Kind == jsontree.String && holdsRecord(n.Text) {
		if inner, ok := parseResult(n.Text, depth+1); ok {
			*n = *inner
			n.Inner, n.Quoted = true, true
		}
		return true
	}
	seen := map[string]bool{}
	for _, member := range n.Members {
		key := jsontree.Plain(member.Key)
		if seen[key] || len(member.Key) > maxKeyBytes || !expand(member.Value, depth+1) {
			return false
		}
		seen[key] = true
	}
	return !slices.ContainsFunc(n.Items, func(item *jsontree.Node) bool { return !expand(item, depth+1) })
}

var recordStart = regexp.MustCompile(`\{\s*\\*["']`)

// holdsRecord reports whether a text has an object in it, as JSON or as Python prints one.
func holdsRecord(text string) bool { return recordStart.MatchString(text) }

// openEnvelope lets the records in an MCP result count as the tool's own.
func openEnvelope(root *jsontree.Node) {
	isForeign := func(m jsontree.Member) bool {
		return !slices.Contains([]string{"content", "isError", "structuredContent", "_meta"}, m.Key)
	}
	content := root.Get("content")
	if content == nil || root.Quoted || slices.ContainsFunc(root.Members, isForeign) {
		return
	}
	for _, part := range content.Items {
		if text, kind := part.Get("text"), part.Get("type"); text != nil && kind != nil && kind.Text == "text" {
			text.Quoted = false
		}
	}
	if structured := root.Get("structuredContent"); structured != nil {
		structured.Inner = true
	}
}

// valueField is a policy's name for a result that has no fields, and no room for a stranger's words.
const valueField = "(value)"

// mostValueBytes is the size of a result that is a value or two, and no record.
const mostValueBytes = 160

var (
	loneValue = regexp.MustCompile(`^\s*"?(?:-?\d{1,6}(?:\.\d+)?|[a-z]+(?:_[a-z]+){0,3}_\d{1,8})"?\s*$`)
	// statusLine is one sentence that a program wrote: it reports an error, or names a record by its key.
	statusLine = regexp.MustCompile(`^(?:Error: [\w ,]+|[\w ,]*\b[a-z]+_\d+\b[\w ,]*)(?:\.\d+[\w ,]*)*\.?$`)
)

// isValue is true of 3.76, of jane_doe_2152 and of "Error: the total is 375, but 299 was paid".
func isValue(result string) bool {
	if len(result) > mostValueBytes || !statusLine.MatchString(result) {
		return len(result) <= mostValueBytes && loneValue.MatchString(result)
	}
	return !slices.ContainsFunc(detail.Read(result).Values(), func(f detail.Found) bool {
		isFigure := f.Kind == detail.Amount && f.Guess || f.Kind == detail.Reference && len(f.Text) < 6
		return !isFigure && !keyedID.MatchString(result[max(f.Start-2, 0):f.End])
	})
}

var keyedID = regexp.MustCompile(`[a-z]_\d+$`)

// visitNodes visits each node of a tool's result. One that cannot be parsed is a single string.
func visitNodes(trust *jsontree.Trust, result Message, visit func(jsontree.Place)) {
	root, ok := parseResult(result.Content, 0)
	if !ok {
		root = jsontree.NewString(result.Content)
	}
	if isValue(result.Content) {
		root = jsontree.NewObject().Add(valueField, root)
	}
	openEnvelope(root)
	trust.Walk(result.Tool, root, func(at jsontree.Place) {
		// Text that cannot be parsed may hold an untrusted field, unseen.
		if at.Trusted && (holdsRecord(at.Node.Text) || !ok && strings.Contains(result.Content, "{")) {
			at.Trusted = false
			at.Rule += " (but the result cannot be parsed)"
		}
		visit(at)
	})
}

// visitFields visits the texts of a tool's result.
func visitFields(trust *jsontree.Trust, result Message, visit func(f field, trusted bool)) {
	paths := []*linkedPath{nil} // the path of the latest node at each depth
	parts := map[*jsontree.Node]composite{}
	visitNodes(trust, result, func(at jsontree.Place) {
		depth := len(at.Path)
		f := field{tool: result.Tool, text: at.Node.Text}
		if depth > 0 && (depth > 1 || at.Path[0].Key != valueField || f.text == "") {
			step := at.Path[depth-1]
			f.path = &linkedPath{before: paths[depth-1], step: step}
			paths = append(paths[:depth], f.path)
			if mayHoldDetail(step.Key) {
				visit(field{tool: f.tool, text: step.Key, isKey: true, path: f.path}, at.Trusted)
			}
			f.key = at.Path.LastKey()
		}
		if at.Node.Kind == jsontree.String || at.Node.Kind == jsontree.Number {
			visit(f, at.Trusted)
			if parts[at.Parent] == nil {
				parts[at.Parent] = composite{}
			}
			if whole, trusted := parts[at.Parent].add(f, at.Trusted); whole != "" {
				visit(field{tool: f.tool, path: f.path, text: whole}, trusted)
			}
		}
	})
}

// A composite collects the fields of one object that are parts of a value, such as a street and a house number.
type composite map[string]part

type part struct {
	text    string
	trusted bool
}

// compositions has the lists of gate.toml that name the parts of each value, and how it is written.
var compositions = []struct {
	keys   [2]string
	format string
}{
	{[2]string{"number_key", "street_key"}, "%s %s"},
	{[2]string{"area_key", "number_key"}, "tel %s %s"},
	{[2]string{"month_key", "day_key"}, "on %s/%s"},
	{[2]string{"value_key", "unit_key"}, "%s %s"},
}

// add gives the value that the field completes, if any. It is trusted if all its parts are.
func (c composite) add(f field, trusted bool) (whole string, allTrusted bool) {
	if len(f.text) > contextBytes {
		return "", false
	}
	key := keyWords(f.key)
	for _, value := range compositions {
		for _, list := range value.keys {
			if !has(key, strings.HasSuffix, list) {
				continue
			}
			c[list] = part{text: f.text, trusted: trusted}
			if first, second := c[value.keys[0]], c[value.keys[1]]; first.text != "" && second.text != "" {
				whole, allTrusted = fmt.Sprintf(value.format, first.text, second.text), first.trusted && second.trusted
			}
		}
	}
	return whole, allTrusted
}
