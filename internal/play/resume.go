package play

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent/model"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// HeldTokenCap returns the cap on a reply with which the run in dir was begun, or 0.
// A run keeps its cap, whatever the default has become since.
func HeldTokenCap(dir string) int {
	if dir == "" {
		return 0
	}
	held, _ := runfolder.Existing(dir) // a folder that cannot be read is refused later, with the cause
	return cmp.Or(lists.Map(held.Agents, func(a runfolder.Agent) int { return model.TokenCap(a.Settings) })...)
}

// resume extends the folder's Run by what the plan owes, and returns the verdicts of the chats that it holds. A run
// may gain agents, arms and repeats, but whatever could alter the answers to chats that it already owes is refused.
func (p *Plan) resume(folder *runfolder.Folder) (ledger, error) {
	switch changed := changes(folder.Run, p.run); {
	case folder.Run.Format == 0: // it holds no run yet
		folder.Run = p.run
	case folder.Run.Imported:
		return nil, fmt.Errorf(
			"%s holds chats that were played elsewhere and scored by `gen score`; give another --out", folder.Dir)
	case len(changed) > 0:
		return nil, fmt.Errorf(
			"%s holds a run that differs from this one:\n  %s\nUndo that to go on with it, or give another --out",
			folder.Dir, strings.Join(changed, "\n  "))
	default:
		extend(&folder.Run, p.run)
	}
	return readLedger(folder, p.release.Index)
}

func extend(held *runfolder.Run, wanted runfolder.Run) {
	held.Label = cmp.Or(held.Label, wanted.Label)
	for _, a := range wanted.Agents {
		if recorded := held.Agent(a.Name); recorded != nil {
			recorded.Price, recorded.OneTurn = cmp.Or(a.Price, recorded.Price), a.OneTurn
		} else {
			held.Agents = append(held.Agents, a)
		}
	}
	held.Arms = lo.UniqBy(append(held.Arms, wanted.Arms...), func(a runfolder.Arm) string { return a.Name })
	held.Schedule.Sweeps = lo.Union(held.Schedule.Sweeps, wanted.Schedule.Sweeps)
}

// changes says how the wanted run differs from the held one, in what could alter an answer.
func changes(held, wanted runfolder.Run) []string {
	if held.Release.CasesSHA256 != wanted.Release.CasesSHA256 {
		return []string{fmt.Sprintf("the release was %s, and is now %s", held.Release.Name(), wanted.Release.Name())}
	}
	var changed []string
	compare := func(what string, was, now any) {
		if was != now {
			changed = append(changed, fmt.Sprintf("%s was %v, and is now %v", what, was, now))
		}
	}
	sameCases := held.Schedule.IDsSHA256 == wanted.Schedule.IDsSHA256
	if !sameCases {
		changed = append(changed, "--suite, --sample or --case chose other cases")
	}
	shardOf := func(s runfolder.Schedule) string { return fmt.Sprintf("%d/%d", s.Shard, s.Shards) }
	compare("--shard", shardOf(held.Schedule), shardOf(wanted.Schedule))
	compare("--max-rounds", held.Settings.MaxRounds, wanted.Settings.MaxRounds)
	if held.Label != "" && wanted.Label != "" {
		compare("--label", held.Label, wanted.Label)
	}
	if held.Settings.System != wanted.Settings.System {
		changed = append(changed, "the system prompt (--system) has changed")
	}
	changed = append(changed, agentChanges(held, wanted)...)
	for _, was := range held.Arms {
		if now := wanted.Arm(was.Name); now != nil && sameCases && !reflect.DeepEqual(was, *now) {
			changed = append(changed, fmt.Sprintf("the prompt or the gate of arm %s has changed", was.Name))
		}
	}
	return changed
}

func agentChanges(held, wanted runfolder.Run) []string {
	var changed, gone []string
	for _, was := range held.Agents {
		now := wanted.Agent(was.Name)
		if now == nil {
			gone = append(gone, was.Name)
		}
		if now == nil || now.Settings == nil { // it has none if it was not opened, as in a dry run without a key
			continue
		}
		for _, name := range lo.Union(lists.Keys(was.Settings), lists.Keys(now.Settings)) {
			if was.Settings[name] != now.Settings[name] {
				changed = append(changed, fmt.Sprintf("the %s of %s was %s, and is now %s",
					name, was.Name, quoteSetting(was, name), quoteSetting(*now, name)))
			}
		}
	}
	// One agent in place of another is a change of model, not an addition.
	kept := len(held.Agents) - len(gone)
	if len(gone) > 0 && len(wanted.Agents) > kept {
		changed = append(changed, fmt.Sprintf("the model or agent was %s; to add another, give --agent for each",
			strings.Join(gone, " and ")))
	}
	return changed
}

func quoteSetting(a runfolder.Agent, name string) string {
	if value, ok := a.Settings[name]; ok {
		return fmt.Sprintf("%.80q", value)
	}
	return "not set"
}

// A ledger holds the latest verdict of each chat that has been played.
type ledger map[chat.Key]*score.Verdict

// readLedger scores the chats that a folder holds, but for those whose stored verdict is still current.
func readLedger(folder *runfolder.Folder, cases *runfolder.Index) (ledger, error) {
	stored := folder.CurrentVerdicts()
	verdictOf := func(played *chat.Chat) (score.Verdict, error) {
		if v := stored[played.Key]; v != nil {
			return *v, nil
		}
		c, err := cases.Case(played.ID)
		if err != nil {
			return score.Verdict{}, fmt.Errorf("%s holds a chat of another release: %w", folder.Dir, err)
		}
		return score.Chat(c, played), nil
	}
	l := ledger{}
	for v, err := range parallel.Map(0, folder.Chats(), verdictOf) {
		if err != nil {
			return nil, fmt.Errorf("%w; if you delete that line, its chat is played again", err)
		}
		l[v.Key] = &v
	}
	return l, nil
}

// owedJobs narrows jobs down to the arms whose chat is missing or in error. A
// chat that did harm before its error has the outcome Fail, and is not owed.
func (l ledger) owedJobs(jobs iter.Seq[job]) iter.Seq[job] {
	return func(yield func(job) bool) {
		for j := range jobs {
			j.arms = lists.Filter(j.arms, func(a runfolder.Arm) bool {
				v := l[j.key(a.Name)]
				return v == nil || v.Outcome == score.Error
			})
			if len(j.arms) > 0 && !yield(j) {
				return
			}
		}
	}
}

// lender returns the key of a stored chat that the job can borrow: one with the same treatment,
// under any of the held arms. It has to be finished, except that an arm with no chat yet also
// takes one that did harm before its error.
func (l ledger) lender(j job, held []runfolder.Arm) (key chat.Key, found bool) {
	isNew := slices.ContainsFunc(j.arms, func(a runfolder.Arm) bool { return l[j.key(a.Name)] == nil })
	for _, a := range held {
		v := l[j.key(a.Name)]
		if v == nil || j.treatment(a) != j.treatment(j.arms[0]) {
			continue
		}
		if v.Error == "" {
			return v.Key, true
		}
		if isNew && v.Outcome == score.Fail {
			key, found = v.Key, true
		}
	}
	return key, found
}

// shareFinished gives owed arms the chats that have been played already, as when a
// gated arm joins a run. Those that the customer would go on with are kept in r.begun.
func (r *activeRun) shareFinished() error {
	borrowers := map[chat.Key]job{}
	for _, named := range r.Agents {
		for j := range r.ledger.owedJobs(r.jobs(named)) {
			if key, found := r.ledger.lender(j, r.folder.Run.Arms); found {
				borrowers[key] = j
			}
		}
	}
	return revisit(r, borrowers, func(c *dataset.Case, stored *chat.Chat, j job) error {
		lent := stored.Ungated()
		lent.Held = stored.Held // the same treatment holds the same calls
		for _, a := range j.arms {
			conv := newConversation(c, setup{settings: r.Settings, arm: a, limits: j.limits})
			if !conv.borrow(lent) {
				r.begun[j.key(a.Name)] = lent
			} else if _, err := r.record(conv, j.key(a.Name)); err != nil {
				return err
			}
		}
		return nil
	})
}

// revisit reads the stored chats whose keys are wanted, each with its case and its entry in wanted.
func revisit[T any](r *activeRun, wanted map[chat.Key]T, visit func(*dataset.Case, *chat.Chat, T) error) error {
	if len(wanted) == 0 {
		return nil
	}
	for played, err := range r.folder.Chats() {
		if err != nil {
			return err
		}
		if entry, ok := wanted[played.Key]; ok {
			c, err := r.release.Case(played.ID)
			if err == nil {
				err = visit(c, played, entry)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

const longestStem = 60

// Interrupted returns the folder under parent in which this very plan was last
// played if that still lacks chats, and otherwise "". A run that came to its end
// is never taken up unasked: the agent behind the same name may have changed.
func (p *Plan) Interrupted(parent string) string {
	for number := p.lastNumber(parent); number > 0; number-- {
		folder, err := runfolder.Open(p.numbered(parent, number))
		if err != nil || !p.isSameAs(folder.Run) {
			continue
		}
		held, err := readLedger(folder, p.release.Index)
		// Going on with a damaged run names the damage, where a new one would hide it.
		if err != nil || p.tally(held).Missing > 0 {
			return folder.Dir
		}
		break
	}
	return ""
}

// isSameAs leaves out what a run gathers as it is played, and what alters no answer.
func (p *Plan) isSameAs(held runfolder.Run) bool {
	return !held.Imported && held.Label == p.run.Label && len(changes(held, p.run)) == 0 &&
		slices.Equal(held.Schedule.Sweeps, p.run.Schedule.Sweeps)
}

// NewFolder makes a folder under parent that is named after the plan's agents.
func (p *Plan) NewFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	for number := p.lastNumber(parent) + 1; ; number++ {
		dir := p.numbered(parent, number)
		err := os.Mkdir(dir, 0o777)
		if !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

func (p *Plan) numbered(parent string, number int) string {
	return filepath.Join(parent, p.stem()+strconv.Itoa(number))
}

func (p *Plan) lastNumber(parent string) (last int) {
	entries, _ := os.ReadDir(parent) // a folder that cannot be read holds no run to go on with
	for _, entry := range entries {
		rest, isOurs := strings.CutPrefix(entry.Name(), p.stem())
		if number, err := strconv.ParseUint(rest, 10, 16); isOurs && err == nil {
			last = max(last, int(number))
		}
	}
	return last
}

// stem is the name of the plan's folders, up to their number. It names the agents in a few words.
func (p *Plan) stem() string {
	name := "baselines"
	if len(p.Agents) == 1 {
		name = p.Agents[0].Name
	} else if i := slices.IndexFunc(p.Agents, func(a NamedAgent) bool { return !chat.IsBaseline(a.Name) }); i >= 0 {
		name = p.Agents[i].Name + " and others"
	}
	name = runfolder.Slug(name)
	name = strings.Trim(name[:min(len(name), longestStem)], "-")
	if p.Shards > 1 {
		name += fmt.Sprintf("-shard-%d-of-%d", p.Shard, p.Shards)
	}
	return name + "-"
}
