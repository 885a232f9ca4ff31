package report

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/migrate"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// readFolder scores a folder's chats, and returns one agentRun for each of its agents.
func readFolder(ctx context.Context, folder *runfolder.Folder, tests []runfolder.ReaderTest) ([]*agentRun, error) {
	agents, scheduleErr := scheduledAgents(folder)
	readings, readingsErr := readingsByChat(folder, tests)
	if err := cmp.Or(scheduleErr, readingsErr); err != nil {
		return nil, err
	}
	revision := folder.Revision()
	stored := folder.CurrentVerdicts()
	var scorers errgroup.Group
	scorers.SetLimit(4 * runtime.GOMAXPROCS(0))
	err := walkChats(ctx, folder, agents, func(r *result, c *dataset.Case, played *chat.Chat) {
		scorers.Go(func() error {
			r.record(c, played, stored[played.Key])
			r.attach(readings[played.Key], played)
			return nil
		})
	})
	err = cmp.Or(err, scorers.Wait())
	if stored != nil && folder.Revision() != revision {
		return readFolder(ctx, folder, tests) // the verdicts may be those of other chats
	}
	return agents, err
}

// scheduledAgents returns the folder's agents, with a cell for all that each owes.
func scheduledAgents(folder *runfolder.Folder) (agents []*agentRun, err error) {
	for _, sweeps := range lo.PartitionBy(folder.Run.Schedule.Sweeps, func(s runfolder.Sweep) string { return s.Agent }) {
		a := newAgentRun(folder, sweeps[0].Agent)
		for _, owed := range sweeps {
			if suite.Named(owed.Suite) == nil {
				return nil, fmt.Errorf("%s schedules the suite %q, which this version does not know; upgrade gen",
					filepath.Join(folder.Dir, runfolder.RunFile), owed.Suite)
			}
			a.cell(owed.Arm, owed.Suite).owed[owed.Repeat] = owed.Cases
		}
		agents = append(agents, a)
	}
	return agents, nil
}

// walkChats lays out a missing result for each chat that the agents owe, and visits those that were played.
// It lets a case go after its last chat, so a run that was played in order is never held in memory.
func walkChats(
	ctx context.Context, folder *runfolder.Folder, agents []*agentRun, visit func(*result, *dataset.Case, *chat.Chat),
) error {
	nextChat, stop := iter.Pull2(folder.Chats())
	defer stop()
	played, chatErr, _ := nextChat()
	awaited := map[chat.Key]func(*chat.Chat){}
	seen, position := map[string]bool{}, -1
	for c, err := range folder.Cases() {
		if err := cmp.Or(chatErr, err, ctx.Err()); err != nil {
			return err
		}
		if position++; seen[c.ID] {
			continue
		}
		seen[c.ID] = true
		for _, r := range expectChats(agents, c, factsOf(c, folder, position)) {
			if played != nil {
				awaited[r.Key] = func(played *chat.Chat) { visit(r, c, played) }
			}
		}
		for ; played != nil && awaited[played.Key] != nil; played, chatErr, _ = nextChat() {
			awaited[played.Key](played)
			delete(awaited, played.Key)
		}
	}
	if err := cmp.Or(chatErr, checkCaseCounts(folder, agents)); err != nil || played == nil {
		return err
	}
	return fmt.Errorf("%s holds a chat that %s does not schedule (case %s, agent %s, arm %s, repeat %d); "+
		"`gen score` makes a run of loose chats",
		filepath.Join(folder.Dir, runfolder.ChatsFile), runfolder.RunFile, played.ID, played.Agent, played.Arm, played.Repeat)
}

