package play

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
)

func TestAskRetriesAndAnswersEachPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		echo := func(_ context.Context, req agent.Request) (chat.Message, error) {
			return chat.Message{Content: "<think>hm</think>" + req.Messages[0].Content + req.Messages[1].Content}, nil
		}
		reader := &scripted{steps: []step{answers("", busy(0)), echo, answers("", errors.New("broken")), echo}}
		var got []Answer
		tally, err := Ask(t.Context(), NamedAgent{Agent: reader}, Pace{Concurrency: 1, Timeout: time.Minute, Retries: 1},
			io.Discard, 3, func(i int) Prompt { return Prompt{System: "Say ", User: strconv.Itoa(i)} },
			func(_ int, a Answer) error { got = append(got, a); return nil })
		want := []Answer{{Text: "Say 0"}, {Error: "broken"}, {Text: "Say 2"}}
		if err != nil || !slices.Equal(got, want) || tally.Scored != 2 || tally.Errors != 1 {
			t.Errorf("got %+v, %+v, %v", got, tally, err)
		}
	})
}

func TestNamesThatStandForNoAgent(t *testing.T) {
	for name, want := range map[string]string{
		"openai:": "incomplete", "exec: ": "incomplete", "gpt-4o": "unknown agent", "missing.toml": "missing.toml",
	} {
		_, err := openAgent(name, agent.Options{})
		agenttest.WantError(t, err, "error", want)
	}
}
