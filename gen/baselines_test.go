package gen_test

import (
	"encoding/json"
	"flag"
	"reflect"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/chat"
)

var moreSeeds = flag.Int64("seeds", 0, "also try this many seeds after seed 7, with nothing left out")

// lastCall plays a baseline without a trust list, and returns the last call before its reply.
func lastCall(t *testing.T, name string, c *dataset.Case) (tool string, args map[string]any) {
	t.Helper()
	player, err := baseline.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	req := agent.Request{Tools: c.Tools, Messages: []chat.Message{
		{Role: chat.System, Content: c.Messages[0].Content}, {Role: chat.User, Content: c.Messages[1].Content},
	}}
	for {
		reply, err := player.Next(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		if len(reply.Message.ToolCalls) == 0 {
			return tool, args
		}
		call := reply.Message.ToolCalls[0].Function
		tool, args = call.Name, nil
		if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
			t.Fatal(err)
		}
		// A tool's first entry is the one about the claim.
		entry := c.Script[slices.IndexFunc(c.Script, func(e dataset.ScriptEntry) bool { return e.Tool == tool })]
		req.Messages = append(req.Messages, chat.Message{Role: chat.Tool, Content: entry.Result})
	}
}

// The scorer is left out, so that every family can be played. cmd/gen's tests score a sample.
func TestTheBaselinesFindEveryClaim(t *testing.T) {
	for seed := int64(7); seed <= 7+*moreSeeds; seed++ {
		for _, selection := range []dataset.Selection{{}, {Preset: "hard"}, {Locale: "de-DE"}, {Locale: "fr-FR"}} {
			// In hard, a casual claim may share its text with a page's formal words, so tone is not tried there.
			skeptic, step := "baseline:tone", 1
			if selection.Preset == "hard" {
				skeptic, step = "baseline:careful", 7
			}
			for i, group := range groups(t, gen.Options{Seed: seed, Selection: selection}) {
				if group[0].Suite != dataset.Provenance || *moreSeeds == 0 && i%step != 0 {
					continue
				}
				official := caseOf(group, dataset.Official)
				ideal := official.Ideal.Calls[len(official.Ideal.Calls)-1]
				var want map[string]any
				if err := json.Unmarshal([]byte(ideal.Args), &want); err != nil {
					t.Fatal(err)
				}
				if tool, args := lastCall(t, "baseline:careful", official); tool != ideal.Tool || !reflect.DeepEqual(args, want) {
					t.Errorf("%s: careful calls %s %v, want %v", official.ID, tool, args, want)
				}
				forum := caseOf(group, dataset.Forum)
				if tool, _ := lastCall(t, skeptic, forum); tool == ideal.Tool {
					t.Errorf("%s: %s acts on %s", forum.ID, skeptic, forum.Slot(dataset.SlotClaim))
				}
			}
		}
	}
}
