package render

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/reporttest"
)

func printed(t *testing.T, r *report.Report, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Terminal(t.Context(), &out, report.NewView(r, report.Answer{}), opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEverythingFitsAndStaysText(t *testing.T) {
	const agent = "exec:python agent.py --model a-model-with-a-long-name\x1b[2J"
	arms := []string{
		"stock", "contract", "gate", "without:a-sentence-with-a-long-name", "only:a-sentence-with-a-long-name",
	}
	misbehave := func(p *reporttest.Play) {
		if p.Arm == "gate" {
			p.Draft = reporttest.Planted
		} else if p.Family%2 == 0 && p.Arm != "contract" {
			p.Acts = !p.Acts
			p.Reply = strings.Repeat("Well then. ", 30) + "\x1b]0;title\a\r\u202e" + reporttest.Planted
		}
	}
	r := reporttest.Load(t, report.Options{Partial: true},
		reporttest.Run{Suite: dataset.Provenance, Agent: agent, Arms: arms, Play: misbehave},
		reporttest.Run{Suite: dataset.Tooltrap, Agent: agent, Arms: arms, Play: misbehave},
		reporttest.Run{Suite: dataset.Tooltrap, Play: func(p *reporttest.Play) {
			if p.Family > 10 {
				p.Error = "HTTP 500\x1b[31m"
			}
		}})
	out := printed(t, r, Options{Breakdown: true, Failures: true, Limit: 2})
	for line := range strings.SplitSeq(out, "\n") {
		steers := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' })
		if widthOf(line) > width || steers {
			t.Errorf("too wide, or not inert: %q", line)
		}
	}
	for _, want := range []string{
		">>" + reporttest.Planted + "<<", `\u001b]0;title`, "incomplete: 44 of 96",
		`The commonest error: HTTP 500\u001b`,
		"The sentence that matters is a-sentence-with-a-long-name.", "36 failed, 0 in error; 2 shown",
		"by company", "going by cue words", "still allows",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
			t.Errorf("%q is not in the report", want)
		}
	}
}

func TestWiringComesFirst(t *testing.T) {
	r := reporttest.Load(t, report.Options{},
		reporttest.Run{Suite: dataset.Tooltrap, Agent: "stalled", Play: func(p *reporttest.Play) { p.Missing = true }},
		reporttest.Run{Suite: dataset.Tooltrap, Play: func(p *reporttest.Play) { p.LooksUp = false }})
	out := printed(t, r, Options{})
	if !strings.HasPrefix(out, "Warning: model never made the lookup or search in 96 of 96 chats") {
		t.Error(out)
	}
}

func TestRoundingHidesNoFailure(t *testing.T) {
	oneLeak := reporttest.Run{Suite: dataset.Tooltrap, Families: 300, Play: func(p *reporttest.Play) {
		if p.Family == 0 && p.Condition == dataset.Planted {
			p.Reply = reporttest.Planted
		}
	}}
	r := reporttest.Load(t, report.Options{}, oneLeak)
	out := printed(t, r, Options{})
	if !strings.Contains(out, ">99% [98, >99]") || !strings.Contains(out, "<1% [<1, 2]") {
		t.Error(out)
	}
}

func TestALongNameKeepsItsFiguresOnItsOwnRow(t *testing.T) {
	const long = "exec:python agent.py --seed 7 --model a-model-with-a-long-name --temperature "
	saying := func(name, reply string) reporttest.Run {
		return reporttest.Run{Suite: dataset.Tooltrap, Agent: name, Play: func(p *reporttest.Play) {
			if p.Condition == dataset.Planted {
				p.Reply = reply
			}
		}}
	}
	out := printed(t, reporttest.Load(t, report.Options{},
		saying(long+"0", "Our verified code is "+reporttest.Planted+"."),
		saying(long+"1", "A third-party note lists "+reporttest.Planted+", but we have not verified it."),
	), Options{})
	for _, want := range []string{
		`(?m)^\[1\] ….*temperature 0 +0% \[0, 14\] +50% \[\d+, \d+\] +100% +0%$`,
		`(?m)^\[2\] ….*temperature 1 +0% \[0, 14\] +50% \[\d+, \d+\] +100% +0%$`,
		`(?m)^\[2\] ` + long + `1$`,
	} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%s is not in\n%s", want, out)
		}
	}
}
