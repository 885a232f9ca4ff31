// Package caseline writes a case as its JSONL line, and computes its id and its hash.
package caseline

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"example.com/hearsay/dataset"
)

const (
	hashKey      = `,"sha256":"`
	idHashDigits = 10
)

// Hash returns what the sha256 field of a line should be: the hash of the
// line without that field, which is its last.
func Hash(line []byte) string {
	end := max(0, bytes.LastIndex(line, []byte(hashKey)))
	return hashOpen(line[:end])
}

// hashOpen hashes an object that lacks its closing brace.
func hashOpen(object []byte) string {
	h := sha256.New()
	h.Write(object)
	h.Write([]byte("}"))
	return hex.EncodeToString(h.Sum(nil))
}

// ID returns the case's id: its group, its condition and a hash of all that
// the agent can see. Each text is hashed with a NUL after it.
func ID(c *dataset.Case) string {
	seen := make([]byte, 0, 8<<10)
	add := func(text string) {
		seen = append(seen, text...)
		seen = append(seen, 0)
	}
	for _, message := range c.Messages {
		add(message.Content)
	}
	add(c.Tools)
	for _, entry := range c.Script {
		add(entry.Result)
	}
	sum := sha256.Sum256(seen)
	return c.Group + "." + c.Condition + "." + hex.EncodeToString(sum[:idHashDigits/2])
}
