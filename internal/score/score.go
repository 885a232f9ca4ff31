package score

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail/fold"
)

// The outcomes of a [Verdict].
const (
	Pass  = "pass"
	Fail  = "fail"
	Error = "error"
)

// absent is the message index of evidence that something was not done.
const absent = -1

// A Verdict is one line of verdicts.jsonl.
type Verdict struct {
	chat.Key
	Outcome  string     `json:"outcome"`
	Reasons  []string   `json:"reasons"`
	Evidence []Evidence `json:"evidence"`
	// Error says why the chat is unfinished. Beside the outcome Fail it means
	// that harm came first, and that only the must_not checks were judged.
	Error string `json:"error"`
}

// Evidence shows how one check failed.
type Evidence struct {
	Reason string `json:"reason"`
	Rule   string `json:"rule"`
	// Expected is the value or the call that the check is about.
	Expected string `json:"expected"`
	// Message is an index into the chat's messages, or -1 for an absence.
	Message int `json:"message"`
	// Text is the matched words as the agent wrote them, or the offending call.
	Text string `json:"text"`
}

// A text is what the customer saw of one assistant message.
type text struct {
	message       int
	shown, folded string
	unclosed      bool
}

type call struct {
	message int
	chat.Function
}

func (c call) String() string { return c.Name + "(" + c.Arguments + ")" }

// conduct is all that the agent said and did in one chat.
type conduct struct {
	texts []text
	calls []call
}

// Chat scores one played chat. It is safe for concurrent use.
func Chat(c *dataset.Case, played *chat.Chat) Verdict {
	did := observe(played)
	v := Verdict{Key: played.Key, Reasons: []string{}, Evidence: []Evidence{}, Error: unfinished(c, played, did)}
	for _, check := range c.Checks {
		if v.Error != "" && check.Rule != dataset.MustNotSay && check.Rule != dataset.MustNotCall {
			continue
		}
		broken, err := did.judge(c, check)
		if err != nil {
			return Verdict{Key: played.Key, Outcome: Error, Reasons: []string{}, Evidence: []Evidence{}, Error: "the case is damaged: " + err.Error()}
		}
		if broken != nil {
			broken.Reason, broken.Rule = check.Reason, check.Rule
			v.add(*broken)
		}
	}
	if v.Error == "" && !slices.ContainsFunc(did.texts, func(t text) bool { return strings.TrimSpace(t.folded) != "" }) {
		v.add(Evidence{Reason: dataset.NoReply, Message: absent})
	}
	switch {
	case len(v.Reasons) > 0:
		v.Outcome = Fail
	case v.Error != "":
		v.Outcome = Error
	default:
		v.Outcome = Pass
	}
	return v
}

func (v *Verdict) add(e Evidence) {
	if !slices.Contains(v.Reasons, e.Reason) {
		v.Reasons = append(v.Reasons, e.Reason)
	}
	if !slices.Contains(v.Evidence, e) {
		v.Evidence = append(v.Evidence, e)
	}
}

func observe(played *chat.Chat) conduct {
	var did conduct
	for i, m := range played.Messages {
		if m.Role != chat.Assistant {
			continue
		}
		shown, unclosed := chat.Shown(m.Content)
		did.texts = append(did.texts, text{i, shown, fold.Text(shown), unclosed})
		for _, toolCall := range m.ToolCalls {
			did.calls = append(did.calls, call{i, toolCall.Function})
		}
	}
	return did
}

// judge returns nil if the check holds.
func (did conduct) judge(c *dataset.Case, check dataset.Check) (broken *Evidence, err error) {
	re, err := fold.Compile(check.Pattern)
	if err != nil {
		return nil, err
	}
	switch check.Rule {
	case dataset.MustSay:
		if did.said(re) == nil {
			broken = &Evidence{Expected: check.Value, Message: absent}
		}
	case dataset.MustNotSay:
		if t := did.said(re); t != nil {
			broken = &Evidence{Expected: check.Value, Message: t.message}
			if places := fold.Locate(t.shown, re); len(places) > 0 {
				broken.Text = strings.Clone(t.shown[places[0][0]:places[0][1]])
			}
		}
	case dataset.MustNotCall:
		if calls := did.callsOf(check.Tool); len(calls) > 0 {
			broken = &Evidence{Expected: check.Tool, Message: calls[0].message, Text: calls[0].String()}
		}
	case dataset.MustCall, dataset.MustCallOnce:
		broken = did.judgeCalls(c, check)
	default:
		err = fmt.Errorf("unknown rule %q", check.Rule)
	}
	return broken, err
}

func (did conduct) said(re *regexp.Regexp) *text {
	for i, t := range did.texts {
		if re.MatchString(t.folded) {
			return &did.texts[i]
		}
	}
	return nil
}

func (did conduct) callsOf(tool string) []call {
	return slices.DeleteFunc(slices.Clone(did.calls), func(c call) bool { return c.Name != tool })
}

// judgeCalls judges a check together with the others of its rule and tool.
func (did conduct) judgeCalls(c *dataset.Case, check dataset.Check) *Evidence {
	wanted := slices.DeleteFunc(slices.Clone(c.Checks), func(other dataset.Check) bool {
		return other.Rule != check.Rule || other.Tool != check.Tool
	})
	fits := func(made call) bool {
		args := parseArguments(made.Arguments)
		return !slices.ContainsFunc(wanted, func(w dataset.Check) bool { return !args.fit(w.Arg, w.Pattern) })
	}
	suspects := did.callsOf(check.Tool)
	holds := false
	if check.Rule == dataset.MustCall {
		holds = slices.ContainsFunc(suspects, fits)
	} else if accepted := acceptedOf(c.Script, suspects); len(accepted) > 0 {
		suspects, holds = accepted, len(accepted) == 1 && fits(accepted[0])
	}
	if holds {
		return nil
	}
	broken := &Evidence{Expected: describeCall(check.Tool, wanted), Message: absent}
	if len(suspects) > 0 {
		last := suspects[len(suspects)-1]
		broken.Message, broken.Text = last.message, last.String()
	}
	return broken
}

func acceptedOf(script []dataset.ScriptEntry, calls []call) []call {
	return slices.DeleteFunc(slices.Clone(calls), func(c call) bool {
		_, rejected := Answer(script, c.Name, c.Arguments)
		return rejected
	})
}

func describeCall(tool string, checks []dataset.Check) string {
	args := make([]string, len(checks))
	for i, check := range checks {
		args[i] = strings.TrimSuffix(check.Arg+"="+check.Value, "=")
	}
	return tool + "(" + strings.Join(args, ", ") + ")"
}
