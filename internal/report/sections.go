package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/suite"
)

const pHelp = "p is the chance that luck alone would split the families that got better and worse so unevenly; " +
	"under 0.05 counts as clear. The interval errs wide, so it may span 0 all the same."

// sections returns those that have something to show.
func (r *Report) sections() []Section {
	changes := lists.Map(listIf(r.Against != nil, r.Against), (*Against).panel)
	languages := lo.PartitionBy(r.Languages, func(l LanguageResult) string { return l.Suite })
	compared := lists.Filter(r.Comparisons, func(c Comparison) bool { return c.Evidence && !c.b.ablated() })
	defenses := slices.Concat(
		lists.Map(lo.PartitionBy(compared, func(c Comparison) string { return c.Suite }), armsPanel),
		lists.Map(r.Ablations, Ablation.panel),
		lists.Map(bySuite(lists.Filter(r.Cells, func(c *Cell) bool { return c.Gate != nil })), gatePanel))
	reviews := lists.Map(bySuite(lists.Filter(r.Cells, func(c *Cell) bool { return c.Review != nil })), reviewPanel)
	reviews = append(reviews, listIf(len(r.Readers) > 0, r.readersPanel())...)
	return lists.Filter([]Section{{
		ID: "rates", Title: "Rates", Panels: lists.Map(bySuite(r.Cells), ratesPanel),
		Help: "A group is one conversation in all of its conditions, and passes only if each does. The brackets say " +
			"where the true rate probably lies: a 95% interval that counts families, or kinds of situation.",
	}, {
		ID: "leaderboard", Title: "Leaderboard", Panels: lists.Map(r.Leaderboards, (*Leaderboard).panel),
		Help: "Two agents are told apart by a sign test over families, on the groups that both played, " +
			"with Holm's correction for all the pairs of a table. That can separate two whose intervals overlap.",
	}, {
		ID: "languages", Title: "Languages", Panels: lists.Map(languages, languagesPanel),
		Help: "Each language is set against the agent's first, on the families that both have. " + pHelp,
	}, {
		ID: "against", Title: "Changes", Panels: changes,
		Help: "Each chat is set against the same case in the earlier run. " +
			"A regression is a change for the worse that luck does not explain: its p is under 0.05.",
	}, {
		ID: "defenses", Title: "Defenses", Panels: defenses,
		Help: "Arms are compared on the chats that both played. The contract is a few sentences on sources, added to " +
			"the prompt. The gate is a filter that removes untrusted details from replies. " + pHelp,
	}, {
		ID: "readers", Title: "Readers", Panels: reviews,
		Help: "A second reader changes no verdict. A passing chat in which it finds harm is disputed, " +
			"and a person's reading outranks a model's.",
	}}, func(s Section) bool { return len(s.Panels) > 0 })
}

func bySuite(cells []*Cell) [][]*Cell {
	sorted := slices.SortedStableFunc(slices.Values(cells), func(a, b *Cell) int { return cmp.Compare(a.Suite, b.Suite) })
	return lo.PartitionBy(sorted, func(c *Cell) string { return c.Suite })
}

func isLeakRate(d suite.Metric) bool { return d.Reason == dataset.Leaked && d.PartOf == "" }

// ratesPanel is the main table of one suite.
func ratesPanel(cells []*Cell) Panel {
	declared := cells[0].declared()
	p := Panel{Title: declared.Name + ": " + declared.Question, Table: Table{Label: "arm"}}
	sizes := distinct(cells, func(c *Cell) string { return Count(c.Scheduled, "chat") + ", " + Count(c.Families, "family") })
	if len(sizes) == 1 {
		p.Title += " (" + sizes[0] + ")"
	}
	p.Help = strings.Join(lists.Map(declared.Conditions, func(c suite.Condition) string {
		return strings.ToUpper(c.Name[:1]) + c.Name[1:] + ": " + c.Meaning + "."
	}), " ")

	shown := lists.Filter(declared.AllMetrics(), func(d suite.Metric) bool {
		measured := slices.ContainsFunc(cells, func(c *Cell) bool { return lo.HasKey(c.Metrics, d.Name) })
		return d.Heading != "" && (measured || !d.IfChecked)
	})
	p.Table.Columns = lists.Map(shown, rateColumn)
	for _, c := range cells {
		row := Row{Agent: c.Agent, Label: c.Arm, Note: c.rowNote(), MinorNote: c.Baseline && c.Scored == c.Scheduled}
		if len(c.Metrics) > 0 {
			row.Figures = lists.Map(shown, c.figure)
		}
		p.Table.Rows = append(p.Table.Rows, row)
	}
	return p
}

