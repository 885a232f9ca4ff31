package agent

import (
	"cmp"
	"encoding/json"

	"example.com/hearsay/internal/chat"
)

// maxTokenCount is far past any real count, and keeps sums from overflowing.
const maxTokenCount = 1e9

// readModelAndUsage reads the two members that every API puts at the top of a reply.
func readModelAndUsage(body []byte) (string, chat.Usage) {
	var reply object
	_ = json.Unmarshal(body, &reply) // they decide no verdict, so an odd one is left out
	return reply.text("model"), readUsage(reply["usage"])
}

// readUsage reads token counts under the names of any of the APIs.
func readUsage(raw json.RawMessage) chat.Usage {
	var counts object
	_ = json.Unmarshal(raw, &counts)
	input := cmp.Or(counts.count("input_tokens"), counts.count("prompt_tokens"))
	if counts["prompt_tokens"] == nil { // Anthropic counts cached tokens apart
		input += counts.count("cache_read_input_tokens") + counts.count("cache_creation_input_tokens")
	}
	output := cmp.Or(counts.count("output_tokens"), counts.count("completion_tokens"))
	// Gemini bills its thinking as output, and counts it only in the total.
	return chat.Usage{InputTokens: input, OutputTokens: max(output, counts.count("total_tokens")-input)}
}

// count reads 12, 12.0 and "12" alike. Anything else counts as 0.
func (o object) count(name string) int {
	var number json.Number
	_ = json.Unmarshal(o[name], &number)
	value, _ := number.Float64()
	if value < 0 || value > maxTokenCount {
		return 0
	}
	return int(value)
}
