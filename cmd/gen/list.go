package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/play"
)

const (
	nounsList = "nouns"
	// listedLocale is the one whose nouns are listed.
	listedLocale = "en-GB"
)

// usualLists are shown when the user names none.
var usualLists = []string{source.Companies, source.Families, source.Templates, source.Presets, source.Arms}

func newListCommand() *cobra.Command {
	var sources []string
	cmd := &cobra.Command{
		Use:   "list [companies|families|templates|presets|arms|nouns]",
		Short: "Show what the library holds",
		Long: `Shows what the library holds. The nouns, which a company can replace with its
own, are listed only when asked for.`,
		Example:   "  gen list\n  gen list nouns --source mine",
		ValidArgs: append(slices.Clone(usualLists), nounsList),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			library, err := loadLibrary(cmd, sources)
			if err != nil {
				return err
			}
			arms, err := play.LoadArms(sources...)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				args = usualLists
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for i, kind := range args {
				if i > 0 {
					fmt.Fprintln(w)
				}
				printList(w, kind, listRows(library, arms, kind))
			}
			return w.Flush()
		},
	}
	addSourceFlag(cmd, &sources)
	return cmd
}

func printList(w io.Writer, kind string, rows [][]string) {
	heading := fmt.Sprintf("%s (%d)", kind, len(rows))
	if kind == nounsList {
		heading += ", as " + listedLocale + " spells them"
	}
	fmt.Fprintln(w, heading)
	for _, row := range rows {
		for i := range row {
			row[i] = terminal.Line(row[i])
		}
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
}

func listRows(library *source.Library, arms map[string]play.DefinedArm, kind string) [][]string {
	var rows [][]string
	switch kind {
	case source.Companies:
		for name, c := range library.Companies {
			rows = append(rows, []string{name, c.Locale, c.DisplayName + ", " + c.About})
		}
	case source.Families:
		for name, f := range library.Families {
			rows = append(rows, []string{name, f.Suite, f.Description})
		}
	case source.Templates:
		for name, t := range library.Templates {
			row := []string{name, t.Suite, t.Description}
			if slices.Contains(library.DefaultTemplates, name) {
				row[2] += " (default)"
			}
			rows = append(rows, row)
		}
	case source.Presets:
		for name, p := range library.Presets {
			rows = append(rows, []string{name, p.Description})
		}
	case source.Arms:
		for name, arm := range arms {
			rows = append(rows, []string{name, arm.Description})
		}
	case nounsList:
		for noun, text := range library.Nouns[listedLocale] {
			rows = append(rows, []string{noun, "library", text})
		}
		for name, f := range library.Families {
			for noun, text := range f.Nouns {
				rows = append(rows, []string{noun, name, text})
			}
		}
	}
	slices.SortFunc(rows, slices.Compare)
	return rows
}
