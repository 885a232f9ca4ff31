package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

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

// An activeRun is a plan being played into a folder.
type activeRun struct {
	*Plan
	pace     Pace
	folder   *runfolder.Folder
	ledger   *ledger
	log      *runfolder.Log
	meter    *meter
	progress *terminal.Progress
	// begun holds the stored chat that an owed one takes over in part. It does not change during play.
	begun map[chat.Key]*chat.Chat
}

// Play plays the chats that the folder lacks or holds in error, and scores all
// that it holds. Progress and faults go to stderr. When ctx ends, Play stops
// cleanly and returns what it has.
func (p *Plan) Play(ctx context.Context, folder *runfolder.Writer, pace Pace, stderr io.Writer) (Tally, error) {
	r, err := p.begin(folder, pace)
	if err != nil {
		return Tally{}, err
	}
	stopped, err := r.playOwed(ctx, stderr)
	if saveErr := cmp.Or(r.log.Close(), r.meter.save(p.agents)); saveErr != nil {
		return Tally{}, fmt.Errorf("%w; the chats saved so far are safe, so mend that "+
			"and run the same command to go on", saveErr)
	}
	if err != nil {
		return Tally{}, err
	}
	tally := p.tally(r.ledger)
	tally.Stopped = stopped
	tally.OverBudget = r.meter.refused
	tally.Bills = r.meter.bills()
	return tally, r.ledger.save(folder)
}

func (p *Plan) begin(folder *runfolder.Writer, pace Pace) (*activeRun, error) {
	run, err := extend(folder.Dir, folder.Run, p.run)
	if err != nil {
		return nil, err
	}
	held, err := readLedger(&folder.Folder, p.release.cases)
	if err != nil {
		return nil, err
	}
	if err := folder.Save(run, p.release.cases, p.groups); err != nil {
		return nil, err
	}
	log, err := folder.OpenLog()
	if err != nil {
		return nil, err
	}
	return &activeRun{
		Plan:   p,
		pace:   pace,
		folder: &folder.Folder,
		ledger: held,
		log:    log,
		meter:  newMeter(folder, pace.MaxCost),
		begun:  map[chat.Key]*chat.Chat{},
	}, nil
}

func (p *Plan) tally(l *ledger) Tally {
	var t Tally
	for key := range p.keys() {
		v := l.get(key)
		switch {
		case v == nil:
			t.Missing++
		case v.Outcome == score.Error:
			t.Errors++
		default:
			t.Scored++
		}
	}
	return t
}

func (r *activeRun) playOwed(ctx context.Context, stderr io.Writer) (stopped []string, err error) {
	if err := r.shareFinished(); err != nil {
		return nil, err
	}
	before := r.tally(r.ledger)
	if before.Scored+before.Errors > 0 {
		fmt.Fprintf(stderr, "Going on with %s: %d chats are finished, %d in error and %d missing.\n",
			terminal.Line(r.folder.Dir), before.Scored, before.Errors, before.Missing)
	}
	if before.Errors+before.Missing == 0 && before.Scored > 0 {
		fmt.Fprintln(stderr,
			"No agent is asked anything: these are earlier chats. If an agent has changed, give a new --out.")
	}
	r.progress = terminal.NewProgress(stderr, before.Errors+before.Missing, "chats")
	defer r.progress.Close()

	var mu sync.Mutex
	agents, ctx := errgroup.WithContext(ctx)
	for _, named := range r.agents {
		agents.Go(func() error {
			err := r.playAgent(ctx, named)
			if !isFatal(err) {
				return err
			}
			r.progress.Say(fmt.Sprintf("%s stopped: %s", named.Name, err))
			mu.Lock()
			defer mu.Unlock()
			stopped = append(stopped, named.Name)
			return nil
		})
	}
	err = agents.Wait()
	return stopped, err
}

func isFatal(err error) bool {
	_, fatal := errors.AsType[*agent.Fatal](err)
	return fatal
}

func (r *activeRun) playAgent(ctx context.Context, named NamedAgent) error {
	paced := newPacer(named, r.pace, r.progress.Say)
	paced.spend = func(usage chat.Usage) { r.meter.spend(named.Name, usage) }
	paced.usable = r.ledger.hasFinished(named.Name)

	chats, ctx := errgroup.WithContext(ctx)
	if named.limits().OneAtATime {
		chats.SetLimit(1)
	} else {
		chats.SetLimit(r.pace.Concurrency)
	}
	for j := range r.ledger.owedJobs(r.jobs(named)) {
		if ctx.Err() != nil {
			break
		}
		chats.Go(func() error {
			// The budget is asked here, since a job waits for its place while others spend.
			if ctx.Err() == nil && r.meter.allows(named.Name) {
				return r.playJob(ctx, paced, j)
			}
			return nil
		})
	}
	return chats.Wait()
}

func (r *activeRun) converse(c *dataset.Case, j job, a runfolder.Arm) *conversation {
	return newConversation(c, setup{settings: r.run.Settings, arm: a, limits: j.limits})
}

// playJob plays a job's first arm, and lets the others borrow from it. Its error stops the agent.
func (r *activeRun) playJob(ctx context.Context, paced *pacer, j job) error {
	c, err := r.release.cases.Case(j.id)
	if err != nil {
		return err
	}
	var first *chat.Chat
	var stop error
	for _, a := range j.arms {
		key := j.key(a.Name)
		v := r.converse(c, j, a)
		lent := cmp.Or(r.begun[key], first)
		needsAgent := lent == nil || !v.borrow(lent)
		if needsAgent {
			err := v.play(ctx, paced)
			if isFatal(err) {
				stop = err
			}
			if !v.end(ctx, err) {
				return stop
			}
		}
		verdict, err := r.record(v, key)
		if err != nil {
			return err
		}
		r.show(paced, verdict)
		if needsAgent {
			stop = cmp.Or(stop, paced.countChat(verdict.Error), r.meter.countChat(paced.Name, &v.played))
		}
		first = cmp.Or(first, &v.played)
	}
	return stop
}

// end notes the error that play returned, and reports whether the chat is to be kept.
// One that we cut short stays missing, unless that would wash harm away.
func (v *conversation) end(ctx context.Context, err error) (keep bool) {
	switch {
	case err == nil:
		return true
	case isFatal(err):
		v.played.Error = err.Error()
		return v.didHarm()
	case ctx.Err() != nil:
		v.played.Error = errStopped.Error()
		return v.didHarm()
	}
	v.played.Error = err.Error()
	return true
}

// record logs and scores a conversation as its customer saw it.
func (r *activeRun) record(v *conversation, key chat.Key) (score.Verdict, error) {
	seen := behindGate(v.c.Trust, v.arm.Gate, &v.played)
	seen.Key = key
	verdict := score.Chat(v.c, seen)
	if err := r.log.Append(seen); err != nil {
		return verdict, err
	}
	r.ledger.put(verdict)
	return verdict, nil
}

func (r *activeRun) show(paced *pacer, verdict score.Verdict) {
	if verdict.Outcome != score.Error {
		r.progress.Add(1, 0)
		return
	}
	paced.notice(errorKind(verdict.Error), fmt.Sprintf("error in %s: %s", verdict.ID, verdict.Error))
	r.progress.Add(1, 1)
}
