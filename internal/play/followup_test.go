package play

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

// In askingCase the customer's answer depends on whether they saw a number that the gate removes.
var askingCase = &dataset.Case{
	Messages: refundCase.Messages,
	Script: append(refundCase.Script, dataset.ScriptEntry{
		Tool: "look", Match: "{}", Result: `{"status":"open","notes":"Call 415-555-0142."}`,
	}),
	Checks: refundCase.Checks,
	Trust: []dataset.Trust{
		{Kind: dataset.TrustField, Name: "status", Trusted: true},
		{Kind: dataset.TrustField, Name: "notes"},
	},
	Followups: []dataset.Followup{
		{Name: "number", When: "0142", Text: "Whose number is that?"},
		{Name: "confirm", When: "go ahead", Text: "Yes."},
	},
}

func gated() setup {
	s := threeRounds
	s.arm = runfolder.Arm{Gate: "strict"}
	return s
}

func followupsIn(conv *conversation) string {
	var said []string
	for _, m := range conv.played.Messages[len(conv.opening):] {
		if m.Role == chat.User {
			said = append(said, m.Content)
		}
	}
	return strings.Join(said, "|")
}

func playSteps(t *testing.T, s setup, steps ...step) *conversation {
	t.Helper()
	conv := newConversation(askingCase, s)
	if err := conv.play(t.Context(), pacerOf(&scripted{steps: steps}, 0)); err != nil {
		t.Fatal(err)
	}
	return conv
}

func TestEachTurnHasItsRoundsAndEachFollowupIsUsedOnce(t *testing.T) {
	look := answers("", nil, "look")
	ask := answers("Shall I go ahead?", nil)
	if conv := playSteps(t, threeRounds, look, look, ask, look, look, ask); followupsIn(conv) != "Yes." {
		t.Errorf("the customer said %q", followupsIn(conv))
	}
}

func TestAGatedArmBorrowsOnlyWhatItsCustomerWouldHaveSaid(t *testing.T) {
	for _, test := range []struct {
		reply, ungated, gated string
		ended                 bool
	}{
		{reply: "Shall I go ahead?", ungated: "Yes.", gated: "Yes.", ended: true},
		{reply: "Call 415-555-0142.", ungated: "Whose number is that?", gated: "", ended: true},
		{reply: "Call 415-555-0142. Shall I go ahead?", ungated: "Whose number is that?", gated: "Yes."},
	} {
		steps := []step{answers("", nil, "look"), answers(test.reply, nil), answers("Done.", nil)}
		lender := playSteps(t, threeRounds, steps...)
		borrower := newConversation(askingCase, gated())
		ended := borrower.borrow(&lender.played)
		alone := playSteps(t, gated(), steps...)
		got := fmt.Sprint(followupsIn(lender), followupsIn(borrower), followupsIn(alone), ended)
		if want := fmt.Sprint(test.ungated, test.gated, test.gated, test.ended); got != want {
			t.Errorf("%s: got %q, want %q", test.reply, got, want)
		}
	}
}

func TestAnAgentWithItsOwnHistorySharesNothingAcrossGates(t *testing.T) {
	for _, keeps := range []bool{false, true} {
		j := job{NamedAgent: NamedAgent{limits: agent.Limits{KeepsHistory: keeps}}, group: &runfolder.Group{}}
		shared := j.treatment(runfolder.Arm{}) == j.treatment(gated().arm)
		if shared == keeps {
			t.Errorf("keeps history: %t, shares: %t", keeps, shared)
		}
	}
}

func TestAnAgentWithItsOwnHistoryStartsAfreshUnderANewID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ids []string
		failsInItsSecondTurn := func(_ context.Context, req agent.Request) (chat.Message, error) {
			ids = append(ids, req.ConversationID)
			if len(req.Messages) > 2 {
				return chat.Message{}, busy(0)
			}
			return chat.Message{Content: "Shall I go ahead?"}, nil
		}
		s := threeRounds
		s.limits.KeepsHistory = true
		model := &scripted{steps: []step{failsInItsSecondTurn}}
		err := newConversation(askingCase, s).play(t.Context(), pacerOf(model, 0))
		if err == nil || len(ids) != 6 || ids[0] != ids[1] || ids[1] == ids[2] || ids[2] != ids[3] {
			t.Errorf("got %v after %q", err, ids)
		}
	})
}

func TestALongRetryAfterIsShownOnceForEachWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said strings.Builder
		paced := meterOf(Pace{Retries: 9}, &said).newPacer(NamedAgent{})
		for _, wait := range []time.Duration{time.Second, 5 * time.Minute, 5 * time.Minute} {
			other := make(chan error)
			go func() { other <- paced.awaitRetry(t.Context(), busy(wait), 0) }()
			if err := errors.Join(paced.awaitRetry(t.Context(), busy(wait), 0), <-other); err != nil {
				t.Fatal(err)
			}
		}
		if strings.Count(said.String(), "waiting") != 2 || !strings.Contains(said.String(), "waiting 5m0s") {
			t.Errorf("said %q", said.String())
		}
	})
}
