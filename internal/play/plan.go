package play

import (
	"iter"
	"maps"
	"slices"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent"
	"example.com/hearsay/internal/play/runfolder"
)

// A NamedAgent is an agent under the name that the user gave it.
type NamedAgent struct {
	Name string
	// Agent may be nil in a plan that is only estimated.
	Agent agent.Agent
}

func (a NamedAgent) limits() agent.Limits {
	if limited, ok := a.Agent.(agent.Limited); ok {
		return limited.Limits()
	}
	return agent.Limits{}
}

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
	Generator     string
}

// A Plan is a fixed schedule of chats.
type Plan struct {
	release *Release
	agents  []NamedAgent
	arms    []arm
	repeats int
	groups  []*runfolder.Group // of this shard
	run     runfolder.Run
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
		release: release, agents: spec.Agents, arms: arms, repeats: spec.Repeats,
		groups: shard(chosen, spec.Shard, spec.Shards),
		run: runfolder.Run{
			Format: runfolder.Format, Generator: spec.Generator, Release: release.identity, Settings: spec.Settings,
			Schedule: runfolder.Schedule{Shard: spec.Shard, Shards: spec.Shards, IDsSHA256: hashIDs(chosen)},
		},
	}
	for _, a := range arms {
		p.run.Arms = append(p.run.Arms, a.Arm)
	}
	cases := countBySuite(chosen)
	for _, named := range spec.Agents {
		// Playing on would report the stock agent's answers under another name.
		prompted := spec.Settings.System != "" || slices.ContainsFunc(arms, func(a arm) bool { return len(a.Prompts) > 0 })
		if prompted && named.limits().NoInstructions {
			return nil, usagef("%s is never sent the system prompt, so neither --system nor an arm's text would reach it; "+
				"put {instructions}, {system} or {messages} in its request, or play only stock and gate", named.Name)
		}
		var settings map[string]string
		if named.Agent != nil {
			settings = map[string]string{}
			maps.Copy(settings, named.Agent.Settings())
		}
		p.run.Agents = append(p.run.Agents, runfolder.Agent{Name: named.Name, Settings: settings})
		for _, a := range arms {
			for _, suite := range a.suites {
				for repeat := range spec.Repeats {
					p.run.Schedule.Sweeps = append(p.run.Schedule.Sweeps,
						runfolder.Sweep{Agent: named.Name, Arm: a.Name, Suite: suite, Repeat: repeat, Cases: cases[suite]})
				}
			}
		}
	}
	return p, nil
}

// A sitting is one conversation with an agent. It gives a chat to every arm
// that sends the same prompt, since a gate changes nothing that the agent sees.
type sitting struct {
	id, agent string
	repeat    int
	group     *runfolder.Group
	prompt    string
	arms      []runfolder.Arm
}

func (s sitting) key(arm string) chat.Key {
	return chat.Key{ID: s.id, Agent: s.agent, Arm: arm, Repeat: s.repeat}
}

// sittings yields an agent's schedule in the order of play. The prompts of one
// case follow each other, so that a model that drifts does so under all arms.
// Which goes first turns with the group and with the condition, and the order
// is reversed on every second repeat.
func (p *Plan) sittings(agentName string) iter.Seq[sitting] {
	return func(yield func(sitting) bool) {
		for repeat := range p.repeats {
			groupsSeen := map[string]int{}
			for _, g := range p.groups {
				shared := p.shareArms(g)
				for condition, id := range g.IDs {
					for turn := range shared {
						if repeat%2 == 1 {
							turn = len(shared) - 1 - turn
						}
						s := shared[(groupsSeen[g.Suite]+condition+turn)%len(shared)]
						s.id, s.agent, s.repeat = id, agentName, repeat
						if !yield(s) {
							return
						}
					}
				}
				groupsSeen[g.Suite]++
			}
		}
	}
}

// shareArms sorts a group's arms by the prompt that they send.
func (p *Plan) shareArms(g *runfolder.Group) []sitting {
	var shared []sitting
	for _, a := range p.arms {
		if !slices.Contains(a.suites, g.Suite) {
			continue
		}
		text := prompt(a.Arm, g.Contract)
		i := slices.IndexFunc(shared, func(s sitting) bool { return s.prompt == text })
		if i < 0 {
			i, shared = len(shared), append(shared, sitting{group: g, prompt: text})
		}
		shared[i].arms = append(shared[i].arms, a.Arm)
	}
	return shared
}

// keys yields the key of every chat that the plan owes.
func (p *Plan) keys() iter.Seq[chat.Key] {
	return func(yield func(chat.Key) bool) {
		for _, named := range p.agents {
			for s := range p.sittings(named.Name) {
				for _, a := range s.arms {
					if !yield(s.key(a.Name)) {
						return
					}
				}
			}
		}
	}
}
