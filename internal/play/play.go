package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

// An activeRun is a plan being played into a folder.
type activeRun struct {
	*Plan
	pace     Pace
	folder   *runfolder.Folder
	ledger   *ledger
	log      *runfolder.Log
	meter    *meter
	progress *terminal.Progress
	// begun holds, for an owed chat, another arm's stored chat from which it goes on. It is filled before play.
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
	tally.OverBudget = r.meter.overBudget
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
	players, ctx := errgroup.WithContext(ctx)
	for _, named := range r.agents {
		players.Go(func() error {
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
	err = players.Wait()
	return stopped, err
}

func isFatal(err error) bool {
	_, fatal := errors.AsType[*agent.Fatal](err)
	return fatal
}

func (r *activeRun) playAgent(ctx context.Context, named NamedAgent) error {
	paced := newPacer(named, r.pace, r.progress.Say)
	paced.spend = func(usage chat.Usage) { r.meter.spend(named.Name, usage) }
	paced.hasFinished = r.ledger.hasFinished(named.Name)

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
			// The budget is checked only now, since other chats spend while this one waits to start.
			if ctx.Err() == nil && r.meter.allows(named.Name) {
				return r.playJob(ctx, paced, j)
			}
			return nil
		})
	}
	return chats.Wait()
}
