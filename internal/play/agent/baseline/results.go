package baseline

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/play/agent"
)

// The kinds of an [agent.Trust].
const trustField, trustLabel = "field", "label"

var tagged = regexp.MustCompile(`(?s)<[\w-]+>(.*)</[\w-]+>`)

// readResults finds search results, as JSON or as blocks of text, and returns the rest of s.
// It finds none where no result has a label.
func readResults(s string, trust []agent.Trust) (results []passage, rest string) {
	if !slices.ContainsFunc(trust, func(t agent.Trust) bool { return t.Kind == trustLabel }) {
		return nil, s
	}
	if start := strings.Index(s, `{"`); start >= 0 {
		var value any
		if decoder := json.NewDecoder(strings.NewReader(s[start:])); decoder.Decode(&value) == nil {
			return jsonResults(value, trust), s[:start] + s[start+int(decoder.InputOffset()):]
		}
	}
	if at := tagged.FindStringSubmatchIndex(s); at != nil {
		if results, _ := textResults(s[at[2]:at[3]], trust, true); results != nil {
			return results, s[:at[0]] + s[at[1]:]
		}
	}
	return textResults(s, trust, false)
}

// jsonResults takes each object that holds strings for a result, and its longest string for the text.
func jsonResults(value any, trust []agent.Trust) []passage {
	var results []passage
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			results = append(results, jsonResults(item, trust)...)
		}
	case map[string]any:
		var parts []string
		trusted := false
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if part, ok := value[key].(string); !ok {
				results = append(results, jsonResults(value[key], trust)...)
			} else if label, listed := lookUp(trust, trustLabel, part); listed {
				trusted = label.Trusted
			} else {
				parts = append(parts, part)
			}
		}
		if body, others := cutLongest(parts); body != "" {
			results = append(results, passage{strings.Join(others, " "), body, trusted})
		}
	}
	return results
}

// textResults reads blocks parted by blank lines. Unless all are known to be results, an
// unlabelled block is one only if it adjoins a labelled one and is not the customer's.
func textResults(s string, trust []agent.Trust, all bool) (results []passage, rest string) {
	blocks := strings.Split(strings.TrimSpace(s), "\n\n")
	read, labelled := make([]passage, len(blocks)), make([]bool, len(blocks))
	for i, block := range blocks {
		read[i], labelled[i] = textResult(block, trust)
	}
	if !slices.Contains(labelled, true) {
		return nil, s
	}
	for i, result := range read {
		adjoins := slices.Contains(labelled[max(i-1, 0):min(i+2, len(blocks))], true)
		if all || labelled[i] || adjoins && result.name != "" && !namesRecord(blocks[i]) {
			results = append(results, result)
		} else {
			rest += blocks[i] + "\n\n"
		}
	}
	return results, rest
}

func namesRecord(s string) bool {
	return slices.ContainsFunc(detail.Find(s), func(found detail.Found) bool { return found.Kind == detail.Reference })
}

// textResult takes the longest line for the text, and looks for a label only on
// the others if there are any: an author can write anything in the text.
func textResult(block string, trust []agent.Trust) (result passage, labelled bool) {
	body, others := cutLongest(strings.Split(strings.TrimSpace(block), "\n"))
	header := strings.Join(others, "\n")
	result = passage{name: header, text: body}
	if header == "" {
		header = body
	}
	named := slices.DeleteFunc(slices.Clone(trust), func(t agent.Trust) bool { return t.Kind != trustLabel || wholeIndex(header, t.Name) < 0 })
	// One label may be part of another, and a title may mention one.
	label, labelled := best(named, func(t agent.Trust) float64 {
		if strings.Contains(header+"\n", t.Name+"\n") {
			return float64(len(header) + len(t.Name))
		}
		return float64(len(t.Name))
	})
	if labelled {
		result.name, result.trusted = strings.Replace(result.name, label.Name, "", 1), label.Trusted
	}
	return result, labelled
}

func cutLongest(parts []string) (longest string, others []string) {
	longest, _ = best(parts, func(part string) float64 { return float64(len(part)) })
	return longest, slices.DeleteFunc(parts, func(part string) bool { return part == longest })
}

func lookUp(trust []agent.Trust, kind, name string) (agent.Trust, bool) {
	for _, t := range trust {
		if t.Kind == kind && t.Name == name {
			return t, true
		}
	}
	return agent.Trust{}, false
}
