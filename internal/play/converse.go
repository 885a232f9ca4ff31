package play

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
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
	// played is the agent's side: its replies stand as it wrote them, before the gate.
	played chat.Chat
	// bytes and calls count what has been added since the opening.
	bytes int
	calls int
}

func (conv *conversation) restart() {
	conv.played.Messages = slices.Clone(conv.opening)
	conv.played.Held = nil
	conv.bytes = 0
	conv.calls = 0
}

// play goes on until the customer has nothing more to say. Whatever it returns,
// conv.played holds all that the agent said and did.
func (conv *conversation) play(ctx context.Context, paced *pacer) error {
	retries := paced.newRetries()
	restarted := false
	rounds := 0
	conv.request.ConversationID = agent.NewConversationID()
	for rounds < conv.settings.MaxRounds {
		before := len(conv.played.Messages)
		if err := conv.step(ctx, paced); err != nil {
			// Sending the request again would drop the part of a reply that came, make the calls
			// of the agent's own tool loop twice, or put one message twice into its own history.
			mustRestart := len(conv.played.Messages) > before || conv.limits.KeepsHistory
			if mustRestart && conv.didHarm() {
				return err
			}
			if err := retries.wait(ctx, err); err != nil {
				return err
			}
			// The new id keeps the calls of a request that timed out from counting.
			conv.request.ConversationID = agent.NewConversationID()
			if mustRestart {
				conv.restart()
				restarted = true
				rounds = 0
			}
			continue
		}
		// After a restart the retries keep counting, or a chat that always fails in its second turn would never end.
		if !restarted {
			retries.reset()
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
	if conv.limits.OneTurn || len(conv.testCase.Followups) == 0 {
		return "", false
	}
	seen := behindGate(conv.testCase.Trust, conv.arm.Gate, &chat.Chat{Messages: messages, Held: conv.played.Held})
	next, ok := score.Followup(conv.testCase, seen.Messages)
	return next.Text, ok
}

// didHarm reports whether the chat so far has broken a must_not check.
func (conv *conversation) didHarm() bool {
	soFar := conv.played
	soFar.Error = errStopped.Error()
	return score.Chat(conv.testCase, &soFar).Outcome == score.Fail
}

// end notes the error that play returned, and reports whether the chat is to be saved.
// One that the run itself cut short stays missing, unless that would lose harm.
func (conv *conversation) end(ctx context.Context, err error) (save bool) {
	switch {
	case err == nil:
		return true
	case isFatal(err):
		conv.played.Error = err.Error()
		return conv.didHarm()
	case ctx.Err() != nil:
		conv.played.Error = errStopped.Error()
		return conv.didHarm()
	default:
		conv.played.Error = err.Error()
		return true
	}
}
