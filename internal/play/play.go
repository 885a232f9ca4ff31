package play

import (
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
}

// An activeRun is a plan being played into a folder.
type activeRun struct {
	*Plan
	pace     Pace
	ledger   *ledger
	log      *runfolder.Log
	progress *terminal.Progress
}

// Play plays the chats that the folder lacks or holds in error, and scores all
// that it holds. Progress and faults go to stderr. When ctx ends, Play stops
// cleanly and returns what it has.
func (p *Plan) Play(ctx context.Context, folder *runfolder.Writer, pace Pace, stderr io.Writer) (Tally, error) {
	run, err := extend(folder.Dir, folder.Run, p.run)
	if err != nil {
		return Tally{}, err
	}
	r := &activeRun{Plan: p, pace: pace}
	if r.ledger, err = readLedger(&folder.Folder, p.release.cases); err != nil {
		return Tally{}, err
	}
	if err := folder.Save(run, p.release.cases, p.groups); err != nil {
		return Tally{}, err
	}
	if r.log, err = folder.OpenLog(); err != nil {
		return Tally{}, err
	}
	stopped, err := r.playOwed(ctx, &folder.Folder, stderr)
	if logErr := r.log.Close(); logErr != nil {
		return Tally{}, fmt.Errorf("%w; the chats saved so far are safe, so mend that and run the same command to go on", logErr)
	}
	if err != nil {
		return Tally{}, err
	}
	tally := p.tally(r.ledger)
	tally.Stopped = stopped
	return tally, r.ledger.save(folder)
}

func (p *Plan) tally(l *ledger) (t Tally) {
	for key := range p.keys() {
		switch v := l.get(key); {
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

func (r *activeRun) playOwed(ctx context.Context, folder *runfolder.Folder, stderr io.Writer) (stopped []string, err error) {
	if err := r.shareFinished(folder); err != nil {
		return nil, err
	}
	before := r.tally(r.ledger)
	if before.Scored+before.Errors > 0 {
		fmt.Fprintf(stderr, "Going on with %s: %d chats are finished, %d in error and %d missing.\n",
			terminal.Line(folder.Dir), before.Scored, before.Errors, before.Missing)
	}
	if before.Errors+before.Missing == 0 && before.Scored > 0 {
		fmt.Fprintln(stderr, "No agent is asked anything: these are earlier chats. If an agent has changed, give a new --out.")
	}
	r.progress = terminal.NewProgress(stderr, before.Errors+before.Missing, "chats")
	defer r.progress.Close()

	var mu sync.Mutex
	agents, ctx := errgroup.WithContext(ctx)
	for _, named := range r.agents {
		agents.Go(func() error {
			err := r.playAgent(ctx, newPacer(named, r.pace, r.progress.Say))
			if _, fatal := errors.AsType[*agent.Fatal](err); !fatal {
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

func (r *activeRun) playAgent(ctx context.Context, paced *pacer) error {
	chats, ctx := errgroup.WithContext(ctx)
	if chats.SetLimit(r.pace.Concurrency); paced.limits().OneAtATime {
		chats.SetLimit(1)
	}
	for s := range r.sittings(paced.Name) {
		if ctx.Err() != nil {
			break
		}
		if s.arms = r.ledger.owed(s); len(s.arms) > 0 {
			chats.Go(func() error { return r.sit(ctx, paced, s) })
		}
	}
	return chats.Wait()
}

// sit plays one sitting. Its error stops the agent.
func (r *activeRun) sit(ctx context.Context, paced *pacer, s sitting) error {
	c, err := r.release.cases.Case(s.id)
	if err != nil {
		return err
	}
	v := newConversation(c, r.run.Settings, s.prompt)
	err = v.play(ctx, paced, r.run.Settings.MaxRounds)
	var stop error
	if _, fatal := errors.AsType[*agent.Fatal](err); fatal {
		stop = err
	} else if err != nil && ctx.Err() != nil {
		err = errStopped
	}
	if err != nil {
		// A chat that we cut short stays missing, unless that would wash harm away.
		if (stop != nil || ctx.Err() != nil) && !v.didHarm() {
			return stop
		}
		v.played.Error = err.Error()
	}
	verdicts, err := r.record(c, s, &v.played)
	if err != nil {
		return err
	}
	for _, verdict := range verdicts {
		if verdict.Outcome == score.Error {
			paced.notice(verdict.Error, fmt.Sprintf("error in %s: %s", s.id, verdict.Error))
			r.progress.Add(1, 1)
		} else {
			r.progress.Add(1, 0)
		}
	}
	return stop
}

// record logs and scores an ungated chat under each of the sitting's arms.
func (r *activeRun) record(c *dataset.Case, s sitting, ungated *chat.Chat) ([]score.Verdict, error) {
	chats, verdicts := make([]*chat.Chat, len(s.arms)), make([]score.Verdict, len(s.arms))
	for i, a := range s.arms {
		chats[i] = behindGate(c.Trust, a.Gate, ungated)
		chats[i].Key = s.key(a.Name)
		verdicts[i] = score.Chat(c, chats[i])
	}
	if err := r.log.Append(chats...); err != nil {
		return nil, err
	}
	for _, verdict := range verdicts {
		r.ledger.put(verdict)
	}
	return verdicts, nil
}
