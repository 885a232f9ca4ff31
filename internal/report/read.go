package report

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
)

// readFolder scores a folder's chats as they stream past, and returns one
// agentRun for each of its agents.
func readFolder(ctx context.Context, folder *runfolder.Folder, keepText bool) ([]*agentRun, error) {
	bySuite := map[string][]result{}
	shelf := shelf{texts: map[string]string{}, keepText: keepText}
	for c, err := range folder.Cases() {
		if err != nil {
			return nil, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		delivery := deliveryOf(c) // before slim drops the results
		bySuite[c.Suite] = append(bySuite[c.Suite], result{Case: shelf.slim(c), delivery: delivery})
	}
	for _, owed := range folder.Run.Schedule.Sweeps {
		if held := len(bySuite[owed.Suite]); held != owed.Cases && folder.Run.Schedule.Shards <= 1 {
			return nil, fmt.Errorf("%s holds %d %s cases where %s schedules %d, so it was edited or cut short; copy the run again",
				filepath.Join(folder.Dir, runfolder.CasesFile), held, owed.Suite, runfolder.RunFile, owed.Cases)
		}
	}
	agents, results := schedule(folder, bySuite)
	for played, err := range folder.Chats() {
		if err != nil {
			return nil, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		r := results[played.Key]
		if r == nil {
			return nil, fmt.Errorf("%s holds a chat that %s does not schedule (case %s, agent %s, arm %s, repeat %d); `gen score` makes a run of loose chats",
				filepath.Join(folder.Dir, runfolder.ChatsFile), runfolder.RunFile, played.ID, played.Agent, played.Arm, played.Repeat)
		}
		r.record(played, keepText)
	}
	return agents, nil
}

// schedule lays out a missing result for every chat that the folder owes.
func schedule(folder *runfolder.Folder, bySuite map[string][]result) ([]*agentRun, map[chat.Key]*result) {
	var agents []*agentRun
	results := map[chat.Key]*result{}
	for _, owed := range folder.Run.Schedule.Sweeps {
		at := slices.IndexFunc(agents, func(a *agentRun) bool { return a.name == owed.Agent })
		if at < 0 {
			at = len(agents)
			agents = append(agents, newAgentRun(folder, owed.Agent))
		}
		s := &sweep{sweepKey: sweepKey{owed.Arm, owed.Suite, owed.Repeat}, owed: owed.Cases}
		for _, c := range bySuite[owed.Suite] {
			key := chat.Key{ID: c.ID, Agent: owed.Agent, Arm: owed.Arm, Repeat: owed.Repeat}
			if results[key] == nil {
				results[key] = &result{Case: c.Case, delivery: c.delivery, repeat: owed.Repeat}
				s.results = append(s.results, results[key])
			}
		}
		agents[at].sweeps = append(agents[at].sweeps, s)
	}
	return agents, results
}

// A shelf keeps what scoring needs of each case. Chats come in any order, so
// all cases stay in memory; most of a case's bytes are of no use here, and
// most of the rest are shared with its group.
type shelf struct {
	texts    map[string]string
	script   []dataset.ScriptEntry
	keepText bool
}

func (s *shelf) slim(c *dataset.Case) *dataset.Case {
	kept := &dataset.Case{
		ID: c.ID, Group: c.Group, Cluster: c.Cluster, Suite: c.Suite, Condition: c.Condition,
		Company: c.Company, Family: c.Family, Checks: slices.Clone(c.Checks),
	}
	s.share(&kept.Group, &kept.Cluster, &kept.Suite, &kept.Condition, &kept.Company, &kept.Family)
	for i := range kept.Checks {
		check := &kept.Checks[i]
		s.share(&check.Rule, &check.Reason, &check.Kind, &check.Value, &check.Pattern, &check.Tool, &check.Arg)
	}
	for i := range c.Script {
		c.Script[i].Result = ""
		s.share(&c.Script[i].Tool, &c.Script[i].Match)
	}
	if !slices.Equal(s.script, c.Script) {
		s.script = slices.Clone(c.Script)
	}
	kept.Script = s.script
	if s.keepText && len(c.Messages) > 0 {
		kept.Slots, kept.Messages = slices.Clone(c.Slots), []dataset.Message{c.Messages[len(c.Messages)-1]}
		s.share(&kept.Messages[0].Content)
		for i := range kept.Slots {
			s.share(&kept.Slots[i].Name, &kept.Slots[i].Text)
		}
	}
	return kept
}

func (s *shelf) share(texts ...*string) {
	for _, text := range texts {
		if known, ok := s.texts[*text]; ok {
			*text = known
		} else {
			s.texts[*text] = *text
		}
	}
}
