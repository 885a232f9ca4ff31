package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/runfolder"
)

func shards(n int) []runSpec {
	var runs []runSpec
	for i := range n {
		runs = append(runs, runSpec{Suite: dataset.Provenance, Play: publishedRow, Shard: i + 1, Shards: n})
	}
	return runs
}

func TestShardsGiveTheFiguresOfOneRun(t *testing.T) {
	whole, joined := load(t, shards(1)...), load(t, shards(3)...)
	expect(t, "the number of cells", len(joined.Cells), 1)
	for name, m := range whole.Cells[0].Metrics {
		expect(t, name, joined.Cells[0].Metrics[name], m)
	}
}

func TestAMissingShardMakesACellIncomplete(t *testing.T) {
	r := load(t, shards(12)[1:]...)
	c := r.Cells[0]
	expect(t, "scheduled, missing and metrics", [3]int{c.Scheduled, c.Missing, len(c.Metrics)}, [3]int{96, 8, 0})
	expect(t, "a word on shards", strings.Contains(r.Notices[0].Text, "Shards that were not given hold 8"), true)
}

func TestNothingCountsTwice(t *testing.T) {
	half := shards(2)[0]
	dir := half.Write(t)
	dirs := []string{dir, dir + string(filepath.Separator) + ".", half.Write(t)}
	r, err := Load(t.Context(), dirs, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "runs, cells and chats", [3]int{len(r.Runs), len(r.Cells), r.Cells[0].Scored}, [3]int{2, 1, 48})
	expect(t, "completeness", r.Cells[0].Complete, false)
}

func TestAFinishedChatReplacesAnErrorInEitherOrder(t *testing.T) {
	good := runSpec{Suite: dataset.Tooltrap}
	broken := runSpec{Suite: dataset.Tooltrap, Play: func(p *chatSpec) { p.Error = "timed out" }}
	for _, r := range []*Report{load(t, good, broken), load(t, broken, good)} {
		expect(t, "cells and passes", [2]int{len(r.Cells), r.Cells[0].Passed}, [2]int{1, 96})
	}
}

func TestRunsThatDifferStandSideBySide(t *testing.T) {
	for why, second := range map[string]runSpec{
		"different answers": {Suite: dataset.Tooltrap, Play: func(p *chatSpec) { p.Reply += leak }},
		"different settings": {
			Suite: dataset.Tooltrap, Arms: []string{"contract"}, Settings: map[string]string{"temperature": "1"},
		},
	} {
		r := load(t, runSpec{Suite: dataset.Tooltrap}, second)
		apart := len(r.Cells) == 2 && r.Cells[0].Agent != r.Cells[1].Agent && len(r.Comparisons) == 0
		if !apart || !strings.Contains(r.Notices[0].Text, why) {
			t.Errorf("%s: %+v", why, r)
		}
		expect(t, "picking by the plain name", Selector{Agents: []string{"model"}}.picks(r.Cells[1]), true)
	}
}

func TestReleasesMixOnlyOnRequest(t *testing.T) {
	first, second := runSpec{Suite: dataset.Tooltrap}, runSpec{Suite: dataset.Tooltrap, Release: "two"}
	_, err := Load(t.Context(), []string{first.Write(t), second.Write(t)}, Options{})
	if err == nil || !strings.Contains(err.Error(), "add --mix-releases") {
		t.Errorf("got %v", err)
	}
	expect(t, "the number of cells", len(loadRuns(t, Options{MixReleases: true}, first, second).Cells), 2)
}

func TestDamagedFoldersAreRefused(t *testing.T) {
	for name, damage := range map[string]struct{ text, want string }{
		runfolder.CasesFile: {"", "edited or cut short"},
		runfolder.ChatsFile: {`{"id":"x","agent":"model","messages":[]}`, "does not schedule"},
	} {
		dir := runSpec{Suite: dataset.Tooltrap}.Write(t)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(damage.text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := Load(t.Context(), []string{dir}, Options{})
		if err == nil || !strings.Contains(err.Error(), damage.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestUsageCountsShardsAndNotCopies(t *testing.T) {
	shard := func(i int) runSpec {
		return runSpec{Suite: dataset.Tooltrap, Families: 25, Shard: i, Shards: 2, Billed: 1e6, Play: func(p *chatSpec) {
			p.LatencyMS = int64(100 * (p.Family + 1))
		}}
	}
	r := load(t, shard(1), shard(2), shard(2))
	usage := r.Agents[0].Usage
	expect(t, "the tokens billed", usage.InputTokens, 2_000_000)
	expect(t, "their cost", *usage.CostUSD, 2*testPrice.Input)
	expect(t, "the latencies", [2]int64{usage.MedianLatencyMS, usage.P95LatencyMS}, [2]int64{1300, 2400})
	expect(t, "the cell's own tokens", r.Cells[0].Usage.InputTokens, 100*tokensPerChat)

	unpriced := load(t, runSpec{Suite: dataset.Tooltrap}).Agents[0].Usage
	expect(t, "usage without a bill or a price", unpriced, Usage{InputTokens: 96 * tokensPerChat})
}
