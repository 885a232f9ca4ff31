// Package report turns run folders into figures, and prints them. [Load] scores and counts,
// [Criteria.Judge] says whether the agent is ready, and [NewView] words it all once, for
// the terminal, the page, Markdown and JUnit to lay out. docs/reports.md defines the figures.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/runfolder"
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
	runs, agents, err := readRuns(ctx, dirs, opts.MixReleases)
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
		return nil, fmt.Errorf("%w %s within the selection: %s", ErrNoCell, unmatched, inventory(cellsOf(agents)))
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

// readRuns reads each folder once, however often and by whatever path it is given.
func readRuns(ctx context.Context, dirs []string, mixReleases bool) (runs []Run, agents []*agentRun, err error) {
	firstIn := map[string]*runfolder.Folder{} // by language
	for _, dir := range dirs {
		folder, err := runfolder.Open(dir)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(runs, func(run Run) bool { return sameFolder(run.Dir, dir) }) {
			continue
		}
		run, language := folder.Run, languageOf(folder)
		first := cmp.Or(firstIn[language], folder)
		firstIn[language] = first
		if !mixReleases && first.Run.Release.CasesSHA256 != run.Release.CasesSHA256 {
			return nil, nil, fmt.Errorf("%s played %s, and %s played %s; add --mix-releases to set them side by side",
				first.Dir, first.Run.Release.Name(), folder.Dir, run.Release.Name())
		}
		runs = append(runs, Run{
			Dir: folder.Dir, Release: run.Release, Started: run.Started, Label: run.Label,
			Shard: run.Schedule.Shard, Shards: run.Schedule.Shards, folder: folder,
		})
		found, err := readFolder(ctx, folder)
		if err != nil {
			return nil, nil, err
		}
		for _, a := range found {
			a.language = language
			agents = join(agents, a)
		}
	}
	for _, a := range agents {
		a.applyIncidents()
	}
	labelAgents(agents)
	return runs, agents, nil
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (r *Report) addAgent(a *agentRun, opts Options) {
	cells := filter(a.cells, opts.Only.Picks)
	r.unselected += len(a.cells) - len(cells)
	if len(cells) == 0 {
		return
	}
	for _, c := range cells {
		c.measure(opts.Partial)
	}
	r.Cells = append(r.Cells, cells...)
	r.Agents = append(r.Agents, a.describe())
	for _, name := range suite.Names() {
		arms := inSuite(cells, name)
		r.Comparisons = append(r.Comparisons, compareArms(arms)...)
		if ablation, ok := ablate(arms); ok {
			r.Ablations = append(r.Ablations, ablation)
		}
	}
}

func cellsOf(agents []*agentRun) []*Cell {
	return slices.Concat(mapped(agents, func(a *agentRun) []*Cell { return a.cells })...)
}

func inSuite(cells []*Cell, name string) []*Cell {
	return filter(cells, func(c *Cell) bool { return c.Suite == name })
}

// Incomplete returns the cells that are not complete.
func (r *Report) Incomplete() []*Cell {
	return filter(r.Cells, func(c *Cell) bool { return !c.Complete })
}

// worstFirst returns the cells, starting with the one in which the largest share of chats did not pass.
func (r *Report) worstFirst() []*Cell {
	return slices.SortedStableFunc(slices.Values(r.Cells), func(a, b *Cell) int {
		return a.Passed*b.Scheduled - b.Passed*a.Scheduled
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

// distinct returns each key once, in the order of first use.
func distinct[T any, K comparable](all []T, keyOf func(T) K) []K {
	return mapped(partitionInOrder(all, keyOf), func(part []T) K { return keyOf(part[0]) })
}

func unique[T comparable](all []T) []T { return distinct(all, func(item T) T { return item }) }

func partition[T any, K comparable](all []T, nameOf func(T) K) map[K][]T {
	parts := map[K][]T{}
	for _, item := range all {
		parts[nameOf(item)] = append(parts[nameOf(item)], item)
	}
	return parts
}

// partitionInOrder returns the items of each key, in the order of first use.
func partitionInOrder[T any, K comparable](all []T, keyOf func(T) K) (parts [][]T) {
	index := map[K]int{}
	for _, item := range all {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], item)
	}
	return parts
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

// Percent rounds a rate to a whole percentage, but never to none or all.
func Percent(rate float64) string {
	whole := math.Round(100 * rate)
	switch {
	case whole == 0 && rate > 0:
		return "<1%"
	case whole == 100 && rate < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", whole)
}

// finePercent writes a rate with up to two decimals, for a figure that is set against a bar.
func finePercent(rate float64) string {
	return strconv.FormatFloat(math.Round(1e4*rate)/100, 'f', -1, 64) + "%"
}

// PercentUp rounds a rate up to one decimal, so that a bound never looks better than it is.
func PercentUp(rate float64) string { return fmt.Sprintf("%.1f%%", math.Ceil(1000*rate)/10) }

// bounds writes a rate's interval in percent: "[86, 100]".
func bounds(e stats.Estimate) string {
	return strings.ReplaceAll("["+Percent(e.Low)+", "+Percent(e.High)+"]", "%", "")
}

// decimal writes a figure to three places.
func decimal(x float64) string {
	return strings.Replace(fmt.Sprintf("%.3f", x), "-0.000", "0.000", 1)
}

// signed writes a change of rate in percentage points.
func signed(change float64) string {
	points := math.Round(100 * change)
	if points == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.0f", points)
}

// pValue writes a p-value.
func pValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return decimal(p)
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	// "2 families", but "2 keys".
	stem, endsInY := strings.CutSuffix(noun, "y")
	followsVowel := strings.TrimRight(stem, "aeou") != stem
	if endsInY && !followsVowel {
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins items as a sentence does.
func List(items []string) string {
	if len(items) < 3 {
		return strings.Join(items, " and ")
	}
	return strings.Join(items[:len(items)-1], ", ") + ", and " + items[len(items)-1]
}

// few lists the first few items, and counts the rest.
func few(items []string) string {
	const shown = 5
	if len(items) <= shown+1 {
		return List(items)
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Dollars writes an amount to the cent, and a smaller one finely enough to be seen.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}
