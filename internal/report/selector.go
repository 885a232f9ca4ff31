package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoCell says that a name in a [Selector] picked nothing.
var ErrNoCell = errors.New("no cell fits")

// A Selector picks the cells that fit one name of each list. An empty list picks all.
type Selector struct{ Agents, Arms, Suites []string }

// Picks reports whether the selector fits the cell.
func (s Selector) Picks(c *Cell) bool {
	among := func(names []string, is func(string) bool) bool {
		return len(names) == 0 || slices.ContainsFunc(names, is)
	}
	return among(s.Agents, c.isAgent) && among(s.Arms, c.isArm) && among(s.Suites, c.isSuite)
}

func (c *Cell) isAgent(name string) bool { return name == c.Agent || name == c.agent.Name }
func (c *Cell) isArm(name string) bool   { return strings.EqualFold(strings.TrimSpace(name), c.Arm) }
func (c *Cell) isSuite(name string) bool { return strings.EqualFold(strings.TrimSpace(name), c.Suite) }

// unmatched describes the names that none of the picked cells has, or is "".
// A requirement must not pass because the cells it was meant for are not there.
func (s Selector) unmatched(picked []*Cell) string {
	var lacking []string
	check := func(kind string, names []string, is func(*Cell, string) bool) {
		for _, name := range names {
			if !slices.ContainsFunc(picked, func(c *Cell) bool { return is(c, name) }) {
				lacking = append(lacking, fmt.Sprintf("the %s %q", kind, name))
			}
		}
	}
	check("agent", s.Agents, (*Cell).isAgent)
	check("arm", s.Arms, (*Cell).isArm)
	check("suite", s.Suites, (*Cell).isSuite)
	return strings.Join(lacking, " and ")
}

func noCellError(names string, agents []*agentRun) error {
	var cells []*Cell
	for _, a := range agents {
		cells = append(cells, a.cells()...)
	}
	return fmt.Errorf("%w %s within the selection: %s", ErrNoCell, names, Inventory(cells))
}

// Inventory lists what a selector could pick among the cells.
func Inventory(cells []*Cell) string {
	list := func(name func(*Cell) string) string { return strings.Join(distinct(cells, name), ", ") }
	return fmt.Sprintf("the agents are %s; the arms %s; the suites %s",
		list(func(c *Cell) string { return c.Agent }),
		list(func(c *Cell) string { return c.Arm }),
		list(func(c *Cell) string { return c.Suite }))
}
