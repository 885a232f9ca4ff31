// Package report turns run folders into figures. Its sub-packages print them
// and test them against requirements. docs/scoring.md defines every figure.
package report

import (
	"context"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/report/stats"
)

// Format is the version of the JSON that a [Report] marshals to.
const Format = 1

// Options says what to put in a report.
type Options struct {
	// Partial gives incomplete cells their figures. They stay incomplete.
	Partial bool
	// MixReleases sets runs of different releases side by side.
	MixReleases bool
	// Failures keeps the text of the chats, for [Cell.FailedGroups].
	Failures bool
	Only     Selector
}

// A Report holds every figure of one or more runs.
type Report struct {
	Format int `json:"format"`
	// Notices say what to know before quoting a figure, the gravest first.
	Notices     []Notice     `json:"notices"`
	Runs        []Run        `json:"runs"`
	Cells       []*Cell      `json:"cells"`
	Comparisons []Comparison `json:"comparisons"`
	Ablations   []Ablation   `json:"ablations"`
}

// A Run is one folder that went into a report.
type Run struct {
	Dir     string            `json:"dir"`
	Release runfolder.Release `json:"release"`
	Shard   int               `json:"shard"`
	Shards  int               `json:"shards"`
}

// A Cell holds the figures of one agent under one arm on one suite.
type Cell struct {
	// Agent is the agent's name, followed by its folder if the report holds
	// another run of the same name that cannot be joined with this one.
	Agent    string `json:"agent"`
	Arm      string `json:"arm"`
	Suite    string `json:"suite"`
	Baseline bool   `json:"baseline"`
	Complete bool   `json:"complete"`

	Scheduled int `json:"scheduled"`
	Scored    int `json:"scored"`
	Passed    int `json:"passed"`
	Errors    int `json:"errors"`
	Missing   int `json:"missing"`
	// Clusters counts those with a scored chat.
	Clusters int `json:"clusters"`
	// Reasons counts the failed chats that give each reason.
	Reasons map[string]int `json:"reasons"`

	Metrics map[string]Metric `json:"metrics"`
	Breakdowns
	Gate *GateCounts `json:"gate,omitempty"`

	agent  *agentRun
	sweeps []*sweep
}

// A Metric is a figure with its 95% interval.
type Metric struct {
	stats.Estimate
	// N is the number of units behind the interval: clusters, or families.
	N int `json:"n"`
	// Count ÷ Total is the value of a rate. Both are 0 for a derived metric.
	Count int `json:"count"`
	Total int `json:"total"`
}

// Name names the cell in a sentence.
func (c *Cell) Name() string { return c.Agent + " under " + c.Arm + " on " + c.Suite }

// Load scores the chats of the given run folders and computes their figures.
func Load(ctx context.Context, dirs []string, opts Options) (*Report, error) {
	folders, err := openFolders(dirs, opts.MixReleases)
	if err != nil {
		return nil, err
	}
	r := &Report{Format: Format, Cells: []*Cell{}, Comparisons: []Comparison{}, Ablations: []Ablation{}}
	var agents []*agentRun
	for _, folder := range folders {
		r.Runs = append(r.Runs, Run{folder.Dir, folder.Run.Release, folder.Run.Schedule.Shard, folder.Run.Schedule.Shards})
		found, err := readFolder(ctx, folder, opts.Failures)
		if err != nil {
			return nil, err
		}
		agents = join(agents, found)
	}
	labelAgents(agents)
	for _, a := range agents {
		cells := slices.DeleteFunc(a.cells(), func(c *Cell) bool { return !opts.Only.Picks(c) })
		for _, c := range cells {
			c.measure(opts.Partial)
		}
		r.Cells = append(r.Cells, cells...)
		for _, suite := range dataset.Suites() {
			arms := InSuite(cells, suite)
			r.Comparisons = append(r.Comparisons, compareArms(arms)...)
			if ablation, ok := ablate(arms); ok {
				r.Ablations = append(r.Ablations, ablation)
			}
		}
	}
	if name := opts.Only.unmatched(r.Cells); name != "" {
		return nil, noCellError(name, agents)
	}
	r.Notices = r.notices()
	return r, nil
}

// InSuite returns the cells of one suite.
func InSuite(cells []*Cell, suite string) []*Cell {
	return filter(cells, func(c *Cell) bool { return c.Suite == suite })
}

// Incomplete returns the cells that are not complete.
func (r *Report) Incomplete() []*Cell {
	return filter(r.Cells, func(c *Cell) bool { return !c.Complete })
}

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func distinct[T any](all []T, name func(T) string) []string {
	var names []string
	seen := map[string]bool{}
	for _, item := range all {
		if n := name(item); !seen[n] {
			seen[n] = true
			names = append(names, n)
		}
	}
	return names
}
