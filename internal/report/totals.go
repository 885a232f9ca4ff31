package report

// Totals counts the chats of several cells.
type Totals struct{ Scheduled, Scored, Passed, Errors, Missing, absent int }

// Sum adds up the cells' counts.
func Sum(cells []*Cell) Totals {
	var sum Totals
	for _, c := range cells {
		sum.Scheduled += c.Scheduled
		sum.Scored += c.Scored
		sum.Passed += c.Passed
		sum.Errors += c.Errors
		sum.Missing += c.Missing
		sum.absent += c.absent()
	}
	return sum
}

// WentWrong counts the chats that failed or ended in error.
func (t Totals) WentWrong() int { return t.Scored - t.Passed + t.Errors }
