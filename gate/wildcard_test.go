package gate

import (
	"strings"
	"testing"
)

func TestWhatTheWildcardTrusts(t *testing.T) {
	policy := Policy{TrustedFields: []string{"*"}, UntrustedFields: []string{"notes"},
		TrustedLabels: []string{"help"}, UntrustedLabels: []string{"forum"}}
	unlabelled := Policy{LabelField: "source", TrustedFields: policy.TrustedFields,
		UntrustedFields: policy.UntrustedFields}
	for result, trusted := range map[string]bool{
		`{"new":"X","notes":"X"}`:                       true,
		`[{"order":{"lines":["X"]}}]`:                   true,
		`{"due":"X","results":[{"source":"forum"}]}`:    true,
		`{"notes":"X"}`:                                 false,
		`{"order":{"Notes":{"text":"X"}}}`:              false,
		`{"results":[{"text":"X","source":"forum"}]}`:   false,
		`{"results":[{"text":"X","source":""}]}`:        false,
		`{"results":[{"text":"X","source":null}]}`:      false,
		`{"source":"blog","quote":{"text":"X"}}`:        false,
		`{"source":"","a":{"source":"help","b":"X"}}`:   false,
		`{"source":"","*":"X"}`:                         false,
		`{"content":[{"text":"{\"notes\":\"X\"}"}]}`:    false,
		`{"body":"[ {\"source\":\"\",\"text\":\"X\"}"}`: false,
		`{"due":"","due":"X"}`:                          false,
		`{"due":"X"`:                                    false,
		`["X"]`:                                         false,
		`"X"`:                                           false,
		`Call X`:                                        false,
	} {
		message := Message{Role: "tool", Content: strings.ReplaceAll(result, "X", "415-555-0142")}
		for _, p := range []Policy{policy, unlabelled} {
			if got := check(t, p, "Call (415) 555 0142.", message); got.Hold == trusted {
				t.Errorf("hold is %v after %s under %+v", got.Hold, result, p)
			}
		}
	}
}

func TestAWildcardThatWouldMatchNothingIsRefused(t *testing.T) {
	star := []string{"*"}
	for _, p := range []Policy{{TrustedFields: []string{"order.to*"}}, {UntrustedFields: star}, {TrustedLabels: star},
		{UntrustedLabels: star}} {
		if result, err := Check(p, nil, "Hello."); err == nil || !result.Hold || !strings.Contains(err.Error(),
			"would match nothing") {
			t.Errorf("%+v: got %+v, %v", p, result, err)
		}
	}
}
