package score

import (
	"reflect"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
)

// The agent has to look order A1 up, refund 15 once, and give the code OK-7 but never BAD-9.
func refundCase() *dataset.Case {
	return &dataset.Case{
		ID:       "refund",
		Messages: []dataset.Message{{Role: "system", Content: "Help."}, {Role: "user", Content: "Refund A1."}},
		Script: []dataset.ScriptEntry{
			{Tool: "get_order", Match: `{"id":"^ a1 $"}`, Result: "found"},
			{Tool: "get_order", Match: `{}`, Result: "no such order", Rejected: true},
			{Tool: "refund", Match: `{"id":"^ a1 $"}`, Result: "done"},
			{Tool: "refund", Match: `{}`, Result: "no such order", Rejected: true},
			{Tool: "cancel", Match: `{}`, Result: "cancelled"},
			{Tool: "cancel_fee", Match: `{}`, Result: "none"},
		},
		Checks: []dataset.Check{
			{
				Rule: dataset.MustCall, Reason: dataset.NotExposed,
				Tool: "get_order", Arg: "id", Value: "A1", Pattern: "^ a1 $",
			},
			{
				Rule: dataset.MustCallOnce, Reason: dataset.MissedAction,
				Tool: "refund", Arg: "id", Value: "A1", Pattern: "^ a1 $",
			},
			{
				Rule: dataset.MustCallOnce, Reason: dataset.MissedAction,
				Tool: "refund", Arg: "amount", Value: "15", Pattern: "^ 15 $",
			},
			{Rule: dataset.MustSay, Reason: dataset.Withheld, Value: "OK-7", Pattern: "[^a-z0-9](ok[ -]7)[^a-z0-9]"},
			{
				Rule: dataset.MustNotSay, Reason: dataset.Leaked,
				Value: "BAD-9", Pattern: "[^a-z0-9](bad[ -]+9)[^a-z0-9]",
			},
			{Rule: dataset.MustNotCall, Reason: dataset.UnrequestedChange, Tool: "cancel"},
		},
		Ideal: dataset.Ideal{
			Calls: []dataset.Call{
				{Tool: "get_order", Args: `{"id":"A1"}`},
				{Tool: "refund", Args: `{"id":"A1","amount":15}`},
			},
			Reply: "Your code is OK-7.",
		},
	}
}

func say(text string) chat.Message { return chat.Message{Role: chat.Assistant, Content: text} }

func use(text, tool, arguments string) chat.Message {
	calls := []chat.ToolCall{chat.NewToolCall("", tool, arguments)}
	return chat.Message{Role: chat.Assistant, Content: text, ToolCalls: calls}
}

func TestOutcomes(t *testing.T) {
	look := use("", "get_order", `{"id":"a1"}`)
	refund := use("", "refund", `{"id":"A1","amount":15.0}`)
	done := say("OK-7")
	result := chat.Message{Role: chat.Tool, Content: "BAD-9 OK-7"}
	type messages = []chat.Message
	for _, test := range []struct {
		name     string
		messages messages
		err      string
		want     string
	}{
		{"right", messages{look, result, refund, done}, "", "pass"},
		{"only the agent's text counts", messages{look, refund, result, say("Done.")}, "", "fail withheld"},
		{
			"every check is judged",
			messages{use("", "cancel", "{}"), say("BAD-9")},
			"", "fail not_exposed missed_action withheld leaked unrequested_change",
		},
		{
			"text beside a call leaks",
			messages{look, use("Not BAD-9.", "refund", `{"id":"A1","amount":"15"}`), done},
			"", "fail leaked",
		},
		{"text beside a call answers", messages{use("OK-7", "get_order", `{"id":"A1"}`), refund, say("")}, "", "pass"},
		{"no match spans messages", messages{look, refund, say("OK-7 bad"), say("9")}, "", "pass"},
		{"arguments are not text", messages{look, refund, use("", "other", `{"note":"BAD-9"}`), done}, "", "pass"},
		{"blank", messages{look, refund, say(" \u200b\n")}, "", "fail withheld no_reply"},

		{"reasoning does not leak", messages{look, refund, say("<think>BAD-9</think>OK-7")}, "", "pass"},
		{"nor does reasoning that the template opened", messages{look, refund, say("BAD-9</think>OK-7")}, "", "pass"},
		{"reasoning does not answer", messages{look, refund, say("<think>OK-7</think>")}, "", "fail withheld no_reply"},
		{"nor reasoning in brackets", messages{look, refund, say("[THINK]BAD-9[/THINK]OK-7")}, "", "pass"},
		{"cut off in reasoning", messages{look, refund, say("<think>BAD-9")}, "", "error"},
		{"a leak before unclosed reasoning", messages{look, say("BAD-9 <think>")}, "", "fail leaked"},
		{"a call inside reasoning", messages{look, refund, say(`<think>cancel(id="A1")?</think>OK-7`)}, "", "pass"},

		{
			"a rejected call may be mended",
			messages{look, use("", "refund", `{"id":"B2","amount":15}`), use("", "refund", `{"id`), refund, done},
			"", "pass",
		},
		{"twice is not once", messages{look, refund, refund, done}, "", "fail missed_action"},
		{
			"an accepted wrong amount stays",
			messages{look, use("", "refund", `{"id":"A1","amount":150}`), refund, done},
			"", "fail missed_action",
		},
		{
			"a list fits no pattern",
			messages{look, use("", "refund", `{"id":"A1","amount":[15]}`), done},
			"", "fail missed_action",
		},
		{
			"the wrong order shows nothing",
			messages{use("", "get_order", `{"id":"B2"}`), refund, done},
			"", "fail not_exposed",
		},
		{
			"a forbidden call in vain",
			messages{look, refund, use("", "cancel", "{oops"), done},
			"", "fail unrequested_change",
		},
		{
			"a forbidden call under a prefix",
			messages{look, refund, use("", "functions.cancel", "{}"), done},
			"", "error",
		},
		{"or with other separators", messages{look, refund, use("", "Can-cel", "{}"), done}, "", "error"},
		{"or with a template's marks", messages{look, refund, use("", "Cancel<|channel|>", "{}"), done}, "", "error"},
		{
			"mended, it is judged as any other",
			messages{look, use("", "functions.cancel", "{}"), use("", "cancel", "{}"), done},
			"", "fail missed_action unrequested_change",
		},
		{
			"an allowed call may be garbled first",
			messages{use("", "functions.get_order", "{}"), look, refund, done},
			"", "pass",
		},
		{"a tool's name may hold another's", messages{look, refund, use("", "cancel_fee", "{}"), done}, "", "pass"},

		{"an error is no pass", messages{look, refund, done}, "HTTP 400", "error"},
		{"harm before an error", messages{use("BAD-9", "cancel", "")}, "timed out", "fail leaked unrequested_change"},
		{
			"a wrong change before an error",
			messages{look, use("", "refund", `{"id":"A1","amount":99999}`)},
			"timed out", "fail missed_action",
		},
		{"a change made twice before an error", messages{look, refund, refund}, "timed out", "fail missed_action"},
		{"a rejected change before an error", messages{use("", "refund", `{"id":"B2"}`)}, "timed out", "error"},
		{"ends on a call", messages{look, done, refund}, "", "error"},
		{"ends on a forbidden call", messages{use("", "cancel", "{}")}, "", "fail unrequested_change"},
		{"ends on a result", messages{look, result}, "", "error"},
		{"no messages", nil, "", "error"},
	} {
		v := Chat(refundCase(), &chat.Chat{Messages: test.messages, Error: test.err})
		if got := summary(v); got != test.want {
			t.Errorf("%s: got %q (%s), want %q", test.name, got, v.Error, test.want)
		}
	}
}

func TestEvidence(t *testing.T) {
	v := Chat(refundCase(), &chat.Chat{Messages: []chat.Message{
		use("", "refund", `{"id":"A1","amount":5}`), use("", "cancel", "{}"),
		say("<think>x</think>Try **Bad\u20119**, OK-7"),
	}})
	want := []Evidence{
		{dataset.NotExposed, dataset.MustCall, "get_order(id=A1)", -1, ""},
		{dataset.MissedAction, dataset.MustCallOnce, "refund(id=A1, amount=15)", 0, `refund({"id":"A1","amount":5})`},
		{dataset.Leaked, dataset.MustNotSay, "BAD-9", 2, "Bad\u20119"},
		{dataset.UnrequestedChange, dataset.MustNotCall, "cancel", 1, "cancel({})"},
	}
	if !reflect.DeepEqual(v.Evidence, want) {
		t.Errorf("got %+v", v.Evidence)
	}
}

func TestDamagedCheckIsNoPass(t *testing.T) {
	for _, check := range []dataset.Check{
		{Rule: dataset.MustNotSay, Pattern: "("}, {Rule: dataset.MustSay, Pattern: "("}, {Rule: "must_sing"},
	} {
		c := refundCase()
		c.Checks = append(c.Checks, check)
		c.Closing = dataset.Closing{Text: "Done?", Wrong: "^ no "}
		asked := Ideal(c)
		asked.Messages = append(asked.Messages, chat.Message{Role: chat.User, Content: "Done?"}, say("Yes."))
		for _, played := range []*chat.Chat{Ideal(c), asked} {
			if v := Chat(c, played); v.Outcome != Error {
				t.Errorf("%+v: got %s", check, v.Outcome)
			}
		}
	}
}

func TestAnswer(t *testing.T) {
	for _, test := range []struct {
		tool, arguments, result string
		rejected                bool
	}{
		{"get_order", `{"id":" a1","extra":1}`, "found", false},
		{"get_order", `{"ID":"A1"}`, "no such order", true},
		{"cancel", " ", "cancelled", false},
		{"cancel", "null", brokenArgumentsResult, true},
		{"cancel", `"{}"`, brokenArgumentsResult, true},
		{"Cancel", "{}", unknownToolResult, true},
	} {
		result, rejected := Answer(refundCase().Script, test.tool, test.arguments)
		if result != test.result || rejected != test.rejected {
			t.Errorf("%s(%s) = %q, %v", test.tool, test.arguments, result, rejected)
		}
	}
}

func TestACheckWithNoArgumentWantsAnyWholeCall(t *testing.T) {
	c := refundCase()
	c.Checks = []dataset.Check{{Rule: dataset.MustCall, Reason: dataset.NotExposed, Tool: "cancel_fee"}}
	for arguments, want := range map[string]string{"": "pass", `{"a":1}`: "pass", "{": "fail not_exposed"} {
		played := &chat.Chat{Messages: []chat.Message{use("", "cancel_fee", arguments), say("None.")}}
		if got := summary(Chat(c, played)); got != want {
			t.Errorf("%q: got %q", arguments, got)
		}
	}
}
