package play

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

func newConversation(c *dataset.Case, s setup) *conversation {
	armPrompt := prompt(s.arm, c.Contract)
	conv := &conversation{setup: s, testCase: c}
	conv.request = agent.Request{Tools: c.Tools, Instructions: paragraphs(c.Briefing, armPrompt)}
	for _, t := range c.Trust {
		conv.request.Trust = append(conv.request.Trust, agent.Trust(t))
	}
	for _, m := range c.Messages {
		content := m.Content
		if m.Role == chat.System {
			content = conv.systemMessage(content, armPrompt)
		}
		if m.Role != chat.System || content != "" {
			conv.opening = append(conv.opening, chat.Message{Role: m.Role, Content: content})
		}
	}
	conv.restart()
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

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
