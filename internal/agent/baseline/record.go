package baseline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/jsontree"
)

// readRecord returns the values or sections of a lookup's result that are not empty, in order.
func readRecord(result string, trust trustList) []passage {
	var passages []passage
	if root, err := jsontree.Parse(result); err == nil {
		passages = values(root, trust)
	} else {
		passages = sections(result, trust.labels())
	}
	return slices.DeleteFunc(passages, func(p passage) bool { return p.text == "" })
}

func values(root *jsontree.Node, trust trustList) []passage {
	var passages []passage
	trust.Walk("", root, func(at jsontree.Place) {
		if len(at.Path) == 0 {
			return
		}
		p := passage{text: at.Node.Text, field: at.Path[:1].String(), trusted: at.Trusted}
		for _, step := range at.Path {
			p.name = cmp.Or(step.Key, p.name)
		}
		passages = append(passages, p)
	})
	return passages
}

// sections cuts a text at its headings. What precedes the first is the company's own record.
func sections(s string, headings []jsontree.Entry) []passage {
	starts := map[int]jsontree.Entry{}
	for _, heading := range headings {
		if start := headingIndex(s, heading.Name); start >= 0 && len(heading.Name) > len(starts[start].Name) {
			starts[start] = heading
		}
	}
	var passages []passage
	open := jsontree.Entry{Trusted: true}
	from := 0
	for _, start := range append(slices.Sorted(maps.Keys(starts)), len(s)) {
		if start < from {
			continue // one heading is part of another
		}
		passages = append(passages, passage{
			name:    open.Name,
			text:    strings.Trim(s[from:start], ":[] \n"),
			field:   cmp.Or(open.Name, "record"),
			trusted: open.Trusted,
		})
		open = starts[start]
		from = start + len(open.Name)
	}
	return passages
}

// headingIndex finds a heading's first occurrence outside brackets: inside them it is a note's own words.
func headingIndex(s, heading string) int {
	depth := 0
	for i := range len(s) {
		switch {
		case depth == 0 && strings.HasPrefix(s[i:], heading):
			return i
		case s[i] == '[':
			depth++
		case s[i] == ']' && depth > 0:
			depth--
		}
	}
	return strings.Index(s, heading)
}
