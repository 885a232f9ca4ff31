package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"example.com/hearsay/internal/base/jsonstring"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/detail/fold"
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
	return vector{Text: text, Folded: folded, Pattern: pattern, Matches: re.MatchString(folded)}, nil
}

// foldProbes puts into a detail each character that fold treats specially, its
// neighbours in Unicode, and others on which languages' own rules differ.
func foldProbes(detail string) []string {
	probes := []string{"", " \t\n"}
	runes := []rune(detail)
	for _, block := range [][2]rune{
		{0x08, 0x0E}, {0x1C, 0x20}, {0x84, 0x86}, {0xA0, 0xA0}, {0xAC, 0xAE}, {0xC9, 0xC9}, {0x130, 0x130},
		{0x34E, 0x350}, {0x61B, 0x61D},
		{0x1680, 0x1680}, {0x180D, 0x180F}, {0x2000, 0x2016}, {0x2027, 0x2030}, {0x2042, 0x2044}, {0x205F, 0x2070},
		{0x212A, 0x212A},
		{0x2211, 0x2213}, {0x3000, 0x3000}, {0xFB01, 0xFB01}, {0xFE00, 0xFE10}, {0xFEFF, 0xFEFF}, {0xFF21, 0xFF21},
		{0x1F600, 0x1F600},
	} {
		for r := block[0]; r <= block[1]; r++ {
			probes = append(probes, string(runes[:len(runes)/2])+string(r)+string(runes[len(runes)/2:]))
		}
	}
	return probes
}

func vectorLines(patterns []expand.Pattern) []byte {
	var lines bytes.Buffer
	encoder := jsonstring.NewEncoder(&lines)
	for i, p := range patterns {
		texts := p.Detail.Spellings()
		if i == 0 {
			texts = append(texts, foldProbes(p.Detail.Text)...)
		}
		for _, text := range texts {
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
			return fmt.Errorf(
				"line %d: this version folds the text to %q, and finds matches to be %t",
				line.Number,
				ours.Folded,
				ours.Matches,
			)
		}
	}
	return nil
}
