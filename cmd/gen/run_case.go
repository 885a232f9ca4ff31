package main

import (
	"fmt"
	"io"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/score"
)

// printCase prints every chat of a run of one case.
func printCase(w io.Writer, folder *runfolder.Folder, tally play.Tally) error {
	for c, err := range folder.Cases() {
		if err != nil {
			return err
		}
		for played, err := range folder.Chats() {
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "== %s, %s, arm %s, repeat %d\n", terminal.Line(played.ID), terminal.Line(played.Agent), terminal.Line(played.Arm), played.Repeat)
			printMessages(w, played)
			printVerdict(w, score.Chat(c, played))
		}
	}
	if tally.Errors+tally.Missing > 0 {
		return fmt.Errorf("%s could not be finished", words.Count(tally.Errors+tally.Missing, "chat"))
	}
	return nil
}

func printMessages(w io.Writer, played *chat.Chat) {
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
			section("assistant calls", call.Function.Name+"("+call.Function.Arguments+")")
		}
	}
}

func printVerdict(w io.Writer, v score.Verdict) {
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
