// Package diff says what changed between two releases, and whether their scores can be compared.
package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Changes is the difference between an older release and a newer one.
type Changes struct {
	older, newer *Release
	// lists are the names that were added or removed.
	lists []list
	// edits has a line for each source that both have, and that says something else.
	edits []string
	// checks has a line for each kind of check that families gained or lost.
	checks []string
	// shared counts the cases that look the same to the agent in both releases.
	shared int
	// differing counts, for each of judgedParts, the shared cases in which that part differs.
	differing [len(judgedParts)]int
}

type list struct {
	title string
	names []string
}

// Compare finds the changes.
func Compare(older, newer *Release) *Changes {
	c := &Changes{older: older, newer: newer}
	a, b := older.Selection, newer.Selection
	c.compareNames("Families", a.Families, b.Families)
	c.compareNames("Companies", a.Companies, b.Companies)
	c.compareNames("Templates", a.Templates, b.Templates)
	c.compareNames("Conditions", a.Conditions, b.Conditions)
	c.compareSources()
	c.compareChecks()
	c.compareCases()
	return c
}

func (c *Changes) compareCases() {
	for id, before := range c.older.cases {
		after, ok := c.newer.cases[id]
		if !ok {
			continue
		}
		c.shared++
		for part := range judgedParts {
			if before[part] != after[part] {
				c.differing[part]++
			}
		}
	}
}

func (c *Changes) compareNames(kind string, older, newer []string) {
	if added := without(newer, older); len(added) > 0 {
		c.lists = append(c.lists, list{title: kind + " added", names: added})
	}
	if removed := without(older, newer); len(removed) > 0 {
		c.lists = append(c.lists, list{title: kind + " removed", names: removed})
	}
}

func without(all, some []string) []string {
	leftOut := map[string]bool{}
	for _, item := range some {
		leftOut[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return leftOut[item] })
}

// labelKeys are the keys of a source that no case is built from.
var labelKeys = []string{"version", "author", "home", "description"}

func (c *Changes) compareSources() {
	for _, path := range slices.Sorted(maps.Keys(c.newer.sources)) {
		older, inBoth := c.older.sources[path]
		newer := c.newer.sources[path]
		if !inBoth || older.hash == newer.hash {
			continue
		}
		if edited := editedKeys(older.values, newer.values); edited != "" {
			c.edits = append(c.edits, path+": "+edited)
		}
	}
}

// editedKeys counts the values that each key gained and lost, as in "requests +2 -1".
func editedKeys(older, newer map[string][]string) string {
	if older == nil || newer == nil {
		return "changed, and cannot be read"
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(older)), maps.Keys(newer))
	slices.Sort(keys)
	var edited []string
	for _, key := range without(slices.Compact(keys), labelKeys) {
		if slices.Equal(older[key], newer[key]) {
			continue
		}
		counts := ""
		if added := len(without(newer[key], older[key])); added > 0 {
			counts += fmt.Sprintf(" +%d", added)
		}
		if removed := len(without(older[key], newer[key])); removed > 0 {
			counts += fmt.Sprintf(" -%d", removed)
		}
		edited = append(edited, key+cmp.Or(counts, " reordered"))
	}
	return strings.Join(edited, ", ")
}

func (c *Changes) compareChecks() {
	families := map[string][]string{}
	for _, family := range slices.Sorted(maps.Keys(c.newer.kinds)) {
		if c.older.kinds[family] == nil {
			continue
		}
		older := slices.Collect(maps.Keys(c.older.kinds[family]))
		newer := slices.Collect(maps.Keys(c.newer.kinds[family]))
		for _, kind := range without(newer, older) {
			families[kind+" added to"] = append(families[kind+" added to"], family)
		}
		for _, kind := range without(older, newer) {
			families[kind+" removed from"] = append(families[kind+" removed from"], family)
		}
	}
	for _, change := range slices.Sorted(maps.Keys(families)) {
		c.checks = append(c.checks, change+" "+strings.Join(families[change], ", "))
	}
}
