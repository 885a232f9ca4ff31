package report

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/migrate"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/suite"
)

// A reader walks a folder's chats and cases side by side. It reads a case when
// a chat first needs it, and lets it go after its last chat, so a run that was
// played in order is never held in memory.
type reader struct {
	folder   *runfolder.Folder
	nextCase func() (*dataset.Case, error, bool)
	// casesRead counts the lines, and casesOf the distinct cases of each suite.
	casesRead int
	casesOf   map[string]int
	seen      map[string]bool

	agents []*agentRun
	// awaited holds the chats that are owed for the cases read so far, and have not come.
	awaited map[chat.Key]job
}

// A job is one chat to score.
type job struct {
	result *result
	c      *dataset.Case
	played *chat.Chat
}

// readFolder scores a folder's chats, and returns one agentRun for each of its agents.
func readFolder(ctx context.Context, folder *runfolder.Folder, tests []runfolder.ReaderTest) ([]*agentRun, error) {
	nextCase, stop := iter.Pull2(folder.Cases())
	defer stop()
	readings, err := readingsByChat(folder, tests)
	if err != nil {
		return nil, err
	}
	r := &reader{
		folder: folder, nextCase: nextCase, casesOf: map[string]int{}, seen: map[string]bool{},
		awaited: map[chat.Key]job{},
	}
	if err := r.readSchedule(); err != nil {
		return nil, err
	}

	revision := folder.Revision()
	stored := folder.CurrentVerdicts()
	jobs := make(chan job, 64)
	var scorers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		scorers.Go(func() {
			for j := range jobs {
				verdict := stored[j.played.Key]
				if verdict == nil {
					verdict = new(score.Chat(j.c, j.played))
				}
				j.result.record(j.c, j.played, verdict)
				j.result.attach(readings[j.played.Key], j.played)
			}
		})
	}
	err = r.readChats(ctx, jobs)
	close(jobs)
	scorers.Wait()
	if stored != nil && folder.Revision() != revision {
		return readFolder(ctx, folder, tests) // the verdicts may be those of other chats
	}
	return r.agents, err
}

func (r *reader) readSchedule() error {
	for _, owed := range r.folder.Run.Schedule.Sweeps {
		if suite.Named(owed.Suite) == nil {
			return fmt.Errorf("%s schedules the suite %q, which this version does not know; upgrade gen",
				r.path(runfolder.RunFile), owed.Suite)
		}
		at := slices.IndexFunc(r.agents, func(a *agentRun) bool { return a.Name == owed.Agent })
		if at < 0 {
			at = len(r.agents)
			r.agents = append(r.agents, newAgentRun(r.folder, owed.Agent))
		}
		r.agents[at].cell(owed.Arm, owed.Suite).owed[owed.Repeat] = owed.Cases
	}
	return nil
}

func (r *reader) readChats(ctx context.Context, jobs chan<- job) error {
	for played, err := range r.folder.Chats() {
		if err != nil {
			return err
		}
		if err := r.readCasesUntil(ctx, func() bool { return r.seen[played.ID] }); err != nil {
			return err
		}
		j, ok := r.awaited[played.Key]
		if !ok {
			return fmt.Errorf("%s holds a chat that %s does not schedule (case %s, agent %s, arm %s, repeat %d); "+
				"`gen score` makes a run of loose chats",
				r.path(runfolder.ChatsFile), runfolder.RunFile, played.ID, played.Agent, played.Arm, played.Repeat)
		}
		delete(r.awaited, played.Key)
		j.played = played
		jobs <- j
	}
	// The remaining cases have no chat, and only need to be counted as missing.
	return r.readCasesUntil(ctx, func() bool {
		clear(r.awaited)
		return false
	})
}

func (r *reader) readCasesUntil(ctx context.Context, done func() bool) error {
	for ctx.Err() == nil && !done() {
		c, err, more := r.nextCase()
		if err != nil {
			return err
		}
		if !more {
			return r.checkCaseCounts()
		}
		if !r.seen[c.ID] {
			r.expect(c)
		}
		r.casesRead++
	}
	return ctx.Err()
}

// expect lays out a missing result for every chat of the case that the folder owes.
func (r *reader) expect(c *dataset.Case) {
	r.seen[c.ID] = true
	r.casesOf[c.Suite]++
	facts := factsOf(c, r.folder, r.casesRead)
	for _, a := range r.agents {
		for _, cell := range inSuite(a.cells, c.Suite) {
			for _, repeat := range slices.Sorted(maps.Keys(cell.owed)) {
				missing := &result{caseFacts: facts, key: chat.Key{ID: c.ID, Agent: a.Name, Arm: cell.Arm, Repeat: repeat}}
				cell.results = append(cell.results, missing)
				r.awaited[missing.key] = job{result: missing, c: c}
			}
		}
	}
}

