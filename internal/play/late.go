package play

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

const (
	// settleTime is how long late calls are waited for after an agent's last chat.
	settleTime = time.Second
	// quietGap is the least pause after a chat at a shared tool address.
	quietGap = 300 * time.Millisecond
	// mostLateCalls limits those that are kept of one chat.
	mostLateCalls = 16

	endedResult = `{"error":"This conversation has ended."}`
)

// A lateWatch collects the tool calls that one agent makes after its replies. It is safe for concurrent use.
type lateWatch struct {
	run   *activeRun
	paced *pacer
	// paused is set once a chat at a shared address has ended. Those are played one at a time.
	paused bool

	mu sync.Mutex
	// calls is nil once they are settled. A request that was still on its way then must not write to the run.
	calls map[chat.Key][]lateCall
	// untrusted is set once a call could not be placed in any chat.
	untrusted error
}

type lateCall struct {
	agent.LateCall
	// abandoned is set if the request had failed. Its calls count only if they do harm, or no time-out could be retried.
	abandoned bool
}

// A chatWatch is the watch over one chat.
type chatWatch struct {
	*lateWatch
	job      job
	testCase *dataset.Case
}

func (w *lateWatch) over(j job, c *dataset.Case) *chatWatch {
	if j.limits.OneAtATime {
		w.run.records.add(c)
	}
	return &chatWatch{lateWatch: w, job: j, testCase: c}
}

// isForEarlierChat tells a late call that comes during this chat by its arguments.
func (w *chatWatch) isForEarlierChat(arguments string) bool {
	return w.job.limits.OneAtATime && w.run.records.namedBy(arguments, w.testCase)
}

func (w *chatWatch) add(call lateCall) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.calls == nil {
		return
	}
	if call.Unplaced != "" {
		// At a shared address, no chat is opened while a failed request may still be at work.
		isHarmless := call.abandoned && w.job.limits.OneAtATime && !w.isForEarlierChat(call.Arguments)
		if w.untrusted == nil && !isHarmless {
			text := fmt.Sprintf("its call %.80q belongs to no chat: %s", call.Name, call.Unplaced)
			w.untrusted = agent.Fatalf("%s. This run cannot be trusted, so then play into a new --out", text)
			everyChat := chat.Key{Agent: w.job.Name}
			w.paced.addIncident(runfolder.Incident{Key: everyChat, Kind: runfolder.IncidentLate, Text: text})
		}
		return
	}
	for _, a := range w.job.arms {
		key := w.job.key(a.Name)
		if len(w.calls[key]) < mostLateCalls {
			w.calls[key] = append(w.calls[key], call)
		}
		if !call.abandoned {
			// The chat is amended only at the end, which a killed process never reaches.
			w.paced.addIncident(runfolder.Incident{Key: key, Kind: runfolder.IncidentLate, Text: call.describe()})
			w.paced.notice("late", call.describe())
		}
	}
}

func (c lateCall) describe() string {
	return fmt.Sprintf("the agent called %.80q after it had replied; it has to finish its calls first", c.Name)
}

// afterChat leaves a shared address idle, since a call in that time shows that the agent makes late ones. The
// pause is the whole settleTime, unless that would take most of the run's time: after a quick chat but the first.
func (w *lateWatch) afterChat(ctx context.Context, took time.Duration) error {
	if w.paced.limits.OneAtATime {
		gap := settleTime
		if w.paused {
			gap = min(max(took, quietGap), settleTime)
		}
		w.paused = true
		sleep(ctx, gap)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.untrusted
}

// settle waits for the last calls, closes the agent, and adds each late call to its own chat. Such a chat
// ends in error, so it fails if the call did harm, and never passes.
func (w *lateWatch) settle(ctx context.Context) error {
	if !w.paced.limits.OwnLoop || !w.paced.wasAsked.Load() {
		return nil
	}
	sleep(ctx, settleTime)
	w.paced.Agent.Close() // which frees its port for the next agent
	w.mu.Lock()
	defer w.mu.Unlock()
	err := revisit(w.run, w.calls, func(c *dataset.Case, played *chat.Chat, calls []lateCall) error {
		replied := false
		for i, late := range calls {
			call := chat.NewToolCall(fmt.Sprint("late_", i+1), cmp.Or(late.Name, noName), late.Arguments)
			played.Messages = append(played.Messages, chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{call}},
				chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: endedResult})
			played.Error = cmp.Or(played.Error, late.describe())
			replied = replied || !late.abandoned
		}
		if verdict := score.Chat(c, played); replied || verdict.Outcome == score.Fail {
			return w.run.store(played, verdict)
		}
		return nil
	})
	w.calls = nil
	return cmp.Or(err, w.untrusted)
}

// records knows the orders, bookings and accounts of the cases that were played at a shared address.
// Each is the pattern by which its case's script knows it, so an id may have any shape and spelling.
type records struct{ patterns sync.Map }

// recordsOf returns the patterns that a whole argument has to fit. Those of a search query are not anchored.
func recordsOf(c *dataset.Case) (found []string) {
	for _, entry := range c.Script {
		for _, pattern := range gjson.Get(entry.Match, "@values").Array() {
			if strings.HasPrefix(pattern.Str, "^") && !entry.Rejected {
				found = append(found, pattern.Str)
			}
		}
	}
	return found
}

func (r *records) add(c *dataset.Case) {
	for _, pattern := range recordsOf(c) {
		// They are kept compiled, since a release has more than fold's cache holds.
		if compiled, err := fold.Compile(pattern); err == nil {
			r.patterns.Store(pattern, compiled)
		}
	}
}

// idLike finds the words that could be an id.
var idLike = regexp.MustCompile(`[\pL\pN][\pL\pN_.@-]*[\pL\pN]`)

// namedBy reports whether a value or a word in a call's arguments is a record that case c knows nothing of.
func (r *records) namedBy(arguments string, c *dataset.Case) bool {
	values := idLike.FindAllString(arguments, -1)
	if root, err := jsontree.Parse(arguments); err == nil {
		root.Walk(func(_ jsontree.Path, node *jsontree.Node) { values = append(values, node.Text) })
	}
	known := fold.Text(fmt.Sprint(c.Messages, c.Tools, c.Script))
	for _, value := range lo.Uniq(lists.Map(values, fold.Text)) {
		isOwn := func(pattern string) bool {
			found, _ := fold.Match(pattern, value) // a release is verified to hold sound patterns
			return found
		}
		if strings.Contains(known, strings.TrimSpace(value)) || slices.ContainsFunc(recordsOf(c), isOwn) {
			continue
		}
		for _, compiled := range r.patterns.Range {
			if compiled.(*fold.Pattern).MatchString(value) {
				return true
			}
		}
	}
	return false
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
