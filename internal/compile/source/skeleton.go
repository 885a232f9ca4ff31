package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/jsontree"
)

// SpreadKey is the key whose value, an object, has its members put in the key's place.
const SpreadKey = "..."

// A Skeleton is a result or a schema with placeholders: a JSON tree, or plain text.
type Skeleton struct {
	Kind SkeletonKind
	// Key is set for a member of an object. Text is the content of all but an object or an array, which have Parts.
	Key, Text Text
	Parts     []*Skeleton
	// At is where the whole skeleton was written.
	At *tomlfile.Value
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

// Texts returns every wording in the skeleton, keys included.
func (s *Skeleton) Texts() []Text {
	return append(lists.FlatMap(s.Parts, (*Skeleton).Texts), s.Key, s.Text)
}

// Holds reports whether the placeholder stands anywhere in the skeleton.
func (s *Skeleton) Holds(name string) bool {
	return s.Key.Holds(name) || s.Text.Holds(name) || AnySkeletonHolds(s.Parts, name)
}

// member returns the value of a key that has no placeholders, or an empty skeleton.
func (s *Skeleton) member(key string) *Skeleton {
	isNamed := func(part *Skeleton) bool { return len(part.Key.Refs) == 0 && part.Key.Sample() == key }
	return lo.FindOrElse(s.Parts, &Skeleton{}, isNamed)
}

// AnySkeletonHolds reports whether the placeholder stands in any of the skeletons.
func AnySkeletonHolds(skeletons []*Skeleton, name string) bool {
	return slices.ContainsFunc(skeletons, func(s *Skeleton) bool { return s.Holds(name) })
}

var startsLikeJSON = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{\s*"|["\]]))`)

// looksLikeJSON tells `{"id": …`, `[{"id": …` and `[{status}, "{notes}"]` from `{status}` and `[{label}]`.
func looksLikeJSON(v *tomlfile.Value) bool {
	text := strings.TrimSpace(v.Text())
	isListWithStrings := strings.HasPrefix(text, "[") && strings.Contains(text, `"`)
	return startsLikeJSON.MatchString(text) || isListWithStrings && json.Valid([]byte(quoteBarePlaceholders(text)))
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
	switch source, bare := strings.CutPrefix(node.Text, bareMark); {
	case node.Kind == jsontree.Object:
		s.Kind = JSONObject
		uses := lo.CountValuesBy(node.Members, func(member jsontree.Member) string { return member.Key })
		for _, member := range node.Members {
			part := r.skeletonOf(member.Value, v, locals)
			part.Key = r.compile(v, member.Key, locals)
			s.Parts = append(s.Parts, part)
			checkSlotsHavePaths(part, member.Key, uses[member.Key] > 1)
		}
	case node.Kind == jsontree.Array:
		s.Kind = JSONArray
		s.Parts = lists.Map(node.Items, func(item *jsontree.Node) *Skeleton { return r.skeletonOf(item, v, locals) })
	case node.Kind != jsontree.String:
		s.Kind, s.Text = JSONScalar, LiteralText(source, v)
	case bare:
		s.Kind, s.Text = JSONValue, r.compile(v, source, locals)
	default:
		s.Kind, s.Text = JSONString, r.compile(v, source, locals)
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
func checkSlotsHavePaths(member *Skeleton, key string, isRepeated bool) {
	for _, slot := range slotPlaceholders {
		if member.Key.Holds(slot) {
			member.At.ErrorfAt(key, "{%s} cannot stand in a key; move it into a value", slot)
		} else if isRepeated && key != SpreadKey && member.Holds(slot) {
			member.At.ErrorfAt(key, "the key %q is given twice, so a reader may miss its text; rename one", key)
		}
	}
}

// InFormat drops the skeletons that a template has inherited from one of the other format.
func InFormat(t *Template, skeletons []*Skeleton) []*Skeleton {
	return slices.DeleteFunc(skeletons, func(s *Skeleton) bool { return t.JSON == (s.Kind == PlainText) })
}

// Layouts reads `layout` in the template's format.
func (r *Reader) Layouts(t *Template, locals []string) (layouts []*Skeleton) {
	results := r.Root.Table("results")
	own := results.Owns("layout", r.Root)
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
	results := r.RequiredTable("results")
	for _, field := range fields {
		results.Require(field, "the field's name")
	}
	return []*Skeleton{r.jsonSkeleton(r.Root.StringValue("description"), source, slices.Concat(locals, fields))}
}

// With returns a copy that has the text at the path, from the step at depth on. It
// makes whatever is missing or null on the way. "[]" is a list's last item.
func (s Skeleton) With(path jsontree.Path, depth int, text Text) (_ *Skeleton, err error) {
	kind, wanted := JSONObject, "an object"
	switch {
	case depth == len(path):
		kind, wanted = JSONString, "text"
	case path[depth].InArray && path[depth].Index >= 0 && s.Kind == JSONObject: // as in variants.1234.note
		path = slices.Concat(path[:depth], jsontree.Path{{Key: strconv.Itoa(path[depth].Index)}}, path[depth+1:])
	case path[depth].InArray:
		kind, wanted = JSONArray, "a list"
	}
	if isNull := s.Kind == JSONScalar && s.Text.Sample() == "null"; s.Kind != kind && !isNull {
		return nil, s.wrongTypeError(path[:depth], wanted)
	}
	s.Kind, s.At, s.Parts = kind, text.At, slices.Clone(s.Parts)
	if kind == JSONString {
		s.Text = text
		return &s, nil
	}
	i := s.indexOf(path[depth])
	if i < 0 || i > len(s.Parts) {
		return nil, fmt.Errorf("%s is past the end of a list of %d; write [] for its last item", path[:depth+1], len(s.Parts))
	}
	if i == len(s.Parts) {
		null := &Skeleton{Kind: JSONScalar, Key: LiteralText(path[depth].Key, s.At), Text: LiteralText("null", s.At)}
		s.Parts = append(s.Parts, null)
	}
	s.Parts[i], err = s.Parts[i].With(path, depth+1, text)
	return &s, err
}

// indexOf returns the part to which a step leads. A new key goes last.
func (s *Skeleton) indexOf(step jsontree.Step) int {
	switch named := slices.Index(s.Parts, s.member(step.Key)); {
	case !step.InArray && named >= 0:
		return named
	case !step.InArray:
		return len(s.Parts)
	case step == jsontree.AnyItem:
		return max(len(s.Parts)-1, 0)
	case step.Index < 0:
		return step.Index + len(s.Parts)
	}
	return step.Index
}

func (s *Skeleton) wrongTypeError(path jsontree.Path, wanted string) error {
	if s.Kind == PlainText {
		return errors.New("the result is not JSON, so it has no paths; write {notes} into `result` itself")
	}
	advice := "name a new field"
	if inside := s.textPaths(path); len(inside) > 0 {
		advice += ", or one of " + strings.Join(inside[:min(len(inside), mostPerText)], ", ")
	}
	return fmt.Errorf("%s is not %s; %s", cmp.Or(path.String(), "the result"), wanted, advice)
}

// textPaths lists the places for text in a skeleton that stands at a path.
func (s *Skeleton) textPaths(at jsontree.Path) []string {
	inside := func(step jsontree.Step) jsontree.Path { return append(slices.Clip(at), step) }
	switch s.Kind {
	case JSONString:
		return []string{at.String()}
	case JSONArray:
		return lo.LastOr(s.Parts, &Skeleton{Kind: JSONString}).textPaths(inside(jsontree.AnyItem))
	}
	named := lists.Filter(s.Parts, func(part *Skeleton) bool { return len(part.Key.Refs) == 0 })
	return lists.FlatMap(named, func(part *Skeleton) []string {
		return part.textPaths(inside(jsontree.Step{Key: part.Key.Sample()}))
	})
}
