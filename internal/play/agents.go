package play

import (
	"errors"
	"slices"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

// A NamedAgent is an agent under the name that the user gave it.
type NamedAgent struct {
	Name string
	// Agent may be nil in a plan that is only estimated.
	Agent agent.Agent
	// Price is nil unless the user gave one.
	Price *runfolder.Price
}

func (a NamedAgent) limits() agent.Limits {
	if limited, ok := a.Agent.(agent.Limited); ok {
		return limited.Limits()
	}
	return agent.Limits{}
}

// A Roster says which agents are to play.
type Roster struct {
	// Names stands for every baseline if it is empty.
	Names   []string
	Options agent.Options
	// Prices is empty, or has one for each agent that is not a baseline, in order.
	Prices []runfolder.Price
	// KeyIsMissing, if set, is told of an agent that lacks only its key. That
	// agent stays unopened, which is enough for an estimate.
	KeyIsMissing func(error)
}

// Open opens each agent once. It sends nothing and starts nothing, so after an error there is nothing to close.
func (r Roster) Open() ([]NamedAgent, error) {
	names := unique(r.Names)
	if len(names) == 0 {
		names = baseline.Names()
	}
	if err := r.Options.Check(names); err != nil {
		return nil, &UsageError{err}
	}
	paid := slices.DeleteFunc(slices.Clone(names), chat.IsBaseline)
	if len(r.Prices) > 0 && len(r.Prices) != len(paid) {
		return nil, usagef("give one --price for each --agent that is not a baseline, in the same order: "+
			"that makes %d, and not %d", len(paid), len(r.Prices))
	}
	agents := make([]NamedAgent, len(names))
	for i, name := range names {
		opened, err := r.open(name)
		if err != nil {
			return nil, err
		}
		agents[i] = NamedAgent{Name: name, Agent: opened}
		if at := slices.Index(paid, name); at >= 0 && len(r.Prices) > 0 {
			agents[i].Price = &r.Prices[at]
		}
	}
	return agents, nil
}

func (r Roster) open(name string) (agent.Agent, error) {
	if chat.IsBaseline(name) {
		opened, err := baseline.Open(name)
		if err != nil {
			return nil, &UsageError{err}
		}
		return opened, nil
	}
	opened, err := agent.Open(name, r.Options)
	switch {
	case errors.Is(err, agent.ErrUnknown):
		return nil, &UsageError{err}
	case errors.Is(err, agent.ErrNoKey) && r.KeyIsMissing != nil:
		r.KeyIsMissing(err)
		return nil, nil
	}
	return opened, err
}

// CloseAgents stops whatever the agents have started.
func CloseAgents(agents []NamedAgent) {
	for _, named := range agents {
		if named.Agent != nil {
			_ = named.Agent.Close() // every chat is on disk by now
		}
	}
}
