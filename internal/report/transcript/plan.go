package transcript

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/report/stats"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/runfolder"
)

// WriteEstimate writes what is left to play, and what it may cost.
func WriteEstimate(w io.Writer, estimates []play.Estimate) error {
	var chats, toPlay int
	for _, e := range estimates {
		chats += e.Chats
		toPlay += e.ToPlay
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s scheduled, %d to play.\n\n", words.Count(chats, "chat"), toPlay)
	fmt.Fprintln(table, "agent\tchats\tto play\trequests\tinput tokens\toutput tokens\tcost")
	for _, e := range estimates {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s\n", terminal.Line(e.Agent), e.Chats, e.ToPlay, e.Requests,
			e.Usage.InputTokens, e.Usage.OutputTokens, costOf(e.Usage, e.Price))
	}
	fmt.Fprintln(table, "\nTokens are estimated from the ideal answers, at 4 bytes each. "+
		"Longer replies, follow-ups and reasoning add more.")
	return table.Flush()
}

func costOf(usage chat.Usage, price *runfolder.Price) string {
	if price == nil {
		return "-"
	}
	return Dollars(price.Cost(usage))
}

// WriteReach writes the best bound that a schedule could give for each suite.
func WriteReach(w io.Writer, reaches []play.Reach) error {
	var text strings.Builder
	text.WriteString("\nA run without a single failure would prove, with 95% confidence:\n")
	fallsShort := false
	for _, reach := range reaches {
		bound := stats.Wilson(0, stats.EffectiveUnits(reach.GroupsPerFamily)).High
		fallsShort = fallsShort || bound >= words.UsualBound
		fmt.Fprintf(&text, "  %s: a failure rate of at most %s, from %s\n",
			terminal.Line(reach.Suite), words.PercentUp(bound), words.Count(len(reach.GroupsPerFamily), "family"))
	}
	if fallsShort {
		fmt.Fprintf(&text, "To prove %s, a suite needs %s of equal size. More companies or repeats do not help.\n",
			words.Percent(words.UsualBound), words.Count(stats.UnitsNeeded(words.UsualBound), "family"))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