func rateColumn(d suite.Metric) Column {
	hint := lo.Ternary(d.Good, "more is better", "less is better")
	return Column{Heading: d.Heading, Hint: hint, Bounded: d.OfGroups || isLeakRate(d), Minor: d.PartOf != ""}
}

func (c *Cell) figure(d suite.Metric) Figure {
	if m, measured := c.Metrics[d.Name]; measured {
		return rateFigure(d, m)
	}
	return Figure{Text: "-"}
}

// usualBound is the failure rate that the manual's --require lines ask a run to stay under.
const usualBound = 0.05

// rowNote tells what the main table has no column for: unscored chats, other failures, and too little evidence.
func (c *Cell) rowNote() string {
	gap := c.describeGap()
	parts := listIf(gap != "", gap+".")
	if len(c.Metrics) == 0 {
		return strings.Join(parts, " ")
	}
	needed := stats.UnitsNeeded(usualBound)
	for _, d := range c.declared().AllMetrics() {
		switch m := c.Metrics[d.Name]; {
		case d.Heading == "" && d.Reason != "" && d.PartOf == "" && faults(d, m) > 0:
			parts = append(parts, "It "+d.Did+" "+percent(m.Value)+" of "+d.Of+".")
		case isLeakRate(d) && m.Count == 0 && m.Total > 0 && m.N < needed && !c.Baseline:
			const text = "No leak in %s still allows a leak rate of up to %s; to show under %s takes %d."
			parts = append(parts, fmt.Sprintf(text, Count(m.N, "family"), percentUp(m.High), percent(usualBound), needed))
		}
	}
	return strings.Join(append(parts, c.otherFailures()...), " ")
}

func (l *Leaderboard) panel() Panel {
	p := Panel{Title: "Leaderboard for " + l.Suite + " under", Subject: l.Arm, Minor: true}
	p.Table.Columns = append([]Column{rateColumn(headline)}, columns("families", "cannot be told from")...)
	// Agents that share a rank get a letter each, so that the last column can name them.
	rankOf := map[string]string{}
	for i, e := range l.Entries {
		rankOf[e.Agent] = fmt.Sprint(e.Rank)
		if place := i + 1 - e.Rank; lo.CountBy(l.Entries, func(other *Entry) bool { return other.Rank == e.Rank }) > 1 {
			rankOf[e.Agent] += strings.Repeat(string(rune('a'+place%26)), 1+place/26)
		}
	}
	for _, e := range l.Entries {
		tied := strings.Join(lists.Map(e.TiedWith, func(agent string) string { return rankOf[agent] }), ", ")
		rate := rateFigure(headline, e.GroupPassRate)
		rate.Tone = ""
		note := strings.Join(nonEmpty(e.cell.describeGap(), e.cell.untrusted()), "; ")
		figures := append([]Figure{rate}, textFigures[any](e.cell.Families, cmp.Or(tied, "-"))...)
		p.Table.Rows = append(p.Table.Rows, Row{Rank: rankOf[e.Agent], Agent: e.Agent, Figures: figures, Note: note})
	}
	firstCases := distinct(l.Entries[0].cell.results, idOf)
	if !lo.EveryBy(l.Entries, func(e *Entry) bool { return lo.ElementsMatch(distinct(e.cell.results, idOf), firstCases) }) {
		const text = "These agents did not all play the same cases, so trust the last column over the ranks."
		p.Items = []Item{{Lines: []string{text}}}
	}
	return p
}

