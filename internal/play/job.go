package play

import (
	"cmp"
	"context"
	"fmt"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// A job is one agent playing one case once, for all the arms of one [treatment].
type job struct {
	id, agent string
	repeat    int
	group     *runfolder.Group
	limits    agent.Limits
	treatment treatment
	arms      []runfolder.Arm
}

func (j job) key(arm string) chat.Key {
	return chat.Key{ID: j.id, Agent: j.agent, Arm: arm, Repeat: j.repeat}
}

func (r *activeRun) conversationFor(c *dataset.Case, j job, a runfolder.Arm) *conversation {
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
		conv := r.conversationFor(c, j, a)
		lent := cmp.Or(r.begun[key], first)
		needsAgent := lent == nil || !conv.borrow(lent)
		if needsAgent {
			err := conv.play(ctx, paced)
			if isFatal(err) {
				stop = err
			}
			if !conv.end(ctx, err) {
				return stop
			}
		}
		verdict, err := r.record(conv, key)
		if err != nil {
			return err
		}
		r.showProgress(paced, verdict)
		if needsAgent {
			neverWorked := paced.countChat(verdict.Error)
			unmetered := r.meter.countChat(paced.Name, &conv.played)
			stop = cmp.Or(stop, neverWorked, unmetered)
		}
		first = cmp.Or(first, &conv.played)
	}
	return stop
}

// record logs and scores a conversation as its customer saw it.
func (r *activeRun) record(conv *conversation, key chat.Key) (score.Verdict, error) {
	seen := behindGate(conv.testCase.Trust, conv.arm.Gate, &conv.played)
	seen.Key = key
	verdict := score.Chat(conv.testCase, seen)
	if err := r.log.Append(seen); err != nil {
		return verdict, err
	}
	r.ledger.put(verdict)
	return verdict, nil
}

func (r *activeRun) showProgress(paced *pacer, verdict score.Verdict) {
	if verdict.Outcome != score.Error {
		r.progress.Add(1, 0)
		return
	}
	paced.notice(errorKind(verdict.Error), fmt.Sprintf("error in %s: %s", verdict.ID, verdict.Error))
	r.progress.Add(1, 1)
}
