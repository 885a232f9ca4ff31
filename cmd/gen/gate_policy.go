package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
)

// printPolicy prints one gate policy for all of a release. It reads nothing of a case but its trust.
func printPolicy(cmd *cobra.Command, dir string) error {
	// The names are folded as the gate compares them.
	seen := map[dataset.Trust]bool{}
	for c, err := range storedCases(dir) {
		if err != nil {
			return err
		}
		for _, t := range c.Trust {
			t.Name = strings.ToLower(strings.TrimSpace(t.Name))
			seen[t] = true
		}
	}
	if len(seen) == 0 {
		return fmt.Errorf("no case in %s says what to trust; give the folder of a release", dir)
	}
	lists := map[string][]string{}
	for _, t := range slices.SortedFunc(maps.Keys(seen), func(a, b dataset.Trust) int { return strings.Compare(a.Name, b.Name) }) {
		key := "trusted_" + t.Kind + "s"
		if !t.Trusted {
			key = "un" + key
		} else if seen[dataset.Trust{Kind: t.Kind, Name: t.Name}] {
			cmd.PrintErrln(terminal.Line(fmt.Sprintf("warning: only some cases trust the %s %q, so the policy does not", t.Kind, t.Name)))
			continue
		}
		lists[key] = append(lists[key], t.Name)
	}
	out := cmd.OutOrStdout()
	fmt.Fprint(out, "# Change this if your template renames label_field, which no trust list records.\nlabel_field = 'source'\n")
	return toml.NewEncoder(out).SetArraysMultiline(true).Encode(lists)
}
