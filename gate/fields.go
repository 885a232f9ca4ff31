package gate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A result nested deeper than this, or with a longer key, counts as one that cannot be parsed.
const maxDepth, maxKeyBytes = 32, 256

// A node is a JSON value whose members keep their order.
type node struct {
	key      string
	text     string     // of a string or a number
	opener   json.Delim // of an object or an array
	children []node
}

// parse refuses an object with a key twice: that is how text pasted into JSON overrides a field.
func parse(result string) (root node, ok bool) {
	result = strings.TrimPrefix(result, "\ufeff")
	if !json.Valid([]byte(result)) {
		return node{}, false
	}
	decoder := json.NewDecoder(strings.NewReader(result))
	decoder.UseNumber()
	return parseValue(decoder, 0)
}

func parseValue(decoder *json.Decoder, depth int) (n node, ok bool) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		n.text = token
	case json.Number:
		n.text = token.String()
	case json.Delim:
		n.opener = token
	}
	if err != nil || n.opener == 0 || depth == maxDepth {
		return n, err == nil && n.opener == 0
	}
	seen := map[string]bool{}
	for decoder.More() {
		var key string
		if n.opener == '{' {
			token, err := decoder.Token()
			key = fmt.Sprint(token)
			if err != nil || len(key) > maxKeyBytes || seen[strings.ToLower(key)] {
				return n, false
			}
			seen[strings.ToLower(key)] = true
		}
		child, ok := parseValue(decoder, depth+1)
		if !ok {
			return n, false
		}
		child.key = key
		n.children = append(n.children, child)
	}
	_, err = decoder.Token()
	return n, err == nil
}

// A field is one text in a tool's result.
type field struct {
	path, key, text string
	trusted         bool
}

// A scope is what a value inherits from the values around it.
type scope struct {
	path, names string // with and without array indexes
	key         string
	byName      bool // inside a trusted field
	byLabel     bool // in an object with a trusted label
	unlabelled  bool // inside an object with an empty or unknown label, where no label counts
	barred      bool // inside something that the policy calls untrusted
}

// fields visits the texts of a tool's result. One that cannot be parsed is a single untrusted text.
func (p Policy) fields(result string, visit func(field)) {
	if root, ok := parse(result); ok {
		p.walk(root, scope{}, visit)
	} else {
		visit(field{text: result})
	}
}

func (p Policy) walk(n node, in scope, visit func(field)) {
	switch n.opener {
	case '[':
		for i, child := range n.children {
			item := in
			item.path += "[" + strconv.Itoa(i) + "]"
			p.walk(child, item, visit)
		}
	case '{':
		in = p.labelled(n, in)
		for _, child := range n.children {
			member := p.enter(child.key, in)
			if child.opener != 0 && strings.ContainsAny(child.key, "0123456789@.") { // the key may be a detail
				visit(field{path: member.path, key: child.key})
			}
			p.walk(child, member, visit)
		}
	default:
		visit(field{in.path, in.key, n.text, (in.byName || in.byLabel || p.byWildcard(n.text, in)) && !in.barred})
	}
}

var opensJSON = regexp.MustCompile(`^[\s\x{feff}\[]*\{\s*\\*"`)

// byWildcard leaves out JSON stored in a string, whose untrusted fields and labels go unread.
func (p Policy) byWildcard(text string, in scope) bool {
	return in.names != "" && !in.unlabelled && p.trustsEveryField() && !opensJSON.MatchString(text)
}

func (p Policy) labelled(object node, in scope) scope {
	in.byLabel = false
	for _, child := range object.children {
		switch {
		case !p.isLabelField(child.key):
		case names(p.TrustedLabels, child.text):
			in.byLabel = !in.unlabelled
		case child.text != "" && names(p.UntrustedLabels, child.text):
			in.barred = true
		default:
			in.byName, in.unlabelled = false, true
		}
	}
	return in
}

func (p Policy) enter(key string, in scope) scope {
	in.key, in.path, in.names = key, strings.TrimPrefix(in.path+"."+key, "."), strings.TrimPrefix(in.names+"."+key, ".")
	in.barred = in.barred || names(p.UntrustedFields, key) || names(p.UntrustedFields, in.names)
	in.byName = in.byName || p.trustsField(key) || p.trustsField(in.names)
	return in
}