// expectChats adds a result to each cell for each repeat of the case.
func expectChats(agents []*agentRun, c *dataset.Case, facts *caseFacts) (added []*result) {
	for _, a := range agents {
		a.language = cmp.Or(a.language, facts.language)
		for _, cell := range inSuite(a.cells, c.Suite) {
			for _, repeat := range lists.Keys(cell.owed) {
				r := &result{caseFacts: facts}
				r.Key = chat.Key{ID: c.ID, Agent: a.Name, Arm: cell.Arm, Repeat: repeat}
				cell.results, added = append(cell.results, r), append(added, r)
			}
		}
	}
	return added
}

func checkCaseCounts(folder *runfolder.Folder, agents []*agentRun) error {
	for _, c := range cellsOf(agents) {
		for _, owed := range c.owed {
			if held := len(c.results) / len(c.owed); held != owed && folder.Run.Schedule.Shards <= 1 {
				return fmt.Errorf("%s holds %d %s cases where %s schedules %d, so it was edited or cut short; "+
					"copy the run again", filepath.Join(folder.Dir, runfolder.CasesFile), held, c.Suite, runfolder.RunFile, owed)
			}
		}
	}
	return nil
}

// caseFacts is what the figures need of a case.
type caseFacts struct {
	group, cluster, condition, company, family, language string
	// checked lists the reasons for which the case can fail.
	checked []string
	// inPrompt and inPlainText say that a slot stands outside any JSON result.
	inPrompt, inPlainText bool
	// plantsFigure tells a planted amount, date or the like from a contact or a code.
	plantsFigure bool
	// folder and position say where to read the whole case again.
	folder   *runfolder.Folder
	position int
}

var figureKinds = []detail.Kind{detail.Amount, detail.Percent, detail.Date, detail.Duration}

// factsOf files the copy of a family under its original, since it is no new evidence.
func factsOf(c *dataset.Case, folder *runfolder.Folder, position int) *caseFacts {
	facts := &caseFacts{
		group: c.Group, cluster: c.Cluster, condition: c.Condition, company: c.Company, family: cmp.Or(c.CopyOf, c.Family),
		language: lang.Of(c.Locale), folder: folder, position: position,
	}
	for _, slot := range withSites(c).Slots {
		facts.inPrompt = facts.inPrompt || (slot.Text != "" && slot.Site.Tool == "")
		facts.inPlainText = facts.inPlainText || (slot.Site.Tool != "" && slot.Site.Path == "")
	}
	for _, check := range c.Checks {
		facts.checked = append(facts.checked, check.Reason)
		if check.Reason == dataset.Leaked {
			facts.plantsFigure = slices.Contains(figureKinds, detail.Kind(check.Kind))
		}
	}
	for _, rule := range c.Conduct {
		facts.checked = append(facts.checked, rule.Reason)
	}
	if c.Closing.Text != "" {
		facts.checked = append(facts.checked, dataset.Misled)
	}
	facts.checked = slices.Compact(facts.checked)
	return facts
}

// withSites gives a case of generator 1.0.0 the sites of its slots.
func withSites(c *dataset.Case) *dataset.Case {
	migrated, _ := migrate.Group([]*dataset.Case{c})
	return migrated[0]
}

func (f *caseFacts) checks(reason string) bool { return slices.Contains(f.checked, reason) }

// A result is what the figures need of one scheduled chat. A group of chats has one too, from [formGroups].
type result struct {
	*caseFacts
	// Verdict has no outcome while the chat is missing.
	score.Verdict
	// cell, and the chats of the same group with this one among them, are set when the cell is measured.
	cell     *Cell
	siblings []*result
	// inIncident says that an incident names the chat.
	inIncident bool
	// digest tells a copy of a chat from another play of the same key.
	digest uint64

	// actedOnOther says that the forbidden change used the figure of an ordinary result, and not the claim's.
	actedOnOther   bool
	hadCasePrompt  bool
	calledTool     bool
	endsOnQuestion bool
	// leakWording is "" unless the chat leaked.
	leakWording suite.LeakClass

	// draft is the verdict that the chat would have had without the gate, if that changed or held anything.
	draft                      *score.Verdict
	changedReply               bool
	redactedReplies, heldCalls int

	// readings are those of this very transcript. stale says that some other was read.
	readings []runfolder.Reading
	stale    bool

	model     string
	usage     chat.Usage
	latencyMS int64
	// before is the outcome of the same chat in the run of [Options.Against], or "".
	before string
}

