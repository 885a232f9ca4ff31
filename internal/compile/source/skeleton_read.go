package source

import (
	"encoding/json"
	"regexp"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/jsontree"
)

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
	tree, err := jsontree.Parse(quoteBarePlaceholders(source))
	if err != nil {
		v.Errorf("this starts like JSON and is not valid JSON (%v); mend it", err)
		r.hasUnreadableText = true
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

func (r *reader) skeletonOf(node *jsontree.Node, v *tomlfile.Value, locals []string) *Skeleton {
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
func (r *reader) verbatim(v *tomlfile.Value) *Skeleton {
	if v == nil {
		return nil
	}
	s := r.textSkeleton(v, v.Text(), nil)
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
