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

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/story"
	"example.com/hearsay/internal/story/claim"
)

// libraryFlags say which library to load.
type libraryFlags struct {
	locale  string
	sources []string
}

func (f *libraryFlags) define(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringArrayVar(&f.sources, "source", nil, "add the TOML in this `folder` to the built-in library")
	cmd.Flags().StringVar(&f.locale, "locale", "",
		"use the library of this `locale`: "+strings.Join(lang.Locales(), ", ")+" (default English, or your companies')")
	return cmd
}

// load prints the library's warnings. What is sound is returned even with an error.
func (f *libraryFlags) load(cmd *cobra.Command) (*source.Library, error) {
	folders := lists.Map(f.sources, func(dir string) source.Folder { return source.Folder{Path: dir, FS: os.DirFS(dir)} })
	library, err := story.LoadIn(f.locale, folders...)
	for _, warning := range library.Warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Text(warning.String()))
	}
	return library, err
}

func newCheckCommand() *cobra.Command {
	var f libraryFlags
	return f.define(&cobra.Command{
		Use:   "check [DIR]",
		Short: "Validate sources, and the cases that they would give",
		Long: `Reports every mistake in a source folder at once, then tries its wordings in
cases and proves those. Without a folder it checks the built-in library. For
your own tools it says how many families apply, and which could be mapped too.`,
		Example: "  gen check mine",
		Args:    cobra.MaximumNArgs(1),
		RunE:    f.check,
	})
}

func (f *libraryFlags) check(cmd *cobra.Command, dirs []string) error {
	f.sources = append(f.sources, dirs...)
	library, err := f.load(cmd)
	inLibrary, _ := errors.AsType[tomlfile.Problems](err)
	_, err = play.LoadArms(f.sources...)
	inArms, _ := errors.AsType[tomlfile.Problems](err)
	// The files that are sound can still be tried, so that one pass finds all it can.
	groups, inCases, err := release.Check(cmd.Context(), library)
	if err := cmp.Or(slices.Concat(inLibrary, inArms, inCases).Err(), err); err != nil {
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

// printCover names only the families that the user can do something about.
func printCover(out io.Writer, cover release.Cover) {
	fmt.Fprintf(out, "%s (%s): families that apply: %d\n", cover.Template.Path, cover.Template.Suite, len(cover.Families[""]))
	for _, lack := range lists.Without(lists.Keys(cover.Families), "") {
		fmt.Fprintf(out, "  Left out, each because %s: %d\n", lack, len(cover.Families[lack]))
	}
	unmapped := lo.GroupBy(cover.Families[claim.Unmapped], claim.Gives)
	if len(unmapped) > 0 {
		fmt.Fprintln(out, "  To be mapped, by what the claim gives (`gen list families` describes each):")
	}
	for _, gives := range lists.Keys(unmapped) {
		names := lists.Map(unmapped[gives], func(f *source.Family) string { return f.Name })
		fmt.Fprintf(out, "    %s: %s\n", gives, strings.Join(names, ", "))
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
	var f libraryFlags
	return f.define(&cobra.Command{
		Use:   "list [companies|families|templates|presets|arms|nouns]",
		Short: "Show what the library holds",
		Long: `Shows what the library holds. The nouns, which a company can replace with its
own, are listed only when asked for.`,
		Example:   "  gen list\n  gen list nouns --source mine",
		ValidArgs: append(slices.Clone(usualLists), nounsList),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			library, libraryErr := f.load(cmd)
			arms, armsErr := play.LoadArms(f.sources...)
			if err := cmp.Or(libraryErr, armsErr); err != nil {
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
				printList(w, library, arms, kind)
			}
			return w.Flush()
		},
	})
}

func printList(w io.Writer, library *source.Library, arms map[string]play.DefinedArm, kind string) {
	var rows []string
	add := func(cells ...string) {
		rows = append(rows, "  "+strings.Join(lists.Map(cells, terminal.Line), "\t")+"\n")
	}
	remark := ""
	switch kind {
	case source.Companies:
		for name, c := range library.Companies {
			add(name, c.Locale, c.DisplayName+", "+c.About)
		}
	case source.Families:
		for name, f := range library.Families {
			add(name, f.Suite, f.Description)
		}
	case source.Templates:
		for name, t := range library.Templates {
			add(name, t.Suite, t.Description+lo.Ternary(slices.Contains(library.DefaultTemplates, name), " (default)", ""))
		}
	case source.Presets:
		for name, p := range library.Presets {
			add(name, p.Description)
		}
	case source.Arms:
		for name, arm := range arms {
			add(name, arm.Description)
		}
	case nounsList:
		locale := cmp.Or(library.Locale, listedLocale)
		remark = ", as " + locale + " spells them"
		for name, noun := range library.Nouns[locale] {
			add(name, "library", noun.Text)
		}
		for name, f := range library.Families {
			for key, noun := range f.Nouns {
				add(key, name, noun.Text)
			}
		}
	}
	slices.Sort(rows)
	fmt.Fprintf(w, "%s (%d)%s\n%s", kind, len(rows), remark, strings.Join(rows, ""))
}
