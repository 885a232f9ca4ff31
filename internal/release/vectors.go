package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"example.com/hearsay/internal/expand"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsonstring"
	"example.com/hearsay/internal/textfile"
)

// A vector is one line of vectors.jsonl: what any port of fold and the patterns has to give.
type vector struct {
	Text    string `json:"text"`
	Folded  string `json:"folded"`
	Pattern string `json:"pattern"`
	Matches bool   `json:"matches"`
}

func newVector(text, pattern string) (vector, error) {
	re, err := fold.Compile(pattern)
	if err != nil {
		return vector{}, err
	}
	folded := fold.Text(text)
	return vector{text, folded, pattern, re.MatchString(folded)}, nil
}

func vectorLines(patterns []expand.Pattern) []byte {
	var lines bytes.Buffer
	encoder := jsonstring.NewEncoder(&lines)
	for _, p := range patterns {
		for _, text := range p.Detail.Spellings() {
			// The invariants have compiled the pattern, and a vector always encodes.
			v, _ := newVector(text, p.Pattern)
			_ = encoder.Encode(v)
		}
	}
	return lines.Bytes()
}

func verifyVectors(r io.Reader) error {
	for line, err := range textfile.Lines(r, textfile.MaxCaseBytes) {
		if err != nil {
			return err
		}
		var stored vector
		if err := json.Unmarshal(line.Text, &stored); err != nil {
			return fmt.Errorf("line %d is not a vector: %w", line.Number, err)
		}
		ours, err := newVector(stored.Text, stored.Pattern)
		if err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
		if ours != stored {
			return fmt.Errorf("line %d: this version folds the text to %q, and finds matches to be %t", line.Number, ours.Folded, ours.Matches)
		}
	}
	return nil
}
