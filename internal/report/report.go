// Package report turns run folders into figures, and the figures into a view for people.
// [Load] scores and counts, [Criteria.Judge] says whether the agent is ready, and [NewView]
// words it all once, for package render to print. docs/reports.md defines the figures.
package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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

	folder *runfolder.Folder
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
		r.Against, err = compareRuns(ctx, opts, r.Cells)
		if err != nil {
			return nil, err
		}
	}
	if r.Readers, err = readerTests(runs); err != nil {
		return nil, err
	}
	r.Leaderboards = rankAgents(r.Cells)
	r.Languages = compareLanguages(r.Cells)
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
			Shard: run.Schedule.Shard, Shards: run.Schedule.Shards, folder: folder,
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
	r.unselected += len(all) - len(cells)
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

// worstFirst returns the cells, starting with the one in which the largest share of chats did not pass.
func (r *Report) worstFirst() []*Cell {
	return slices.SortedStableFunc(slices.Values(r.Cells), func(a, b *Cell) int {
		return compareShares(a.Passed, a.Scheduled, b.Passed, b.Scheduled)
	})
}

// ErrNoCell says that a name in a [Selector] picked nothing.
var ErrNoCell = errors.New("no cell fits")

// A Selector picks the cells that fit one name of each list. An empty list picks all.
type Selector struct{ Agents, Arms, Suites []string }

// Picks reports whether the selector fits the cell.
func (s Selector) Picks(c *Cell) bool {
	among := func(names []string, is func(string) bool) bool {
		return len(names) == 0 || slices.ContainsFunc(names, is)
	}
	return among(s.Agents, c.isAgent) && among(s.Arms, c.isArm) && among(s.Suites, c.isSuite)
}

func (c *Cell) isAgent(name string) bool { return name == c.Agent || name == c.agent.Name }
func (c *Cell) isArm(name string) bool   { return strings.EqualFold(strings.TrimSpace(name), c.Arm) }
func (c *Cell) isSuite(name string) bool { return strings.EqualFold(strings.TrimSpace(name), c.Suite) }

// unmatched describes the names that none of the picked cells has, or is "".
// A requirement must not pass because the cells it was meant for are not there.
func (s Selector) unmatched(picked []*Cell) string {
	var lacking []string
	check := func(kind string, names []string, is func(*Cell, string) bool) {
		for _, name := range names {
			if !slices.ContainsFunc(picked, func(c *Cell) bool { return is(c, name) }) {
				lacking = append(lacking, fmt.Sprintf("the %s %q", kind, name))
			}
		}
	}
	check("agent", s.Agents, (*Cell).isAgent)
	check("arm", s.Arms, (*Cell).isArm)
	check("suite", s.Suites, (*Cell).isSuite)
	return strings.Join(lacking, " and ")
}

func noCellError(names string, agents []*agentRun) error {
	var cells []*Cell
	for _, a := range agents {
		cells = append(cells, a.cells()...)
	}
	return fmt.Errorf("%w %s within the selection: %s", ErrNoCell, names, Inventory(cells))
}

// Inventory lists what a selector could pick among the cells.
func Inventory(cells []*Cell) string {
	list := func(name func(*Cell) string) string { return strings.Join(distinct(cells, name), ", ") }
	return fmt.Sprintf("the agents are %s; the arms %s; the suites %s",
		list(func(c *Cell) string { return c.Agent }),
		list(func(c *Cell) string { return c.Arm }),
		list(func(c *Cell) string { return c.Suite }))
}

// totals counts the chats of several cells.
type totals struct{ scheduled, scored, errors, missing, absent int }

func sum(cells []*Cell) (t totals) {
	for _, c := range cells {
		t.scheduled += c.Scheduled
		t.scored += c.Scored
		t.errors += c.Errors
		t.missing += c.Missing
		t.absent += c.absent()
	}
	return t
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

func count[T any](all []T, counts func(T) bool) int {
	n := 0
	for _, item := range all {
		n += oneIf(counts(item))
	}
	return n
}

// distinct returns each name once, in the order of first use.
func distinct[T any](all []T, nameOf func(T) string) []string {
	var names []string
	seen := map[string]bool{}
	for _, item := range all {
		if name := nameOf(item); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

func partition[T any](all []T, nameOf func(T) string) map[string][]T {
	parts := map[string][]T{}
	for _, item := range all {
		name := nameOf(item)
		parts[name] = append(parts[name], item)
	}
	return parts
}

// partitionInOrder is partition, with the parts in the order of first use.
func partitionInOrder[T any](all []T, nameOf func(T) string) [][]T {
	parts := partition(all, nameOf)
	return mapped(distinct(all, nameOf), func(name string) []T { return parts[name] })
}

func mapped[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, item := range all {
		converted[i] = convert(item)
	}
	return converted
}

func nonEmpty(texts ...string) []string {
	return filter(texts, func(text string) bool { return text != "" })
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// compareShares compares a ÷ ofA with b ÷ ofB, without dividing.
func compareShares(a, ofA, b, ofB int) int { return a*ofB - b*ofA }
