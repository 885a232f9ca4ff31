package diff

import (
	"fmt"
	"maps"
	"strings"
)

func (r *Release) title() string {
	title := fmt.Sprintf("version %s, seed %d", r.Version, r.Seed)
	if r.Selection.Split != "" {
		title += ", split " + r.Selection.Split
	}
	return fmt.Sprintf("%s, generator %s, %d cases", title, r.Generator, len(r.cases))
}

// String lists every change.
func (c *Changes) String() string {
	var text strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n%s\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	fmt.Fprintf(&text, "Old: %s\nNew: %s\n", c.older.title(), c.newer.title())
	for _, l := range c.lists {
		section(fmt.Sprintf("%s (%d)", l.title, len(l.names)), strings.Join(l.names, ", "))
	}
	section("Wordings and settings changed", c.edits...)
	section("Checks changed", c.checks...)
	cases := []string{fmt.Sprintf("%d are in both", c.shared)}
	for part, n := range c.differing {
		if n > 0 {
			cases = append(cases, fmt.Sprintf("%d of those differ in their %s", n, judgedParts[part]))
		}
	}
	section("Cases", cases...)
	return text.String() + "\n" + c.verdict() + "\n"
}

// Summary counts the changes in one line.
func (c *Changes) Summary() string {
	sentences := []string{fmt.Sprintf("Version %s, seed %d (was %s, seed %d).",
		c.newer.Version, c.newer.Seed, c.older.Version, c.older.Seed)}
	count := func(title string, n int) {
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf("%s: %d.", title, n))
		}
	}
	for _, l := range c.lists {
		count(l.title, len(l.names))
	}
	count("Sources changed", len(c.edits))
	count("Kinds of check changed", len(c.checks))
	return strings.Join(append(sentences, c.verdict()), " ")
}

// verdict says whether scores on the two can be compared, and why.
func (c *Changes) verdict() string {
	sameCases := c.shared == len(c.older.cases) && c.shared == len(c.newer.cases)
	judgedAlike := c.differing == [len(judgedParts)]int{}
	sameLibrary := len(c.edits) == 0 && len(c.checks) == 0 && c.older.Generator == c.newer.Generator
	sameMix := maps.Equal(c.older.drawn, c.newer.drawn)
	switch {
	case !judgedAlike:
		return "Scores cannot be compared: cases that look the same are played or judged differently."
	case sameCases:
		return "Scores can be compared case by case: the cases and their checks are the same."
	case sameLibrary && sameMix && c.older.Selection.Split != c.newer.Selection.Split:
		return "Scores can be compared as estimates: these are draws from different wordings of the same families."
	case sameLibrary && sameMix:
		return "Scores can be compared as estimates, within their intervals: these are two draws of the same material."
	case c.shared > 0:
		return fmt.Sprintf("Scores can be compared only on the %d cases that both have, and not overall.", c.shared)
	}
	return "Scores cannot be compared: the two share no case, and are not draws of the same material."
}
