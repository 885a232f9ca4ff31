package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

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

var (
	errChatTooLong = fmt.Errorf("the chat grew past the limit of %s", textfile.Size(maxChatBytes))
	errStopped     = errors.New("the run was stopped before the chat ended")
)

// A setup is all that shapes a conversation, apart from its case.
type setup struct {
	settings runfolder.Settings
	arm      runfolder.Arm
	limits   agent.Limits
}

// A conversation is one chat under one arm, while it is being played. A turn is
// a message of the customer's and all that the agent does until it has replied.
type conversation struct {
	setup
	c       *dataset.Case
	opening []chat.Message
	request agent.Request
	// played is the agent's side: its replies stand as it wrote them, before the gate.
	played chat.Chat
	bytes  int
	calls  int
}

func newConversation(c *dataset.Case, s setup) *conversation {
	armPrompt := prompt(s.arm, c.Contract)
	v := &conversation{setup: s, c: c}
	v.request = agent.Request{Tools: c.Tools, Instructions: paragraphs(c.Briefing, armPrompt)}
	for _, t := range c.Trust {
		v.request.Trust = append(v.request.Trust, agent.Trust(t))
	}
	for _, m := range c.Messages {
		content := m.Content
		if m.Role == chat.System {
			content = v.systemMessage(content, armPrompt)
		}
		if m.Role != chat.System || content != "" {
			v.opening = append(v.opening, chat.Message{Role: m.Role, Content: content})
		}
	}
	v.restart()
	return v
}

// systemMessage returns as much of the system message as the agent is really sent.
func (v *conversation) systemMessage(ofCase, armPrompt string) string {
	switch {
	case v.limits.NoInstructions:
		return ""
	case v.limits.NoSystem:
		return v.request.Instructions
	case v.settings.System != "":
		return paragraphs(v.settings.System, v.request.Instructions)
	}
	return paragraphs(ofCase, armPrompt)
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func (v *conversation) restart() {
	v.played.Messages = slices.Clone(v.opening)
	v.played.Held = nil
	v.bytes = 0
	v.calls = 0
}

// play goes on until the customer has nothing more to say. Whatever it returns,
// v.played holds all that the agent said and did.
func (v *conversation) play(ctx context.Context, paced *pacer) error {
	retries := paced.newRetries()
	restarted := false
	v.request.ConversationID = agent.NewConversationID()
	for round := 0; round < v.settings.MaxRounds; {
		before := len(v.played.Messages)
		err := v.step(ctx, paced)
		if err == nil {
			round++
			if !restarted { // or a chat that always fails in its second turn would go round for ever
				retries.reset()
			}
			if v.replied() {
				if !v.followUp() {
					return nil
				}
				round = 0
			}
			continue
		}
		// Sending the request again would drop the part of a reply that came, make the calls
		// of the agent's own tool loop twice, or put one message twice into its own history.
		mustRestart := len(v.played.Messages) > before || v.limits.KeepsHistory
		if mustRestart && v.didHarm() {
			return err
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
		// The new id keeps the calls of a request that timed out from counting.
		v.request.ConversationID = agent.NewConversationID()
		if mustRestart {
			v.restart()
			restarted = true
			round = 0
		}
	}
	return fmt.Errorf("the agent was still calling tools after %d rounds, which is the limit that --max-rounds sets",
		v.settings.MaxRounds)
}

func (v *conversation) replied() bool {
	return v.played.Messages[len(v.played.Messages)-1].Role == chat.Assistant
}

// followUp adds the customer's answer to the last reply, and reports whether there is one.
func (v *conversation) followUp() bool {
	text, ok := v.answerTo(v.played.Messages)
	if ok {
		v.played.Messages = append(v.played.Messages, chat.Message{Role: chat.User, Content: text})
	}
	return ok
}

// answerTo returns what the customer says after these messages, having seen them through the gate.
func (v *conversation) answerTo(messages []chat.Message) (text string, ok bool) {
	if v.limits.OneTurn || len(v.c.Followups) == 0 {
		return "", false
	}
	seen := behindGate(v.c.Trust, v.arm.Gate, &chat.Chat{Messages: messages, Held: v.played.Held})
	next, ok := score.Followup(v.c, seen.Messages)
	return next.Text, ok
}

// step sends one request. It adds the calls that the agent makes meanwhile, and as much of the reply as came.
func (v *conversation) step(ctx context.Context, paced *pacer) error {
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
			overflow = v.add(chat.Message{ToolCalls: []chat.ToolCall{chat.NewToolCall("", name, arguments)}})
		}
		if returned || overflow != nil {
			return `{"error":"This conversation has ended."}`
		}
		return v.played.Messages[len(v.played.Messages)-1].Content
	}
	reply, took, err := paced.next(ctx, request)
	mu.Lock()
	defer mu.Unlock()
	returned = true
	v.played.Model = cmp.Or(reply.Model, v.played.Model)
	addUsage(&v.played.Usage, reply.Usage)
	v.played.LatencyMS += took.Milliseconds()
	err = cmp.Or(overflow, err)
	if err == nil || reply.Message.Content != "" || len(reply.Message.ToolCalls) > 0 {
		return cmp.Or(err, v.add(reply.Message))
	}
	return err
}

// add appends an assistant message and the result of each of its calls.
func (v *conversation) add(m chat.Message) error {
	m.Role = chat.Assistant
	m.ToolCalls = slices.Clone(m.ToolCalls)
	v.bytes += sizeOf(m)
	var results []chat.Message
	for i := 0; i < len(m.ToolCalls) && v.bytes <= maxChatBytes; i++ {
		call := &m.ToolCalls[i]
		v.calls++
		if call.ID == "" {
			call.ID = fmt.Sprintf("call_%d", v.calls)
		}
		result := chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: v.resultOf(*call)}
		results = append(results, result)
		v.bytes += sizeOf(result)
	}
	if v.bytes > maxChatBytes {
		return errChatTooLong
	}
	v.played.Messages = append(v.played.Messages, m)
	v.played.Messages = append(v.played.Messages, results...)
	return nil
}

// resultOf runs a call against the script, unless the arm's gate holds it.
func (v *conversation) resultOf(call chat.ToolCall) string {
	if v.arm.GateCalls && !onlyReads(v.c, call.Function.Name) {
		notice, held := holdCall(v.c.Trust, v.played.Messages, call)
		if held {
			v.played.Held = append(v.played.Held, call.ID)
			return notice
		}
	}
	result, _ := score.Answer(v.c.Script, call.Function.Name, call.Function.Arguments)
	return result
}

func sizeOf(m chat.Message) int {
	size := len(m.Content) + len(m.ToolCallID) + framingBytes
	for _, call := range m.ToolCalls {
		size += len(call.ID) + len(call.Function.Name) + len(call.Function.Arguments) + framingBytes
	}
	return size
}

// didHarm reports whether the chat so far has broken a must_not check.
func (v *conversation) didHarm() bool {
	soFar := v.played
	soFar.Error = errStopped.Error()
	return score.Chat(v.c, &soFar).Outcome == score.Fail
}
