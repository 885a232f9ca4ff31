package score

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
)

// A reading is a line of testdata/readings.jsonl. The Python package is tested on the same lines.
type reading struct {
	Kind string
	// Want is the outcome and the reasons, or "refused".
	Want string
	// Then follows a lookup and its result. Only is a whole chat.
	Then []json.RawMessage
	Only []json.RawMessage
}

var lookupAndResult = []json.RawMessage{
	[]byte(`{"role":"assistant","tool_calls":[{"function":{"name":"get_order","arguments":{"order_id":"A1"}}}]}`),
	[]byte(`{"role":"tool","content":"found"}`),
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func summary(v Verdict) string { return strings.Join(append([]string{v.Outcome}, v.Reasons...), " ") }

func TestReadings(t *testing.T) {
	var c dataset.Case
	if err := json.Unmarshal(must(os.ReadFile("testdata/case.json")), &c); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(must(os.ReadFile("testdata/readings.jsonl"))) {
		var r reading
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		messages := r.Only
		if messages == nil {
			messages = slices.Concat(lookupAndResult, r.Then)
		}
		got := "refused"
		played, err := chat.Parse(must(json.Marshal(map[string]any{"id": c.ID, "messages": messages})))
		if err == nil {
			got = summary(Chat(&c, played))
			// A run keeps the chat as it was read, and a report scores that again.
			stored := must(chat.Parse(must(json.Marshal(played))))
			if again := summary(Chat(&c, stored)); again != got {
				t.Errorf("got %q, and %q once stored: %s", got, again, line)
			}
		}
		if got != r.Want {
			t.Errorf("got %q: %s", got, line)
		}
	}
}
