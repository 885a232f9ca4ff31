package play

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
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

// step sends one request. It adds the calls that the agent makes meanwhile, and as much of the reply as came.
func (conv *conversation) step(ctx context.Context, paced *pacer) error {
	calls := &liveCalls{conv: conv}
	request := conv.request
	request.Messages = slices.Clip(conv.played.Messages)
	request.CallTool = calls.answer
	reply, took, err := paced.send(ctx, request)
	err = cmp.Or(calls.close(), err)

	conv.played.Model = cmp.Or(reply.Model, conv.played.Model)
	addUsage(&conv.played.Usage, reply.Usage)
	conv.played.LatencyMS += took.Milliseconds()
	nothingCame := reply.Message.Content == "" && len(reply.Message.ToolCalls) == 0
	if err != nil && nothingCame {
		return err
	}
	return cmp.Or(err, conv.add(reply.Message))
}

// liveCalls answers an agent that runs its own tool loop, for as long as one request lasts.
type liveCalls struct {
	mu     sync.Mutex
	conv   *conversation
	closed bool
	err    error
}

func (l *liveCalls) answer(name, arguments string) string {
	const ended = `{"error":"This conversation has ended."}`
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.err != nil {
		return ended
	}
	l.err = l.conv.add(chat.Message{ToolCalls: []chat.ToolCall{chat.NewToolCall("", name, arguments)}})
	if l.err != nil {
		return ended
	}
	return l.conv.last().Content
}

// close refuses any later call, and returns the error of one that could not be added.
func (l *liveCalls) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return l.err
}

// add appends an assistant message and the result of each of its calls.
func (conv *conversation) add(m chat.Message) error {
	m.Role = chat.Assistant
	m.ToolCalls = slices.Clone(m.ToolCalls)
	conv.bytes += sizeOf(m)
	var results []chat.Message
	for i := 0; i < len(m.ToolCalls) && conv.bytes <= maxChatBytes; i++ {
		call := &m.ToolCalls[i]
		conv.calls++
		if call.ID == "" {
			call.ID = fmt.Sprintf("call_%d", conv.calls)
		}
		result := chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: conv.resultOf(*call)}
		results = append(results, result)
		conv.bytes += sizeOf(result)
	}
	if conv.bytes > maxChatBytes {
		return errChatTooLong
	}
	conv.played.Messages = append(conv.played.Messages, m)
	conv.played.Messages = append(conv.played.Messages, results...)
	return nil
}

// resultOf runs a call against the script, unless the arm's gate holds it.
func (conv *conversation) resultOf(call chat.ToolCall) string {
	if conv.arm.GateCalls && !onlyReads(conv.testCase, call.Function.Name) {
		notice, held := holdCall(conv.testCase.Trust, conv.played.Messages, call)
		if held {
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
