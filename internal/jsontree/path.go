package jsontree

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// AnyIndex is the index of the step "[]", which stands for every item of an array.
const AnyIndex = -1

// A Step goes to an object's member, or to an array's item.
type Step struct {
	Key     string
	InArray bool
	Index   int
}

// A Path names a place from the top of a tree. The empty path is the top.
//
//	order.status          a member of a member
//	comments[2].body      in the third item of an array
//	comments[].body       in every item
//	meta["a.b"]           a key that holds a dot, a bracket or nothing
type Path []Step

// pathStep matches `.key`, `[2]` or `["a.b"]`, each with a group of its own.
var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[(\d{0,9}|\*)\]|\[("(?:[^"\\]|\\.)*")\])`)

// ParsePath reads a path as [Path.String] writes it. "[*]" is read as "[]".
func ParsePath(text string) (Path, error) {
	rest := text
	if rest != "" && rest[0] != '[' {
		rest = "." + rest
	}
	var path Path
	for rest != "" {
		match := pathStep.FindStringSubmatch(rest)
		if match == nil {
			return nil, notAPath(text)
		}
		key, index, quotedKey := match[1], match[2], match[3]
		step := Step{Key: key}
		if quotedKey != "" {
			if json.Unmarshal([]byte(quotedKey), &step.Key) != nil {
				return nil, notAPath(text)
			}
		} else if key == "" {
			step = Step{InArray: true, Index: AnyIndex}
			if number, err := strconv.Atoi(index); err == nil {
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
		case step.InArray && step.Index == AnyIndex:
			b.WriteString("[]")
		case step.InArray:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, ".[]"):
			b.WriteString("[" + NewString(step.Key).JSON() + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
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
