// Package caseline writes a case as its JSONL line, and computes its id and its hash.
package caseline

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/jsonstring"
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

// An Encoder collects the lines of cases. The zero Encoder is ready for use.
type Encoder struct {
	// Lines holds what has been encoded. Cut it short to reuse its memory.
	Lines []byte
}

// Encode sets c.SHA256 and appends the case's line, with its line end, to
// Lines. It returns that line without its end.
func (e *Encoder) Encode(c *dataset.Case) []byte {
	start := len(e.Lines)
	buffer := bytes.NewBuffer(e.Lines)
	c.SHA256 = ""
	_ = jsonstring.NewEncoder(buffer).Encode(c) // a case holds nothing that can fail to encode

	unhashed := bytes.TrimSuffix(buffer.Bytes(), []byte(hashKey+lineEnd))
	c.SHA256 = hashOpen(unhashed[start:])
	e.Lines = append(unhashed, hashKey+c.SHA256+lineEnd...)
	return e.Lines[start : len(e.Lines)-1]
}

// lineEnd follows the hash, which is a line's last field.
const lineEnd = "\"}\n"
