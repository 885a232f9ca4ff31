// Package play plays a release against agents, and scores chats played elsewhere.
//
// A run has three steps. [Roster.Open] opens the agents, [NewPlan] fixes which
// chats are owed, and [Plan.Play] plays those that the run folder lacks.
// [Import] makes a run folder of another harness's chats.
//
// A [job] is one agent playing one case. Its [conversation] is the one loop of requests, tool
// results and follow-ups, and sends each request through the agent's [pacer].
package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// An activeRun is a plan being played into a folder.
type activeRun struct {
	*Plan
	folder *runfolder.Writer
	log    *runfolder.Log
	// mu guards the ledger while agents play.
	mu     sync.Mutex
	ledger ledger
	// begun holds, for an owed chat, another arm's stored chat from which it goes on. It is filled before play.
	begun map[chat.Key]*chat.Chat
	// records is for all agents, since one may take over the shared address of another.
	records records
}

// Play plays the chats that the folder lacks or holds in error, and scores all
// that it holds. Progress and faults go to stderr. When ctx ends, Play stops
// cleanly and returns what it has.
func (p *Plan) Play(ctx context.Context, folder *runfolder.Writer, pace Pace, stderr io.Writer) (Tally, error) {
	held, err := p.resume(&folder.Folder)
	if err == nil {
		err = folder.Save(p.release.File(p.groups))
	}
	if err != nil {
		return Tally{}, err
	}
	r := &activeRun{Plan: p, folder: folder, ledger: held, begun: map[chat.Key]*chat.Chat{}}
	if r.log, err = folder.OpenLog(); err != nil {
		return Tally{}, err
	}
	tally, err := r.playOwed(ctx, pace, stderr)
	if saveErr := cmp.Or(r.log.Close(), folder.Save()); saveErr != nil {
		return Tally{}, fmt.Errorf("%w; the chats saved so far are safe, so mend that "+
			"and run the same command to go on", saveErr)
	}
	if err != nil {
		return Tally{}, err
	}
	return tally, folder.Save(runfolder.Verdicts(held))
}

func (r *activeRun) playOwed(ctx context.Context, pace Pace, stderr io.Writer) (Tally, error) {
	if found := r.tally(r.ledger); found.Scored+found.Errors > 0 {
		fmt.Fprintf(stderr, "Going on with %s: %d chats are finished, %d in error and %d missing.\n",
			terminal.Line(r.folder.Dir), found.Scored, found.Errors, found.Missing)
	}
	if err := r.shareFinished(); err != nil {
		return Tally{}, err
	}
	before := r.tally(r.ledger)
	if before.Errors+before.Missing == 0 && before.Scored > 0 {
		fmt.Fprintln(stderr,
			"No agent is asked anything: these are earlier chats. If an agent has changed, give a new --out.")
	}
	progress := terminal.NewProgress(stderr, before.Errors+before.Missing, "chats")
	defer progress.Close()
	spent := &meter{Pace: pace, progress: progress, run: &r.folder.Run, save: func() { _ = r.folder.Save() }}

	held := maps.Clone(r.ledger) // which can be read without the lock
	var ports sync.Mutex
	stopped := make([]string, len(r.Agents))
	players, ctx := errgroup.WithContext(ctx)
	for i, named := range r.Agents {
		paced := spent.newPacer(named)
		players.Go(func() error {
			if named.limits.FixedPort {
				ports.Lock()
				defer ports.Unlock()
			}
			err := r.playAgent(ctx, paced, held)
			if !isFatal(err) {
				return err
			}
			progress.Say(fmt.Sprintf("%s stopped: %s", named.Name, agent.ForTerminal(err)))
			stopped[i] = named.Name
			return nil
		})
	}
	err := players.Wait()
	for _, named := range r.Agents {
		if adaptive, ok := named.Agent.(agent.Adaptive); ok {
			recorded := r.folder.Run.Agent(named.Name)
			recorded.Adapted = lo.Union(recorded.Adapted, adaptive.Adaptations())
		}
	}
	tally := r.tally(r.ledger)
	tally.Stopped, tally.OverBudget, tally.Bills = lists.Without(stopped, ""), spent.overBudget, spent.bills()
	return tally, err
}

