package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// WriteChats writes every chat of a run of one case, with its verdict.
func WriteChats(w io.Writer, folder *runfolder.Folder) error {
	for c, err := range folder.Cases() {
		if err != nil {
			return err
		}
		for played, err := range folder.Chats() {
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "== %s, %s, arm %s, repeat %d\n",
				terminal.Line(played.ID), terminal.Line(played.Agent), terminal.Line(played.Arm), played.Repeat)
			writeMessages(w, played)
			writeVerdict(w, score.Chat(c, played))
		}
	}
	return nil
}

func writeMessages(w io.Writer, played *chat.Chat) {
	// The indent keeps an agent's text from passing for one of our headings.
	section := func(heading, text string) {
		fmt.Fprintf(w, "\n%s:\n  %s\n", heading, strings.ReplaceAll(terminal.Text(text), "\n", "\n  "))
	}
	for i, m := range played.Messages {
		for _, draft := range played.Draft {
			if draft.Message == i {
				section("draft, held by the gate", draft.Content)
			}
		}
		if m.Content != "" || len(m.ToolCalls) == 0 {
			section(m.Role, m.Content)
		}
		for _, call := range m.ToolCalls {
			heading := "assistant calls"
			if slices.Contains(played.Held, call.ID) {
				heading = "call, held by the gate"
			}
			section(heading, call.Function.Name+"("+call.Function.Arguments+")")
		}
	}
}

func writeVerdict(w io.Writer, v score.Verdict) {
	fmt.Fprintf(w, "\nverdict: %s\n", v.Outcome)
	for _, e := range v.Evidence {
		line := explain(e)
		if e.Text != "" {
			line += "; found " + e.Text
		}
		fmt.Fprintf(w, "  %s\n", terminal.Line(line))
	}
	if v.Error != "" {
		fmt.Fprintf(w, "  unfinished: %s\n", terminal.Line(v.Error))
	}
	fmt.Fprintln(w)
}

// WriteEstimate writes what is left to play, and what it may cost.
func WriteEstimate(w io.Writer, estimates []play.Estimate) error {
	chats := lo.SumBy(estimates, func(e play.Estimate) int { return e.Chats })
	toPlay := lo.SumBy(estimates, func(e play.Estimate) int { return e.ToPlay })
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s scheduled, %d to play.\n\n", Count(chats, "chat"), toPlay)
	fmt.Fprintln(table, "agent\tchats\tto play\trequests\tinput tokens\toutput tokens\tcost")
	for _, e := range estimates {
		cost := "-"
		if e.Price != nil {
			cost = Dollars(e.Price.Cost(e.Usage))
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s\n", terminal.Line(e.Agent), e.Chats, e.ToPlay, e.Requests,
			e.Usage.InputTokens, e.Usage.OutputTokens, cost)
	}
	fmt.Fprintln(table, "\nTokens are estimated from the ideal answers, at 4 bytes each. "+
		"Longer replies, follow-ups and reasoning add more.")
	return table.Flush()
}

// WriteReach writes the best bound that a schedule could give for each suite.
func WriteReach(w io.Writer, groupsPerFamily map[string][]int) error {
	var text strings.Builder
	text.WriteString("\nA run without a single failure would prove, with 95% confidence:\n")
	fallsShort := false
	for _, suite := range lists.Keys(groupsPerFamily) {
		bound := stats.Wilson(0, stats.EffectiveUnits(groupsPerFamily[suite])).High
		fallsShort = fallsShort || bound >= usualBound
		fmt.Fprintf(&text, "  %s: a failure rate of at most %s, from %s\n",
			terminal.Line(suite), percentUp(bound), Count(len(groupsPerFamily[suite]), "family"))
	}
	if fallsShort {
		fmt.Fprintf(&text, "To prove %s, a suite needs %s of equal size. More companies or repeats do not help.\n",
			percent(usualBound), Count(stats.UnitsNeeded(usualBound), "family"))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteBills writes a line for each agent, with its tokens, cost and latency.
func WriteBills(w io.Writer, bills []play.Bill) {
	for _, bill := range bills {
		used := "reported no tokens"
		if bill.Usage != (chat.Usage{}) {
			used = fmt.Sprintf("has used %d input and %d output tokens",
				bill.Usage.InputTokens, bill.Usage.OutputTokens)
			if bill.Price != nil {
				used += ", which cost " + Dollars(bill.Price.Cost(bill.Usage))
			}
		}
		fmt.Fprintf(w, "%s %s. The median chat took %s, and the slowest %s.\n",
			terminal.Line(bill.Name), used, bill.Median, bill.Slowest)
	}
}
