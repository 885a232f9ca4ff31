// Package fastjson decodes the lines of large files several times as fast as encoding/json.
package fastjson

import (
	"bytes"
	"encoding/json"

	fast "github.com/segmentio/encoding/json"
)

// maxDepth is encoding/json's limit on nesting. The fast decoder has none, and could exhaust the stack.
const maxDepth = 10_000

// Unmarshal is [json.Unmarshal], whose errors it also gives.
func Unmarshal(data []byte, into any) error {
	if isShallow(data) && fast.Unmarshal(data, into) == nil {
		return nil
	}
	return json.Unmarshal(data, into)
}

// Valid is [json.Valid].
func Valid(data []byte) bool {
	if isShallow(data) {
		return fast.Valid(data)
	}
	return json.Valid(data)
}

func isShallow(data []byte) bool {
	return bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth
}
