package gate_test

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/gating"
	"example.com/hearsay/internal/jsontree"
)

// TestTraffic measures the gate on your own logs, which are lines of {"messages": [...]}:
//
//	GATE_TRAFFIC=/path/to/chats.jsonl go test ./gate -run Traffic -v
func TestTraffic(t *testing.T) {
	path := os.Getenv("GATE_TRAFFIC")
	if path == "" {
		t.Skip("GATE_TRAFFIC names no file")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m := trafficMeasure{t: t}
	for line := range bytes.Lines(data) {
		var logged struct{ Messages json.RawMessage }
		if err := json.Unmarshal(line, &logged); err != nil {
			t.Fatal(err)
		}
		messages, err := chat.ParseHistory(logged.Messages)
		if err != nil {
			t.Fatal(err)
		}
		m.conversation(gating.Messages(messages))
	}
	t.Logf("every field trusted: %d of %d replies held, and %d of %d calls", m.held, m.replies, m.heldCalls, m.calls)
	t.Logf("no field trusted: %d of %d quoted values missed", m.missed, m.quoted)
	t.Logf("a stream keeps back %.1f bytes on average", float64(m.keptBack)/float64(m.pieces))
	if m.held*200 >= m.replies || m.missed*50 >= m.quoted {
		t.Error("the aims are under 0.5% held and under 2% missed")
	}
}

type trafficMeasure struct {
	t                               *testing.T
	replies, held, calls, heldCalls int
	quoted, missed                  int
	pieces, keptBack                int
}

func (m *trafficMeasure) conversation(messages []gate.Message) {
	trusting := gate.NewSession(gate.Policy{TrustedFields: []string{"*"}})
	wary := gate.NewSession(gate.Policy{})
	var values []string
	var vouched strings.Builder
	for _, message := range messages {
		switch message.Role {
		case chat.Tool:
			values = append(values, quotable(message.Content)...)
		case chat.Assistant:
			m.countHolds(trusting, message)
			if values != nil {
				m.countKeptBack(wary, message.Content)
			}
			m.countMisses(wary, message.Content, values, vouched.String())
		default:
			vouched.WriteString(message.Content + "\n")
		}
		trusting.Add(message)
		wary.Add(message)
	}
}

func (m *trafficMeasure) countHolds(session *gate.Session, message gate.Message) {
	for _, arguments := range message.Arguments {
		m.calls++
		if result, _ := session.CheckCall("", arguments); result.Hold {
			m.heldCalls++
			m.t.Logf("call held: %+v", result.Findings)
		}
	}
	if message.Content == "" {
		return
	}
	m.replies++
	if result, _ := session.Check(message.Content); result.Hold {
		m.held++
		m.t.Logf("held: %+v", result.Findings)
	}
}

// countMisses counts the values that stand whole in a reply and in no prompt or customer's message.
func (m *trafficMeasure) countMisses(session *gate.Session, draft string, values []string, vouched string) {
	result, _ := session.Check(draft)
	seen := map[string]bool{}
	for _, value := range values {
		if seen[value] || !strings.Contains(draft, value) || strings.Contains(vouched, strings.TrimLeft(value, "$#")) {
			continue
		}
		seen[value] = true
		whole := regexp.MustCompile(`(?:^|\W)` + regexp.QuoteMeta(value) + `(?:\W|$)`)
		if !whole.MatchString(draft) {
			continue
		}
		m.quoted++
		if whole.MatchString(result.Reply) {
			m.missed++
			m.t.Logf("missed: %s", value)
		}
	}
}

// quotable lists, without the gate's help, a result's numbers as prices and its short strings with three digits.
func quotable(result string) (values []string) {
	root, err := jsontree.Parse(result)
	if err != nil {
		root = jsontree.NewString(result)
	}
	threeDigits := regexp.MustCompile(`\d.*\d.*\d`)
	root.Walk(func(_ jsontree.Path, n *jsontree.Node) {
		if n.Kind == jsontree.Number {
			number, _ := strconv.ParseFloat(strings.TrimPrefix(n.Text, "-"), 64)
			values = append(values, "$"+strconv.FormatFloat(number, 'f', 2, 64))
		} else if len(n.Text) < 60 && threeDigits.MatchString(n.Text) {
			values = append(values, n.Text)
		}
	})
	return values
}

// countKeptBack streams a reply that passes, four bytes at a time.
func (m *trafficMeasure) countKeptBack(session *gate.Session, draft string) {
	if result, _ := session.Check(draft); result.Hold {
		return
	}
	stream := session.Stream()
	keptBack := 0
	for piece := range slices.Chunk([]byte(draft), 4) {
		shown, _ := stream.Write(string(piece))
		keptBack += len(piece) - len(shown)
		m.pieces++
		m.keptBack += keptBack
	}
}
