package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/jsontree"
)

// SpreadKey is the key whose value, an object, has its members put in the key's place.
const SpreadKey = "..."

// A Skeleton is a result or a schema with placeholders: a JSON tree, or plain text.
type Skeleton struct {
	Kind SkeletonKind
	// Text is the content of all but an object or an array.
	Text    Text
	Members []SkeletonMember
	Items   []*Skeleton
	// At is where the whole skeleton was written.
	At *tomlfile.Value
}

// A SkeletonMember is one entry of an object.
type SkeletonMember struct {
	Key   Text
	Value *Skeleton
}

// isNamed is false of a key with placeholders, whose name is not known until a group is drawn.
func (m SkeletonMember) isNamed(key string) bool {
	return len(m.Key.Refs) == 0 && m.Key.Sample() == key
}

// A SkeletonKind says how a skeleton is filled.
type SkeletonKind int

// The kinds of skeleton.
const (
	// PlainText is a whole result that is not JSON.
	PlainText SkeletonKind = iota
	// JSONText is a whole result that is sent as written, with its values escaped.
	JSONText
	JSONString
	// JSONName is a string that is filled as a key is, so that it can refer to one.
	JSONName
	// JSONScalar is a number, true, false or null, as written.
	JSONScalar
	// JSONValue is a placeholder outside quotes, such as {results} or {total.number}.
	JSONValue
	JSONObject
	JSONArray
)

// Texts returns every wording in the skeleton, keys included. It accepts a nil skeleton.
func (s *Skeleton) Texts() []Text {
	if s == nil {
		return nil
	}
	texts := []Text{s.Text}
	for _, member := range s.Members {
		texts = append(texts, member.Key)
		texts = append(texts, member.Value.Texts()...)
	}
	for _, item := range s.Items {
		texts = append(texts, item.Texts()...)
	}
	return texts
}

// Holds reports whether the placeholder stands anywhere in the skeleton.
func (s *Skeleton) Holds(name string) bool { return AnyHolds(s.Texts(), name) }

// member returns the value of a key that has no placeholders, or nil. It accepts a nil skeleton.
func (s *Skeleton) member(key string) *Skeleton {
	if s == nil {
		return nil
	}
	for _, member := range s.Members {
		if member.isNamed(key) {
			return member.Value
		}
	}
	return nil
}

// AnySkeletonHolds reports whether the placeholder stands in any of the skeletons.
func AnySkeletonHolds(skeletons []*Skeleton, name string) bool {
	return slices.ContainsFunc(skeletons, func(s *Skeleton) bool { return s.Holds(name) })
}

