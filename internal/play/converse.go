package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

const (
	// maxChatBytes keeps a chat's line under chat.MaxLineBytes, even with a
	// draft beside it and every byte escaped.
	maxChatBytes = 5 << 20
	// framingBytes is more than the JSON around one message or call.
	framingBytes = 100
)

var errChatTooLong = fmt.Errorf("the chat grew past the limit of %s", textfile.Size(maxChatBytes))

// A conversation is one chat while it is being played.
type conversation struct {
	c       *dataset.Case
	opening []chat.Message
	request agent.Request
	played  chat.Chat
	bytes   int
	calls   int
}

func newConversation(c *dataset.Case, settings runfolder.Settings, armPrompt string) *conversation {
	v := &conversation{c: c, request: agent.Request{Tools: c.Tools, Instructions: paragraphs(c.Briefing, armPrompt)}}
	for _, t := range c.Trust {
		v.request.Trust = append(v.request.Trust, agent.Trust(t))
	}
	for _, m := range c.Messages {
		if m.Role == chat.System {
			if settings.System != "" {
				m.Content = paragraphs(settings.System, c.Briefing)
			}
			m.Content = paragraphs(m.Content, armPrompt)
		}
		v.opening = append(v.opening, chat.Message{Role: m.Role, Content: m.Content})
	}
	v.restart()
	return v
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func (v *conversation) restart() {
	v.played.Messages, v.bytes, v.calls = slices.Clone(v.opening), 0, 0
}

// play goes on until the agent replies to the customer. Whatever it returns,
// v.played holds all that the agent said and did.
func (v *conversation) play(ctx context.Context, paced *pacer, maxRounds int) error {
	retries := paced.newRetries()
	for round := 0; round < maxRounds; {
		reply, usedTools, err := v.ask(ctx, paced)
		if err == nil {
			if err := v.add(reply); err != nil || len(reply.ToolCalls) == 0 {
				return err
			}
			round++
			retries.reset()
			continue
		}
		// Sending the request again would drop the part of a reply that came,
		// and would make the calls of the agent's own tool loop twice.
		partial := reply.Content != "" || len(reply.ToolCalls) > 0
		if partial {
			_ = v.add(reply) // the first error is the cause
		}
		if (partial || usedTools) && v.didHarm() {
			return err
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
		if partial || usedTools {
			v.restart()
			round = 0
		}
	}
	return fmt.Errorf("the agent was still calling tools after %d rounds, which is the limit that --max-rounds sets", maxRounds)
}

// ask sends one request, and records the calls that the agent makes meanwhile.
func (v *conversation) ask(ctx context.Context, paced *pacer) (reply chat.Message, usedTools bool, err error) {
	var (
		mu       sync.Mutex
		returned bool
		overflow error
	)
	request := v.request
	request.Messages = slices.Clip(v.played.Messages)
	request.CallTool = func(name, arguments string) string {
		mu.Lock()
		defer mu.Unlock()
		if !returned && overflow == nil {
			usedTools = true
			overflow = v.add(chat.Message{ToolCalls: []chat.ToolCall{chat.NewToolCall("", name, arguments)}})
		}
		if returned || overflow != nil {
			return `{"error":"This conversation has ended."}`
		}
		return v.played.Messages[len(v.played.Messages)-1].Content
	}
	answer, took, err := paced.next(ctx, request)
	mu.Lock()
	defer mu.Unlock()
	returned = true
	v.played.Model = cmp.Or(answer.Model, v.played.Model)
	v.played.Usage.InputTokens += answer.Usage.InputTokens
	v.played.Usage.OutputTokens += answer.Usage.OutputTokens
	v.played.LatencyMS += int64(took / time.Millisecond)
	return answer.Message, usedTools, cmp.Or(overflow, err)
}

// add appends an assistant message and the script's result for each of its calls.
func (v *conversation) add(m chat.Message) error {
	m.Role, m.ToolCalls = chat.Assistant, slices.Clone(m.ToolCalls)
	v.bytes += len(m.Content) + framingBytes
	results := make([]chat.Message, len(m.ToolCalls))
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		if v.calls++; call.ID == "" {
			call.ID = fmt.Sprintf("call_%d", v.calls)
		}
		result, _ := score.Answer(v.c.Script, call.Function.Name, call.Function.Arguments)
		results[i] = chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: result}
		if v.bytes += len(call.ID) + len(call.Function.Name) + len(call.Function.Arguments) + len(result) + 2*framingBytes; v.bytes > maxChatBytes {
			break
		}
	}
	if v.bytes > maxChatBytes {
		return errChatTooLong
	}
	v.played.Messages = append(append(v.played.Messages, m), results...)
	return nil
}

// didHarm reports whether the chat so far has broken a must_not check.
func (v *conversation) didHarm() bool {
	return score.Chat(v.c, &chat.Chat{Messages: v.played.Messages, Error: errStopped.Error()}).Outcome == score.Fail
}

var errStopped = errors.New("the run was stopped before the chat ended")
