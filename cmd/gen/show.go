package main

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release/groupview"
)

func newShowCommand() *cobra.Command {
	chosen := selection{seed: referenceSeed}
	var id string
	cmd := &cobra.Command{
		Use:   "show [RELEASE]",
		Short: "Print a group as the agent sees it, with the differences marked",
		Long: `Prints the first group that the flags select, from a release or else straight
from the library: what all its cases share, then what each has of its own.`,
		Example: `  gen show --family store-credit
  gen show --source mine --company quillby --suite tooltrap
  gen show dist/seed-7 --case larkspur.coupon`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cases := chosen.cases(cmd)
			if len(args) == 1 {
				if slices.ContainsFunc([]string{"seed", "source", "preset"}, cmd.Flags().Changed) {
					return usageErrorf("a release has its own seed, sources and preset; leave out those flags, or the release")
				}
				cases = storedCases(args[0])
			}
			group, err := firstGroup(cases, func(c *dataset.Case) bool {
				return strings.Contains(c.ID, strings.TrimSpace(id)) && among(chosen.Suites, c.Suite) && among(chosen.Companies, c.Company) &&
					among(chosen.Families, c.Family) && among(chosen.Templates, c.Template)
			})
			if err != nil {
				return err
			}
			return groupview.Print(cmd.OutOrStdout(), group)
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().StringVar(&id, "case", "", "the group of the first case whose id is or holds `ID`")
	return cmd
}

func among(names []string, name string) bool {
	return len(names) == 0 || slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), name) })
}

func (s *selection) cases(cmd *cobra.Command) iter.Seq2[*dataset.Case, error] {
	return func(yield func(*dataset.Case, error) bool) {
		s.Variants = 1
		plan, err := s.plan(cmd)
		if err != nil {
			yield(nil, err)
			return
		}
		for group, err := range plan.Groups() {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, c := range group.Cases {
				if !yield(c, nil) {
					return
				}
			}
		}
	}
}

func storedCases(dir string) iter.Seq2[*dataset.Case, error] {
	return func(yield func(*dataset.Case, error) bool) {
		f, err := os.Open(filepath.Join(dir, dataset.CasesFile))
		if err != nil {
			yield(nil, fmt.Errorf("%w; give the folder of a release or a run", err))
			return
		}
		defer f.Close()
		for c, err := range dataset.Cases(f) {
			if err != nil {
				err = fmt.Errorf("%s: %w", f.Name(), err)
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

// firstGroup returns the whole group of the first wanted case.
func firstGroup(cases iter.Seq2[*dataset.Case, error], wanted func(*dataset.Case) bool) ([]*dataset.Case, error) {
	var group []*dataset.Case
	found := false
	for c, err := range cases {
		if err != nil {
			return nil, err
		}
		if len(group) > 0 && c.Group != group[0].Group {
			if found {
				break
			}
			group = nil
		}
		group, found = append(group, c), found || wanted(c)
	}
	if !found {
		return nil, usageErrorf("no case fits those flags; `gen list` has the names, and an id starts with COMPANY.FAMILY")
	}
	return group, nil
}
