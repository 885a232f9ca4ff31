package report

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/score"
)

// A Grid counts a cell's chats by family or company, and by condition. Unlike
// a [Slice], it has a place for chats that were not scored.
type Grid struct {
	// By is "family" or "company".
	By         string
	Conditions []string
	// Rows start with the one in which the largest share of chats failed. Unscored chats break ties.
	Rows []GridRow
}

// A GridRow has one square for each of its grid's conditions.
type GridRow struct {
	Name    string
	All     Square
	Squares []Square
}

// A Square counts chats by their outcome.
type Square struct{ Passed, Failed, Unscored int }

// Total counts all of the square's chats.
func (s Square) Total() int { return s.Passed + s.Failed + s.Unscored }

// Flawless reports whether every chat was scored and passed.
func (s Square) Flawless() bool { return s.Failed+s.Unscored == 0 }

// Grids returns the cell's grid of families, then that of companies.
func (c *Cell) Grids() []Grid {
	return []Grid{c.grid("family", familyOf), c.grid("company", companyOf)}
}

func (c *Cell) grid(by string, nameOf func(*result) string) Grid {
	g := Grid{By: by, Conditions: c.conditions()}
	for name, results := range partition(c.results(), nameOf) {
		row := GridRow{Name: name, All: squareOf(results)}
		byCondition := partition(results, conditionOf)
		for _, condition := range g.Conditions {
			row.Squares = append(row.Squares, squareOf(byCondition[condition]))
		}
		g.Rows = append(g.Rows, row)
	}
	slices.SortFunc(g.Rows, func(a, b GridRow) int {
		mostFailed := compareShares(b.All.Failed, b.All.Total(), a.All.Failed, a.All.Total())
		mostUnscored := compareShares(b.All.Unscored, b.All.Total(), a.All.Unscored, a.All.Total())
		return cmp.Or(mostFailed, mostUnscored, cmp.Compare(a.Name, b.Name))
	})
	return g
}

func squareOf(results []*result) Square {
	passed := count(results, (*result).passed)
	failed := count(results, func(r *result) bool { return r.outcome == score.Fail })
	return Square{Passed: passed, Failed: failed, Unscored: len(results) - passed - failed}
}

// conditions lists those that the cell played, in their suite's order.
func (c *Cell) conditions() []string {
	played := distinct(c.results(), conditionOf)
	return filter(c.Declared().ConditionNames(), func(name string) bool { return slices.Contains(played, name) })
}
