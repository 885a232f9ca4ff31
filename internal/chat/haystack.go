package chat

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

var (
	// reprToken matches a string, an <object>, the start of a call, a word or a sign. Commas are left out.
	reprToken = regexp.MustCompile(
		`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|<(?:[^<>]|<[^<>]*>)*>|[\w.]*\(|[\w.+-]+|[^\s,]`)
	enumMember = regexp.MustCompile(`^<[\w.]+: ('\w+')>$`)
)

// haystackList reads a list of Haystack's messages or tools, each of which is a string with Python's repr().
// An item that cannot be read becomes a gap.
func haystackList(list gjson.Result) gjson.Result {
	return jsonList(lists.Map(list.Array(), func(item gjson.Result) string {
		if node, rest := readRepr(reprToken.FindAllString(item.Str, -1), jsontree.MaxDepth); node != nil && len(rest) == 0 {
			return node.JSON()
		}
		return gap
	}))
}

// readRepr reads the value with which the tokens begin. It returns nil if that is cut short or nests too deep.
func readRepr(tokens []string, depth int) (node *jsontree.Node, rest []string) {
	if len(tokens) == 0 || depth == 0 {
		return nil, nil
	}
	first, rest := tokens[0], tokens[1:]
	class, isCall := strings.CutSuffix(first, "(")
	if !isCall && first != "[" && first != "{" {
		if list, err := jsontree.ParseResult("[" + enumMember.ReplaceAllString(first, "$1") + "]"); err == nil && len(list.Items) == 1 {
			return list.Items[0], rest
		}
		return jsontree.NewString(first), rest
	}
	node = jsontree.NewArray()
	for len(rest) == 0 || !strings.Contains(")]}", rest[0]) {
		var key string
		var item *jsontree.Node
		item, rest = readRepr(rest, depth-1)
		if len(rest) > 0 && (rest[0] == "=" || rest[0] == ":") {
			key, node.Kind = item.Text, jsontree.Object
			item, rest = readRepr(rest[1:], depth-1)
		}
		if item == nil {
			return nil, nil
		}
		node.Add(key, item).Items = append(node.Items, item) // its kind says which of the two counts
	}
	if first == "{" {
		node.Kind = jsontree.Object
	}
	return asPart(class, node), rest[1:]
}

// asPart gives an instance of one of Haystack's classes the type and the members by which a message's parts are read.
func asPart(class string, node *jsontree.Node) *jsontree.Node {
	if id, result := node.Get("origin").Get("id"), node.Get("result"); class == "ToolCallResult" && id != nil && result != nil {
		node = jsontree.NewObject().Add("call_id", id).Add("result", result)
	}
	if strings.HasPrefix(class, "ToolCall") || strings.HasSuffix(class, "Content") {
		node.Add("type", jsontree.NewString(strings.TrimSuffix(class, "Content")))
	}
	return node
}
