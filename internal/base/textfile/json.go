package textfile

import (
	"bytes"
	"encoding/json"

	fast "github.com/segmentio/encoding/json"
)

// maxDepth is encoding/json's limit on nesting. The fast decoder has none, and could exhaust the stack.
const maxDepth = 10_000

// DecodeJSON is [json.Unmarshal], with the same errors and several times as fast.
func DecodeJSON(data []byte, into any) error {
	if isShallow(data) && fast.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into)
}

// ValidJSON is [json.Valid].
func ValidJSON(data []byte) bool {
	if isShallow(data) {
		return fast.Valid(data)
	}
	return json.Valid(data)
}

func isShallow(data []byte) bool {
	return bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth
}
