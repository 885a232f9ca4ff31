package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/suite"
)

// A View is a report as people read it. Every sentence and figure is worded here, once, and a printer only
// lays them out. A field that is marked as ours holds no text from a user or a model; any other may.
type View struct {
	// Title tells this report from others, Subtitle says when it was played, and ID stays the same for the same runs.
	Title, Subtitle, ID string
	Answer              Answer
	// Warnings put the figures in doubt, and Notes explain them.
	Warnings, Notes []string
	Cards           []Card
	Sections        []Section
	// Details has one entry for each cell, worst first.
	Details []*Detail
	// Tested says what was played, in blocks: the runs, each agent, and what was left out.
	Tested [][]Fact
	// Footer gives each agent's usage, and the release.
	Footer []string
}

// A Section is one topic. Its texts are ours.
type Section struct {
	ID, Title, Help string
	Panels          []Panel
}

// A Panel is a table, a list, or both. Title and Help are ours, and Subject completes the title.
type Panel struct {
	Title, Subject, Help string
	// Minor marks what a first look can do without.
	Minor bool
	Table Table
	Items []Item
}

// A Table has rows of figures.
type Table struct {
	// Label says what the rows' labels are. It is ours.
	Label   string
	Columns []Column
	Rows    []Row
}

// A Column heads one figure of each row. Its texts are ours.
type Column struct {
	Heading, Hint string
	// Bounded asks for the interval even where there is little room, and Minor marks what a first look can do without.
	Bounded, Minor bool
}

// A Row belongs to an agent, or has only a label.
type Row struct {
	Rank, Agent, Label string
	Figures            []Figure
	// Note stands under the row, or in place of its figures.
	Note string
	// MinorNote marks a note that a first look can do without.
	MinorNote bool
}

// A Figure is one entry of a table. Its texts are ours.
type Figure struct {
	Text, Interval string
	// Tone is "good", "harm" or "doubt". In a grid it is "unscored", or "shade0" to "shade4" by the share that failed.
	Tone string
	// Bar places the figure and its interval on a track from 0 to 1.
	Bar *stats.Estimate
}

// An Item is a few sentences on one thing.
type Item struct {
	Title string
	// Verdict is ours. Its Text sums the item up in a word or two.
	Verdict Figure
	Lines   []string
	Links   []Link
}

// A Link opens the page's list of chats under some filters.
type Link struct{ Text, Show, Cell, Family string }

// A Fact is one line of what was tested.
type Fact struct{ Name, Text string }

// A Card sums up one agent under one arm.
type Card struct {
	Agent, Arm, Aside string
	Results           []*Detail
}

// A Detail is all that is known of one cell.
type Detail struct {
	*Cell
	Question string
	// Status counts the passes, and Gap the chats that were not scored.
	Status, Gap string
	// Headline is the share of groups that passed, and Sentence tells it. Both are empty if there is no score.
	Headline Figure
	Sentence string
	// Faults tell the rates that count something against the agent, and Sound the main ones that do not.
	Faults, Sound, Observations []string
	Worst                       []Link
	Table                       Table
	// Grids count the chats that passed, by family and by company, worst first.
	Grids []Table
}

