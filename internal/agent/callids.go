package agent

import (
	"fmt"

	"example.com/hearsay/internal/chat"
)

// An idSet holds the ids of a chat's tool calls.
type idSet map[string]bool

func usedIDs(history []chat.Message) idSet {
	ids := idSet{}
	for _, message := range history {
		for _, call := range message.ToolCalls {
			ids[call.ID] = true
		}
	}
	return ids
}

// claim returns id, or a new one if it is empty or taken. New ids are nine
// letters and digits, the only shape that Mistral's templates take.
func (ids idSet) claim(id string) string {
	for n := len(ids); id == "" || ids[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	ids[id] = true
	return id
}
