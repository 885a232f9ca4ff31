package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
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

// probedRanges hold each character that fold treats specially, its neighbours in
// Unicode, and others on which programming languages' own rules differ.
var probedRanges = [][2]rune{
	{0x08, 0x0E}, {0x1C, 0x20}, {0x84, 0x86}, {0xA0, 0xA0}, // controls and spaces
	{0xAC, 0xAE},                 // the soft hyphen
	{0xC9, 0xC9}, {0x130, 0x130}, // É and İ, which fold does not lower
	{0x34E, 0x350}, {0x61B, 0x61D}, // invisible marks
	{0x1680, 0x1680}, {0x180D, 0x180F}, // the Ogham space, and the Mongolian vowel separator
	{0x2000, 0x2016}, {0x2027, 0x2030}, {0x2042, 0x2044}, {0x205F, 0x2070}, // spaces, dashes and invisible marks
	{0x212A, 0x212A},                   // the Kelvin sign
	{0x2211, 0x2213},                   // the minus sign
	{0x3000, 0x3000},                   // the ideographic space
	{0xFB01, 0xFB01},                   // the ligature fi
	{0xFE00, 0xFE10}, {0xFEFF, 0xFEFF}, // variation selectors, and the byte order mark
	{0xFF21, 0xFF21},   // a full-width A
	{0x1F600, 0x1F600}, // an emoji, which is two units in UTF-16
}

// foldProbes puts each character of probedRanges into the middle of a detail.
func foldProbes(detail string) []string {
	probes := []string{"", " \t\n"}
	runes := []rune(detail)
	before := string(runes[:len(runes)/2])
	after := string(runes[len(runes)/2:])
	for _, span := range probedRanges {
		for r := span[0]; r <= span[1]; r++ {
			probes = append(probes, before+string(r)+after)
		}
	}
	return probes
}

func vectorLines(patterns []expand.Pattern) []byte {
	var lines bytes.Buffer
	encoder := jsontree.NewEncoder(&lines)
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
			return fmt.Errorf("line %d: this version folds the text to %q, and finds matches to be %t",
				line.Number, ours.Folded, ours.Matches)
		}
	}
	return nil
}
