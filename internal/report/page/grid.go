package page

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/report"
)

// shade names a square's class: by the quarters of its chats that failed, or for being unscored.
func shade(s report.Square) string {
	switch {
	case s.Flawless():
		return "shade0"
	case s.Failed == 0:
		return "unscored"
	}
	quartersFailed := (4*s.Failed + s.Total() - 1) / s.Total() // rounded up
	return fmt.Sprint("shade", quartersFailed)
}

// A grid shows its worst rows at once, and more on request.
const (
	rowsInView = 12
	mostRows   = 200
)

type table struct {
	report.Grid
	Cell string
}

type grid struct {
	Top, More table
	// Flawed counts the rows with a chat that did not pass, of All. LeftOut counts those in neither table.
	Flawed, All, LeftOut int
}

func gridsOf(c *report.Cell) []grid {
	var list []grid
	for _, whole := range c.Grids() {
		rows := whole.Rows
		part := func(from, to int) table {
			t := table{Grid: whole, Cell: c.Name()}
			t.Rows = rows[min(from, len(rows)):min(to, len(rows))]
			return t
		}
		list = append(list, grid{
			Top: part(0, rowsInView), More: part(rowsInView, mostRows),
			Flawed: len(flawed(rows)), All: len(rows), LeftOut: max(0, len(rows)-mostRows),
		})
	}
	return list
}

func flawed(rows []report.GridRow) []report.GridRow {
	return slices.DeleteFunc(slices.Clone(rows), func(row report.GridRow) bool { return row.All.Flawless() })
}

func worstFamilies(c *report.Cell) []report.GridRow {
	rows := flawed(c.Grids()[0].Rows)
	return rows[:min(len(rows), 3)]
}
