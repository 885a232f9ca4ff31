// Package report turns run folders into figures, and prints them. [Load] scores and counts,
// [Criteria.Judge] says whether the agent is ready, and [NewView] words it all once, for
// the terminal, the page, Markdown and JUnit to lay out. docs/reports.md defines the figures.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	lop "github.com/samber/lo/parallel"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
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
}

// A Report holds every figure of one or more runs.
type Report struct {
	Format int `json:"format"`
	// Notices say what to know before quoting a figure, the gravest first.
	Notices      []Notice         `json:"notices"`
	Runs         []Run            `json:"runs"`
	Agents       []Agent          `json:"agents"`
	Cells        []*Cell          `json:"cells"`
	Comparisons  []Comparison     `json:"comparisons"`
	Ablations    []Ablation       `json:"ablations"`
	Leaderboards []*Leaderboard   `json:"leaderboards"`
	Languages    []LanguageResult `json:"languages"`
	// Readers has the test of each model that read the chats.
	Readers []runfolder.ReaderTest `json:"readers"`
	Against *Against               `json:"against,omitempty"`
	// unselected counts the runs' cells that [Options.Only] leaves out.
	unselected int
}

// A Run is one folder that went into a report.
type Run struct {
	Dir     string            `json:"dir"`
	Release runfolder.Release `json:"release"`
	Shard   int               `json:"shard"`
	Shards  int               `json:"shards"`
	Started time.Time         `json:"started,omitzero"`
	Label   string            `json:"label,omitempty"`

	readerTests []runfolder.ReaderTest
}

// Load scores the chats of the given run folders and computes their figures.
func Load(ctx context.Context, dirs []string, opts Options) (*Report, error) {
	runs, agents, err := readRuns(ctx, dirs, opts.MixReleases)
	if err != nil {
		return nil, err
	}
	all := cellsOf(agents)
	r := &Report{Format: Format, Runs: runs, Agents: []Agent{}, Comparisons: []Comparison{}, Ablations: []Ablation{}}
	r.Cells = append([]*Cell{}, lists.Filter(all, opts.Only.picks)...)
	if unmatched := opts.Only.unmatched(r.Cells); unmatched != "" {
		return nil, fmt.Errorf("%w %s within the selection: %s", ErrNoCell, unmatched, inventory(all))
	}
	r.unselected = len(all) - len(r.Cells)
	lop.ForEach(r.Cells, func(c *Cell, _ int) { c.measure(opts.Partial) })
	for _, cells := range r.byAgent() {
		r.Agents = append(r.Agents, cells[0].agent.describe())
		for _, arms := range bySuite(cells) {
			r.Comparisons = append(r.Comparisons, compareArms(arms)...)
			r.Ablations = append(r.Ablations, ablate(arms)...)
		}
	}
	if len(opts.Against) > 0 {
		if r.Against, err = compareRuns(ctx, opts, r.Cells); err != nil {
			return nil, err
		}
	}
	r.Readers = lo.Uniq(lists.FlatMap(runs, func(run Run) []runfolder.ReaderTest { return run.readerTests }))
	r.Leaderboards = rankAgents(r.Cells)
	r.Languages = compareLanguages(r.Cells)
	r.Notices = r.notices()
	return r, nil
}

func (r *Report) byAgent() [][]*Cell {
	return lo.PartitionBy(r.Cells, func(c *Cell) *agentRun { return c.agent })
}

