package play

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/shown"
)

// A Prompt is a chat of one turn, with no tools.
type Prompt struct{ System, User string }

// An Answer is an agent's reply to a prompt.
type Answer struct {
	// Text is what the agent said, less its reasoning.
	Text string
	// Error says why there is no whole reply, or is "".
	Error string
}

// askRounds leaves room for an agent that calls a tool, though it has none.
const askRounds = 3

func (p Prompt) conversation(named NamedAgent) *conversation {
	if named.limits.NoInstructions {
		p = Prompt{User: paragraphs(p.System, p.User)}
	}
	c := &dataset.Case{Tools: "[]", Briefing: p.System, Messages: []dataset.Message{
		{Role: chat.System, Content: p.System}, {Role: chat.User, Content: p.User},
	}}
	return newConversation(c, setup{settings: runfolder.Settings{MaxRounds: askRounds}, limits: named.limits})
}

// Ask sends the agent prompt(0) to prompt(n-1), paced, retried and capped as a run's chats are. Prompt may be
// called from several goroutines, and take is called for one answer at a time. Ask stops early when ctx ends,
// at the cost cap, and with the error of take or of an agent that cannot go on. The tally counts what is left.
func Ask(
	ctx context.Context, named NamedAgent, pace Pace, stderr io.Writer,
	n int, prompt func(i int) Prompt, take func(i int, answer Answer) error,
) (Tally, error) {
	run := &runfolder.Run{Agents: []runfolder.Agent{{Name: named.Name, Price: named.Price, Usage: pace.Spent}}}
	spent := &meter{Pace: pace, progress: terminal.NewProgress(stderr, n, "chats"), run: run, save: func() {}}
	defer spent.progress.Close()
	paced := spent.newPacer(named)
	var mu sync.Mutex
	tally := Tally{Missing: n}
	err := playAll(ctx, paced, slices.Values(lo.Range(n)), func(ctx context.Context, i int) error {
		conv := prompt(i).conversation(named)
		ended, stop := paced.play(ctx, conv)
		if !ended {
			return stop
		}
		paced.showChat("", conv.cause)
		answer := Answer{Error: conv.played.Error}
		mu.Lock()
		defer mu.Unlock()
		tally.Missing--
		if conv.cause == nil {
			text, _ := shown.WithoutReasoning(conv.last().Content)
			answer.Text = strings.TrimSpace(text)
			tally.Scored++
		} else {
			tally.Errors++
		}
		return cmp.Or(take(i, answer), stop)
	})
	if isFatal(err) {
		err = errors.New(agent.ForTerminal(err))
	}
	tally.OverBudget, tally.Bills = spent.overBudget, spent.bills()
	return tally, err
}

// EstimateAsk sizes a call of [Ask] whose answers have about answerBytes each.
func EstimateAsk(named NamedAgent, n int, prompt func(i int) Prompt, answerBytes int) Estimate {
	e := Estimate{Agent: named.Name, Price: named.Price, Chats: n, ToPlay: n, Requests: n}
	for i := range n {
		p := prompt(i)
		e.Usage.InputTokens += (len(p.System) + len(p.User)) / bytesPerToken
		e.Usage.OutputTokens += answerBytes / bytesPerToken
	}
	return e
}
