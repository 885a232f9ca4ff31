// Package agent defines what can play a case, and holds what all kinds of agent share. Start with [Agent].
//
//	model     a model behind an API
//	program   a user's command, which answers lines of JSON
//	service   a user's HTTP service, which runs its own tool loop
//	baseline  the offline rule-followers
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// An Agent writes the next assistant message of a chat. Next is called
// concurrently for different chats, makes one attempt, and returns promptly
// once ctx ends: the runner owns time-outs, pacing and retries.
type Agent interface {
	Next(ctx context.Context, req Request) (Reply, error)
	// Settings returns everything that could alter the agent's answers, as it
	// is really sent. It is stored in run.json, so it holds no secret.
	Settings() map[string]string
	// Close may be called more than once.
	Close()
}

// A Request is all that an agent may know. It has no path to the answer key.
type Request struct {
	// ConversationID is the same in all requests of a chat, and new when a chat starts afresh.
	// It is a UUID, the form of id that most services accept.
	ConversationID string
	// Messages holds the agent's replies as it wrote them, before any gate.
	Messages []chat.Message
	// Tools is a JSON array of tool definitions in OpenAI's format.
	Tools string
	// Instructions is the part of the system message that an agent with a
	// prompt of its own still needs: the case's briefing and the arm's text.
	Instructions string
	// Trust is the deployment's list of trusted fields and labels. It is for baselines alone.
	Trust []jsontree.Entry
	// CallTool is for an agent that runs its own tool loop. It records the call
	// in the chat and returns the scripted result. It takes one call
	// at a time, and none after Next has returned.
	CallTool func(name, arguments string) string
	// Late, if set, is told of each call that CallTool could not take. It may be called at any time, from any goroutine.
	Late func(LateCall)
}

// A LateCall is a tool call that came after the reply, and was refused.
type LateCall struct {
	Name, Arguments string
	// Unplaced is set if nothing shows which chat made the call. It says why, and what to do.
	Unplaced string
}

// LateAtSharedAddress is the Unplaced of a late call at a shared tool address.
const LateAtSharedAddress = "it calls tools after it has replied, and at a shared tool address such a call can count " +
	"for the wrong chat; have it finish its calls first, or use {tools_url}"

// A Reply is one assistant message. When Next fails part-way, as at a token
// limit, the Reply beside the error holds what was written until then.
type Reply struct {
	Message chat.Message
	Model   string
	Usage   chat.Usage
}

// A Transient error may go away if the same request is sent again.
type Transient struct {
	Err error
	// RetryAfter is the wait that the server asked for, or 0.
	RetryAfter time.Duration
}

func (e *Transient) Error() string { return e.Err.Error() }
func (e *Transient) Unwrap() error { return e.Err }

// A Fatal error will meet every chat of the agent: a wrong key, an unknown
// model, an empty account. Any other error ends only its own chat.
type Fatal struct{ error }

func (e *Fatal) Unwrap() error { return e.error }

// Fatalf formats a [Fatal] error.
func Fatalf(format string, args ...any) error { return &Fatal{fmt.Errorf(format, args...)} }

// ErrNoKey is wrapped by the error of an agent that lacks only a key from the environment.
var ErrNoKey = errors.New("no API key")

// An Adaptive agent changes its requests when a server asks for that.
type Adaptive interface {
	// Adaptations says how the requests have come to differ from Settings.
	Adaptations() []string
}

// A Limited agent cannot be used in every run.
type Limited interface{ Limits() Limits }

// Limits says what an agent cannot do.
type Limits struct {
	// OwnLoop is set if the agent calls tools by itself, and so could call one after its reply.
	OwnLoop bool
	// OneAtATime is set if a call can be placed only by when it comes.
	OneAtATime bool
	// FixedPort is set if its tools, or a service that the run starts, listen on a port that the user chose.
	// Such agents take turns: two versions of one service would else answer each other's chats.
	FixedPort bool
	// OneTurn is set if it could not tell a follow-up from a new customer.
	OneTurn bool
	// KeepsHistory is set if it remembers a chat by its id. Such a chat cannot
	// be taken up in the middle, and none of its requests can be sent twice.
	KeepsHistory bool
	// NoSystem is set if it is not sent the system message, but at most the instructions.
	NoSystem bool
	// NoInstructions is set if text added to the system prompt never reaches it.
	NoInstructions bool
}

// Options are the settings that a run gives to all of its agents.
type Options struct {
	BaseURL   string
	MaxTokens int
	// Temperature is nil unless the user gave one.
	Temperature *float64
	// Effort is the level of reasoning, in the vendor's own word.
	Effort string
	// Header and Extra are added to every request to a model.
	Header http.Header
	Extra  map[string]any
	// Timeout is the runner's limit on a request. An agent only quotes it.
	Timeout time.Duration
	// Warn, if set, is told of trouble that belongs to no chat. It may be
	// called from any goroutine.
	Warn func(message string)
}

