package expand

import (
	"regexp"
	"slices"

	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/jsontree"
)

var isNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// A result is a filled skeleton: a tree, or else plain text.
type result struct {
	tree *jsontree.Node
	text string
}

func (r result) String() string {
	if r.tree != nil {
		return serialise(r.tree)
	}
	return r.text
}

// node returns the result as a value inside another.
func (r result) node() *jsontree.Node {
	if r.tree != nil {
		return r.tree
	}
	return jsontree.NewString(r.text)
}

// result fills one of the template's skeletons.
func (b *builder) result(s *source.Skeleton, locals ...local) result {
	switch s.Kind {
	case source.PlainText:
		return result{text: b.expandText(&b.templateScope, s.Text, nil, locals)}
	case source.JSONText:
		escape := func(_ wording.Ref, value string) string { return jsonstring.Escape(value) }
		return result{text: b.expandText(&b.templateScope, s.Text, escape, locals)}
	}
	return result{tree: b.tree(s, locals)}
}

func (b *builder) tree(s *source.Skeleton, locals []local) *jsontree.Node {
	switch s.Kind {
	case source.JSONObject:
		return b.object(s, locals)
	case source.JSONArray:
		array := jsontree.NewArray()
		for _, item := range s.Items {
			array.Items = append(array.Items, b.tree(item, locals))
		}
		return array
	case source.JSONScalar:
		return &jsontree.Node{Kind: jsontree.Number, Text: s.Text.Sample()}
	case source.JSONValue:
		return b.bareValue(s.Text, locals)
	case source.JSONName:
		return jsontree.NewString(b.key(s.Text))
	}
	return jsontree.NewString(b.expandText(&b.templateScope, s.Text, nil, locals))
}

// bareValue fills a placeholder that stands outside quotes. One that spells a number becomes a JSON number.
func (b *builder) bareValue(text source.Text, locals []local) *jsontree.Node {
	ref := text.Refs[0]
	if l, ok := findLocal(locals, ref.Name); ok && l.tree != nil {
		return l.tree
	}
	value := jsontree.NewString(b.expandText(&b.templateScope, text, nil, locals))
	if isNumber.MatchString(value.Text) {
		value.Kind = jsontree.Number
	}
	return value
}

func (b *builder) object(s *source.Skeleton, locals []local) *jsontree.Node {
	object := jsontree.NewObject()
	var spread []jsontree.Member
	for _, member := range s.Members {
		key := b.key(member.Key)
		value := b.tree(member.Value, locals)
		if key == source.SpreadKey && value.Kind == jsontree.Object {
			spread = append(spread, value.Members...)
			object.Members = append(object.Members, value.Members...)
		} else {
			object.Add(key, value)
		}
	}
	// A family cannot know every template's keys, so its own field wins, unless that would lose a slot.
	for _, field := range spread {
		object.Members = slices.DeleteFunc(object.Members, func(other jsontree.Member) bool {
			clashes := other.Key == field.Key && other.Value != field.Value
			if clashes && len(markedInTree("", other.Value)) > 0 {
				b.failField(field.Key)
			}
			return clashes
		})
	}
	return object
}