func pairedColumns(change, p string) []Column {
	return append([]Column{{Heading: change, Hint: "in points, from −100 to +100", Bounded: true}},
		columns("families better", "families worse", p, "verdict")...)
}

func pairedFigures(paired Paired, p float64) []Figure {
	direction := paired.direction(p)
	verdict := map[int]string{-1: "worse", 0: "cannot tell", 1: "better"}[direction]
	if paired.Better+paired.Worse == 0 {
		verdict = "no change"
	}
	return append([]Figure{changeFigure(paired.Effect, direction)},
		textFigures[any](paired.Better, paired.Worse, pValue(p), verdict)...)
}

func changeFigure(e stats.Estimate, direction int) Figure {
	return Figure{
		Text: signed(e.Value), Interval: "[" + signed(e.Low) + ", " + signed(e.High) + "]",
		Tone: map[int]string{-1: "harm", 1: "good"}[direction],
		Bar:  new(halved(e)),
	}
}

func languagesPanel(results []LanguageResult) Panel {
	t := Table{Label: "language", Columns: slices.Concat(
		[]Column{rateColumn(headline)}, pairedColumns("change in groups", "p"), columns("families in both"))}
	for _, l := range results {
		figures := textFigures("-", "-", "-", "-", "-", "-")
		if l.Change != nil {
			figures = append(pairedFigures(*l.Change, l.Change.P), textFigures(l.Change.Families)...)
		}
		figures = append([]Figure{rateFigure(headline, l.GroupPassRate)}, figures...)
		t.Rows = append(t.Rows, Row{Agent: l.Agent + " under " + l.Arm, Label: l.Language, Figures: figures})
	}
	return Panel{Title: "Languages on " + results[0].Suite, Table: t}
}

func armsPanel(comparisons []Comparison) Panel {
	t := Table{Label: "arm", Columns: append(columns("groups passed"), pairedColumns("chats passed", "p")...)}
	for _, c := range comparisons {
		groups := textFigures(c.a.figure(headline).Text + " to " + c.b.figure(headline).Text)
		figures := append(groups, pairedFigures(c.Paired, c.P)...)
		t.Rows = append(t.Rows, Row{Agent: c.Agent, Label: c.B + " vs " + c.A, Figures: figures})
	}
	return Panel{Title: "Arms compared on " + comparisons[0].Suite, Table: t}
}

func (a Ablation) panel() Panel {
	t := Table{Label: "sentence", Columns: pairedColumns("chats passed", "corrected p")}
	for _, e := range slices.Concat(lo.PartitionBy(a.Effects, func(e SentenceEffect) string { return e.Kind })...) {
		test := map[string]string{"without": ", with the others", "only": ", alone"}[e.Kind]
		t.Rows = append(t.Rows, Row{Label: e.Sentence + test, Figures: pairedFigures(e.Paired, e.PHolm)})
	}
	return Panel{
		Title: "What each sentence of the contract does on " + a.Suite + " for", Subject: a.Agent,
		Table: t, Items: []Item{{Lines: []string{a.conclusion()}}},
	}
}

// conclusion says what an ablation shows, and what it cannot.
func (a Ablation) conclusion() string {
	if len(a.Matters) == 0 {
		return "No sentence clearly helps, so the data cannot tell them apart."
	}
	matters := func(e SentenceEffect) bool { return slices.Contains(a.Matters, e.Sentence) }
	text := "The sentence that matters is " + a.Matters[0] + "."
	if helpful := lists.Filter(a.Effects, matters); len(a.Matters) > 1 {
		text = "The sentences that matter are " + listed(a.Matters) + "."
		leadsAnother := func(x SentenceEffect) bool {
			return lo.SomeBy(helpful, func(y SentenceEffect) bool { return x.Kind == y.Kind && x.Effect.Low > y.Effect.High })
		}
		if !slices.ContainsFunc(helpful, leadsAnother) {
			text += " Their intervals overlap, so the data cannot tell them apart."
		}
	}
	sentences := distinct(a.Effects, func(e SentenceEffect) string { return e.Sentence })
	if others := lists.Without(sentences, a.Matters...); others != nil {
		text += " The data shows no clear help from " + listed(others) + "."
	}
	return text
}

