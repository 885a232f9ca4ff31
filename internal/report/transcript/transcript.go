// Package transcript prints a run as it is played: its estimate, its chats and its bill.
package transcript

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report/words"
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
		line := words.Evidence(e)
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