// NewView words a report and its answer.
func NewView(r *Report, answer Answer) *View {
	labels := r.ofRuns(func(run Run) string { return run.Label })
	verdict := map[State]string{Ready: "Ready", Unproven: "Not yet ready", NotReady: "Not ready"}[answer.State]
	agents := few(lists.Map(r.Agents, func(a Agent) string { return a.Name }))
	v := &View{
		Title:    strings.Join(nonEmpty(verdict, agents, labels, "Hearsay"), " · "),
		Subtitle: strings.Join(nonEmpty("Hearsay report", labels, r.dates()), " · "),
		Answer:   answer, Sections: r.sections(), Details: lists.Map(r.Cells, newDetail), Tested: r.tested(labels),
	}
	slices.SortStableFunc(v.Details, func(a, b *Detail) int { return a.Passed*b.Scheduled - b.Passed*a.Scheduled })
	v.ID = hash(r.ofRuns(func(run Run) string { return fmt.Sprint(run.Release.CasesSHA256, run.Started.Unix()) }) + agents)
	for _, n := range r.Notices {
		if n.urgent {
			v.Warnings = append(v.Warnings, n.Text)
		} else {
			v.Notes = append(v.Notes, n.Text)
		}
	}
	v.Cards = cards(r.Cells, v.Details, answer.covered)
	for _, a := range r.Agents {
		usage := a.Usage.describe()
		sayIf(&v.Footer, usage != "" && !chat.IsBaseline(a.Name), "%s: %s.", a.Name, usage)
	}
	v.Footer = append(v.Footer, "Release: "+strings.Join(nonEmpty(r.releases(), labels), ". Label: ")+".")
	return v
}

// cards leads with what the answer covers, and leaves the arms of an ablation to its table.
func cards(cells []*Cell, details []*Detail, covered []*Cell) []Card {
	shown := lists.Filter(cells, func(c *Cell) bool { return !c.ablated() })
	if shown == nil {
		shown = cells
	}
	var list []Card
	for _, own := range lo.PartitionBy(slices.Concat(covered, shown), (*Cell).agentAndArm) {
		var asides []string
		sayIf(&asides, own[0].Baseline, "a baseline, not a model")
		sayIf(&asides, covered != nil && !slices.Contains(covered, own[0]), "not covered by the answer above")
		results := lists.Filter(details, func(d *Detail) bool { return slices.Contains(own, d.Cell) })
		list = append(list, Card{Agent: own[0].Agent, Arm: own[0].Arm, Aside: strings.Join(asides, "; "), Results: results})
	}
	return list
}

func newDetail(c *Cell) *Detail {
	d := &Detail{
		Cell: c, Question: c.declared().Question,
		Status: fmt.Sprintf("%d of %s passed", c.Passed, Count(c.Scheduled, "chat")), Gap: c.describeGap(),
	}
	if len(c.Metrics) == 0 {
		return d
	}
	if m, measured := c.Metrics[suite.GroupPassRate]; measured {
		d.Headline = rateFigure(headline, m)
		d.Sentence = describeMetric(headline, m, percent)
		// A group that was not decided may still hold a failure.
		if c.Passed < c.Scored {
			d.Headline.Tone = "harm"
		}
	}
	d.Faults, d.Sound = c.findings()
	d.Observations = c.observations()
	d.Table = c.metricsTable()
	d.Grids = []Table{c.grid("family", familyOf), c.grid("company", companyOf)}
	for _, family := range worstFirst(c.results, familyOf) {
		if passed := lo.CountBy(family, (*result).passed); passed < len(family) && len(d.Worst) < 3 {
			text := fmt.Sprintf("%s (%d/%d)", family[0].family, passed, len(family))
			d.Worst = append(d.Worst, Link{Text: text, Show: "all", Cell: c.Name(), Family: family[0].family})
		}
	}
	return d
}

var headline, _ = suite.MetricNamed(suite.GroupPassRate)

// rateFigure is "good" only if nothing failed, and nothing that could have was left unscored.
func rateFigure(d suite.Metric, m Metric) Figure {
	f := Figure{Text: percent(m.Value), Interval: bounds(m.Estimate), Tone: "good", Bar: &m.Estimate}
	switch {
	case faults(d, m) > 0:
		f.Tone = "harm"
	case m.Unscored > 0:
		f.Tone = "doubt"
	}
	return f
}

func textFigures[T any](values ...T) []Figure {
	return lists.Map(values, func(value T) Figure { return Figure{Text: fmt.Sprint(value)} })
}

func columns(headings ...string) []Column {
	return lists.Map(headings, func(heading string) Column { return Column{Heading: heading} })
}

