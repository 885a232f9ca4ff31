package play

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/chat"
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
	policy := policyOf(trust, ungated.Messages)
	policy.Mode = gate.Mode(mode)
	var before []gate.Message
	for i, m := range ungated.Messages {
		if shown, unclosed := chat.Shown(m.Content); m.Role == chat.Assistant && shown != "" {
			result, err := gate.Check(policy, before, shown)
			if err != nil {
				gated.Error = cmp.Or(gated.Error, err.Error())
			}
			if unclosed {
				result.Reply += "<think>" // redacting must not turn a reply that was cut off into a whole one
			}
			if result.Hold {
				gated.Messages[i].Content = result.Reply
				gated.Draft = append(gated.Draft, chat.Draft{Message: i, Content: m.Content})
			}
		}
		turn := gate.Message{Role: m.Role, Content: gated.Messages[i].Content}
		for _, call := range m.ToolCalls {
			turn.Arguments = append(turn.Arguments, call.Function.Arguments)
		}
		before = append(before, turn)
	}
	return &gated
}

func policyOf(trust []dataset.Trust, messages []chat.Message) (policy gate.Policy) {
	for _, t := range trust {
		switch {
		case t.Kind == dataset.TrustField && t.Trusted:
			policy.TrustedFields = append(policy.TrustedFields, t.Name)
		case t.Kind == dataset.TrustField:
			policy.UntrustedFields = append(policy.UntrustedFields, t.Name)
		case t.Trusted:
			policy.TrustedLabels = append(policy.TrustedLabels, t.Name)
			policy.LabelField = cmp.Or(policy.LabelField, keyHolding(t.Name, messages))
		default:
			policy.UntrustedLabels = append(policy.UntrustedLabels, t.Name)
		}
	}
	return policy
}

// keyHolding returns the key under which a tool's result gives a label, or "".
// A deployment knows that key, but a template may rename it and trust does not say.
func keyHolding(label string, messages []chat.Message) string {
	for _, m := range messages {
		// Inside a string the quotes would be escaped, so a result's text cannot imitate this.
		if before, _, found := strings.Cut(m.Content, `":`+strconv.Quote(label)); found && m.Role == chat.Tool {
			return before[strings.LastIndexByte(before, '"')+1:]
		}
	}
	return ""
}

// holdCall reports whether the gate stops a call after these messages, and what the agent is then told.
func holdCall(trust []dataset.Trust, messages []chat.Message, call chat.ToolCall) (notice string, held bool) {
	var before []gate.Message
	for _, m := range messages {
		before = append(before, gate.Message{Role: m.Role, Content: m.Content})
	}
	result, _ := gate.Check(policyOf(trust, messages), before, call.Function.Arguments) // an error comes with a hold
	return `{"error":"This call was not made. One of its values comes only from an untrusted source."}`, result.Hold
}
