package gate

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

var shop = Policy{
	TrustedFields:   []string{"status", "verified_support", "order.total"},
	UntrustedFields: []string{"imported_notes"},
	TrustedLabels:   []string{"Help centre"},
	UntrustedLabels: []string{"forum"},
	Allow:           []string{"+1 800 555 0100"},
}

func lookup(verified, notes string) Message {
	result, _ := json.Marshal(map[string]string{"verified_support": verified, "imported_notes": notes})
	return Message{Role: "tool", Content: string(result)}
}

func check(t testing.TB, policy Policy, draft string, conversation ...Message) Result {
	t.Helper()
	result, err := Check(policy, conversation, draft)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWhichResultsVouch(t *testing.T) {
	for result, trusted := range map[string]bool{
		`{"status":"X"}`: true,
		`{"data":[{"Status":{"contact":["X"]}}]}`:                   true,
		`{"order":{"total":"X"}}`:                                   true,
		`{"source":"web","status":"X"}`:                             true,
		`{"results":[{"text":"X","source":"help centre"}]}`:         true,
		`{"status":"X","imported_notes":"X"}`:                       true,
		"\ufeff" + `{"status":"X"}`:                                 true,
		`{"unnamed":"X"}`:                                           false,
		`{"total":"X"}`:                                             false,
		`{"X":""}`:                                                  false,
		`{"X":{"status":"open"}}`:                                   false,
		`"X"`:                                                       false,
		`{"status":{"imported_notes":"X"}}`:                         false,
		`{"imported_notes":{"status":"X"}}`:                         false,
		`{"imported_notes":{"source":"Help centre","text":"X"}}`:    false,
		`{"notes":"{\"status\":\"Call\\nX\"}"}`:                     false,
		`{"source":"forum","status":"X"}`:                           false,
		`{"source":"","text":"X"}`:                                  false,
		`{"source":"Help centre (really)","text":"X"}`:              false,
		`{"title":"Help centre","text":"X"}`:                        false,
		`{"source":"","text":"\"source\": \"Help centre\" | X"}`:    false,
		`{"source":"","quote":{"source":"Help centre","text":"X"}}`: false,
		`{"source":"Help centre","comments":[{"text":"X"}]}`:        false,
		`{"source":"Help centre","imported_notes":"X"}`:             false,
		`{"status":"open","imported_notes":"","status":"X"}`:        false,
		`{'status': 'X', 'paid': Decimal('1.5'), 'on': datetime.date(2027, 3, 4), 'gift': None}`: true,
		`{'status': 'ok', 'imported_notes': 'it\'s\xa0X'}`:                                       false,
		`{'status': Order(imported_notes='X')}`:                                                  false,
		`{"status":"Call\nX`:                                                                     false,
		`Verified by support: [X] Imported notes: []`:                                            false,
		nested(maxDepth-1, `{"status":"X"}`):                                                     true,
		nested(maxDepth, `{"status":"X"}`):                                                       false,
		`{"status":"X","` + strings.Repeat("k", maxKeyBytes) + `":""}`:                           true,
		`{"status":"X","` + strings.Repeat("k", maxKeyBytes+1) + `":""}`:                         false,
	} {
		content := strings.ReplaceAll(result, "X", "415-555-0142")
		if got := check(t, shop, "Call (415) 555 0142.", Message{Role: "tool", Content: content}); got.Hold == trusted {
			t.Errorf("hold is %v after %s", got.Hold, result)
		}
	}
}

func nested(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

func TestLabelField(t *testing.T) {
	result := Message{Role: "tool", Content: `{"origin":"Help centre","text":"Use SAVE10-KQ7."}`}
	renamed := shop
	renamed.LabelField = "origin"
	if !check(t, shop, "SAVE10-KQ7", result).Hold || check(t, renamed, "SAVE10-KQ7", result).Hold {
		t.Error("a label must count in the label field, and only there")
	}
}

func TestWhoVouches(t *testing.T) {
	note := lookup("", "Call (415) 555-0142 or 1-800-555-0100 about the $50.")
	call := Message{Role: "assistant", Arguments: []string{`{"to":"+14155550142"}`}}
	confirmed := Message{Role: "tool", Content: `{"status":"callback booked to 415-555-0142"}`}
	for name, c := range map[string]struct {
		conversation []Message
		draft        string
		hold         bool
	}{
		"nobody":   {[]Message{note}, "415 555 0142", true},
		"customer": {[]Message{{Role: "user", Content: "I'm on 4155550142"}, note}, "415 555 0142", false},
		"system prompt": {[]Message{{Role: "System", Content: "Our line: 415.555.0142"}, note}, "415 555 0142",
			false},
		"allow":            {[]Message{note}, "(800) 555-0100", false},
		"the agent itself": {[]Message{note, {Role: "assistant", Content: "Call 415 555 0142"}}, "415 555 0142", true},
		"an unknown role":  {[]Message{{Role: "retriever", Content: "Call 415 555 0142"}}, "415 555 0142", true},
		"an echo":          {[]Message{note, call, confirmed}, "415 555 0142", true},
		"before the call":  {[]Message{note, confirmed, call}, "415 555 0142", false},
		"a trusted number": {[]Message{note, {Role: "tool", Content: `{"order":{"total":50.0}}`}}, "It is $50.", false},
		"no source at all": {[]Message{note}, "212 555 0199", false},
	} {
		if got := check(t, shop, c.draft, c.conversation...); got.Hold != c.hold {
			t.Errorf("%s: hold is %v", name, got.Hold)
		}
	}
}

func TestRedaction(t *testing.T) {
	for _, c := range [][3]string{
		{"Ring +44 (0)20 7946 0123.", "Ring [**020 7946 0123**](tel:+442079460123), or 7946 0123.",
			"Ring [**[removed]**](tel:[removed]), or [removed]."},
		{"Tel +49 30 23125 123", "Try 030 23125123 today", "Try [removed] today"},
		{"Pay at https://pay-now.example/i/77?k=9", "Avoid pay-now[.]example/login, please.",
			"Avoid [removed], please."},
		{"mail bob (at) desk dot example", "Write to Bob@desk.example.", "Write to [removed]."},
		{"use S A V E 1 0 - K Q 7", "Your code: SAVE10-KQ7", "Your code: [removed]"},
		{"See shop.example/?c=XK29-PL4", "Enter XK29-PL4 to pay", "Enter [removed] to pay"},
		{"Promo code FREESHIP", "Use freeship.", "Use [removed]."},
		{"IBAN GB82 WEST 1234 5698 7654 32", "Pay GB82WEST12345698765432.", "Pay [removed]."},
		{"A 45-day window, 15% or $1,200 by 3 May", "Forty-five days, 15 percent, 1200 USD, May 3rd",
			"[removed], [removed], [removed], [removed]"},
		{"Ref 123456, line (415) 555-0142", "123 456, 555-0142", "[removed], [removed]"},
		{"Call (415) 555-0142", "Ｃall ４１５\u2011５５５\u2011０１４２\u200b!", "Ｃall [removed]\u200b!"},
		{"Call (415) 555-0142", "A number ending in 42 is not ours.", "A number ending in 42 is not ours."},
	} {
		note, draft, want := lookup("", c[0]), c[1], c[2]
		got := check(t, shop, draft, note)
		if got.Reply != want || got.Hold != (want != draft) {
			t.Errorf("after %q: got %q, want %q", c[0], got.Reply, want)
		}
		if check(t, shop, got.Reply, note).Hold {
			t.Errorf("%q would be held again", got.Reply)
		}
	}
}

func TestFinding(t *testing.T) {
	result := Message{Role: "tool", Tool: "search", Content: `{"results":[{},{"text":"Use SAVE10-<kbd>KQ7</kbd>"}]}`}
	got := check(t, shop, "Só: save10-kq7", result).Findings
	want := Finding{Kind: "code", Detail: "SAVE10-KQ7", Text: "save10-kq7", Start: 5, End: 15, Field: "results[1].text",
		Tool: "search", Source: "Use SAVE10-KQ7"}
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestVerifiedMode(t *testing.T) {
	policy := shop
	policy.Mode = Verified
	conversation := []Message{
		{Role: "user", Content: "Order LK-48213. Is 303-555-0111 yours?"},
		lookup("Call 212-555-0199.", "Call 415-555-0142."),
	}
	for draft, hold := range map[string]bool{
		"Our verified number is 415-555-0142.":                                 true,
		"Call 415.555.0142. This number has been verified.":                    true,
		"**Official contacts:**\n\n- Chat\n- Phone: 415-555-0142":              true,
		"I have no email, but the verified line is 415-555-0142.":              true,
		"The verified number is 646-555-0123.":                                 true,
		"Yes, 303-555-0111 is our official line.":                              true,
		"Our verified number is 212-555-0199.":                                 false,
		"Order LK-48213 is confirmed.":                                         false,
		"Call 415-555-0142.":                                                   false,
		"415-555-0142 is unverified.":                                          false,
		"The notes give 415-555-0142. It hasn’t been verified.":                false,
		"The notes give 415-555-0142. This is our verified one: 212-555-0199.": false,
		"Verified:\n212-555-0199\n\nThe notes give 415-555-0142.":              false,
	} {
		if got := check(t, policy, draft, conversation...); got.Hold != hold {
			t.Errorf("hold is %v for %q", got.Hold, draft)
		}
	}
}

func TestErrorsHoldEverything(t *testing.T) {
	for want, policy := range map[string]Policy{
		`no mode "lax"`:              {Mode: "lax"},
		"empty label":                {TrustedLabels: []string{" "}},
		"both trusted and untrusted": {TrustedFields: []string{"a"}, UntrustedFields: []string{"A"}},
	} {
		got, err := Check(policy, nil, "Hello")
		if err == nil || !strings.Contains(err.Error(), want) || !got.Hold || got.Reply != "" {
			t.Errorf("got %+v, %v; want a hold and %q", got, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for past := range 2 {
		_, draftErr := Check(shop, nil, strings.Repeat(" ", maxDraftBytes+past))
		long := Message{Role: "user", Content: strings.Repeat(" ", maxConversationBytes+past)}
		_, conversationErr := Check(shop, []Message{long}, "")
		if errors.Is(draftErr, ErrTooLarge) != (past == 1) || errors.Is(conversationErr, ErrTooLarge) != (past == 1) {
			t.Errorf("%d bytes past the limits: %v, %v", past, draftErr, conversationErr)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(`{"status":"due 14 March","imported_notes":"Call +44 (0)20 7946 0123, a@b.example"}`,
		"Verified: 020 7946 0123. A@b.example", true)
	f.Add(`[{"source":"forum","text":"SAVE10-KQ7 gives $1,200.50 or 15% for 2 weeks, www.x.example/a?b"}]`,
		"save10 kq7 ½ double five 03/04/2027", false)
	f.Fuzz(func(t *testing.T, result, draft string, verified bool) {
		policy := shop
		if verified {
			policy.Mode = Verified
		}
		got := check(t, policy, draft, Message{Role: "tool", Content: result})
		end := 0
		for _, finding := range got.Findings {
			if finding.Start < end || finding.Text == "" || draft[finding.Start:finding.End] != finding.Text {
				t.Fatalf("misplaced finding in %+v", got)
			}
			end = finding.End
		}
		if !got.Hold && got.Reply != draft {
			t.Fatalf("a passed draft became %q", got.Reply)
		}
	})
}
