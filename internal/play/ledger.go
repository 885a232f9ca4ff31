package play

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// A ledger holds the verdict that stands for each chat. It is safe for concurrent use.
type ledger struct {
	mu       sync.Mutex
	verdicts map[chat.Key]*score.Verdict
}

func newLedger() *ledger { return &ledger{verdicts: map[chat.Key]*score.Verdict{}} }

// readLedger scores the chats that a folder holds.
func readLedger(folder *runfolder.Folder, cases *runfolder.Index) (*ledger, error) {
	l := newLedger()
	for played, err := range folder.Chats() {
		if err != nil {
			return nil, fmt.Errorf("%w; if you delete that line, its chat is played again", err)
		}
		c, err := cases.Case(played.ID)
		if err != nil {
			return nil, fmt.Errorf("%s holds a chat of another release: %w", folder.Dir, err)
		}
		l.put(score.Chat(c, played))
	}
	return l, nil
}

func (l *ledger) put(v score.Verdict) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.verdicts[v.Key] = &v
}

// get returns nil for a chat that has not been played.
func (l *ledger) get(key chat.Key) *score.Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.verdicts[key]
}

// owedJobs narrows jobs down to the arms whose chat is missing or in error. A
// chat that did harm before its error has the outcome Fail, and is not owed.
func (l *ledger) owedJobs(jobs iter.Seq[job]) iter.Seq[job] {
	return func(yield func(job) bool) {
		for j := range jobs {
			j.arms = slices.DeleteFunc(slices.Clone(j.arms), func(a runfolder.Arm) bool {
				v := l.get(j.key(a.Name))
				return v != nil && v.Outcome != score.Error
			})
			if len(j.arms) > 0 && !yield(j) {
				return
			}
		}
	}
}

// hasFinished reports whether the agent has ever brought a chat to its end.
func (l *ledger) hasFinished(agentName string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, v := range l.verdicts {
		if key.Agent == agentName && v.Error == "" {
			return true
		}
	}
	return false
}

// save writes verdicts.jsonl, in an order that does not depend on the order of play.
func (l *ledger) save(w *runfolder.Writer) error {
	verdicts := slices.SortedFunc(maps.Values(l.verdicts), func(a, b *score.Verdict) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Arm, b.Arm),
			cmp.Compare(a.Repeat, b.Repeat), cmp.Compare(a.ID, b.ID))
	})
	return w.Replace(runfolder.VerdictsFile, func(add func(any) error) error {
		for _, v := range verdicts {
			if err := add(v); err != nil {
				return err
			}
		}
		return nil
	})
}
