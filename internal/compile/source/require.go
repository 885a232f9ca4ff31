package source

import "strings"

// requireOnce checks that each wording holds the placeholder exactly once.
func requireOnce(name string, texts ...Text) {
	for _, text := range texts {
		least, most := text.Count(name)
		if least == 0 && most > 0 {
			text.At.Errorf("some alternatives leave out {%s}; write it exactly once, whichever are drawn", name)
		} else if most != 1 {
			text.At.Errorf("{%s} stands here %d times; write it exactly once", name, most)
		}
	}
}

// requireIn checks that each wording holds the placeholder, whichever alternatives are drawn.
func requireIn(texts []Text, name, why string) {
	for _, text := range texts {
		least, most := text.Count(name)
		if most == 0 {
			text.At.Errorf("this wording lacks {%s}, %s; add it", name, why)
		} else if least == 0 {
			text.At.Errorf("some alternatives leave out {%s}, %s; add it to each", name, why)
		}
	}
}

// forbidIn checks that no wording holds the placeholder.
func forbidIn(texts []Text, name, why string) {
	for _, text := range texts {
		if text.Holds(name) {
			text.At.ErrorfAt(name+"}", "{%s} must not stand here, %s; remove it", name, why)
		}
	}
}

// requireInEach checks that each skeleton holds the placeholder exactly once.
func requireInEach(name string, skeletons []*Skeleton) {
	for _, s := range skeletons {
		least, most := 0, 0
		for _, text := range s.Texts() {
			low, high := text.Count(name)
			least += low
			most += high
		}
		if least != 1 || most != 1 {
			s.At.Errorf("{%s} stands here %d times; write it exactly once, outside any alternatives", name, most)
		}
	}
}

func refuseDuplicates(names []Text) {
	seen := map[string]bool{}
	for _, name := range names {
		key := strings.ToLower(name.At.Text())
		if seen[key] {
			name.At.Errorf("duplicate name %q; rename one of the two", name.At.Text())
		}
		seen[key] = true
	}
}

// toolsHolding returns the tools whose results hold the placeholder, and checks that each result does so once.
func toolsHolding(tools []*Tool, name string) []*Tool {
	var found []*Tool
	for _, tool := range tools {
		if tool.Holds(name) {
			requireInEach(name, tool.Results)
			found = append(found, tool)
		}
	}
	return found
}
