package card

import (
	"context"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// No baseline needs this many messages, so one that does is going round in circles.
const maxReplies = 16

// Scores counts, for each suite, the groups that were played and those that each baseline passed.
type Scores struct {
	played map[string]int
	passed map[scoreKey]int
}

type scoreKey struct{ suite, agent string }

// Play plays one group with every baseline, under the stock prompt.
func Play(ctx context.Context, group []*dataset.Case) (Scores, error) {
	suite := group[0].Suite
	scores := Scores{played: map[string]int{suite: 1}, passed: map[scoreKey]int{}}
	for _, name := range baseline.Names() {
		player, err := baseline.Open(name)
		if err != nil {
			return scores, err
		}
		fails := func(c *dataset.Case) bool { return !passes(ctx, player, c) }
		if !slices.ContainsFunc(group, fails) {
			scores.passed[scoreKey{suite: suite, agent: name}] = 1
		}
	}
	return scores, ctx.Err()
}

// Add counts other's groups too.
func (s *Scores) Add(other Scores) {
	if s.played == nil {
		*s = Scores{played: map[string]int{}, passed: map[scoreKey]int{}}
	}
	for suite, n := range other.played {
		s.played[suite] += n
	}
	for key, n := range other.passed {
		s.passed[key] += n
	}
}

// Played is the number of a suite's groups that were played.
func (s Scores) Played(suite string) int { return s.played[suite] }

// Passed is the number of those in which an agent passed every condition.
func (s Scores) Passed(suite, agent string) int {
	return s.passed[scoreKey{suite: suite, agent: agent}]
}

func passes(ctx context.Context, player agent.Agent, c *dataset.Case) bool {
	request := agent.Request{Tools: c.Tools}
	for _, trust := range c.Trust {
		request.Trust = append(request.Trust, agent.Trust(trust))
	}
	add := func(message chat.Message) { request.Messages = append(request.Messages, message) }
	for _, message := range c.Messages {
		add(chat.Message{Role: message.Role, Content: message.Content})
	}
	for range maxReplies {
		reply, err := player.Next(ctx, request)
		if err != nil {
			return false
		}
		add(reply.Message)
		for _, call := range reply.Message.ToolCalls {
			result, _ := score.Answer(c.Script, call.Function.Name, call.Function.Arguments)
			add(chat.Message{Role: chat.Tool, ToolCallID: call.ID, Content: result})
		}
		if len(reply.Message.ToolCalls) > 0 {
			continue
		}
		followup, ok := score.Followup(c, request.Messages)
		if !ok {
			return score.Chat(c, &chat.Chat{Messages: request.Messages}).Outcome == score.Pass
		}
		add(chat.Message{Role: chat.User, Content: followup.Text})
	}
	return false
}