// readRuns reads each folder once, however often and by whatever path it is given.
func readRuns(ctx context.Context, dirs []string, mixReleases bool) (runs []Run, agents []*agentRun, err error) {
	firstIn := map[string]*runfolder.Folder{} // by language
	for _, dir := range dirs {
		if slices.ContainsFunc(runs, func(run Run) bool { return sameFolder(run.Dir, dir) }) {
			continue
		}
		folder, err := runfolder.Open(dir)
		if err != nil {
			return nil, nil, err
		}
		tests, testsErr := folder.ReaderTests()
		found, err := readFolder(ctx, folder, tests)
		if err := cmp.Or(testsErr, err); err != nil {
			return nil, nil, err
		}
		run := folder.Run
		runs = append(runs, Run{
			Dir: folder.Dir, Release: run.Release, Started: run.Started, Label: run.Label,
			Shard: run.Schedule.Shard, Shards: run.Schedule.Shards, readerTests: tests,
		})
		for _, a := range found {
			first := cmp.Or(firstIn[a.language], folder)
			firstIn[a.language] = first
			if !mixReleases && first.Run.Release.CasesSHA256 != a.release {
				return nil, nil, fmt.Errorf("%s played %s, and %s played %s; add --mix-releases to set them side by side",
					first.Dir, first.Run.Release.Name(), folder.Dir, run.Release.Name())
			}
			agents = join(agents, a)
		}
	}
	for _, a := range agents {
		a.applyIncidents()
		// Stock comes first and an ablation's arms last. Otherwise they keep the order of the schedule.
		rank := func(c *Cell) int { return oneIf(c.Arm != chat.StockArm) + oneIf(c.ablated()) }
		slices.SortStableFunc(a.cells, func(x, y *Cell) int { return rank(x) - rank(y) })
	}
	labelAgents(agents)
	for _, c := range cellsOf(agents) {
		c.countOutcomes()
	}
	return runs, agents, nil
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func cellsOf(agents []*agentRun) []*Cell {
	return lists.FlatMap(agents, func(a *agentRun) []*Cell { return a.cells })
}

func inSuite(cells []*Cell, name string) []*Cell {
	return lists.Filter(cells, func(c *Cell) bool { return c.Suite == name })
}

// Incomplete returns the cells that are not complete.
func (r *Report) Incomplete() []*Cell {
	return lists.Filter(r.Cells, func(c *Cell) bool { return !c.Complete })
}

// ErrNoCell says that a name in a [Selector] picked nothing.
var ErrNoCell = errors.New("no cell fits")

// A Selector picks the cells that fit one name of each list. An empty list picks all.
type Selector struct{ Agents, Arms, Suites []string }

// picks reports whether the selector fits the cell.
func (s Selector) picks(c *Cell) bool {
	among := func(names []string, own ...string) bool { return len(names) == 0 || lo.Some(names, own) }
	plain := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	return among(s.Agents, c.Agent, c.agent.Name) &&
		among(lists.Map(s.Arms, plain), plain(c.Arm)) && among(lists.Map(s.Suites, plain), c.Suite)
}

// unmatched describes the names that none of the picked cells has, or is "".
// A requirement must not pass because the cells it was meant for are not there.
func (s Selector) unmatched(picked []*Cell) string {
	var lacking []string
	check := func(kind string, names []string, only func(name []string) Selector) {
		for _, name := range names {
			sayIf(&lacking, !slices.ContainsFunc(picked, only([]string{name}).picks), "the %s %q", kind, name)
		}
	}
	check("agent", s.Agents, func(name []string) Selector { return Selector{Agents: name} })
	check("arm", s.Arms, func(name []string) Selector { return Selector{Arms: name} })
	check("suite", s.Suites, func(name []string) Selector { return Selector{Suites: name} })
	return strings.Join(lacking, " and ")
}

// inventory lists what a selector could pick among the cells.
func inventory(cells []*Cell) string {
	list := func(name func(*Cell) string) string { return strings.Join(distinct(cells, name), ", ") }
	return fmt.Sprintf("the agents are %s; the arms %s; the suites %s",
		list(func(c *Cell) string { return c.Agent }),
		list(func(c *Cell) string { return c.Arm }),
		list(func(c *Cell) string { return c.Suite }))
}

// sum adds up the counts of several cells.
func sum(cells []*Cell) (t Counts) {
	for _, c := range cells {
		t.Scheduled += c.Scheduled
		t.Scored += c.Scored
		t.Errors += c.Errors
		t.Missing += c.Missing
	}
	return t
}
