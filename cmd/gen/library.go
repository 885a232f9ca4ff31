package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/internal/story/claim"
)

func addSourceFlag(cmd *cobra.Command, dirs *[]string) {
	cmd.Flags().StringArrayVar(dirs, "source", nil, "add the TOML in this `folder` to the built-in library")
}

func addLocaleFlag(cmd *cobra.Command, locale *string) {
	cmd.Flags().StringVar(locale, "locale", "",
		"use the library of this `locale`: "+strings.Join(lang.Locales(), ", ")+" (default English, or your companies')")
}

// loadLibrary is source.Load, with its warnings printed.
func loadLibrary(cmd *cobra.Command, locale string, dirs []string) (*source.Library, error) {
	library, err := story.LoadIn(locale, sourceFolders(dirs)...)
	for _, warning := range library.Warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Text(warning.String()))
	}
	return library, err
}

func sourceFolders(dirs []string) []source.Folder {
	var folders []source.Folder
	for _, dir := range dirs {
		folders = append(folders, source.Folder{Path: dir, FS: os.DirFS(dir)})
	}
	return folders
}

func newCheckCommand() *cobra.Command {
	var locale string
	var sources []string
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Validate sources, and the cases that they would give",
		Long: `Reports every mistake in a source folder at once, then tries its wordings in
cases and proves those. Without a folder it checks the built-in library. For
your own tools it lists the families that apply, and why the others do not.`,
		Example: "  gen check mine",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return check(cmd, locale, append(sources, args...)) },
	}
	addSourceFlag(cmd, &sources)
	addLocaleFlag(cmd, &locale)
	return cmd
}

func check(cmd *cobra.Command, locale string, sources []string) error {
	library, err := loadLibrary(cmd, locale, sources)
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
	fmt.Fprintf(out, "No problems: %d trial groups, drawn to try the wordings, keep every invariant.\n", groups)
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
		if lack != claim.Unmapped {
			printNames(out, families)
			continue
		}
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "  FAMILY\tTRADE\tRECORD\tGIVES\tCLAIM")
		for _, f := range families {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\n",
				f.Name, cmp.Or(f.Trade, "any"), f.Record, claim.Gives(f), terminal.Line(f.Description))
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

const (
	nounsList = "nouns"
	// listedLocale is the one whose nouns are listed if none is asked for.
	listedLocale = "en-GB"
)

// usualLists are shown when the user names none.
var usualLists = []string{source.Companies, source.Families, source.Templates, source.Presets, source.Arms}

func newListCommand() *cobra.Command {
	var locale string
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
			library, err := loadLibrary(cmd, locale, sources)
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
				printList(w, kind, cmp.Or(library.Locale, listedLocale), listRows(library, arms, kind))
			}
			return w.Flush()
		},
	}
	addSourceFlag(cmd, &sources)
	addLocaleFlag(cmd, &locale)
	return cmd
}

func printList(w io.Writer, kind, locale string, rows [][]string) {
	heading := fmt.Sprintf("%s (%d)", kind, len(rows))
	if kind == nounsList {
		heading += ", as " + locale + " spells them"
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
		for name, noun := range library.Nouns[cmp.Or(library.Locale, listedLocale)] {
			rows = append(rows, []string{name, "library", noun.Text})
		}
		for name, f := range library.Families {
			for key, noun := range f.Nouns {
				rows = append(rows, []string{key, name, noun.Text})
			}
		}
	}
	slices.SortFunc(rows, slices.Compare)
	return rows
}