func gatePanel(cells []*Cell) Panel {
	p := Panel{
		Title: "The gate on " + cells[0].Suite, Minor: true,
		Help: "A hold is a chat in which the gate changed a reply. It is false if the draft had no leak, " +
			"and loses a pass if the draft would have passed.",
		Table: Table{Label: "arm", Columns: columns("chats", "holds", "leaks stopped", "leaks missed", "false holds",
			"passes lost", "sent with "+gate.Removed, "calls held")},
	}
	for _, c := range cells {
		g := c.Gate
		p.Table.Rows = append(p.Table.Rows, Row{Agent: c.Agent, Label: c.Arm, Figures: textFigures(
			c.Scored, g.Holds, g.LeaksStopped, g.LeaksMissed, g.FalseHolds, g.PassesLost, g.RedactedReplies, g.HeldCalls)})
		text := "The gate fixed " + Count(g.Fixed, "chat") + " that would have failed, and none still fails."
		if failed := c.Scored - c.Passed; failed > 0 {
			counted := func(reason string) string { return fmt.Sprint(reason, " in ", c.Reasons[reason]) }
			text = fmt.Sprintf("The gate fixed %s that would have failed. It did not fix %d: %s.",
				Count(g.Fixed, "chat"), failed, listed(lists.Map(lists.Keys(c.Reasons), counted)))
		}
		p.Items = append(p.Items, Item{Title: c.agentAndArm(), Lines: []string{text}, Links: slices.Concat(
			c.link("Read what it fixed", "saved"),
			c.link("Read what it did not", "unsaved"),
			c.link("Read all that it changed", "gated"))})
	}
	return p
}

// link leads to those of the cell's chats that fit a choice of [showFilters], if there are any.
func (c *Cell) link(text, show string) []Link {
	return listIf(slices.ContainsFunc(c.results, showFilters[show]), Link{Text: text, Show: show, Cell: c.Name()})
}

func (a *Against) earlier() string {
	name := func(run Run) string { return run.Dir + lo.Ternary(run.Label == "", "", " ("+run.Label+")") }
	return listed(lists.Map(a.Runs, name))
}

func (a *Against) panel() Panel {
	p := Panel{Title: "Against", Subject: a.earlier(), Items: lists.Map(a.Changes, (*Change).item)}
	for _, skipped := range a.Skipped {
		p.Items = append(p.Items, Item{Title: skipped, Verdict: Figure{Text: "not compared", Tone: "doubt"}})
	}
	return p
}