var startsLikeJSON = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{\s*"|["\]]))`)

// looksLikeJSON tells `{"id": …`, `[{"id": …` and `[{status}, "{notes}"]` from `{status}` and `[{label}]`.
func looksLikeJSON(v *tomlfile.Value) bool {
	text := strings.TrimSpace(v.Text())
	if startsLikeJSON.MatchString(text) {
		return true
	}
	isListWithStrings := strings.HasPrefix(text, "[") && strings.Contains(text, `"`)
	return isListWithStrings && json.Valid([]byte(quoteBarePlaceholders(text)))
}

// skeleton reads v as JSON if it starts like JSON, and otherwise as plain text.
func (r *Reader) skeleton(v *tomlfile.Value, locals []string) *Skeleton {
	if looksLikeJSON(v) {
		return r.jsonSkeleton(v, v.Text(), locals)
	}
	return r.TextSkeleton(v, v.Text(), locals)
}

// TextSkeleton reads source as plain text, and reports its mistakes at v.
func (r *Reader) TextSkeleton(v *tomlfile.Value, source string, locals []string) *Skeleton {
	text := r.compile(v, source, locals)
	return &Skeleton{Kind: PlainText, Text: text, At: text.At}
}

// jsonSkeleton reads source, and reports its mistakes at v.
func (r *Reader) jsonSkeleton(v *tomlfile.Value, source string, locals []string) *Skeleton {
	tree, err := jsontree.Parse(quoteBarePlaceholders(source))
	if err != nil {
		v.Errorf("this starts like JSON and is not valid JSON (%v); mend it", err)
		r.Unreadable = true
		return &Skeleton{Kind: JSONObject}
	}
	return r.skeletonOf(tree, v, locals)
}

// bareMark starts a string that stood outside quotes. No wording may hold it.
const bareMark = string(FirstMarker)

// stringOrBrace finds each JSON string, and each pair of braces outside them that may be a placeholder.
var stringOrBrace = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|\{\pL[^{}"]*\}`)

// quoteBarePlaceholders makes JSON of a skeleton such as {"hits": {results}}.
func quoteBarePlaceholders(source string) string {
	return stringOrBrace.ReplaceAllStringFunc(source, func(found string) string {
		if wording.Placeholder(found) == found {
			return `"` + bareMark + found + `"`
		}
		return found
	})
}

func (r *Reader) skeletonOf(node *jsontree.Node, v *tomlfile.Value, locals []string) *Skeleton {
	s := &Skeleton{At: v}
	switch node.Kind {
	case jsontree.Object:
		s.Kind = JSONObject
		for _, member := range node.Members {
			key := r.compile(v, member.Key, locals)
			s.Members = append(s.Members, SkeletonMember{Key: key, Value: r.skeletonOf(member.Value, v, locals)})
		}
		checkSlotsHavePaths(node, s)
	case jsontree.Array:
		s.Kind = JSONArray
		for _, item := range node.Items {
			s.Items = append(s.Items, r.skeletonOf(item, v, locals))
		}
	case jsontree.String:
		source, bare := strings.CutPrefix(node.Text, bareMark)
		s.Kind = JSONString
		if bare {
			s.Kind = JSONValue
		}
		s.Text = r.compile(v, source, locals)
	default:
		s.Kind = JSONScalar
		s.Text = Text{Text: wording.Literal(node.Text), At: v}
	}
	return s
}

// verbatim reads a short result that keeps its white space, such as a tool's refusal. It returns nil for none.
func (r *Reader) verbatim(v *tomlfile.Value) *Skeleton {
	if v == nil {
		return nil
	}
	s := r.TextSkeleton(v, v.Text(), nil)
	if !looksLikeJSON(v) || !s.Text.Given() {
		return s
	}
	s.Kind = JSONText
	if _, err := jsontree.Parse(s.Text.Sample()); err != nil {
		v.Errorf("this starts like JSON and is not valid JSON; mend it, and keep placeholders inside its strings")
	}
	return s
}

// slotPlaceholders give the text that differs between the cases of a group.
var slotPlaceholders = []string{"notes", "verified", "verified_notes", "results", "text", "label", "label_line"}

// checkSlotsHavePaths refuses a slot in a key or under a repeated key, where no path could name it.
func checkSlotsHavePaths(written *jsontree.Node, object *Skeleton) {
	uses := map[string]int{}
	for _, member := range written.Members {
		uses[member.Key]++
	}
	for i, member := range object.Members {
		key := written.Members[i].Key
		isRepeated := uses[key] > 1 && key != SpreadKey
		for _, slot := range slotPlaceholders {
			if member.Key.Holds(slot) {
				object.At.ErrorfAt(key, "{%s} cannot stand in a key; move it into a value", slot)
			}
			if isRepeated && member.Value.Holds(slot) {
				object.At.ErrorfAt(key, "the key %q is given twice, so a reader may miss its text; rename one", key)
			}
		}
	}
}

// InFormat drops the skeletons that a template has inherited from one of the other format.
func InFormat(t *Template, skeletons []*Skeleton) []*Skeleton {
	return slices.DeleteFunc(skeletons, func(s *Skeleton) bool { return t.JSON == (s.Kind == PlainText) })
}

// Layouts reads `layout` in the template's format.
func (r *Reader) Layouts(t *Template, locals []string) []*Skeleton {
	results := r.Root.Table("results")
	own := results.Owns("layout", r.Root)
	var layouts []*Skeleton
	for _, v := range results.StringValues("layout") {
		switch {
		case t.JSON && looksLikeJSON(v):
			layouts = append(layouts, r.jsonSkeleton(v, v.Text(), locals))
		case t.JSON && own:
			const message = `this layout is not JSON, so it is not used; write it as JSON, or set format = "text"`
			r.Warn(v.Problem("", message))
		case !t.JSON && (own || !looksLikeJSON(v)):
			layouts = append(layouts, r.TextSkeleton(v, v.Text(), locals))
		}
	}
	return layouts
}

// FlatSkeleton returns a default JSON skeleton, and requires the names of its fields.
func (r *Reader) FlatSkeleton(source string, locals []string, fields ...string) []*Skeleton {
	results := r.Root.Table("results")
	r.Root.Require("results", "a [results] table, or `extends` with the name of a template that has it")
	for _, field := range fields {
		results.Require(field, "the field's name")
	}
	return []*Skeleton{r.jsonSkeleton(r.Root.StringValue("description"), source, slices.Concat(locals, fields))}
}

// With returns a copy that has leaf at the path, from the step at depth on. It
// makes whatever is missing or null on the way. "[]" is a list's last item.
func (s *Skeleton) With(path jsontree.Path, depth int, leaf *Skeleton) (*Skeleton, error) {
	isAbsent := s == nil || s.Kind == JSONScalar && s.Text.Sample() == "null"
	if depth == len(path) {
		if isAbsent || s.Kind == JSONString {
			return leaf, nil
		}
		return nil, s.wrongTypeError(path, "text")
	}
	step := path[depth]
	if step.InArray && step.Index >= 0 && !isAbsent && s.Kind == JSONObject { // as in variants.1234.note
		step = jsontree.Step{Key: strconv.Itoa(step.Index)}
		path = slices.Concat(path[:depth], jsontree.Path{step}, path[depth+1:])
	}
	changed := &Skeleton{Kind: JSONObject, At: leaf.At}
	wanted := "an object"
	if step.InArray {
		changed.Kind = JSONArray
		wanted = "a list"
	}
	if !isAbsent {
		if s.Kind != changed.Kind {
			return nil, s.wrongTypeError(path[:depth], wanted)
		}
		changed.Members = slices.Clone(s.Members)
		changed.Items = slices.Clone(s.Items)
	}
	child, err := changed.child(path[:depth+1], leaf.At)
	if err != nil {
		return nil, err
	}
	*child, err = (*child).With(path, depth+1, leaf)
	return changed, err
}

// child returns where the path's last step leads, and makes room for it if it is new.
func (s *Skeleton) child(path jsontree.Path, at *tomlfile.Value) (**Skeleton, error) {
	step := path[len(path)-1]
	if !step.InArray {
		i := slices.IndexFunc(s.Members, func(m SkeletonMember) bool { return m.isNamed(step.Key) })
		if i < 0 {
			i = len(s.Members)
			s.Members = append(s.Members, SkeletonMember{Key: LiteralText(step.Key, at)})
		}
		return &s.Members[i].Value, nil
	}
	i := step.Index
	if i == jsontree.AnyIndex {
		i = max(len(s.Items)-1, 0)
	} else if i < 0 {
		i += len(s.Items)
	}
	if i < 0 || i > len(s.Items) {
		return nil, fmt.Errorf("%s is past the end of a list of %d; write [] for its last item", path, len(s.Items))
	}
	if i == len(s.Items) {
		s.Items = append(s.Items, nil)
	}
	return &s.Items[i], nil
}

func (s *Skeleton) wrongTypeError(path jsontree.Path, wanted string) error {
	if s.Kind == PlainText {
		return errors.New("the result is not JSON, so it has no paths; write {notes} into `result` itself")
	}
	name := "the result"
	if len(path) > 0 {
		name = path.String()
	}
	advice := "name a new field"
	if inside := s.textPaths(path); len(inside) > 0 {
		advice += ", or one of " + strings.Join(inside[:min(len(inside), mostPerText)], ", ")
	}
	return fmt.Errorf("%s is not %s; %s", name, wanted, advice)
}

// textPaths lists the places for text in a skeleton that stands at a path.
func (s *Skeleton) textPaths(at jsontree.Path) []string {
	var paths []string
	switch s.Kind {
	case JSONString:
		paths = []string{at.String()}
	case JSONArray:
		inItem := append(slices.Clip(at), jsontree.Step{InArray: true, Index: jsontree.AnyIndex})
		if len(s.Items) == 0 {
			return []string{inItem.String()}
		}
		paths = s.Items[len(s.Items)-1].textPaths(inItem)
	}
	for _, member := range s.Members {
		key := member.Key.Sample()
		if member.isNamed(key) {
			inMember := append(slices.Clip(at), jsontree.Step{Key: key})
			paths = append(paths, member.Value.textPaths(inMember)...)
		}
	}
	return paths
}
