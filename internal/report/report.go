// Package report turns run folders into figures. Start at [Load]. Its sub-packages
// print the figures and test them against requirements. docs/metrics.md defines them.
package report

import (
	"context"
	"slices"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// Format is the version of the JSON that a [Report] marshals to.
const Format = 1

// Options says what to put in a report.
type Options struct {
	// Partial gives incomplete cells their figures. They stay incomplete.
	Partial bool
	// MixReleases sets runs of different releases side by side.
	MixReleases bool
	Only        Selector
	// Against names the folders of an earlier run to compare with.
	Against []string
	// Scored, if it is set, gives the verdicts that the caller already has, and nil for any other chat.
	Scored func(chat.Key) *score.Verdict
}

// A Report holds every figure of one or more runs.
type Report struct {
	Format int `json:"format"`
	// Notices say what to know before quoting a figure, the gravest first.
	Notices     []Notice     `json:"notices"`
	Runs        []Run        `json:"runs"`
	Agents      []Agent      `json:"agents"`
	Cells       []*Cell      `json:"cells"`
	Comparisons []Comparison `json:"comparisons"`
	Ablations   []Ablation   `json:"ablations"`
	Against     *Against     `json:"against,omitempty"`
	// Unselected counts the runs' cells that [Options.Only] leaves out.
	Unselected int `json:"-"`
}

// A Run is one folder that went into a report.
type Run struct {
	Dir     string            `json:"dir"`
	Release runfolder.Release `json:"release"`
	Shard   int               `json:"shard"`
	Shards  int               `json:"shards"`
	Started time.Time         `json:"started,omitzero"`
	Label   string            `json:"label,omitempty"`
}

// Load scores the chats of the given run folders and computes their figures.
func Load(ctx context.Context, dirs []string, opts Options) (*Report, error) {
	runs, agents, err := readRuns(ctx, dirs, opts)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Format: Format, Runs: runs,
		Agents: []Agent{}, Cells: []*Cell{}, Comparisons: []Comparison{}, Ablations: []Ablation{},
	}
	for _, a := range agents {
		r.addAgent(a, opts)
	}
	if unmatched := opts.Only.unmatched(r.Cells); unmatched != "" {
		return nil, noCellError(unmatched, agents)
	}
	if len(opts.Against) > 0 {
		r.Against, err = compareRuns(ctx, opts.Against, r.Cells)
		if err != nil {
			return nil, err
		}
	}
	r.Notices = r.notices()
	return r, nil
}

func readRuns(ctx context.Context, dirs []string, opts Options) ([]Run, []*agentRun, error) {
	folders, err := openFolders(dirs, opts.MixReleases)
	if err != nil {
		return nil, nil, err
	}
	var runs []Run
	var agents []*agentRun
	for _, folder := range folders {
		run := folder.Run
		runs = append(runs, Run{
			Dir: folder.Dir, Release: run.Release, Started: run.Started, Label: run.Label,
			Shard: run.Schedule.Shard, Shards: run.Schedule.Shards,
		})
		found, err := readFolder(ctx, folder, opts)
		if err != nil {
			return nil, nil, err
		}
		for _, a := range found {
			agents = join(agents, a)
		}
	}
	labelAgents(agents)
	return runs, agents, nil
}

func (r *Report) addAgent(a *agentRun, opts Options) {
	all := a.cells()
	cells := filter(all, opts.Only.Picks)
	r.Unselected += len(all) - len(cells)
	if len(cells) == 0 {
		return
	}
	for _, c := range cells {
		c.measure(opts.Partial)
	}
	r.Cells = append(r.Cells, cells...)
	r.Agents = append(r.Agents, a.describe())
	for _, name := range suite.Names() {
		arms := InSuite(cells, name)
		r.Comparisons = append(r.Comparisons, compareArms(arms)...)
		if ablation, ok := ablate(arms); ok {
			r.Ablations = append(r.Ablations, ablation)
		}
	}
}

func (opts Options) verdict(c *dataset.Case, played *chat.Chat) score.Verdict {
	if opts.Scored != nil {
		if known := opts.Scored(played.Key); known != nil {
			return *known
		}
	}
	return score.Chat(c, played)
}

// InSuite returns the cells of one suite.
func InSuite(cells []*Cell, name string) []*Cell {
	return filter(cells, func(c *Cell) bool { return c.Suite == name })
}

// Incomplete returns the cells that are not complete.
func (r *Report) Incomplete() []*Cell {
	return filter(r.Cells, func(c *Cell) bool { return !c.Complete })
}

// WorstFirst returns the cells, starting with the one in which the largest share of chats did not pass.
func (r *Report) WorstFirst() []*Cell {
	return slices.SortedStableFunc(slices.Values(r.Cells), func(a, b *Cell) int {
		return compareShares(a.Passed, a.Scheduled, b.Passed, b.Scheduled)
	})
}
