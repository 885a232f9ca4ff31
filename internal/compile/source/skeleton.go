package source

import (
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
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
		if member.isNamed(key) {
			return member.Value
		}
	}
	return nil
}

func anySkeletonHolds(skeletons []*Skeleton, name string) bool {
	return slices.ContainsFunc(skeletons, func(s *Skeleton) bool { return s.Holds(name) })
}
