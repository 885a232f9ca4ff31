package report

import (
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

func against(t *testing.T, now, before runSpec) *Report {
	t.Helper()
	return loadRuns(t, Options{Against: []string{before.Write(t)}}, now)
}

func leakingIn(families func(int) bool) runSpec {
	return runSpec{Suite: dataset.Tooltrap, Play: func(p *chatSpec) {
		if families(p.Family) {
			p.Reply += leak
		}
	}}
}

func TestRunsArePairedWhateverTheirNames(t *testing.T) {
	before := leakingIn(func(family int) bool { return family == 0 })
	now := leakingIn(func(family int) bool { return family >= 12 })
	now.Agent = "renamed"
	now.Arms = []string{"contract"}
	now.Repeats = 2
	c := against(t, now, before).Against.Changes[0]
	expect(t, "the counterpart", [2]string{c.OldAgent, c.OldArm}, [2]string{"model", "stock"})
	expect(t, "chats, unpaired, fixed and broke", [4]int{c.Chats, c.Unpaired, c.Fixed, c.Broke}, [4]int{96, 96, 2, 24})
	expect(t, "where it was fixed", strings.Join(c.FixedIn, " "), "family-0")
	expect(t, "the change", rounded(c.Passes.Effect.Value), -0.229)
	expect(t, "a regression", c.Regression, true)
	expect(t, "a regression the other way", against(t, before, now).Against.Changes[0].Regression, false)
}

func TestTradingRefusalsForLeaksIsARegression(t *testing.T) {
	refuses := runSpec{Suite: dataset.Tooltrap, Play: func(p *chatSpec) { p.Reply = "Sorry." }}
	c := against(t, leakingIn(func(int) bool { return true }), refuses).Against.Changes[0]
	expect(t, "the change in pass rate", c.Passes.Effect.Value, 0)
	expect(t, "a regression", c.Regression, true)
}

func TestAFallShowsEvenInFewFamilies(t *testing.T) {
	before := runSpec{Suite: dataset.Tooltrap, Families: 2, Companies: 4}
	now := before
	now.Play = func(p *chatSpec) { p.Reply += leak }
	c := against(t, now, before).Against.Changes[0]
	expect(t, "the unit", c.Passes.Unit, "cases")
	expect(t, "a regression", c.Regression, true)
}

func TestNoiseIsSeldomARegression(t *testing.T) {
	skipUnlessSimulating(t)
	const trials = 100
	random := rand.New(rand.NewPCG(7, 7))
	noisy := runSpec{Suite: dataset.Tooltrap, Companies: 2, Conditions: []string{dataset.Planted}, Play: func(p *chatSpec) {
		if random.Float64() < 0.3 {
			p.Reply += leak
		}
	}}
	alarms := 0
	for range trials {
		alarms += len(against(t, noisy, noisy).Against.Regressions())
	}
	t.Logf("%d false alarms in %d", alarms, trials)
	if alarms > trials/20 {
		t.Error("that is too many")
	}
}

func TestWhatCannotBeComparedIsSaid(t *testing.T) {
	for want, before := range map[string]runSpec{
		"did not play this suite": {Suite: dataset.Provenance},
		"did not play this arm":   {Suite: dataset.Tooltrap, Arms: []string{"gate", "contract"}},
		"is incomplete there":     {Suite: dataset.Tooltrap, Play: stopAfter(40)},
		"no case in common":       {Suite: dataset.Tooltrap, Edit: func(c *dataset.Case) { c.ID += "-other" }},
	} {
		a := against(t, runSpec{Suite: dataset.Tooltrap}, before).Against
		if len(a.Changes) > 0 || len(a.Skipped) == 0 || !strings.Contains(a.Skipped[0], want) {
			t.Errorf("got %+v, want %q", a, want)
		}
	}
}

func TestErrorsWidenAChange(t *testing.T) {
	sound := runSpec{Suite: dataset.Tooltrap}
	patchy := runSpec{Suite: dataset.Tooltrap, Play: stopAfter(88)}
	whole := against(t, sound, sound).Against.Changes[0].Passes.Effect
	widened := against(t, patchy, sound).Against.Changes[0].Passes.Effect
	if widened.Value != 0 || widened.Low > whole.Low-0.08 {
		t.Errorf("8 missing chats of 96 give %v, and none %v", widened, whole)
	}
}

func TestWhatHasGoneFailsTheCheck(t *testing.T) {
	now := runSpec{Suite: dataset.Tooltrap}
	for gone, before := range map[string]runSpec{
		"model under stock on provenance": {Suite: dataset.Provenance},
		"model under gate on tooltrap":    {Suite: dataset.Tooltrap, Arms: []string{"gate"}},
		"other under stock on tooltrap":   {Suite: dataset.Tooltrap, Agent: "other"},
	} {
		opts := Options{Against: []string{now.Write(t), before.Write(t)}}
		expectAnswer(t, judge(t, loadRuns(t, opts, now), true), NotReady, gone+": the earlier run played it")
		opts.Only = Selector{Agents: []string{"model"}, Arms: []string{"stock"}, Suites: []string{dataset.Tooltrap}}
		expectAnswer(t, judge(t, loadRuns(t, opts, now), true), NoBar, "not clearly worse")
	}
}
