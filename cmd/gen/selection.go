package main

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/suite"
)

// referenceSeed is the seed of the release that commands use when given none.
const referenceSeed = 7

// A selection holds the flags that choose cases from the library.
type selection struct {
	dataset.Selection
	seed    decimal
	sources []string
}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&s.seed, "seed", "the number that every value is drawn from")
	addSourceFlag(cmd, &s.sources)
	flags.StringVar(&s.Preset, "preset", "", "start from the selection with this `name`")
	flags.StringSliceVar(&s.Suites, "suite", nil, "only this suite: a `name`, provenance or tooltrap")
	flags.StringSliceVar(&s.Companies, "company", nil, "only these companies: `names` from 'gen list'")
	flags.StringSliceVar(&s.Families, "family", nil, "only these families: `names` from 'gen list'")
	flags.StringSliceVar(&s.Templates, "template", nil,
		"these templates, in place of their suite's default: `names` from 'gen list'")
	flags.StringVar(&s.Split, "split", "", "draw only from one `half` of the wordings: dev or test")
	s.addCompletions(cmd)
}

func (s *selection) addCompletions(cmd *cobra.Command) {
	choices := map[string]func(*source.Library) []string{
		"suite":    func(*source.Library) []string { return suite.Names() },
		"split":    func(*source.Library) []string { return []string{expand.Dev, expand.Test} },
		"preset":   func(l *source.Library) []string { return sortedNames(l.Presets) },
		"company":  func(l *source.Library) []string { return sortedNames(l.Companies) },
		"family":   func(l *source.Library) []string { return sortedNames(l.Families) },
		"template": func(l *source.Library) []string { return sortedNames(l.Templates) },
	}
	for flag, names := range choices {
		complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			library, _ := source.Load(sourceFolders(s.sources)...)
			return names(library), cobra.ShellCompDirectiveNoFileComp
		}
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that does not exist
	}
}

func (s *selection) plan(cmd *cobra.Command) (*expand.Plan, error) {
	library, err := loadLibrary(cmd, s.sources)
	if err != nil {
		return nil, err
	}
	plan, err := expand.NewPlan(library, int64(s.seed), s.Selection)
	unknown, isUnknown := errors.AsType[*expand.UnknownError](err)
	if isUnknown && len(s.sources) == 0 && suggest.Nearest(unknown.Name, unknown.Known) == "" {
		return nil, usageErrorf("%w; if it is your own, add --source", err)
	}
	if err != nil {
		return nil, usageErrorf("%w", err)
	}
	return plan, nil
}

func sortedNames[T any](items map[string]T) []string { return slices.Sorted(maps.Keys(items)) }
