package play

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// bytesPerToken is the usual rule of thumb for English.
const bytesPerToken = 4

// An Estimate is what is left of a plan for one agent, if it answers every
// case as the ideal answer does.
type Estimate struct {
	Agent string
	// Chats counts all that are scheduled. ToPlay leaves out those that are
	// finished, and those that another arm shares.
	Chats, ToPlay int
	Requests      int
	Usage         chat.Usage
	// Price is nil unless the user gave one.
	Price *runfolder.Price
}

// Estimate sizes the plan as it would go on in dir, which may be "". It writes nothing.
func (p *Plan) Estimate(dir string) ([]Estimate, error) {
	held, run, err := p.heldIn(dir)
	if err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(p.agents))
	for i, named := range p.agents {
		e := &estimates[i]
		e.Agent = named.Name
		e.Price = named.Price
		for j := range p.jobs(named) {
			e.Chats += len(j.arms)
		}
		for j := range held.owedJobs(p.jobs(named)) {
			if _, shared := held.lender(j, run.Arms); shared {
				continue
			}
			c, err := p.release.cases.Case(j.id)
			if err != nil {
				return nil, err
			}
			e.add(c, newConversation(c, setup{settings: p.run.Settings, arm: j.arms[0]}).opening)
		}
	}
	return estimates, nil
}

// heldIn reads the run in dir, and refuses one that the plan could not go on with.
func (p *Plan) heldIn(dir string) (*ledger, runfolder.Run, error) {
	if dir == "" {
		return newLedger(), runfolder.Run{}, nil
	}
	run, err := runfolder.Existing(dir)
	if err != nil {
		return nil, run, err
	}
	if _, err := extend(dir, run, p.run); err != nil {
		return nil, run, err
	}
	held, err := readLedger(&runfolder.Folder{Dir: dir, Run: run}, p.release.cases)
	return held, run, err
}

func (e *Estimate) add(c *dataset.Case, opening []chat.Message) {
	e.ToPlay++
	answer := score.Ideal(c).Messages[len(c.Messages):]
	// Each request sends the tools and all earlier messages again.
	sent := len(c.Tools)
	for _, m := range slices.Concat(opening, answer) {
		size := len(m.Content)
		for _, call := range m.ToolCalls {
			size += len(call.Function.Name) + len(call.Function.Arguments)
		}
		if m.Role == chat.Assistant {
			e.Requests++
			addUsage(&e.Usage, chat.Usage{InputTokens: sent / bytesPerToken, OutputTokens: size / bytesPerToken})
		}
		sent += size
	}
}
