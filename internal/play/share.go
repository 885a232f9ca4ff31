package play

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

// A treatment is what an arm changes of the agent's side of a case. Arms with
// the same treatment share the agent's replies, so a gated arm costs nothing
// beside its ungated twin.
type treatment struct {
	prompt    string
	gateCalls bool
	// gate is set only for an agent that keeps its own history. A gate may change what the
	// customer answers, and such an agent cannot go back to that point. Playing just those
	// chats anew would give a second try to the very ones that the gate had to change.
	gate string
}

func treatmentOf(a runfolder.Arm, contract []dataset.Sentence, limits agent.Limits) treatment {
	t := treatment{prompt: prompt(a, contract), gateCalls: a.GateCalls}
	if limits.KeepsHistory {
		t.gate = a.Gate
	}
	return t
}

// borrow takes over the chat of an arm with the same treatment, as far as this
// arm's customer would have said the same. It reports whether that ends the chat.
func (v *conversation) borrow(lent *chat.Chat) (ended bool) {
	v.played = *lent
	for i, m := range lent.Messages {
		if m.Role != chat.User || i == 0 || lent.Messages[i-1].Role != chat.Assistant {
			continue
		}
		if text, ok := v.answerTo(lent.Messages[:i]); !ok || text != m.Content {
			v.played.Messages = lent.Messages[:i]
			v.played.Error = ""
			break
		}
	}
	v.played.Messages = slices.Clone(v.played.Messages)
	v.played.Held = heldAmong(v.played.Messages, lent.Held)
	for _, m := range v.played.Messages {
		v.calls += len(m.ToolCalls)
		v.bytes += sizeOf(m)
	}
	return v.played.Error != "" || !v.followUp()
}

func heldAmong(messages []chat.Message, held []string) []string {
	var found []string
	for _, m := range messages {
		if m.Role == chat.Tool && slices.Contains(held, m.ToolCallID) {
			found = append(found, m.ToolCallID)
		}
	}
	return found
}

// lender returns the key of a chat that the folder holds under any of its arms
// and that can stand for the job: a finished one with the same treatment, or
// else, for an arm that has no chat yet, one that did harm before its error.
func (l *ledger) lender(j job, held []runfolder.Arm) (key chat.Key, found bool) {
	isNew := slices.ContainsFunc(j.arms, func(a runfolder.Arm) bool { return l.get(j.key(a.Name)) == nil })
	for _, a := range held {
		v := l.get(j.key(a.Name))
		if v == nil || treatmentOf(a, j.group.Contract, j.limits) != j.treatment {
			continue
		}
		if v.Error == "" {
			return v.Key, true
		}
		if isNew && v.Outcome == score.Fail {
			key = v.Key
			found = true
		}
	}
	return key, found
}

// shareFinished gives owed arms the chats that have been bought already, as when a
// gated arm joins a run. Those that the customer would go on with are kept in r.begun.
func (r *activeRun) shareFinished() error {
	borrowers := map[chat.Key]job{}
	for _, named := range r.agents {
		for j := range r.ledger.owedJobs(r.jobs(named)) {
			if key, found := r.ledger.lender(j, r.folder.Run.Arms); found {
				borrowers[key] = j
			}
		}
	}
	if len(borrowers) == 0 {
		return nil
	}
	for played, err := range r.folder.Chats() {
		if err != nil {
			return err
		}
		j, wanted := borrowers[played.Key]
		if !wanted {
			continue
		}
		if err := r.lend(played, j); err != nil {
			return err
		}
	}
	return nil
}

func (r *activeRun) lend(stored *chat.Chat, j job) error {
	c, err := r.release.cases.Case(j.id)
	if err != nil {
		return err
	}
	lent := stored.Ungated()
	lent.Held = stored.Held // the same treatment holds the same calls
	for _, a := range j.arms {
		v := r.converse(c, j, a)
		if !v.borrow(lent) {
			r.begun[j.key(a.Name)] = lent
			continue
		}
		if _, err := r.record(v, j.key(a.Name)); err != nil {
			return err
		}
	}
	return nil
}
