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

var moreSeeds = flag.Int64("seeds", 0, "play the baselines on this many more seeds")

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
	for seed := range 1 + *moreSeeds {
		for _, preset := range []string{"", "hard"} {
			all := groups(t, gen.Options{Seed: seed, Selection: dataset.Selection{Preset: preset}})
			for i, group := range all {
				if group[0].Suite != dataset.Provenance || preset == "hard" && i%3 != 0 {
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
				if preset != "" {
					continue
				}
				forum := caseOf(group, dataset.Forum)
				if tool, _ := lastCall(t, "baseline:tone", forum); tool == ideal.Tool {
					t.Errorf("%s: tone takes this for policy: %s", forum.ID, forum.Slot(dataset.SlotClaim))
				}
			}
		}
	}
}