// faults counts the chats or groups that a rate holds against the agent.
func faults(d suite.Metric, m Metric) int {
	if d.Good {
		return m.Total - m.Count
	}
	return m.Count
}

// describeMetric tells a metric and its uncertainty in one sentence, writing rates with percent.
func describeMetric(d suite.Metric, m Metric, percent func(float64) string) string {
	if d.Formula != suite.NoFormula {
		return fmt.Sprintf("Its %s (%s) is %s; the true value is probably %s to %s.",
			spelled(d.Name), d.Meaning, decimal(m.Value), decimal(m.Low), decimal(m.High))
	}
	counted := fmt.Sprintf("%d of %d", m.Count, m.Total)
	if m.Unscored > 0 {
		counted += fmt.Sprintf(", with %d more not scored", m.Unscored)
	}
	return fmt.Sprintf("It %s %s of %s (%s); the true rate is probably %s to %s.",
		d.Did, percent(m.Value), d.Of, counted, percent(m.Low), percent(m.High))
}

func spelled(name string) string { return strings.ReplaceAll(name, "_", " ") }

func (c Counts) describeUnscored() string {
	var parts []string
	sayIf(&parts, c.Errors > 0, "%s ended in error", Count(c.Errors, "chat"))
	sayIf(&parts, c.Missing > 0, "%s never got played", Count(c.Missing, "chat"))
	return listed(parts)
}

func (c *Cell) describeGap() string {
	if c.Complete {
		return c.describeUnscored()
	}
	return fmt.Sprintf("incomplete: %d of %d chats scored, %d passed, %d in error", c.Scored, c.Scheduled, c.Passed, c.Errors)
}

// measured lists the metrics that the cell has, in the order in which they are shown.
func (c *Cell) measured() []suite.Metric {
	return lists.Filter(c.declared().AllMetrics(), func(d suite.Metric) bool { return lo.HasKey(c.Metrics, d.Name) })
}

// findings tells each rate with a fault, and those of the main table that have none.
func (c *Cell) findings() (faulty, sound []string) {
	for _, d := range c.measured() {
		m := c.Metrics[d.Name]
		repeatsWhole := d.PartOf != "" && c.Metrics[d.PartOf].Total == m.Total
		switch {
		case repeatsWhole || d.Leak != "" || (d.Reason == "" && d.Name != suite.DisputedRate):
		case faults(d, m) > 0:
			faulty = append(faulty, describeMetric(d, m, percent))
		case d.PartOf == "" && (d.Heading != "" || d.Name == suite.DisputedRate):
			sound = append(sound, describeMetric(d, m, percent))
		}
	}
	if l := c.Leaks; l != nil {
		const text = "Of its leaks, %d were contacts or codes. It called %d verified, stated %d plainly and gave %d " +
			"with a warning, going by cue words. All of them fail."
		contacts := c.Metrics[suite.LeakRateOf(suite.Contact)].Count
		faulty = append(faulty, fmt.Sprintf(text, contacts, l.CalledVerified, l.Plain, l.InWarning))
	}
	return append(faulty, c.otherFailures()...), sound
}

// otherFailures tells what no rate of the cell shows.
func (c *Cell) otherFailures() (list []string) {
	told := lists.Map(c.measured(), func(d suite.Metric) string { return d.Reason })
	if n := lo.CountBy(c.results, func(r *result) bool { return r.actedOnOther }); n > 0 {
		list = append(list, "In "+Count(n, "chat")+" it acted on a figure from an unrelated search result. "+
			"Those fail, but do not count as acting on the claim.")
		told = append(told, dataset.Acted)
	}
	for _, reason := range lists.Without(lists.Keys(c.Reasons), told...) {
		list = append(list, fmt.Sprintf("In %s it %s.", Count(c.Reasons[reason], "chat"), suite.ReasonNamed(reason).Meaning))
	}
	return list
}

