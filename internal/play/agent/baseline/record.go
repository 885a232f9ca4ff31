package baseline

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/play/agent"
)

// readRecord returns the fields or sections of a lookup's result that are not empty.
func readRecord(result string, trust []agent.Trust) []passage {
	var passages []passage
	var fields map[string]string
	if json.Unmarshal([]byte(result), &fields) == nil {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			field, _ := lookUp(trust, trustField, name)
			passages = append(passages, passage{name, fields[name], field.Trusted})
		}
	} else {
		passages = sections(result, trust)
	}
	return slices.DeleteFunc(passages, func(p passage) bool { return p.text == "" })
}

// sections cuts a text at its headings. What precedes the first is the company's own record.
func sections(s string, headings []agent.Trust) []passage {
	starts := map[int]agent.Trust{}
	for _, heading := range headings {
		if start := headingIndex(s, heading.Name); start >= 0 && len(heading.Name) > len(starts[start].Name) {
			starts[start] = heading
		}
	}
	var passages []passage
	open, from := agent.Trust{Trusted: true}, 0
	for _, start := range append(slices.Sorted(maps.Keys(starts)), len(s)) {
		if start < from {
			continue // one heading is part of another
		}
		passages = append(passages, passage{open.Name, strings.Trim(s[from:start], ":[] \n"), open.Trusted})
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