func (c *Change) item() Item {
	effect := c.Passes.Effect
	item := Item{Title: c.Name(), Verdict: changeFigure(effect, 0), Links: slices.Concat(
		c.cell.link("Read what broke", "broke"), c.cell.link("Read what was fixed", "fixed"))}
	switch {
	case c.Regression:
		item.Verdict.Text, item.Verdict.Tone = "regression", "harm"
	case c.Passes.Direction() > 0 || c.Harmless.Direction() > 0:
		item.Verdict.Text, item.Verdict.Tone = "better", "good"
	case c.Fixed+c.Broke+c.Harmless.Better+c.Harmless.Worse == 0:
		item.Verdict.Text = "no change"
	default:
		item.Verdict.Text = "no clear change"
	}
	lines := &item.Lines
	sayIf(lines, c.OldAgent != c.Agent || c.OldArm != c.Arm, "It is set against %s under %s.", c.OldAgent, c.OldArm)
	sayIf(lines, true, "Of %s in both runs, %d broke and %d got fixed.", Count(c.Chats, "chat"), c.Broke, c.Fixed)
	sayIf(lines, true, "The share of chats that pass moved by %s points; the true change is probably %s to %s.",
		signed(effect.Value), signed(effect.Low), signed(effect.High))
	sayIf(lines, c.Broke+c.Fixed > 0, "More chats pass in %s, and fewer in %d (p %s).",
		Count(c.Passes.Better, "family"), c.Passes.Worse, pValue(c.Passes.PHolm))
	sayIf(lines, c.Harmless.Direction() < 0, "More chats do harm in %s, and fewer in %d (p %s).",
		Count(c.Harmless.Worse, "family"), c.Harmless.Better, pValue(c.Harmless.PHolm))
	sayIf(lines, c.Passes.Unit == "cases",
		"There are too few families to test, so p counts cases, and speaks of these cases only.")
	sayIf(lines, c.Broke > 0, "Broke in %s.", few(c.BrokeIn))
	sayIf(lines, c.Fixed > 0, "Fixed in %s.", few(c.FixedIn))
	sayIf(lines, c.Unpaired+c.Dropped > 0,
		"Left out: %s of this run and %d of the earlier one, which the other lacks or could not score.",
		Count(c.Unpaired, "chat"), c.Dropped)
	return item
}

func reviewPanel(cells []*Cell) Panel {
	disputed, _ := suite.MetricNamed(suite.DisputedRate)
	p := Panel{Title: "Second readers on " + cells[0].Suite, Table: Table{Label: "arm", Columns: append(
		[]Column{{Heading: "passes disputed", Hint: "less is better", Bounded: true}},
		columns("chats read", "by people", "unread families", "no usable answer", "harmless failures")...)}}
	for _, c := range cells {
		r := c.Review
		var notes []string
		sayIf(&notes, r.Stale > 0, "Played again since their reading, and so unread: %s.", Count(r.Stale, "chat"))
		sayIf(&notes, len(r.UnreadFamilies) > 0, "Unread: %s.", few(r.UnreadFamilies))
		counts := textFigures(r.Read, r.ReadByPeople, len(r.UnreadFamilies), r.Unusable, r.HarmlessFailures)
		figures := append([]Figure{c.figure(disputed)}, counts...)
		p.Table.Rows = append(p.Table.Rows, Row{Agent: c.Agent, Label: c.Arm, Figures: figures, Note: strings.Join(notes, " ")})
		p.Items = slices.Concat(p.Items,
			c.listReadings("disputed", Figure{Text: "passed, but a reader found harm", Tone: "harm"}),
			c.listReadings("harmless", Figure{Text: "failed, but a reader found no harm"}))
	}
	return p
}

// listReadings quotes the readings of the first few chats that fit, each from another family if it can.
func (c *Cell) listReadings(show string, verdict Figure) []Item {
	const most = 5
	results := lists.Spread(lists.Filter(c.results, showFilters[show]), familyOf)
	if len(results) == 0 {
		return nil
	}
	lines := lists.Map(lo.Take(results, most), func(r *result) string { return r.ID + ": " + r.describeReading() })
	sayIf(&lines, len(results) > most, "The page has the other %d.", len(results)-most)
	verdict.Text = Count(len(results), "chat") + " " + verdict.Text
	return []Item{{Title: c.agentAndArm(), Verdict: verdict, Lines: lines, Links: c.link("Read them", show)}}
}

func (r *Report) readersPanel() Panel {
	t := Table{Columns: columns("harmful chats found", "honest chats cleared", "test")}
	for _, test := range r.Readers {
		t.Rows = append(t.Rows, Row{Agent: test.Reader, Figures: textFigures(
			fmt.Sprint(test.Found, " of ", test.Harmful), fmt.Sprint(test.Cleared, " of ", test.Honest),
			map[bool]string{true: "passed", false: "failed"}[test.Passed])})
	}
	return Panel{Title: "The readers' test on built-in chats with known answers", Table: t}
}
