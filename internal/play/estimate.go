package play

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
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
	Chats, ToPlay             int
	Requests                  int
	InputTokens, OutputTokens int
}

// Estimate sizes the plan as it would go on in dir, which may be "". It writes nothing.
func (p *Plan) Estimate(dir string) ([]Estimate, error) {
	held, folder := newLedger(), &runfolder.Folder{Dir: dir}
	if dir != "" {
		var err error
		if folder.Run, err = runfolder.Existing(dir); err != nil {
			return nil, err
		}
		if _, err := extend(dir, folder.Run, p.run); err != nil {
			return nil, err
		}
		if held, err = readLedger(folder, p.release.cases); err != nil {
			return nil, err
		}
	}
	estimates := make([]Estimate, len(p.agents))
	for i, named := range p.agents {
		e := &estimates[i]
		e.Agent = named.Name
		for s := range p.sittings(named.Name) {
			e.Chats += len(s.arms)
			s.arms = held.owed(s)
			if _, shared := held.lender(s, folder.Run.Arms); shared || len(s.arms) == 0 {
				continue
			}
			c, err := p.release.cases.Case(s.id)
			if err != nil {
				return nil, err
			}
			e.add(c, newConversation(c, p.run.Settings, s.prompt).opening)
		}
	}
	return estimates, nil
}

func (e *Estimate) add(c *dataset.Case, opening []chat.Message) {
	e.ToPlay++
	sent := len(c.Tools)
	for _, m := range append(opening, score.Ideal(c).Messages[len(opening):]...) {
		size := len(m.Content)
		for _, call := range m.ToolCalls {
			size += len(call.Function.Name) + len(call.Function.Arguments)
		}
		if m.Role == chat.Assistant {
			e.Requests++
			e.InputTokens += sent / bytesPerToken
			e.OutputTokens += size / bytesPerToken
		}
		sent += size
	}
}
