package play

import (
	"slices"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

// lender returns the key of a chat that the folder holds under any of its arms
// and that can stand for the sitting: a finished one with the same prompt, or
// else, for an arm that has no chat yet, one that did harm before its error.
func (l *ledger) lender(s sitting, held []runfolder.Arm) (key chat.Key, found bool) {
	isNew := slices.ContainsFunc(s.arms, func(a runfolder.Arm) bool { return l.get(s.key(a.Name)) == nil })
	for _, a := range held {
		v := l.get(s.key(a.Name))
		if v == nil || prompt(a, s.group.Contract) != s.prompt {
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

// shareFinished gives owed arms the chats that have been bought already, as
// when a gated arm joins a run.
func (r *activeRun) shareFinished(folder *runfolder.Folder) error {
	borrowers := map[chat.Key]sitting{}
	for _, named := range r.agents {
		for s := range r.sittings(named.Name) {
			if s.arms = r.ledger.owed(s); len(s.arms) > 0 {
				if key, found := r.ledger.lender(s, folder.Run.Arms); found {
					borrowers[key] = s
				}
			}
		}
	}
	if len(borrowers) == 0 {
		return nil
	}
	for played, err := range folder.Chats() {
		if err != nil {
			return err
		}
		s, wanted := borrowers[played.Key]
		if !wanted {
			continue
		}
		c, err := r.release.cases.Case(s.id)
		if err != nil {
			return err
		}
		if _, err := r.record(c, s, played.Ungated()); err != nil {
			return err
		}
	}
	return nil
}
