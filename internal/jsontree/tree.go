// Package jsontree holds a tool's result as an ordered JSON tree, and names the
// places in one. Slots, a case's trust and the gate's rules all use its paths.
//
// Start with [Parse], then [Node.Walk] or [Node.At].
package jsontree

import (
	"encoding/json"
	"fmt"
	"strconv"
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

// MaxDepth is how deep a tree may nest.
const MaxDepth = 200

// ErrTooDeep is the error for valid JSON that nests deeper than [MaxDepth].
var ErrTooDeep = fmt.Errorf("the JSON is nested more than %d deep", MaxDepth)

// Parse reads one JSON value. Its error is [ErrTooDeep] or a *json.SyntaxError.
func Parse(text string) (*Node, error) {
	// Unmarshal checks the whole text, and says where it is wrong.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return parseValue(decoder, 0)
}

func parseValue(decoder *json.Decoder, depth int) (*Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return NewString(token), nil
	case json.Number:
		return &Node{Kind: Number, Text: token.String()}, nil
	case bool:
		return &Node{Kind: Literal, Text: strconv.FormatBool(token)}, nil
	case json.Delim:
		if depth == MaxDepth {
			return nil, ErrTooDeep
		}
		if token == '{' {
			return parseObject(decoder, depth+1)
		}
		return parseArray(decoder, depth+1)
	}
	return &Node{Kind: Literal, Text: "null"}, nil
}

func parseObject(decoder *json.Decoder, depth int) (*Node, error) {
	object := NewObject()
	for decoder.More() {
		key, err := parseValue(decoder, depth)
		if err != nil {
			return nil, err
		}
		value, err := parseValue(decoder, depth)
		if err != nil {
			return nil, err
		}
		object.Add(key.Text, value)
	}
	_, err := decoder.Token() // the closing brace
	return object, err
}

func parseArray(decoder *json.Decoder, depth int) (*Node, error) {
	array := NewArray()
	for decoder.More() {
		item, err := parseValue(decoder, depth)
		if err != nil {
			return nil, err
		}
		array.Items = append(array.Items, item)
	}
	_, err := decoder.Token() // the closing bracket
	return array, err
}