func (r *activeRun) playAgent(ctx context.Context, paced *pacer, held ledger) error {
	for key, v := range held {
		paced.hasFinished = paced.hasFinished || (key.Agent == paced.Name && v.Error == "")
	}
	if paced.limits.NoInstructions {
		paced.notice("briefing", "it is not sent the cases' briefing, which `gen show` prints. Unless its own prompt "+
			"says the same, put {instructions} in its request or, in Python, take a parameter named instructions")
	}
	watch := &lateWatch{run: r, paced: paced, calls: map[chat.Key][]lateCall{}}
	err := playAll(ctx, paced, held.owedJobs(r.jobs(paced.NamedAgent)), func(ctx context.Context, j job) error {
		start := time.Now()
		if err := r.playJob(ctx, paced, j, watch); err != nil {
			return err
		}
		return watch.afterChat(ctx, time.Since(start))
	})
	return cmp.Or(watch.settle(ctx), err)
}

// A job is one agent playing one case once, for all the arms of one [treatment].
type job struct {
	NamedAgent
	id     string
	repeat int
	group  *runfolder.Group
	arms   []runfolder.Arm
}

func (j job) key(arm string) chat.Key {
	return chat.Key{ID: j.id, Agent: j.Name, Arm: arm, Repeat: j.repeat}
}

// A treatment is what an arm changes of the agent's side of a case. Arms with
// the same treatment share the agent's replies, so a gated arm costs nothing
// beside its ungated twin.
type treatment struct {
	prompt    string
	gateCalls bool
	// gate is set only for an agent that keeps its own history, which so plays each gate apart.
	// A gate may change what the customer answers, and such an agent cannot go back to that point.
	// Nor may it replay just those chats: the very ones that went wrong would get a second try.
	gate string
}

func (j job) treatment(a runfolder.Arm) treatment {
	t := treatment{prompt: prompt(a, j.group.Contract), gateCalls: a.GateCalls}
	if j.limits.KeepsHistory {
		t.gate = a.Gate
	}
	return t
}

// playJob plays a job's first arm, and lets the others borrow from it. Its error stops the agent.
func (r *activeRun) playJob(ctx context.Context, paced *pacer, j job, watch *lateWatch) error {
	c, err := r.release.Case(j.id)
	if err != nil {
		return err
	}
	var first *chat.Chat
	var stop error
	for _, a := range j.arms {
		key := j.key(a.Name)
		conv := newConversation(c, setup{settings: r.Settings, arm: a, limits: j.limits})
		if lent := cmp.Or(r.begun[key], first); lent == nil || !conv.borrow(lent) {
			conv.watch = watch.over(j, c)
			save, err := paced.play(ctx, conv)
			if stop = cmp.Or(stop, err); !save {
				return stop
			}
		}
		verdict, err := r.record(conv, key)
		if err != nil {
			return err
		}
		var cause error
		if verdict.Outcome == score.Error {
			cause = cmp.Or(conv.cause, errors.New(verdict.Error))
		}
		paced.showChat("error in "+j.id+": ", cause)
		first = cmp.Or(first, &conv.played)
	}
	return stop
}

// record scores and stores a conversation as its customer saw it.
func (r *activeRun) record(conv *conversation, key chat.Key) (score.Verdict, error) {
	seen := behindGate(conv.testCase.Trust, conv.arm.Gate, &conv.played)
	seen.Key = key
	verdict := score.Chat(conv.testCase, seen)
	return verdict, r.store(seen, verdict)
}

func (r *activeRun) store(played *chat.Chat, verdict score.Verdict) error {
	r.mu.Lock()
	r.ledger[verdict.Key] = &verdict
	r.mu.Unlock()
	return r.log.Append(played)
}

// A Tally counts the chats of a plan.
type Tally struct {
	Scored, Errors, Missing int
	// Stopped names the agents that met a fault which all their chats would meet.
	Stopped []string
	// OverBudget is set if chats were left out because the run had reached its MaxCost.
	OverBudget bool
	// Bills has an entry for each agent that was asked something, but for baselines.
	Bills []Bill
}

func (p *Plan) tally(l ledger) (t Tally) {
	for _, named := range p.Agents {
		for j := range p.jobs(named) {
			for _, a := range j.arms {
				switch v := l[j.key(a.Name)]; {
				case v == nil:
					t.Missing++
				case v.Outcome == score.Error:
					t.Errors++
				default:
					t.Scored++
				}
			}
		}
	}
	return t
}
