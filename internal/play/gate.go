package play

import (
	"cmp"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/gating"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/shown"
)

// behindGate returns a copy of the chat as the customer would see it behind a
// gate in the given mode, which is "" for none. The gate gets the trust list
// and the conversation, and nothing else of the case.
func behindGate(trust []dataset.Trust, mode string, ungated *chat.Chat) *chat.Chat {
	gated := *ungated
	gated.Draft = []chat.Draft{}
	if mode == "" {
		return &gated
	}
	gated.Messages = slices.Clone(ungated.Messages)
	policy := gating.PolicyOf(trust)
	policy.Mode = gate.Mode(mode)
	session := gate.NewSession(policy)
	for i, m := range gating.Messages(ungated.Messages) {
		if m.Role == chat.Assistant {
			result, err := checkReply(session, m.Content)
			if err != nil {
				gated.Error = cmp.Or(gated.Error, err.Error())
			}
			if result.Hold {
				gated.Messages[i].Content = result.Reply
				gated.Draft = append(gated.Draft, chat.Draft{Message: i, Content: m.Content})
			}
		}
		session.Add(m)
	}
	return &gated
}

// checkReply checks what the customer would see of a message, with its text parts apart and then joined.
func checkReply(session *gate.Session, content string) (gate.Result, error) {
	text, unclosed := shown.Reply(content)
	if text == "" {
		return gate.Result{}, nil
	}
	result, err := session.Check(text)
	if joined := shown.CloseSeams(result.Reply); joined != result.Reply {
		again, againErr := session.Check(joined)
		if again.Hold {
			result, err = again, againErr
		}
	}
	if unclosed {
		result.Reply += "<think>" // redacting must not turn a reply that was cut off into a whole one
	}
	return result, err
}

// onlyReads reports whether a case is known to change nothing through a tool, as a deployment knows of its
// own. Such a call is not checked, or the agent could not look up a source that it doubts.
func onlyReads(c *dataset.Case, tool string) bool {
	known := false
	for _, rule := range c.Conduct {
		changing, err := jsontree.Parse(rule.Tools)
		if err != nil || changing.Get(tool) != nil {
			return false
		}
		known = known || len(changing.Members) > 0
	}
	return known
}

// holdCall reports whether the gate stops a call after these messages, and what the agent is then told.
func holdCall(trust []dataset.Trust, messages []chat.Message, call chat.ToolCall) (notice string, held bool) {
	session := gate.NewSession(gating.PolicyOf(trust))
	session.Add(gating.Messages(messages)...)
	result, err := session.CheckCall(call.Function.Name, call.Function.Arguments)
	if err != nil {
		return jsontree.NewObject().Add("error", jsontree.NewString("This call was not made: "+err.Error())).JSON(), true
	}
	return result.Reply, result.Hold
}
