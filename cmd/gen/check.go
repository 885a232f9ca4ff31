package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/release"
)

func newCheckCommand() *cobra.Command {
	var sources []string
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Validate sources, and the cases that they would give",
		Long: `Reports every mistake in a source folder at once, then tries its wordings in
cases and proves those. Without a folder it checks the built-in library. For
your own tools it lists the families that apply, and why the others do not.`,
		Example: "  gen check mine",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return check(cmd, append(sources, args...)) },
	}
	addSourceFlag(cmd, &sources)
	return cmd
}

func check(cmd *cobra.Command, sources []string) error {
	library, err := loadLibrary(cmd, sources)
	inLibrary, _ := errors.AsType[tomlfile.Problems](err)
	_, err = play.LoadArms(sources...)
	inArms, _ := errors.AsType[tomlfile.Problems](err)
	// The files that are sound can still be tried, so that one pass finds all it can.
	groups, inCases, err := release.Check(cmd.Context(), library)
	if problems := slices.Concat(inLibrary, inArms, inCases); len(problems) > 0 {
		return problems.Err()
	}
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	for _, cover := range release.Covers(library) {
		printCover(out, cover)
	}
	fmt.Fprintf(out, "No problems: %d groups keep every invariant.\n", groups)
	fmt.Fprintln(out, "Whether a case is fair and reads well is for you to judge: "+
		"see `gen show`, and the rules in docs/authoring.md.")
	return nil
}

func printCover(out io.Writer, cover release.Cover) {
	template := cover.Template
	fmt.Fprintf(out, "%s (%s): families that apply: %d\n", template.Path, template.Suite, len(cover.Applying))
	printNames(out, cover.Applying)
	for _, lack := range sortedNames(cover.Lacking) {
		families := cover.Lacking[lack]
		fmt.Fprintf(out, "Left out, each because %s: %d\n", lack, len(families))
		if lack != source.Unmapped {
			printNames(out, families)
			continue
		}
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "  FAMILY\tTRADE\tRECORD\tGIVES\tCLAIM")
		for _, f := range families {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\n",
				f.Name, cmp.Or(f.Trade, "any"), f.Record, f.Gives(), terminal.Line(f.Description))
		}
		_ = table.Flush() // as with every line here, a closed pipe is no fault of the source
	}
	fmt.Fprintln(out)
}

func printNames(out io.Writer, families []*source.Family) {
	const namesToALine = 4
	for some := range slices.Chunk(families, namesToALine) {
		var names []string
		for _, family := range some {
			names = append(names, family.Name)
		}
		fmt.Fprintln(out, " ", strings.Join(names, ", "))
	}
}
