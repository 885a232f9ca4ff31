package source

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/doc"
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

var startsLikeJSON = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{\s*"|["\]]))`)

// looksLikeJSON tells `{"id": …` and `[{"id": …` from `{status}` and `[{label}]`.
func looksLikeJSON(v *tomlfile.Value) bool { return startsLikeJSON.MatchString(v.Text()) }

// Texts returns every wording in the skeleton, keys included.
func (s *Skeleton) Texts() []Text {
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
func (s *Skeleton) Holds(name string) bool { return anyHolds(s.Texts(), name) }

// member returns the value of a key that has no placeholders, or nil. It accepts a nil skeleton.
func (s *Skeleton) member(key string) *Skeleton {
	if s == nil {
		return nil
	}
	for _, member := range s.Members {
		if member.Key.Sample() == key {
			return member.Value
		}
	}
	return nil
}

func anySkeletonHolds(skeletons []*Skeleton, name string) bool {
	return slices.ContainsFunc(skeletons, func(s *Skeleton) bool { return s.Holds(name) })
}

// requireInEach checks that each skeleton holds the placeholder exactly once.
func requireInEach(name string, skeletons []*Skeleton) {
	for _, s := range skeletons {
		least, most := 0, 0
		for _, text := range s.Texts() {
			low, high := text.Count(name)
			least += low
			most += high
		}
		if least != 1 || most != 1 {
			s.At.Errorf("{%s} stands here %d times; write it exactly once, outside any alternatives", name, most)
		}
	}
}

// skeleton reads v as JSON if it starts like JSON, and otherwise as plain text.
func (r *reader) skeleton(v *tomlfile.Value, locals []string) *Skeleton {
	if looksLikeJSON(v) {
		return r.jsonSkeleton(v, v.Text(), locals)
	}
	return r.textSkeleton(v, v.Text(), locals)
}

func (r *reader) textSkeleton(v *tomlfile.Value, source string, locals []string) *Skeleton {
	text := r.compile(v, source, locals)
	return &Skeleton{Kind: PlainText, Text: text, At: text.At}
}

// jsonSkeleton reads source, and reports its mistakes at v.
func (r *reader) jsonSkeleton(v *tomlfile.Value, source string, locals []string) *Skeleton {
	tree, err := doc.Parse(quoteBarePlaceholders(source))
	if err != nil {
		v.Errorf("this starts like JSON and is not valid JSON (%v); mend it", err)
		return &Skeleton{Kind: JSONObject}
	}
	return r.skeletonOf(tree, v, locals)
}

// bareMark starts a string that stood outside quotes. No wording may hold it.
const bareMark = string(FirstMarker)

// quoteBarePlaceholders makes JSON of a skeleton such as {"hits": {results}}.
func quoteBarePlaceholders(source string) string {
	var quoted strings.Builder
	inString := false
	for i := 0; i < len(source); {
		piece := source[i : i+1]
		bare := ""
		switch {
		case piece == `\` && inString:
			piece = source[i:min(i+2, len(source))]
		case piece == `"`:
			inString = !inString
		case piece == "{" && !inString:
			bare = wording.Placeholder(source[i:])
		}
		if bare != "" {
			quoted.WriteString(`"` + bareMark + bare + `"`)
			i += len(bare)
		} else {
			quoted.WriteString(piece)
			i += len(piece)
		}
	}
	return quoted.String()
}

func (r *reader) skeletonOf(node *doc.Node, v *tomlfile.Value, locals []string) *Skeleton {
	s := &Skeleton{At: v}
	switch node.Kind {
	case doc.Object:
		s.Kind = JSONObject
		for _, member := range node.Members {
			key := r.compile(v, member.Key, locals)
			s.Members = append(s.Members, SkeletonMember{Key: key, Value: r.skeletonOf(member.Value, v, locals)})
		}
	case doc.Array:
		s.Kind = JSONArray
		for _, item := range node.Items {
			s.Items = append(s.Items, r.skeletonOf(item, v, locals))
		}
	case doc.String:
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
func (r *reader) verbatim(v *tomlfile.Value) *Skeleton {
	if v == nil {
		return nil
	}
	s := r.textSkeleton(v, v.Text(), nil)
	if !looksLikeJSON(v) || !s.Text.Given() {
		return s
	}
	s.Kind = JSONText
	if _, err := doc.Parse(s.Text.Sample()); err != nil {
		v.Errorf("this starts like JSON and is not valid JSON; mend it, and keep placeholders inside its strings")
	}
	return s
}