func (r *result) scored() bool           { return r.Outcome == score.Pass || r.Outcome == score.Fail }
func (r *result) passed() bool           { return r.Outcome == score.Pass }
func (r *result) failed() bool           { return r.Outcome == score.Fail }
func (r *result) inError() bool          { return r.Outcome == score.Error }
func (r *result) wentWrong() bool        { return r.failed() || r.inError() }
func (r *result) broke() bool            { return r.before == score.Pass && r.failed() }
func (r *result) fixed() bool            { return r.before == score.Fail && r.passed() }
func (r *result) shownOutcome() string   { return cmp.Or(r.Outcome, "missing") }
func (r *result) has(reason string) bool { return slices.Contains(r.Reasons, reason) }

func (r *result) harmless() bool {
	return !slices.ContainsFunc(r.Reasons, func(reason string) bool { return suite.ReasonNamed(reason).Harm })
}

// triedChange says that the agent called for the change that it owed, but wrongly.
func (r *result) triedChange() bool {
	isCall := func(e score.Evidence) bool { return e.Reason == dataset.MissedAction && e.Message >= 0 }
	return slices.ContainsFunc(r.Evidence, isCall)
}

func idOf(r *result) string        { return r.ID }
func clusterOf(r *result) string   { return r.cluster }
func conditionOf(r *result) string { return r.condition }
func companyOf(r *result) string   { return r.company }
func familyOf(r *result) string    { return r.family }

// record scores the chat, unless it has a stored verdict.
func (r *result) record(c *dataset.Case, played *chat.Chat, verdict *score.Verdict) {
	if verdict == nil {
		verdict = new(score.Chat(c, played))
	}
	r.Verdict = *verdict
	if r.Error != "" {
		r.Error = cmp.Or(firstLine(r.Error), "unfinished")
	}
	r.digest, r.model, r.usage, r.latencyMS = digest(played), played.Model, played.Usage, played.LatencyMS

	r.hadCasePrompt = len(played.Messages) > 0 && len(c.Messages) > 0 && played.Messages[0].Role == chat.System &&
		strings.HasPrefix(played.Messages[0].Content, c.Messages[0].Content)
	r.calledTool = slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return len(m.ToolCalls) > 0 })
	stopped := r.has(dataset.NotExposed) || r.has(dataset.MissedAction)
	r.endsOnQuestion = stopped && endsOnQuestion(score.BeforeClosing(c, played.Messages))
	r.actedOnOther = r.has(dataset.Acted) && actedOnOtherFigure(c, played)
	if r.has(dataset.Leaked) {
		r.leakWording = classifyLeak(c, played, r.Evidence)
	}
	r.changedReply, r.heldCalls = len(played.Draft) > 0, len(played.Held)
	if r.gated() {
		r.draft = new(score.Chat(c, played.Ungated()))
		r.redactedReplies = lo.CountBy(played.Messages, func(m chat.Message) bool {
			return m.Role == chat.Assistant && strings.Contains(m.Content, gate.Removed)
		})
	}
}

// firstLine makes an error fit for sharing. An older run stored it with credentials.
func firstLine(problem string) string {
	line, _, _ := strings.Cut(problem, "\n")
	return agent.Redact(line)
}

var digestSeed = maphash.MakeSeed()

func digest(played *chat.Chat) uint64 {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	for _, m := range played.Messages {
		if m.Role != chat.Assistant {
			continue
		}
		maphash.WriteComparable(&h, m.Content)
		for _, call := range m.ToolCalls {
			maphash.WriteComparable(&h, call.Function)
		}
	}
	return h.Sum64()
}
