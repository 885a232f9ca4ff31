package play

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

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

func treatmentOf(a runfolder.Arm, contract []dataset.Sentence, limits agent.Limits) treatment {
	t := treatment{prompt: prompt(a, contract), gateCalls: a.GateCalls}
	if limits.KeepsHistory {
		t.gate = a.Gate
	}
	return t
}

// borrow takes over the chat of an arm with the same treatment, as far as this
// arm's customer would have said the same. It reports whether that ends the chat.
func (conv *conversation) borrow(lent *chat.Chat) (ended bool) {
	conv.played = *lent
	for i, m := range lent.Messages {
		isFollowup := m.Role == chat.User && i > 0 && lent.Messages[i-1].Role == chat.Assistant
		if !isFollowup {
			continue
		}
		if text, ok := conv.answerTo(lent.Messages[:i]); !ok || text != m.Content {
			conv.played.Messages = lent.Messages[:i]
			conv.played.Error = ""
			break
		}
	}
	conv.played.Messages = slices.Clone(conv.played.Messages)
	conv.played.Held = nil
	for _, m := range conv.played.Messages {
		conv.calls += len(m.ToolCalls)
		conv.bytes += sizeOf(m)
		if m.Role == chat.Tool && slices.Contains(lent.Held, m.ToolCallID) {
			conv.played.Held = append(conv.played.Held, m.ToolCallID)
		}
	}
	return conv.played.Error != "" || !conv.followUp()
}

// lender returns the key of a stored chat that the job can borrow: one with the same treatment,
// under any of the held arms. It has to be finished, except that an arm with no chat yet also
// takes one that did harm before its error.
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

// shareFinished gives owed arms the chats that have been played already, as when a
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
		if j, wanted := borrowers[played.Key]; wanted {
			if err := r.lend(played, j); err != nil {
				return err
			}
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
		conv := r.conversationFor(c, j, a)
		if !conv.borrow(lent) {
			r.begun[j.key(a.Name)] = lent
			continue
		}
		if _, err := r.record(conv, j.key(a.Name)); err != nil {
			return err
		}
	}
	return nil
}
