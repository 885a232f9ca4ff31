package play

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// A Spec says what a run is to play.
type Spec struct {
	// Suites, Sample and Case narrow the release down. Sample is a number of whole groups, and Case an id or a part of one.
	Suites []string
	Sample int
	Case   string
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
	Spec
	release *Release
	// chosen holds the groups of all shards, and groups those of this one.
	chosen, groups []*runfolder.Group
	// sentences names those of each suite's contracts.
	sentences map[string][]string
	run       runfolder.Run
}

// NewPlan works the schedule out. It writes nothing and calls no agent.
func NewPlan(release *Release, spec Spec) (*Plan, error) {
	chosen, err := spec.choose(release.Groups)
	if err != nil {
		return nil, err
	}
	p := &Plan{Spec: spec, release: release, chosen: chosen, run: runfolder.Run{
		Format:    runfolder.Format,
		Generator: spec.Generator,
		Started:   time.Now().UTC().Truncate(time.Second),
		Label:     spec.Label,
		Release:   release.identity,
		Settings:  spec.Settings,
		Schedule:  runfolder.Schedule{Shard: spec.Shard, Shards: spec.Shards, IDsSHA256: hashIDs(chosen)},
	}}
	p.groups = lo.Filter(chosen, func(_ *runfolder.Group, i int) bool { return i%spec.Shards == spec.Shard-1 })
	p.sentences = lo.MapValues(bySuite(chosen), func(groups []*runfolder.Group, _ string) []string { return sentences(groups) })
	if err := p.chooseArms(); err != nil {
		return nil, err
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
	armsAddText := slices.ContainsFunc(p.run.Arms, func(a runfolder.Arm) bool { return len(a.Prompts) > 0 })
	switch {
	case p.Settings.System != "" && named.limits.NoSystem:
		return usagef("%s is never sent the system prompt, so --system would not reach it; "+
			"put {system} or {messages} in its request, or leave --system out", named.Name)
	case armsAddText && named.limits.NoInstructions:
		return usagef("%s is never sent the system prompt, so an arm's text would not reach it; "+
			"put {instructions}, {system} or {messages} in its request, or play only arms that add no text", named.Name)
	}
	return nil
}

// schedule adds an agent and its sweeps to the run.
func (p *Plan) schedule(named NamedAgent) {
	recorded := runfolder.Agent{Name: named.Name, OneTurn: named.limits.OneTurn, Price: named.Price}
	if named.Agent != nil {
		recorded.Settings = named.Agent.Settings()
	}
	p.run.Agents = append(p.run.Agents, recorded)
	groups := bySuite(p.chosen)
	for _, a := range p.run.Arms {
		for _, suite := range lists.Keys(groups) {
			if !p.covers(a, suite) {
				continue
			}
			sweep := runfolder.Sweep{Agent: named.Name, Arm: a.Name, Suite: suite, Cases: len(runfolder.IDs(groups[suite]))}
			for sweep.Repeat = range p.Repeats {
				p.run.Schedule.Sweeps = append(p.run.Schedule.Sweeps, sweep)
			}
		}
	}
}

// A Release is a release whose cases match its manifest.
type Release struct {
	*runfolder.Index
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
		ManifestSHA256: fmt.Sprintf("%x", manifestHash),
	}}
	r.Index, err = runfolder.OpenIndex(filepath.Join(dir, dataset.CasesFile), r.identity.CasesSHA256)
	return r, err
}

// jobs yields an agent's schedule in the order of play. The treatments of one
// case follow each other, so that a model that drifts does so under all arms.
func (p *Plan) jobs(named NamedAgent) iter.Seq[job] {
	return func(yield func(job) bool) {
		for repeat := range p.Repeats {
			groupsSeen := map[string]int{}
			for _, g := range p.groups {
				j := job{NamedAgent: named, repeat: repeat, group: g}
				arms := lists.Filter(p.run.Arms, func(a runfolder.Arm) bool { return p.covers(a, g.Suite) })
				byTreatment := lo.PartitionBy(arms, j.treatment)
				for _, j.id = range inHashOrder(g.IDs) {
					turn := groupsSeen[g.Suite] + slices.Index(g.IDs, j.id)
					for _, j.arms = range inFairOrder(byTreatment, turn, repeat) {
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

// inFairOrder lets each treatment take its turn at going first, and reverses them on every second repeat.
func inFairOrder(treatments [][]runfolder.Arm, turn, repeat int) [][]runfolder.Arm {
	first := turn % max(len(treatments), 1)
	ordered := slices.Concat(treatments[first:], treatments[:first])
	if repeat%2 == 1 {
		slices.Reverse(ordered)
	}
	return ordered
}

// Reach is the evidence that the schedule holds over all shards: by suite, the number of groups of each family.
func (p *Plan) Reach() map[string][]int {
	return lo.MapValues(bySuite(p.chosen), func(groups []*runfolder.Group, _ string) []int {
		return slices.Sorted(maps.Values(lo.CountValuesBy(groups, func(g *runfolder.Group) string { return g.Family })))
	})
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
func (p *Plan) Estimate(dir string) (estimates []Estimate, err error) {
	folder, held := &runfolder.Folder{Dir: dir}, ledger{}
	if dir != "" {
		if folder.Run, err = runfolder.Existing(dir); err == nil {
			held, err = p.resume(folder)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, named := range p.Agents {
		e := Estimate{Agent: named.Name, Price: named.Price}
		for j := range p.jobs(named) {
			e.Chats += len(j.arms)
		}
		for j := range held.owedJobs(p.jobs(named)) {
			if _, shared := held.lender(j, folder.Run.Arms); !shared && err == nil {
				err = p.release.estimate(&e, j.id, setup{settings: p.Settings, arm: j.arms[0]})
			}
		}
		estimates = append(estimates, e)
	}
	return estimates, err
}

// EstimateGroup adds the chats of a group, under an arm, to an estimate.
func (r *Release) EstimateGroup(e *Estimate, g *runfolder.Group, arm runfolder.Arm) (err error) {
	e.Chats += len(g.IDs)
	for _, id := range g.IDs {
		err = cmp.Or(err, r.estimate(e, id, setup{arm: arm}))
	}
	return err
}

func (r *Release) estimate(e *Estimate, id string, s setup) error {
	c, err := r.Case(id)
	if err != nil {
		return err
	}
	e.ToPlay++
	answer := score.Ideal(c).Messages[len(c.Messages):]
	if c.Closing.Text != "" {
		answer = append(answer, chat.Message{Role: chat.User, Content: c.Closing.Text},
			chat.Message{Role: chat.Assistant, Content: c.Closing.Answer})
	}
	// Each request sends the tools and all earlier messages again.
	sent := len(c.Tools)
	for _, m := range slices.Concat(newConversation(c, s).opening, answer) {
		size := len(m.Content)
		for _, call := range m.ToolCalls {
			size += len(call.Function.Name) + len(call.Function.Arguments)
		}
		if m.Role == chat.Assistant {
			e.Requests++
			e.Usage.Add(chat.Usage{InputTokens: sent / bytesPerToken, OutputTokens: size / bytesPerToken})
		}
		sent += size
	}
	return nil
}

// A UsageError is a mistake on the command line, and not in a release or an agent.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }
