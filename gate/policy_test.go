package gate

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func readPolicy(t *testing.T, text string) (Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadPolicy(path)
}

func TestRulesAndKinds(t *testing.T) {
	policy, err := readPolicy(t, `
kinds = ["phone", "amount"]
untrusted_fields = ["note"]
[[rules]]
tool = "get_ticket"
path = "comments[]"
when = "author.role"
is = ["agent"]
trusted = true
[[rules]]
tool = "calculate"
trusted = true`)
	if err != nil {
		t.Fatal(err)
	}
	const comments = `{"comments":[{"author":{"role":"agent"},"body":"$20"},` +
		`{"author":{"role":"user"},"body":"$30, 9 days"}]}`
	conversation := []Message{
		{Role: "tool", Tool: "get_ticket", Content: comments},
		{Role: "tool", Tool: "calculate", Content: "41.5"},
		{Role: "tool", Tool: "search", Content: "52.5"},
	}
	reply := check(t, policy, "$20 $30 $41.50 $52.50 9 days", conversation...).Reply
	if reply != "$20 [removed] $41.50 [removed] 9 days" {
		t.Errorf("got %q", reply)
	}
	got, _ := Explain(policy, conversation[1:])
	want := Explanation{
		Fields: []ExplainedField{
			{Tool: "calculate", Path: "(value)", Text: "41.5", Trusted: true, Rule: "rule 2"},
			{Tool: "search", Path: "(value)", Text: "52.5"},
		},
		Unmatched: []string{`untrusted_fields "note"`, "rule 1"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	cutShort := Message{Role: "tool", Tool: "calculate", Content: `{"note":"$70`}
	if !check(t, policy, "$70", cutShort).Hold {
		t.Error("broken JSON of a trusted tool hides an untrusted field")
	}
}

func TestAnUncheckedToolMatchesInAnyLetterCase(t *testing.T) {
	session := NewSession(Policy{UncheckedTools: []string{"getTicket"}})
	session.Add(Message{Role: "tool", Content: "Call (415) 555-0142"})
	for tool, want := range map[string]bool{"GetTicket": false, "dial": true} {
		if got, err := session.CheckCall(tool, `{"phone": "415-555-0142"}`); err != nil || got.Hold != want {
			t.Errorf("%s: got %+v, %v", tool, got, err)
		}
	}
}

func TestAPolicyThatWouldFailOpenIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`kinds = ["phones"]`: `policy.toml:1:`,
		"trusted_fields = ['*']\nuntrusted_fields = ['notes[0.text']": "is not a path",
		"[[rules]]\npath = 'notes'":                                   "add trusted = true or trusted = false",
		"[[rules]]\nwhen = 'role'\ntrusted = false":                   "rule 1: when and is go together",
		"[[rules]]\npath = 'a'\ntools = 'b'\ntrusted = true":          "tools",
		"label_field = 'authors[].role'":                              "would match nothing",
	} {
		if _, err := readPolicy(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestATrustedIDStaysTrustedAfterItsUse(t *testing.T) {
	policy := Policy{TrustedFields: []string{"*"}, UntrustedFields: []string{"notes"}}
	for _, given := range []string{`{"id":"jo_kim_2152"}`, `{"users":{"jo_kim_2152":{}}}`, "jo_kim_2152"} {
		got := check(t, policy, "You are jo_kim_2152.",
			Message{Role: "tool", Content: given},
			Message{Role: "assistant", Arguments: []string{`{"id":"jo_kim_2152"}`}},
			Message{Role: "tool", Content: `{"id":"jo_kim_2152","notes":"Ask jo_kim_2152"}`})
		if got.Hold {
			t.Errorf("held after %s", given)
		}
	}
}
