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
	"errors"
	"fmt"
	"net/http"
	"time"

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
