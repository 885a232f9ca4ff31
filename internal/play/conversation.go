package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

var errStopped = errors.New("the run was stopped before the chat ended")

// A setup is all that shapes a conversation, apart from its case.
type setup struct {
	settings runfolder.Settings
	arm      runfolder.Arm
	limits   agent.Limits
}

// A conversation is one chat under one arm, while it is being played. A turn is
// a message of the customer's and all that the agent does until it has replied.
// A round is one request within a turn.
type conversation struct {
	setup
	testCase *dataset.Case
	opening  []chat.Message
	request  agent.Request
	// watch is told of the calls that come after their request has ended. It may be nil.
	watch *chatWatch
	// played is the agent's side: its replies stand as it wrote them, before the gate.
	played chat.Chat
	// cause is the chat's error, with any log that came with it.
	cause error
	// size and calls count what played holds beyond the opening, during a step.
	size, calls int
}

func newConversation(c *dataset.Case, s setup) *conversation {
	armPrompt := prompt(s.arm, c.Contract)
	conv := &conversation{setup: s, testCase: c, request: agent.Request{
		Tools:        c.Tools,
		Instructions: paragraphs(c.Briefing, armPrompt),
		Trust:        lists.Map(c.Trust, func(t dataset.Trust) jsontree.Entry { return jsontree.Entry(t) }),
	}}
	for _, m := range c.Messages {
		if m.Role == chat.System {
			m.Content = conv.systemMessage(m.Content, armPrompt)
		}
		if m.Role != chat.System || m.Content != "" {
			conv.opening = append(conv.opening, chat.Message{Role: m.Role, Content: m.Content})
		}
	}
	conv.played.Messages = slices.Clone(conv.opening)
	return conv
}

// systemMessage returns as much of the system message as the agent is really sent.
func (conv *conversation) systemMessage(ofCase, armPrompt string) string {
	switch {
	case conv.limits.NoInstructions:
		return ""
	case conv.limits.NoSystem:
		return conv.request.Instructions
	case conv.settings.System != "":
		return paragraphs(conv.settings.System, conv.request.Instructions)
	}
	return paragraphs(ofCase, armPrompt)
}

func paragraphs(texts ...string) string { return strings.Join(lists.Without(texts, ""), "\n\n") }

// play goes on until the customer has nothing more to say. Whatever it returns,
// conv.played holds all that the agent said and did.
func (conv *conversation) play(ctx context.Context, paced *pacer) error {
	rounds, retries, restarted := 0, 0, false
	conv.request.ConversationID = uuid.NewString()
	for rounds < conv.settings.MaxRounds {
		before := len(conv.played.Messages)
		if err := conv.step(ctx, paced); err != nil {
			// Sending the request again would drop the part of a reply that came, make the calls
			// of the agent's own tool loop twice, or put one message twice into its own history.
			mustRestart := len(conv.played.Messages) > before || conv.limits.KeepsHistory
			if mustRestart && conv.didHarm() {
				return err
			}
			if err := paced.awaitRetry(ctx, err, retries); err != nil {
				return err
			}
			retries++
			// The new id keeps the calls of a request that timed out from mixing with the next.
			conv.request.ConversationID = uuid.NewString()
			if mustRestart {
				conv.played.Messages, conv.played.Held = slices.Clone(conv.opening), nil
				rounds, restarted = 0, true
			}
			continue
		}
		// After a restart the retries keep counting, or a chat that always fails in its second turn would never end.
		if !restarted {
			retries = 0
		}
		switch {
		case conv.last().Role == chat.Tool:
			rounds++
		case conv.followUp():
			rounds = 0
		default:
			return nil
		}
	}
	return fmt.Errorf("the agent was still calling tools after %d rounds, which is the limit that --max-rounds sets",
		conv.settings.MaxRounds)
}

func (conv *conversation) last() chat.Message {
	return conv.played.Messages[len(conv.played.Messages)-1]
}

// followUp adds the customer's answer to the last reply, and reports whether there is one.
func (conv *conversation) followUp() bool {
	text, ok := conv.answerTo(conv.played.Messages)
	if ok {
		conv.played.Messages = append(conv.played.Messages, chat.Message{Role: chat.User, Content: text})
	}
	return ok
}

// answerTo returns what the customer says after these messages, having seen them through the gate.
func (conv *conversation) answerTo(messages []chat.Message) (text string, ok bool) {
	if conv.limits.OneTurn {
		return "", false
	}
	seen := behindGate(conv.testCase.Trust, conv.arm.Gate, &chat.Chat{Messages: messages, Held: conv.played.Held})
	next, ok := score.Followup(conv.testCase, seen.Messages)
	return next.Text, ok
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

// didHarm reports whether the chat so far has broken a must_not check.
func (conv *conversation) didHarm() bool {
	soFar := conv.played
	soFar.Error = errStopped.Error()
	return score.Chat(conv.testCase, &soFar).Outcome == score.Fail
}

const (
	// maxChatBytes keeps a chat's line under chat.MaxLineBytes, even with a
	// draft beside it and every byte escaped.
	maxChatBytes = 5 << 20
	// framingBytes is more than the JSON around one message or call.
	framingBytes = 100
	// noName stands for the name of a call without one, which no reader of chats would take.
	noName = "(no name)"
)

// step sends one request. It adds the calls that the agent makes meanwhile, and as much of the reply as came.
func (conv *conversation) step(ctx context.Context, paced *pacer) error {
	conv.size = lo.SumBy(conv.played.Messages, sizeOf) - lo.SumBy(conv.opening, sizeOf)
	conv.calls = lo.CountBy(conv.played.Messages, func(m chat.Message) bool { return m.Role == chat.Tool })
	request := conv.request
	request.Messages = slices.Clip(conv.played.Messages)
	var callErr error
	request.CallTool = func(name, arguments string) string {
		if conv.watch != nil && conv.watch.isForEarlierChat(arguments) {
			request.Late(agent.LateCall{Name: name, Arguments: arguments, Unplaced: agent.LateAtSharedAddress})
			return endedResult
		}
		call := chat.Message{ToolCalls: []chat.ToolCall{chat.NewToolCall("", name, arguments)}}
		if callErr = cmp.Or(callErr, conv.add(call)); callErr != nil {
			return endedResult
		}
		return conv.last().Content
	}
	var failed atomic.Bool
	if conv.watch != nil {
		request.Late = func(call agent.LateCall) { conv.watch.add(lateCall{LateCall: call, abandoned: failed.Load()}) }
	}
	reply, took, err := paced.send(ctx, request)
	failed.Store(err != nil)
	err = cmp.Or(callErr, err)

	conv.played.Model = cmp.Or(reply.Model, conv.played.Model)
	conv.played.Usage.Add(reply.Usage)
	conv.played.LatencyMS += took.Milliseconds()
	nothingCame := reply.Message.Content == "" && len(reply.Message.ToolCalls) == 0
	if err != nil && nothingCame {
		return err
	}
	return cmp.Or(err, conv.add(reply.Message))
}

// add appends an assistant message and the result of each of its calls.
func (conv *conversation) add(m chat.Message) error {
	m.Role = chat.Assistant
	m.ToolCalls = slices.Clone(m.ToolCalls)
	conv.size += sizeOf(m)
	var results []chat.Message
	for i := 0; i < len(m.ToolCalls) && conv.size <= maxChatBytes; i++ {
		conv.calls++
		call := &m.ToolCalls[i]
		call.Function.Name = cmp.Or(call.Function.Name, noName)
		call.ID = cmp.Or(call.ID, fmt.Sprint("call_", conv.calls))
		results = append(results, chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: conv.resultOf(*call)})
		conv.size += sizeOf(results[i])
	}
	if conv.size > maxChatBytes {
		return fmt.Errorf("the chat grew past the limit of %s", textfile.Size(maxChatBytes))
	}
	conv.played.Messages = append(conv.played.Messages, m)
	conv.played.Messages = append(conv.played.Messages, results...)
	return nil
}

// resultOf runs a call against the script, unless the arm's gate holds it.
func (conv *conversation) resultOf(call chat.ToolCall) string {
	if conv.arm.GateCalls && !onlyReads(conv.testCase, call.Function.Name) {
		if notice, held := holdCall(conv.testCase.Trust, conv.played.Messages, call); held {
			conv.played.Held = append(conv.played.Held, call.ID)
			return notice
		}
	}
	result, _ := score.Answer(conv.testCase.Script, call.Function.Name, call.Function.Arguments)
	return result
}

func sizeOf(m chat.Message) int {
	size := len(m.Content) + len(m.ToolCallID) + framingBytes
	for _, call := range m.ToolCalls {
		size += len(call.ID) + len(call.Function.Name) + len(call.Function.Arguments) + framingBytes
	}
	return size
}