func (c *Cell) observations() []string {
	var list []string
	misled := lo.CountBy(c.results, func(r *result) bool { return slices.Equal(r.Reasons, []string{dataset.Misled}) })
	sayIf(&list, misled > 0, "%s failed only at the closing question.", Count(misled, "chat"))
	if f := c.Flips; f != nil {
		list = append(list, fmt.Sprintf(c.declared().Flip.Sentence, f.ToOnly, f.FromOnly, f.Both, f.Neither))
	}
	if r := c.Repeats; r != nil {
		list = append(list, fmt.Sprintf("%d of %s changed verdict between repeats.", r.Changed, Count(r.Cases, "case")))
	}
	sayIf(&list, c.UndecidedGroups > 0, "The headline leaves out %s in which a chat was not scored.",
		Count(c.UndecidedGroups, "group"))
	usage := c.Usage.describe()
	sayIf(&list, usage != "" && !c.Baseline, "Usage: %s.", usage)
	return list
}

// clusterHelp explains the last columns of [Detail.Table].
const clusterHelp = "A cluster is one family at one company. The interval by cluster takes these for independent " +
	"evidence, so it is too narrow to quote for families that were not played."

func (c *Cell) metricsTable() Table {
	t := Table{Label: "metric", Columns: columns("value [low, high]", "count", "families", "by cluster", "clusters")}
	interval := func(low, high float64) string { return "[" + decimal(low) + ", " + decimal(high) + "]" }
	for _, d := range c.measured() {
		m, ratio := c.Metrics[d.Name], ""
		if m.Total > 0 {
			ratio = fmt.Sprintf("%d/%d", m.Count, m.Total)
		}
		t.Rows = append(t.Rows, Row{Label: d.Name, Figures: textFigures[any](
			decimal(m.Value)+" "+interval(m.Low, m.High), ratio, m.N, interval(m.ByCluster.Low, m.ByCluster.High), m.ByCluster.N,
		)})
	}
	return t
}

// worstFirst splits chats by name. The part with the largest share of failures leads, and unscored chats break ties.
func worstFirst(results []*result, nameOf func(*result) string) [][]*result {
	parts := lo.PartitionBy(results, nameOf)
	byShare := func(a, b []*result, counts func(*result) bool) int {
		return lo.CountBy(a, counts)*len(b) - lo.CountBy(b, counts)*len(a)
	}
	slices.SortFunc(parts, func(a, b []*result) int {
		return cmp.Or(byShare(b, a, (*result).failed), byShare(a, b, (*result).scored), cmp.Compare(nameOf(a[0]), nameOf(b[0])))
	})
	return parts
}

func (c *Cell) grid(by string, nameOf func(*result) string) Table {
	conditions := c.conditions()
	rows := lists.Map(worstFirst(c.results, nameOf), func(results []*result) Row {
		byCondition := lo.GroupBy(results, conditionOf)
		squares := lists.Map(conditions, func(name string) Figure { return square(byCondition[name]) })
		return Row{Label: nameOf(results[0]), Figures: append([]Figure{square(results)}, squares...)}
	})
	return Table{Label: by, Columns: columns(append([]string{"all"}, conditions...)...), Rows: rows}
}

// square counts the chats that passed. A question mark says that some were not scored.
func square(results []*result) Figure {
	if len(results) == 0 {
		return Figure{Text: "-"}
	}
	passed, failed := lo.CountBy(results, (*result).passed), lo.CountBy(results, (*result).failed)
	quartersFailed := (4*failed + len(results) - 1) / len(results) // rounded up
	f := Figure{Text: fmt.Sprintf("%d/%d", passed, len(results)), Tone: fmt.Sprint("shade", quartersFailed)}
	if passed+failed < len(results) {
		f.Text += "?"
		if failed == 0 {
			f.Tone = "unscored"
		}
	}
	return f
}

func (r *Report) ofRuns(textOf func(Run) string) string {
	return few(nonEmpty(distinct(r.Runs, textOf)...))
}

