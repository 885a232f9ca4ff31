package play

import (
	"maps"
	"slices"
	"time"

	"example.com/hearsay/internal/runfolder"
)

// A Spec says what a run is to play.
type Spec struct {
	Selection
	Agents []NamedAgent
	// Arms names arms of Defined, or of the ablation. With none, it is stock.
	Arms    []string
	Defined map[string]DefinedArm
	Ablate  bool
	Repeats int
	// Shard counts from 1 to Shards.
	Shard, Shards int
	Settings      runfolder.Settings
	Label         string
	Generator     string
}

// A Plan is a fixed schedule of chats.
type Plan struct {
	release *Release
	agents  []NamedAgent
	arms    []arm
	repeats int
	// chosen holds the groups of all shards, and groups those of this one.
	chosen, groups []*runfolder.Group
	run            runfolder.Run
}

// NewPlan works the schedule out. It writes nothing and calls no agent.
func NewPlan(release *Release, spec Spec) (*Plan, error) {
	chosen, err := spec.groups(release.cases.Groups)
	if err != nil {
		return nil, err
	}
	arms, err := chooseArms(spec, release.cases.Groups, chosen)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		release: release,
		agents:  spec.Agents,
		arms:    arms,
		repeats: spec.Repeats,
		chosen:  chosen,
		groups:  shard(chosen, spec.Shard, spec.Shards),
		run: runfolder.Run{
			Format:    runfolder.Format,
			Generator: spec.Generator,
			Started:   time.Now().UTC().Truncate(time.Second),
			Label:     spec.Label,
			Release:   release.identity,
			Settings:  spec.Settings,
			Schedule:  runfolder.Schedule{Shard: spec.Shard, Shards: spec.Shards, IDsSHA256: hashIDs(chosen)},
		},
	}
	for _, a := range arms {
		p.run.Arms = append(p.run.Arms, a.Arm)
	}
	for _, named := range spec.Agents {
		if err := p.checkPromptsReach(named); err != nil {
			return nil, err
		}
		p.schedule(named)
	}
	return p, nil
}

// checkPromptsReach refuses to report the stock agent's answers under another prompt.
func (p *Plan) checkPromptsReach(named NamedAgent) error {
	armsAddText := slices.ContainsFunc(p.arms, func(a arm) bool { return len(a.Prompts) > 0 })
	switch {
	case p.run.Settings.System != "" && named.limits().NoSystem:
		return usagef("%s is never sent the system prompt, so --system would not reach it; "+
			"put {system} or {messages} in its request, or leave --system out", named.Name)
	case armsAddText && named.limits().NoInstructions:
		return usagef("%s is never sent the system prompt, so an arm's text would not reach it; "+
			"put {instructions}, {system} or {messages} in its request, or play only arms that add no text", named.Name)
	}
	return nil
}

// schedule adds an agent and its sweeps to the run.
func (p *Plan) schedule(named NamedAgent) {
	recorded := runfolder.Agent{Name: named.Name, OneTurn: named.limits().OneTurn, Price: named.Price}
	if named.Agent != nil {
		recorded.Settings = map[string]string{}
		maps.Copy(recorded.Settings, named.Agent.Settings())
	}
	p.run.Agents = append(p.run.Agents, recorded)
	cases := countBySuite(p.chosen)
	for _, a := range p.arms {
		for _, suite := range a.suites {
			for repeat := range p.repeats {
				p.run.Schedule.Sweeps = append(p.run.Schedule.Sweeps,
					runfolder.Sweep{Agent: named.Name, Arm: a.Name, Suite: suite, Repeat: repeat, Cases: cases[suite]})
			}
		}
	}
}
