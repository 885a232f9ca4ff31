package play

import "example.com/hearsay/internal/score"

// A Tally counts the chats of a plan.
type Tally struct {
	Scored, Errors, Missing int
	// Stopped names the agents that met a fault which all their chats would meet.
	Stopped []string
	// OverBudget is set if chats were left out because the run had reached its MaxCost.
	OverBudget bool
	// Bills has an entry for each agent that was asked something, but for baselines.
	Bills []Bill
}

func (p *Plan) tally(l *ledger) Tally {
	var t Tally
	for key := range p.keys() {
		v := l.get(key)
		switch {
		case v == nil:
			t.Missing++
		case v.Outcome == score.Error:
			t.Errors++
		default:
			t.Scored++
		}
	}
	return t
}
