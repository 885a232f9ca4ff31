package play

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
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

func (j job) treatment(a runfolder.Arm) treatment {
	t := treatment{prompt: prompt(a, j.group.Contract), gateCalls: a.GateCalls}
	if j.limits.KeepsHistory {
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
	conv.played.Held = lists.Filter(lent.Held, func(id string) bool {
		return slices.ContainsFunc(conv.played.Messages, func(m chat.Message) bool { return m.ToolCallID == id })
	})
	return conv.played.Error != "" || !conv.followUp()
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
			if conv := r.conversationFor(c, j, a); !conv.borrow(lent) {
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
