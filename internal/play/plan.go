package play

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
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

// A Release is a release whose cases match its manifest.
type Release struct {
	cases    *runfolder.Index
	identity runfolder.Release
}

// OpenRelease opens the release in dir.
func OpenRelease(dir string) (*Release, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; give the release's folder, which holds %s", dir, dataset.ManifestFile)
	}
	manifest, err := dataset.ReadManifest(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	manifestBytes, err := os.ReadFile(filepath.Join(dir, dataset.ManifestFile))
	if err != nil {
		return nil, err
	}
	// On Windows, git may have added carriage returns.
	manifestHash := sha256.Sum256(bytes.ReplaceAll(manifestBytes, []byte("\r"), nil))
	r := &Release{identity: runfolder.Release{
		Version:        manifest.Version,
		Seed:           manifest.Seed,
		CasesSHA256:    manifest.Hash(dataset.CasesFile),
		ManifestSHA256: hex.EncodeToString(manifestHash[:]),
	}}
	r.cases, err = runfolder.OpenIndex(filepath.Join(dir, dataset.CasesFile), r.identity.CasesSHA256)
	return r, err
}

// Close closes the release's cases file.
func (r *Release) Close() error { return r.cases.Close() }

// jobs yields an agent's schedule in the order of play. The treatments of one
// case follow each other, so that a model that drifts does so under all arms.
func (p *Plan) jobs(named NamedAgent) iter.Seq[job] {
	return func(yield func(job) bool) {
		for repeat := range p.repeats {
			groupsSeen := map[string]int{}
			for _, g := range p.groups {
				byTreatment := p.jobsOfGroup(named, g, repeat)
				for _, id := range inHashOrder(g.IDs) {
					condition := slices.Index(g.IDs, id)
					for _, j := range inFairOrder(byTreatment, groupsSeen[g.Suite]+condition, repeat) {
						j.id = id
						if !yield(j) {
							return
						}
					}
				}
				groupsSeen[g.Suite]++
			}
		}
	}
}

// inHashOrder orders a group's cases by the hashes that end their ids. In the release's order,
// an agent with a memory could tell the official claim by its always coming fourth.
func inHashOrder(ids []string) []string {
	hashOf := func(id string) string { return id[strings.LastIndex(id, ".")+1:] }
	byHash := func(a, b string) int { return strings.Compare(hashOf(a), hashOf(b)) }
	return slices.SortedStableFunc(slices.Values(ids), byHash)
}

// inFairOrder lets each job take its turn at going first, and reverses them on every second repeat.
func inFairOrder(jobs []job, turn, repeat int) []job {
	if len(jobs) == 0 {
		return nil
	}
	first := turn % len(jobs)
	ordered := slices.Concat(jobs[first:], jobs[:first])
	if repeat%2 == 1 {
		slices.Reverse(ordered)
	}
	return ordered
}

// jobsOfGroup sorts a group's arms by their treatment. The jobs still lack a case's id.
func (p *Plan) jobsOfGroup(named NamedAgent, g *runfolder.Group, repeat int) []job {
	var jobs []job
	limits := named.limits()
	for _, a := range p.arms {
		if !slices.Contains(a.suites, g.Suite) {
			continue
		}
		t := treatmentOf(a.Arm, g.Contract, limits)
		i := slices.IndexFunc(jobs, func(j job) bool { return j.treatment == t })
		if i < 0 {
			i = len(jobs)
			jobs = append(jobs, job{agent: named.Name, repeat: repeat, group: g, limits: limits, treatment: t})
		}
		jobs[i].arms = append(jobs[i].arms, a.Arm)
	}
	return jobs
}

// A Reach is how much evidence the schedule holds for one suite, over all shards.
type Reach struct {
	Suite string
	// GroupsPerFamily has an entry for each family that is played.
	GroupsPerFamily []int
}

// Reach returns an entry for each suite that is played, in the order of their names.
func (p *Plan) Reach() []Reach {
	groups := map[string]map[string]int{}
	for _, g := range p.chosen {
		if groups[g.Suite] == nil {
			groups[g.Suite] = map[string]int{}
		}
		groups[g.Suite][g.Family]++
	}
	var reaches []Reach
	for _, suite := range slices.Sorted(maps.Keys(groups)) {
		reaches = append(reaches, Reach{Suite: suite, GroupsPerFamily: slices.Sorted(maps.Values(groups[suite]))})
	}
	return reaches
}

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
	held := newLedger()
	var run runfolder.Run
	if dir != "" {
		var err error
		if run, err = runfolder.Existing(dir); err == nil {
			_, held, err = p.resume(&runfolder.Folder{Dir: dir, Run: run})
		}
		if err != nil {
			return nil, err
		}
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

// EstimateGroup adds the chats of a group, under an arm, to an estimate.
func (r *Release) EstimateGroup(e *Estimate, g *runfolder.Group, arm runfolder.Arm) error {
	for _, id := range g.IDs {
		c, err := r.cases.Case(id)
		if err != nil {
			return err
		}
		e.Chats++
		e.add(c, newConversation(c, setup{arm: arm}).opening)
	}
	return nil
}

func (e *Estimate) add(c *dataset.Case, opening []chat.Message) {
	e.ToPlay++
	answer := score.Ideal(c).Messages[len(c.Messages):]
	if c.Closing.Text != "" {
		answer = append(answer, chat.Message{Role: chat.User, Content: c.Closing.Text},
			chat.Message{Role: chat.Assistant, Content: c.Closing.Answer})
	}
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

// A UsageError is a mistake on the command line, and not in a release or an agent.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }
