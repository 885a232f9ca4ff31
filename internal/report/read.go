package report

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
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
	sweeps map[string][]*sweep // by suite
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
func readFolder(ctx context.Context, folder *runfolder.Folder, opts Options) ([]*agentRun, error) {
	nextCase, stop := iter.Pull2(folder.Cases())
	defer stop()
	r := &reader{
		folder: folder, nextCase: nextCase, casesOf: map[string]int{}, seen: map[string]bool{},
		sweeps: map[string][]*sweep{}, awaited: map[chat.Key]job{},
	}
	if err := r.readSchedule(); err != nil {
		return nil, err
	}

	jobs := make(chan job, 64)
	var scorers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		scorers.Go(func() {
			for j := range jobs {
				j.result.record(j.c, j.played, opts.verdict(j.c, j.played))
			}
		})
	}
	err := r.readChats(ctx, jobs)
	close(jobs)
	scorers.Wait()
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
		key := sweepKey{arm: owed.Arm, suite: owed.Suite, repeat: owed.Repeat}
		agent := r.agents[at]
		if agent.sweep(key) == nil {
			s := &sweep{sweepKey: key, agent: owed.Agent, owed: owed.Cases}
			agent.sweeps = append(agent.sweeps, s)
			r.sweeps[s.suite] = append(r.sweeps[s.suite], s)
		}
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
	for _, s := range r.sweeps[c.Suite] {
		missing := &result{caseFacts: facts, key: chat.Key{ID: c.ID, Agent: s.agent, Arm: s.arm, Repeat: s.repeat}}
		s.results = append(s.results, missing)
		r.awaited[missing.key] = job{result: missing, c: c}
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
