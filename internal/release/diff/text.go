package diff

import (
	"fmt"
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
	for part, n := range c.rekeyed {
		if n > 0 {
			cases = append(cases, fmt.Sprintf("%d of those differ in their %s", n, keyParts[part]))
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
