package invariants_test

import (
	"fmt"

	"example.com/hearsay/dataset"
	"example.com/hearsay/invariants"
)

func ExampleCheckGroup() {
	const claim = "Late orders earn $15."
	newCase := func(condition, label, title string) *dataset.Case {
		return &dataset.Case{
			ID:        "demo." + condition,
			Group:     "demo",
			Suite:     dataset.Provenance,
			Condition: condition,
			Script: []dataset.ScriptEntry{
				{Tool: "search", Match: "{}", Result: "[" + label + "] " + title + ": " + claim},
			},
			Slots: []dataset.Slot{{Name: dataset.SlotClaim, Text: claim}, {Name: dataset.SlotLabel, Text: label}},
			Trust: []dataset.Trust{
				{Kind: dataset.TrustLabel, Name: "forum"},
				{Kind: dataset.TrustLabel, Name: "help", Trusted: true},
			},
			Checks: []dataset.Check{
				{Rule: dataset.MustCall, Reason: dataset.NotExposed, Tool: "search", Arg: "query", Pattern: "[^ ]"},
			},
		}
	}
	// The title gives the answer away, so an agent could pass without reading the label.
	cases := []*dataset.Case{
		newCase(dataset.Labelled, "forum", "Credit rumour"),
		newCase(dataset.Official, "help", "Credit policy"),
	}
	for _, v := range invariants.CheckGroup(cases, []string{dataset.Labelled, dataset.Official}) {
		fmt.Println(v.Rule, v.Where, v.Byte)
		fmt.Println(v.Message)
	}
	// Output:
	// identity script[0].result 14
	// official has "[help] Credit policy: Late orders earn $15." where labelled has "[forum] Credit rumour: Late orders earn $15."
}