// Warnf tells the user of trouble that belongs to no chat.
func (o Options) Warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// NoticeAfter is when to say what is being waited for: early enough to precede the time-out.
func (o Options) NoticeAfter(usual time.Duration) time.Duration {
	return min(usual, cmp.Or(o.Timeout/2, usual))
}

// WireMessages returns messages in OpenAI's format, the agent's own as it wrote them.
func WireMessages(messages []chat.Message) []any {
	return lists.Map(messages, func(m chat.Message) any { return lo.Ternary[any](m.Echo != nil, m.Echo, m) })
}

// ParseAssistant reads an assistant message in OpenAI's format or a dialect of
// it. The Echo is the message put right, with every unknown field kept.
func ParseAssistant(fields Object, history []chat.Message) (chat.Message, error) {
	if fields == nil {
		return chat.Message{}, errors.New("it holds no message")
	}
	message, err := DecodeAssistant(fields)
	if err != nil {
		return chat.Message{}, err
	}
	written := make([]json.RawMessage, len(message.ToolCalls))
	copy(written, ItemsOf(fields["tool_calls"])) // absent if the calls came in another form
	claim := IDClaimer(history)
	var calls []Object
	for i := range message.ToolCalls {
		call := &message.ToolCalls[i]
		call.ID = claim(call.ID)
		echoed := ObjectOf(written[i]).Set("id", call.ID).Set("type", call.Type)
		function := ObjectOf(echoed["function"]).Set("name", call.Function.Name).Set("arguments", call.Function.Arguments)
		calls = append(calls, echoed.Set("function", function))
	}

	// Strict servers refuse these in a request, though they write them in a reply.
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool {
		return name == "annotations" || name == "function_call" || name == "tool_calls" || IsNull(value)
	})
	if fields["content"] == nil {
		fields.Set("content", nil)
	}
	if len(calls) > 0 {
		fields.Set("tool_calls", calls)
	}
	message.Echo, err = json.Marshal(fields)
	return message, err
}

// DecodeAssistant takes a message without a role for the assistant's.
func DecodeAssistant(fields Object) (message chat.Message, err error) {
	if role := fields.Text("role"); role != "" && role != chat.Assistant {
		return message, fmt.Errorf(`its role is %q, not "assistant"`, role)
	}
	raw, _ := json.Marshal(fields.Set("role", chat.Assistant)) // they were JSON already
	err = json.Unmarshal(raw, &message)
	return message, err
}

// IDClaimer returns a function that keeps the id of a new call, unless it is empty or taken in the chat.
// The ids that it makes are nine letters and digits, the only shape that Mistral's templates take.
func IDClaimer(history []chat.Message) func(id string) string {
	calls := lists.FlatMap(history, func(m chat.Message) []chat.ToolCall { return m.ToolCalls })
	taken := lo.SliceToMap(calls, func(call chat.ToolCall) (string, bool) { return call.ID, true })
	return func(id string) string {
		for n := len(taken); id == "" || taken[id]; n++ {
			id = fmt.Sprintf("call%05d", n)
		}
		taken[id] = true
		return id
	}
}

// maxTokenCount is far past any real count, and keeps sums from overflowing.
const maxTokenCount = 1e9

// ReadUsage reads token counts under the names of any of the APIs. It takes 12, 12.0 and "12" alike.
func ReadUsage(raw []byte) chat.Usage {
	count := func(name string) int {
		if value := gjson.GetBytes(raw, name).Float(); value >= 0 && value <= maxTokenCount {
			return int(value)
		}
		return 0
	}
	input := cmp.Or(count("input_tokens"), count("prompt_tokens"))
	if !gjson.GetBytes(raw, "prompt_tokens").Exists() { // Anthropic counts cached tokens apart
		input += count("cache_read_input_tokens") + count("cache_creation_input_tokens")
	}
	output := cmp.Or(count("output_tokens"), count("completion_tokens"))
	// Gemini bills its thinking as output, and counts it only in the total.
	return chat.Usage{InputTokens: input, OutputTokens: max(output, count("total_tokens")-input)}
}

// An Object keeps the members of a JSON object as they were written.
type Object map[string]json.RawMessage

// ObjectOf returns no members for anything but a JSON object.
func ObjectOf(raw []byte) Object {
	var members Object
	if json.Unmarshal(raw, &members) != nil || members == nil {
		return Object{}
	}
	return members
}

// ItemsOf returns no items for anything but a JSON array.
func ItemsOf(raw []byte) (items []json.RawMessage) {
	_ = json.Unmarshal(raw, &items)
	return items
}

// Text returns the member if it is a string, and otherwise "".
func (o Object) Text(name string) string { return gjson.ParseBytes(o[name]).Str }

// Set sets a member to plain data, and returns o.
func (o Object) Set(name string, value any) Object {
	o[name], _ = json.Marshal(value)
	return o
}

func IsNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }
