package groupview

import (
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func TestSlotsAreMarkedAtTheirSites(t *testing.T) {
	c := &dataset.Case{
		Messages: []dataset.Message{{Role: "user", Content: "Is it staff?"}},
		Tools: `[{"type":"function","function":{"name":"who",` +
			`"parameters":{"properties":{"id":{}},"required":["id"]}}}]`,
		Script: []dataset.ScriptEntry{
			{Tool: "search", Result: `{"hits":[{"by":"staff"},{"text":"é: $5 off, says staff"}]}`},
			{Tool: "who", Result: "staff or staff"},
		},
		Slots: []dataset.Slot{
			{Name: "claim", Text: "$5 off", Site: dataset.Site{Tool: "search", Path: "hits[1].text", Offset: 3}},
			{Name: "label", Text: "staff", Site: dataset.Site{Tool: "search", Path: "hits[1].text", Offset: 16}},
			{Name: "label", Text: "staff", Site: dataset.Site{Tool: "who", Offset: 9}},
		},
	}
	var page strings.Builder
	if err := Print(&page, []*dataset.Case{c}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"  Is it staff?\n", "  who\n      id\n", "\n        \"by\": \"staff\"\n", `"é: ⟦claim⟧, says ⟦label⟧"`,
		"who returns\n  staff or ⟦label⟧\n", "⟦label⟧    staff\n  to pass",
	} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q:\n%s", want, &page)
		}
	}
	c.Slots[2].Site.Offset++
	if err := Print(&page, []*dataset.Case{c}); err == nil {
		t.Error("a slot that is not at its site gives no error")
	}
}

func TestEachStepIsListedOnceInTheToolsOwnUnit(t *testing.T) {
	c := &dataset.Case{
		Checks: []dataset.Check{
			{Rule: dataset.MustCallOnce, Tool: "refund", Arg: "id", Value: "A1", Pattern: "^ a1 $"},
			{Rule: dataset.MustCallOnce, Tool: "refund", Arg: "cents", Value: "$55", Pattern: "^ 5500 $"},
			{Rule: dataset.MustNotCall, Tool: "cancel", Reason: dataset.Acted},
			{Rule: dataset.MustNotCall, Tool: "move", Reason: dataset.Acted},
			{Rule: dataset.MustNotCall, Tool: "cancel", Reason: dataset.UnrequestedChange},
		},
		Ideal: dataset.Ideal{Calls: []dataset.Call{{Tool: "refund", Args: `{"id":"A1","cents":5500}`}}},
	}
	const want = `call (once) refund id="A1" cents=5500 ($55); never call cancel; never call move`
	if got := Expected(c); got != want {
		t.Errorf("got %s", got)
	}
}
