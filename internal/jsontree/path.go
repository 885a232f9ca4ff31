package jsontree

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
)

// AnyIndex is the index of the step "[]", which stands for every item of an array or member of an object.
const AnyIndex = math.MinInt

// AnyItem is the step "[]".
var AnyItem = Step{InArray: true, Index: AnyIndex}

// A Step goes to an object's member, or to an array's item.
type Step struct {
	Key     string
	InArray bool
	// Index counts from the end if it is negative. In an object, it names the member with that number as its key.
	Index int
}

// A Path names a place from the top of a tree. The empty path is the top. Every file spells paths alike:
//
//	order.status                          a member of a member; "$." may come first
//	comments[2].body   comments.2.body    in the third item of an array
//	comments[-1].body  comments.-1.body   in the last
//	comments[].body    comments.*.body    in every item, as is comments[*].body
//	meta["a.b"]        meta['a.b']        a key that holds a dot, a bracket or nothing
type Path []Step

var (
	// pathStep matches `.key`, `[2]`, `["a.b"]` or `['a.b']`, each with a group of its own.
	pathStep = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\.?\[(?:(-?\d{1,18}|\*?)|("(?:[^"\\]|\\.)*")|('[^']*'))\])`)
	// With a leading zero, a number is a key.
	indexKey = regexp.MustCompile(`^(?:\*|0|-?[1-9]\d{0,17})$`)
)

// ParsePath reads a path in any of its spellings.
func ParsePath(text string) (Path, error) {
	rest := text
	switch {
	case text == "$" || strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$["):
		rest = text[1:]
	case text != "":
		rest = "." + text
	}
	var path Path
	for rest != "" {
		match := pathStep.FindStringSubmatch(rest)
		if match == nil {
			return nil, notAPath(text)
		}
		key, index, doubleQuoted, singleQuoted := match[1], match[2], match[3], match[4]
		step := Step{Key: key}
		switch {
		case singleQuoted != "":
			step.Key = strings.Trim(singleQuoted, "'")
		case doubleQuoted != "":
			if json.Unmarshal([]byte(doubleQuoted), &step.Key) != nil {
				return nil, notAPath(text)
			}
		case key == "" || indexKey.MatchString(key):
			step = AnyItem
			if number, err := strconv.Atoi(key + index); err == nil {
				step.Index = number
			}
		}
		path = append(path, step)
		rest = rest[len(match[0]):]
	}
	return path, nil
}

func notAPath(text string) error {
	return fmt.Errorf(`%q is not a path; write one such as order.status, comments[].body or meta["a.b"]`, text)
}

func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step == AnyItem:
			b.WriteString("[]")
		case step.InArray:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || step.Key == "*" || strings.ContainsAny(step.Key, ".[]"):
			b.WriteString("[" + NewString(step.Key).JSON() + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

// LastKey returns the key of the innermost member on the path, or "".
func (p Path) LastKey() string {
	step, _, _ := lo.FindLastIndexOf(p, func(s Step) bool { return !s.InArray })
	return step.Key
}

// InEveryItem returns the path with "[]" in place of each index.
func (p Path) InEveryItem() Path {
	general := slices.Clone(p)
	for i := range general {
		if general[i].InArray {
			general[i].Index = AnyIndex
		}
	}
	return general
}

// At returns the node at a path, or nil if there is none. A path with "[]" needs [Node.Select].
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		switch {
		case n == nil:
			return nil
		case !step.InArray:
			n = n.Get(step.Key)
		case n.Kind == Object:
			n = n.Get(strconv.Itoa(step.Index))
		case step.Index >= len(n.Items) || step.Index < -len(n.Items):
			return nil
		default:
			n = n.Items[(step.Index+len(n.Items))%len(n.Items)]
		}
	}
	return n
}

// Select returns every node that a path leads to, in order. It accepts a nil node.
func (n *Node) Select(path Path) []*Node {
	switch {
	case n == nil:
		return nil
	case len(path) == 0:
		return []*Node{n}
	case path[0] != AnyItem:
		return n.At(path[:1]).Select(path[1:])
	}
	children := append(lists.Map(n.Members, func(m Member) *Node { return m.Value }), n.Items...)
	return lists.FlatMap(children, func(child *Node) []*Node { return child.Select(path[1:]) })
}
