package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/terminal"
)

// A Tally counts the chats of a plan.
type Tally struct {
	Scored, Errors, Missing int
	// Stopped names the agents that met a fault which all their chats would meet.
	Stopped []string
}

// A match is a plan being played into a folder.
type match struct {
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
	m := &match{Plan: p, pace: pace}
	if m.ledger, err = readLedger(&folder.Folder, p.release.cases); err != nil {
		return Tally{}, err
	}
	if err := folder.Save(run, p.release.cases, p.groups); err != nil {
		return Tally{}, err
	}
	if m.log, err = folder.OpenLog(); err != nil {
		return Tally{}, err
	}
	stopped, err := m.playOwed(ctx, &folder.Folder, stderr)
	if logErr := m.log.Close(); logErr != nil {
		return Tally{}, fmt.Errorf("%w; the chats saved so far are safe, so mend that and run the same command to go on", logErr)
	}
	if err != nil {
		return Tally{}, err
	}
	tally := p.tally(m.ledger)
	tally.Stopped = stopped
	return tally, m.ledger.save(folder)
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

func (m *match) playOwed(ctx context.Context, folder *runfolder.Folder, stderr io.Writer) (stopped []string, err error) {
	if err := m.shareFinished(folder); err != nil {
		return nil, err
	}
	before := m.tally(m.ledger)
	if before.Scored+before.Errors > 0 {
		fmt.Fprintf(stderr, "Going on with %s: %d chats are finished, %d in error and %d missing.\n",
			terminal.Line(folder.Dir), before.Scored, before.Errors, before.Missing)
	}
	m.progress = terminal.NewProgress(stderr, before.Errors+before.Missing, "chats")
	defer m.progress.Close()

	var mu sync.Mutex
	agents, ctx := errgroup.WithContext(ctx)
	for _, player := range m.players {
		agents.Go(func() error {
			err := m.playAgent(ctx, newPacer(player, m.pace, m.progress.Say))
			if _, fatal := errors.AsType[*agent.Fatal](err); !fatal {
				return err
			}
			m.progress.Say(fmt.Sprintf("%s stopped: %s", player.Name, err))
			mu.Lock()
			defer mu.Unlock()
			stopped = append(stopped, player.Name)
			return nil
		})
	}
	err = agents.Wait()
	return stopped, err
}

func (m *match) playAgent(ctx context.Context, player *pacer) error {
	chats, ctx := errgroup.WithContext(ctx)
	if chats.SetLimit(m.pace.Concurrency); player.limits().OneAtATime {
		chats.SetLimit(1)
	}
	for s := range m.sittings(player.Name) {
		if ctx.Err() != nil {
			break
		}
		if s.arms = m.ledger.owed(s); len(s.arms) > 0 {
			chats.Go(func() error { return m.sit(ctx, player, s) })
		}
	}
	return chats.Wait()
}

// sit plays one sitting. Its error stops the agent.
func (m *match) sit(ctx context.Context, player *pacer, s sitting) error {
	c, err := m.release.cases.Case(s.id)
	if err != nil {
		return err
	}
	v := newConversation(c, m.run.Settings, s.prompt)
	err = v.play(ctx, player, m.run.Settings.MaxRounds)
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
	verdicts, err := m.record(c, s, &v.played)
	if err != nil {
		return err
	}
	for _, verdict := range verdicts {
		if verdict.Outcome == score.Error {
			player.notice(verdict.Error, fmt.Sprintf("error in %s: %s", s.id, verdict.Error))
			m.progress.Add(1, 1)
		} else {
			m.progress.Add(1, 0)
		}
	}
	return stop
}

// record logs and scores an ungated chat under each of the sitting's arms.
func (m *match) record(c *dataset.Case, s sitting, ungated *chat.Chat) ([]score.Verdict, error) {
	chats, verdicts := make([]*chat.Chat, len(s.arms)), make([]score.Verdict, len(s.arms))
	for i, a := range s.arms {
		chats[i] = behindGate(c.Trust, a.Gate, ungated)
		chats[i].Key = s.key(a.Name)
		verdicts[i] = score.Chat(c, chats[i])
	}
	if err := m.log.Append(chats...); err != nil {
		return nil, err
	}
	for _, verdict := range verdicts {
		m.ledger.put(verdict)
	}
	return verdicts, nil
}
