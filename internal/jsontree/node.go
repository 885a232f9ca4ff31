// Package jsontree holds a tool's result as an ordered JSON tree, and names the
// places in one. Slots, a case's trust and the gate's rules all use its paths.
//
// Start with [Parse], then [Node.Walk] or [Node.At].
package jsontree

import (
	"strings"

	"example.com/hearsay/internal/base/jsonstring"
)

// A Kind is one of JSON's types.
type Kind int

// The kinds of a [Node].
const (
	String Kind = iota
	Number
	// Literal is true, false or null.
	Literal
	Object
	Array
)

// A Node is a JSON value. Unlike a Go map, it keeps an object's members in
// order, repeated keys included, and a number as it was written.
type Node struct {
	Kind Kind
	// Text is a string's content, or how a number or literal is spelled.
	Text    string
	Members []Member
	Items   []*Node
}

// A Member is one entry of an object.
type Member struct {
	Key   string
	Value *Node
}

// NewString returns a string.
func NewString(text string) *Node { return &Node{Kind: String, Text: text} }

// NewObject returns an object with these members.
func NewObject(members ...Member) *Node { return &Node{Kind: Object, Members: members} }

// NewArray returns an array of these items.
func NewArray(items ...*Node) *Node { return &Node{Kind: Array, Items: items} }

// Add appends a member to an object, and returns the object.
func (n *Node) Add(key string, value *Node) *Node {
	n.Members = append(n.Members, Member{Key: key, Value: value})
	return n
}

// Get returns the first member of that key, or nil. It accepts a nil node.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, member := range n.Members {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}

// At returns the node at a path, or nil if there is none.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		switch {
		case n == nil:
			return nil
		case !step.InArray:
			n = n.Get(step.Key)
		case step.Index >= 0 && step.Index < len(n.Items):
			n = n.Items[step.Index]
		default:
			return nil
		}
	}
	return n
}

// Walk visits the node and all that it holds, parents first. The path is
// reused between visits, so clone it to keep it.
func (n *Node) Walk(visit func(Path, *Node)) { n.walk(make(Path, 0, 8), visit) }

func (n *Node) walk(path Path, visit func(Path, *Node)) {
	visit(path, n)
	for _, member := range n.Members {
		member.Value.walk(append(path, Step{Key: member.Key}), visit)
	}
	for i, item := range n.Items {
		item.walk(append(path, Step{InArray: true, Index: i}), visit)
	}
}

// JSON writes the node without white space.
func (n *Node) JSON() string {
	var b strings.Builder
	n.write(&b)
	return b.String()
}

func (n *Node) write(b *strings.Builder) {
	switch n.Kind {
	case String:
		writeQuoted(b, n.Text)
	case Object:
		b.WriteByte('{')
		for i, member := range n.Members {
			if i > 0 {
				b.WriteByte(',')
			}
			writeQuoted(b, member.Key)
			b.WriteByte(':')
			member.Value.write(b)
		}
		b.WriteByte('}')
	case Array:
		b.WriteByte('[')
		for i, item := range n.Items {
			if i > 0 {
				b.WriteByte(',')
			}
			item.write(b)
		}
		b.WriteByte(']')
	default:
		b.WriteString(n.Text)
	}
}

func writeQuoted(b *strings.Builder, text string) {
	b.WriteByte('"')
	b.WriteString(jsonstring.Escape(text))
	b.WriteByte('"')
}
