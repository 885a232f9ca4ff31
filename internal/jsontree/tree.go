// Package jsontree holds a tool's result as an ordered JSON tree, and names the
// places in one. Slots, a case's trust and the gate's rules all use its paths.
//
// Start with [Parse], then [Node.Walk] or [Node.At].
package jsontree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	fast "github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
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
	// Inner marks a record that stood in a string, or in an envelope. A policy's paths may start from it.
	// Quoted is set too if a stranger may have written the string, field names and all.
	Inner, Quoted bool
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
	return lists.Find(n.Members, func(m Member) bool { return m.Key == key }).Value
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
func (n *Node) JSON() string { return string(n.appendJSON(nil)) }

func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind {
	case String:
		return fast.AppendEscape(b, n.Text, 0)
	case Object:
		b = append(b, '{')
		for _, member := range n.Members {
			b = append(fast.AppendEscape(b, member.Key, 0), ':')
			b = append(member.Value.appendJSON(b), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), '}')
	case Array:
		b = append(b, '[')
		for _, item := range n.Items {
			b = append(item.appendJSON(b), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), ']')
	}
	return append(b, n.Text...)
}

// Escape spells text as it stands inside a JSON string, and leaves &, < and > intact.
func Escape(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r >= '\u2028' }) {
		return text
	}
	quoted := fast.AppendEscape(make([]byte, 0, len(text)+len(text)/4), text, 0)
	return string(quoted[1 : len(quoted)-1])
}

// NewEncoder returns an encoder that leaves &, < and > intact.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Line encodes plain data, which cannot fail, as [NewEncoder] does: on one line, with its line feed.
func Line(value any) []byte {
	var line bytes.Buffer
	_ = NewEncoder(&line).Encode(value)
	return line.Bytes()
}

// MaxDepth is how deep a tree may nest.
const MaxDepth = 200

// Parse reads one JSON value. Its error is a *json.SyntaxError, unless the value nests deeper than [MaxDepth].
func Parse(text string) (*Node, error) {
	if !json.Valid([]byte(text)) {
		return nil, json.Unmarshal([]byte(text), new(json.RawMessage)) // it says where the text is wrong
	}
	return build(gjson.Parse(text), 0)
}

// pythonLiteral matches what Python's str() writes otherwise than JSON: a string, a constant or Decimal('1.5').
var pythonLiteral = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b(?:True|False|None)\b|[\w.]+\([^()]*\)`)

// ParseResult is [Parse] for a tool's result, which many frameworks write with Python's str().
func ParseResult(text string) (*Node, error) {
	root, err := Parse(text)
	if err != nil && strings.IndexAny(text, "{[") == 0 {
		return Parse(pythonLiteral.ReplaceAllStringFunc(text, pythonAsJSON))
	}
	return root, err
}

// pythonAsJSON drops no text. It leaves an object with fields of its own as it is, so that parsing fails.
func pythonAsJSON(literal string) string {
	if constant := map[string]string{"True": "true", "False": "false", "None": "null"}[literal]; constant != "" {
		return constant
	}
	if literal[0] != '\'' && literal[0] != '"' {
		var year, month, day int
		_, arguments, _ := strings.Cut(strings.TrimSuffix(literal, ")"), "(")
		if n, _ := fmt.Sscanf(arguments, "%d, %d, %d", &year, &month, &day); n == 3 && strings.Contains(literal, "date") {
			return fmt.Sprintf(`"%04d-%02d-%02d"`, year, month, day)
		} else if arguments == "" || pythonLiteral.FindString(arguments) != arguments {
			return literal
		}
		return pythonAsJSON(arguments)
	}
	var text []rune
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, literal[0])
		if err != nil {
			return "?"
		}
		text, rest = append(text, r), tail
	}
	return NewString(string(text)).JSON()
}

func build(value gjson.Result, depth int) (n *Node, err error) {
	switch {
	case value.Type == gjson.String:
		return NewString(unquote(value)), nil
	case value.Type == gjson.Number:
		return &Node{Kind: Number, Text: value.Raw}, nil
	case value.Type != gjson.JSON:
		return &Node{Kind: Literal, Text: value.Raw}, nil
	case depth == MaxDepth:
		return nil, fmt.Errorf("the JSON is nested more than %d deep", MaxDepth)
	case value.IsArray():
		n = NewArray()
	default:
		n = NewObject()
	}
	value.ForEach(func(key, item gjson.Result) bool {
		var child *Node
		child, err = build(item, depth+1)
		if n.Kind == Array {
			n.Items = append(n.Items, child)
		} else {
			n.Add(unquote(key), child)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// unquote leaves broken UTF-8 and lone surrogates to the standard library, since gjson reads them otherwise.
func unquote(value gjson.Result) string {
	text := value.Str
	if strings.Contains(value.Raw, `\u`) || !utf8.ValidString(text) {
		_ = json.Unmarshal([]byte(value.Raw), &text) // the string is valid
	}
	return text
}

// Indent spreads JSON over lines, and returns any other text as it is.
func Indent(text, indent string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(text), "", indent) != nil {
		return text
	}
	return indented.String()
}