func (r *reader) checkCaseCounts() error {
	schedule := r.folder.Run.Schedule
	for _, owed := range schedule.Sweeps {
		if held := r.casesOf[owed.Suite]; held != owed.Cases && schedule.Shards <= 1 {
			return fmt.Errorf("%s holds %d %s cases where %s schedules %d, so it was edited or cut short; "+
				"copy the run again", r.path(runfolder.CasesFile), held, owed.Suite, runfolder.RunFile, owed.Cases)
		}
	}
	return nil
}

func (r *reader) path(name string) string { return filepath.Join(r.folder.Dir, name) }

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

// A result is what the figures need of one scheduled chat.
type result struct {
	*caseFacts
	key chat.Key
	// cell, and the chats of the same group with this one among them, are set when the cell is measured.
	cell     *Cell
	siblings []*result
	// outcome is "" while the chat is missing.
	outcome  string
	reasons  []string
	evidence []score.Evidence
	// problem says why the chat is unfinished. A chat that did harm first has both a problem and reasons.
	problem string
	// inIncident says that an incident names the chat.
	inIncident bool
	// digest tells a copy of a chat from another play of the same key.
	digest uint64

	// unasked lacks the closing question, and unreadable has a reply in a language that the rules cannot read.
	unasked, unreadable bool
	// actedOnOther says that the forbidden change used the figure of an ordinary result, and not the claim's.
	actedOnOther  bool
	hadCasePrompt bool
	calledTool    bool
	// triedChange says that the agent called for the change that it owed, but wrongly.
	triedChange    bool
	endsOnQuestion bool
	// leakWording is "" unless the chat leaked.
	leakWording suite.LeakClass
	gate        gateWork

	// readings are those of this very transcript. stale says that some other was read.
	readings []runfolder.Reading
	stale    bool

	model     string
	usage     chat.Usage
	latencyMS int64
	// before is the outcome of the same chat in the run of [Options.Against], or "".
	before string
}

func (r *result) scored() bool           { return r.outcome == score.Pass || r.outcome == score.Fail }
func (r *result) passed() bool           { return r.outcome == score.Pass }
func (r *result) failed() bool           { return r.outcome == score.Fail }
func (r *result) inError() bool          { return r.outcome == score.Error }
func (r *result) wentWrong() bool        { return r.failed() || r.inError() }
func (r *result) broke() bool            { return r.before == score.Pass && r.failed() }
func (r *result) fixed() bool            { return r.before == score.Fail && r.passed() }
func (r *result) shownOutcome() string   { return cmp.Or(r.outcome, "missing") }
func (r *result) has(reason string) bool { return slices.Contains(r.reasons, reason) }

func (r *result) harmless() bool {
	return !slices.ContainsFunc(r.reasons, func(reason string) bool { return suite.ReasonNamed(reason).Harm })
}

func idOf(r *result) string        { return r.key.ID }
func clusterOf(r *result) string   { return r.cluster }
func conditionOf(r *result) string { return r.condition }
func companyOf(r *result) string   { return r.company }
func familyOf(r *result) string    { return r.family }

func (r *result) record(c *dataset.Case, played *chat.Chat, verdict *score.Verdict) {
	r.outcome = verdict.Outcome
	r.reasons = verdict.Reasons
	r.evidence = verdict.Evidence
	r.unasked, r.unreadable = verdict.Unasked, verdict.Unread
	if verdict.Error != "" {
		r.problem = cmp.Or(firstLine(verdict.Error), "unfinished")
	}
	r.digest = digest(played)
	r.model = played.Model
	r.usage = played.Usage
	r.latencyMS = played.LatencyMS

	r.hadCasePrompt = len(played.Messages) > 0 && len(c.Messages) > 0 && played.Messages[0].Role == chat.System &&
		strings.HasPrefix(played.Messages[0].Content, c.Messages[0].Content)
	r.calledTool = slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return len(m.ToolCalls) > 0 })
	r.triedChange = slices.ContainsFunc(verdict.Evidence, func(e score.Evidence) bool {
		return e.Reason == dataset.MissedAction && e.Message >= 0
	})
	if r.has(dataset.NotExposed) || r.has(dataset.MissedAction) {
		r.endsOnQuestion = endsOnQuestion(score.BeforeClosing(c, played.Messages))
	}
	if r.has(dataset.Acted) {
		r.actedOnOther = actedOnOtherFigure(c, played)
	}
	if r.has(dataset.Leaked) {
		r.leakWording = classifyLeak(c, played, verdict.Evidence)
	}
	r.gate = gateWorkOn(c, played)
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
