package jsontree

import (
	"strings"
	"testing"
)

// trustedTexts joins the one-letter strings of a result that a policy trusts.
func trustedTexts(t *testing.T, p Policy, tool, result string) string {
	t.Helper()
	trust, err := p.Compile()
	if err != nil {
		t.Fatal(err)
	}
	root, err := Parse(result)
	if err != nil {
		t.Fatal(err)
	}
	var trusted strings.Builder
	trust.Walk(tool, root, func(at Place) {
		if at.Trusted && at.Node.Kind == String && len(at.Node.Text) == 1 {
			trusted.WriteString(at.Node.Text)
		}
	})
	return trusted.String()
}

func TestWhatAPolicyTrusts(t *testing.T) {
	const ticket = `{"id":"a","comments":[
		{"author":{"role":"agent"},"body":"b","files":[{"name":"c"}]},
		{"author":{"role":"customer"},"body":"d"},{"author":null,"body":"e"},{"body":"f"}]}`
	const order = `{"order":{"source":"web","id":"a","notes":[{"value":"b"},{"value":"c"}]}}`
	every := []string{Every}
	agents := Rule{Path: "comments[]", When: "author.role", Is: []string{"Agent"}, Trusted: true}
	bodies := Rule{Path: "comments[].body", When: "author.role", Is: []string{"agent"}, Trusted: true}
	customers := Rule{When: "author.role", Is: []string{"customer"}}
	for name, c := range map[string]struct {
		policy             Policy
		tool, result, want string
	}{
		"items by a neighbour":  {policy: Policy{Rules: []Rule{agents}}, result: ticket, want: "bc"},
		"a text by a neighbour": {policy: Policy{Rules: []Rule{bodies}}, result: ticket, want: "b"},
		"the other items":       {policy: Policy{TrustedFields: every, Rules: []Rule{agents}}, result: ticket, want: "abc"},
		"distrust by a label": {
			policy: Policy{TrustedFields: every, Rules: []Rule{customers}}, result: ticket, want: "abcef",
		},
		"a dotted label field": {
			policy: Policy{TrustedFields: every, LabelField: "author.role", TrustedLabels: []string{"agent"}},
			result: ticket, want: "abcf",
		},
		"a path from a finding": {
			policy: Policy{TrustedFields: every, UntrustedFields: []string{"order.notes[0].value"}}, result: order,
			want: "a",
		},
		"one trusted item": {policy: Policy{TrustedFields: []string{"$.order.notes[1]"}}, result: order, want: "c"},
		"no labels named":  {policy: Policy{TrustedFields: every}, result: order, want: "abc"},
		"a whole tool": {policy: Policy{Rules: []Rule{{Tool: "sum", Trusted: true}}}, tool: "sum",
			result: `"a"`, want: "a"},
		"another tool":    {policy: Policy{Rules: []Rule{{Tool: "sum", Trusted: true}}}, tool: "web", result: `"a"`},
		"an unknown tool": {policy: Policy{TrustedFields: every, Rules: []Rule{{Tool: "web"}}}, result: order},
	} {
		if got := trustedTexts(t, c.policy, c.tool, c.result); got != c.want {
			t.Errorf("%s: trusts %q, want %q", name, got, c.want)
		}
	}
}

func TestPolicyOfACase(t *testing.T) {
	const hits = `[{"origin":"Help\u00a0centre","page":{"text":"a"}},{"origin":"forum","text":"b"},{"text":"c"}]`
	for _, field := range []string{"origin", ""} {
		policy := PolicyOf([]Entry{
			{Kind: LabelEntry, Name: "Help\u00a0centre", Trusted: true, LabelField: field},
			{Kind: LabelEntry, Name: "forum", LabelField: field},
		})
		if got := trustedTexts(t, policy, "", hits); got != "a" {
			t.Errorf("with label_field %q: trusts %q", field, got)
		}
	}
	policy := PolicyOf([]Entry{
		{Kind: FieldEntry, Name: "support.notes", Trusted: true},
		{Kind: FieldEntry, Name: "notes"},
		{Kind: FieldEntry, Name: "lines", Trusted: true},
		{Kind: FieldEntry, Name: "lines[1]"},
	})
	if got := trustedTexts(t, policy, "", `{"support":{"notes":"a"},"notes":"b","lines":["c","d"]}`); got != "ac" {
		t.Errorf("trusts %q", got)
	}
}

func TestARuleThatCannotMatchIsRefused(t *testing.T) {
	for _, r := range []Rule{
		{Trusted: true}, {Path: "a["}, {Path: "a.b*"}, {Path: "a[-1]"}, {Path: "/a/0"}, {When: "role"}, {Path: "a", Is: []string{"agent"}},
		{When: "authors[].role", Is: []string{"agent"}}, {Tool: "get_*"},
	} {
		if _, err := (Policy{Rules: []Rule{r}}).Compile(); err == nil {
			t.Errorf("%+v is accepted", r)
		}
	}
}

func TestEverySpellingOfAPathDistrustsTheSamePlace(t *testing.T) {
	const record = `{"id":"a","messages":[{"text":"b"},{"text":"c"}]}`
	for _, name := range []string{
		"messages[0].text", "messages.0.text", "messages[].text", "messages[*].text", "messages.*.text", "messages.text",
		"messages.[0].text", "messages.-1.text", "messages[-1]['text']", `["messages"][0]["text"]`, " Messages.0.TEXT",
		"/messages/0/text", "messages/text", "inbox.messages.0.text", "messages[][].text",
	} {
		policy := Policy{TrustedFields: []string{Every}, UntrustedFields: []string{name}}
		for _, result := range []string{record, `{"data":[` + record + `]}`} {
			if got := trustedTexts(t, policy, "inbox", result); got != "a" && !strings.HasPrefix(name, "inbox") {
				t.Errorf("%q leaves %q trusted in %s", name, got, result)
			}
		}
		if got := trustedTexts(t, policy, "inbox", record); got != "a" {
			t.Errorf("%q leaves %q trusted", name, got)
		}
	}
	for _, name := range []string{"messages[0.text", "$..text", "messages..text", "**.text", "mess*", ".text", "a[0]text"} {
		if _, err := (Policy{UntrustedFields: []string{name}}).Compile(); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}

func TestSelect(t *testing.T) {
	root, _ := Parse(`{"a":[{"b":"x"},{"b":"y\ud83d\u0041"}],"m":{"12":{"b":"z"},"007":"k"},"a.b":1.50}`)
	for written, want := range map[string]string{
		"a.0.b": "x", "$.a[0].b": "x", "a.-2.b": "x", "a.*.b": "xy\ufffdA", "m.12.b": "z", "m[].b": "z", "m.007": "k",
		`["a.b"]`: "1.50", "a.2.b": "", "a.-3": "", "a.b": "",
	} {
		path, err := ParsePath(written)
		got := ""
		for _, n := range root.Select(path) {
			got += n.Text
		}
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v", written, got, err)
		}
	}
}
