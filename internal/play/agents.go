package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/agent/model"
	"example.com/hearsay/internal/agent/program"
	"example.com/hearsay/internal/agent/service"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/shown"
)

// A NamedAgent is an agent under the name that the user gave it.
type NamedAgent struct {
	Name string
	// Agent may be nil in a plan that is only estimated.
	Agent agent.Agent
	// Price is nil unless the user gave one.
	Price  *runfolder.Price
	limits agent.Limits
}

// A Roster says which agents are to play.
type Roster struct {
	// Names stands for every baseline if it is empty.
	Names   []string
	Options agent.Options
	// Prices is empty, or has one for each agent that is not a baseline, in order.
	Prices []runfolder.Price
	// DryRun leaves an agent that lacks only its key unopened, which is enough for an estimate.
	DryRun bool
}

// Open opens each agent once. It sends nothing and starts nothing, so after an error there is nothing to close.
func (r Roster) Open() ([]NamedAgent, error) {
	names := lo.Uniq(r.Names)
	if len(names) == 0 {
		names = baseline.Names()
	}
	if err := model.CheckOptions(r.Options, names); err != nil {
		return nil, &UsageError{err}
	}
	paid := lists.Filter(names, func(name string) bool { return !chat.IsBaseline(name) })
	if len(r.Prices) > 0 && len(r.Prices) != len(paid) {
		return nil, usagef("give one --price for each --agent that is not a baseline, in the same order: "+
			"that makes %d, and not %d", len(paid), len(r.Prices))
	}
	agents := make([]NamedAgent, len(names))
	for i, name := range names {
		opened, err := openAgent(name, r.Options)
		if errors.Is(err, agent.ErrNoKey) && r.DryRun {
			r.Options.Warnf("Before a real run: %v", err)
		} else if err != nil {
			return nil, err
		}
		agents[i] = NamedAgent{Name: name, Agent: opened}
		if limited, ok := opened.(agent.Limited); ok {
			agents[i].limits = limited.Limits()
		}
		if strings.HasPrefix(name, "exec:") {
			agents[i].Name = "exec:" + opened.Settings()["command"] // without its secrets, as a name stands in every file
		}
		if slices.ContainsFunc(agents[:i], func(other NamedAgent) bool { return other.Name == agents[i].Name }) {
			return nil, usagef("two agents differ only in a secret, and would both be %s; play them apart", agents[i].Name)
		}
		if at := slices.Index(paid, name); at >= 0 && len(r.Prices) > 0 {
			agents[i].Price = &r.Prices[at]
		}
	}
	return agents, nil
}

// Forms lists the names of the agents that are not baselines.
const Forms = "openai:MODEL, openai-responses:MODEL, anthropic:MODEL, gemini:MODEL, exec:COMMAND or FILE.toml"

func openAgent(name string, opts agent.Options) (opened agent.Agent, err error) {
	prefix, rest, _ := strings.Cut(name, ":")
	hasPrefix := prefix == "exec" || model.IsProvider(prefix)
	switch {
	case chat.IsBaseline(name):
		if opened, err = baseline.Open(name); err != nil {
			return nil, &UsageError{err}
		}
		return opened, nil
	case !hasPrefix && isServiceFile(name):
		return service.Open(name, opts)
	case !hasPrefix:
		return nil, usagef("unknown agent %q; use baseline:NAME, %s", name, Forms)
	case strings.TrimSpace(rest) == "":
		return nil, usagef("unknown agent %q: the name is incomplete; put the model or the command after %q",
			name, prefix+":")
	case prefix == "exec":
		return program.Open(rest, opts)
	}
	if opened, err = model.Open(prefix, rest, opts); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return opened, nil
}

// isServiceFile also takes a plain file with no extension, so that a harness can choose the name in reports.
func isServiceFile(name string) bool {
	info, err := os.Stat(name)
	isPlain := err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0
	return strings.EqualFold(filepath.Ext(name), ".toml") || filepath.Ext(name) == "" && isPlain
}

// CloseAgents stops whatever the agents have started.
func CloseAgents(agents []NamedAgent) {
	for _, named := range agents {
		if named.Agent != nil {
			named.Agent.Close()
		}
	}
}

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