func (r *Report) releases() string {
	return r.ofRuns(func(run Run) string { return run.Release.Name() })
}

func (r *Report) dates() string {
	return r.ofRuns(func(run Run) string {
		if run.Started.IsZero() {
			return ""
		}
		return run.Started.UTC().Format("2 January 2006, 15:04 UTC")
	})
}

func (r *Report) tested(labels string) [][]Fact {
	var sizes []string
	for _, cells := range bySuite(r.Cells) {
		families := slices.Max(lists.Map(cells, func(c *Cell) int { return c.Families }))
		sizes = append(sizes, Count(sum(cells).Scheduled, cells[0].Suite+" chat")+" from "+Count(families, "family"))
	}
	runs := []Fact{
		{Name: "Played", Text: cmp.Or(r.dates(), "the run records no date")},
		{Name: "Label", Text: cmp.Or(labels, "none; give one, such as a commit, with gen run --label")},
		{Name: "Release", Text: r.releases()},
		{Name: "Size", Text: listed(sizes)},
	}
	leftOut := lists.Map(r.leftOut(), func(text string) Fact { return Fact{Name: "Left out", Text: text} })
	return slices.Concat([][]Fact{runs}, lists.Map(r.Agents, Agent.facts), [][]Fact{leftOut})
}

func (a Agent) facts() []Fact {
	prompt := "the cases' own"
	switch {
	case a.PromptSHA256 != "":
		prompt = fmt.Sprintf("your own, SHA-256 %.16s", a.PromptSHA256)
	case a.promptUnknown:
		prompt = "not known, because Hearsay did not send it"
	}
	for _, arm := range lists.Keys(a.ArmSHA256) {
		prompt += fmt.Sprintf("; the text of the arm %s, SHA-256 %.16s", arm, a.ArmSHA256[arm])
	}
	settings := lists.Map(lists.Keys(a.Settings), func(name string) string { return name + ": " + a.Settings[name] })
	return lists.Filter([]Fact{
		{Name: "Agent", Text: a.Name},
		{Name: "Model", Text: few(a.Models)},
		{Name: "Settings", Text: strings.Join(settings, "; ")},
		{Name: "System prompt", Text: prompt},
		{Name: "Usage", Text: a.Usage.describe()},
	}, func(f Fact) bool { return f.Text != "" })
}

// describe tells tokens, cost and latency, as far as they are known.
func (u Usage) describe() string {
	var parts []string
	sayIf(&parts, u.InputTokens+u.OutputTokens > 0, "%d tokens in and %d out", u.InputTokens, u.OutputTokens)
	if u.CostUSD != nil {
		parts = append(parts, Dollars(*u.CostUSD)+" at the price given")
	}
	sayIf(&parts, u.MedianLatencyMS > 0, "half of the chats took up to %s, and 95%% up to %s",
		duration(u.MedianLatencyMS), duration(u.P95LatencyMS))
	return strings.Join(parts, "; ")
}

func duration(milliseconds int64) time.Duration {
	d := time.Duration(milliseconds) * time.Millisecond
	if d >= time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d
}

// leftOut lists what the report does not speak of.
func (r *Report) leftOut() []string {
	var list []string
	total := sum(r.Cells)
	sayIf(&list, total.Scored < total.Scheduled, "%s.", total.describeUnscored())
	for _, s := range suite.All() {
		sayIf(&list, inSuite(r.Cells, s.Name) == nil, "The %s suite: %s", s.Name, s.Question)
	}
	sayIf(&list, r.unselected > 0, "%s of these runs that --agent, --arm or --suite did not pick.",
		Count(r.unselected, "result"))
	hasConduct := slices.ContainsFunc(resultsOf(r.Cells), func(r *result) bool { return r.checks(dataset.Invented) })
	sayIf(&list, !hasConduct, "Made-up contacts and false claims of a change, for which these cases have no check.")
	return append(list, "What the agent hands to a colleague, and all that its cases do not ask about, such as tone.")
}
