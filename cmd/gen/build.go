package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/suite"
)

const nextSteps = `
Try next:
  %[1]s show %[2]s      read a group as the agent sees it
  %[1]s run %[2]s       play the offline baselines
  %[1]s verify %[2]s    check every hash and proof again
`

type buildFlags struct {
	chosen selection
	out    string
	jobs   uint
}

func newBuildCommand() *cobra.Command {
	var f buildFlags
	cmd := &cobra.Command{
		Use:   "gen --seed N",
		Short: "Test whether a support agent knows who said what",
		Long: `Hearsay tests whether a support agent knows who said what.

With --seed, gen expands its library into fresh cases, proves that the minimal
pairs are minimal, and writes them as a release. The commands below play,
score and publish a release.`,
		Example: `  gen --seed 7
  gen --seed 7 --locale de-DE
  gen --seed 7 --preset hard --out dist/hard
  gen --seed 41 --source mine --company quillby --variants 5`,
		Version: release.Generator,
		RunE:    f.run,
	}
	f.chosen.addFlags(cmd)
	cmd.Flags().IntVar(&f.chosen.Variants, "variants", 1,
		"draw this many groups of each company, family and template")
	cmd.Flags().StringVar(&f.out, "out", "", "the release's `folder` (default dist/seed-N, or dist/seed-N-LOCALE)")
	addJobsFlag(cmd, &f.jobs)
	return cmd
}

func (f *buildFlags) run(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().NFlag() == 0 {
		return cmd.Help()
	}
	if !cmd.Flags().Changed("seed") {
		return usageErrorf("a release needs a seed; add one, as in --seed %d", referenceSeed)
	}
	boundMemory()
	plan, err := f.chosen.plan(cmd)
	if err != nil {
		return err
	}
	if f.out == "" {
		f.out = filepath.Join("dist", strings.TrimSuffix(fmt.Sprintf("seed-%d-%s", plan.Seed, plan.Selection.Locale), "-"))
	}
	previous, _ := release.Manifest(f.out) // most often there is none
	manifest, err := release.Build(cmd.Context(), plan, f.out, workOf(cmd, f.jobs))
	if err != nil {
		return err
	}
	if previous != nil && previous.Hash(dataset.CasesFile) != manifest.Hash(dataset.CasesFile) {
		cmd.PrintErrf("This replaced a different release of %d cases. To keep both, give each its own --out.\n",
			previous.Counts.Cases)
	}
	printRelease(cmd, "Built", f.out, manifest)
	fmt.Fprintf(cmd.OutOrStdout(), nextSteps, invocation(), terminal.Word(f.out))
	return nil
}

// invocation is how the user starts this program. Under `go run`, gen is on no PATH.
func invocation() string {
	if filepath.IsAbs(os.Args[0]) && strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/gen"
	}
	return "gen"
}

func printRelease(cmd *cobra.Command, verb, dir string, m *dataset.Manifest) {
	counted := func(suite string) string { return fmt.Sprint(m.Counts.Suites[suite], " ", suite) }
	suites := lists.Map(lists.Keys(m.Counts.Suites), counted)
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s: version %s, seed %d\n", verb, dir, m.Version, m.Seed)
	fmt.Fprintf(&text, "  cases     %d (%s)\n", m.Counts.Cases, strings.Join(suites, ", "))
	fmt.Fprintf(&text, "  groups    %d\n", m.Counts.Groups)
	fmt.Fprintf(&text, "  clusters  %d\n", m.Counts.Clusters)
	fmt.Fprintf(&text, "  sha256    %s  %s\n", m.Hash(dataset.CasesFile), dataset.CasesFile)
	fmt.Fprint(cmd.OutOrStdout(), terminal.Text(text.String()))
}

// referenceSeed is the seed of the release that commands use when given none.
const referenceSeed = 7

// A selection holds the flags that choose cases from the library.
type selection struct {
	dataset.Selection
	libraryFlags
	seed decimal
}

var referenceSelection = selection{Selection: dataset.Selection{Variants: 1}, seed: referenceSeed}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&s.seed, "seed", "the number that every value is drawn from")
	s.define(cmd)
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
		"split":    func(*source.Library) []string { return expand.Splits },
		"locale":   func(*source.Library) []string { return lang.Locales() },
		"preset":   func(l *source.Library) []string { return lists.Keys(l.Presets) },
		"company":  func(l *source.Library) []string { return lists.Keys(l.Companies) },
		"family":   func(l *source.Library) []string { return lists.Keys(l.Families) },
		"template": func(l *source.Library) []string { return lists.Keys(l.Templates) },
	}
	for flag, names := range choices {
		complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			library, _ := s.load(cmd)
			return names(library), cobra.ShellCompDirectiveNoFileComp
		}
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that does not exist
	}
}

func (s *selection) plan(cmd *cobra.Command) (*expand.Plan, error) {
	s.Locale = s.locale
	library, err := s.load(cmd)
	if err != nil {
		return nil, err
	}
	plan, err := expand.NewPlan(library, int64(s.seed), s.Selection)
	if err != nil {
		return nil, usageErrorf("%w", err)
	}
	return plan, nil
}

// A decimal is an integer flag. The usual one would read the seed 010 as 8.
type decimal int64

func (d *decimal) Type() string   { return "int" }
func (d *decimal) String() string { return strconv.FormatInt(int64(*d), 10) }

func (d *decimal) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return errors.New("give a whole number of up to 15 digits")
	}
	*d = decimal(n)
	return nil
}

const (
	gcPercent = 800
	heapLimit = 200 << 20
)

// boundMemory suits work that streams: the collector runs rarely, but before
// the heap passes a fixed size. A user's own settings win.
func boundMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(heapLimit)
	}
}

func addJobsFlag(cmd *cobra.Command, jobs *uint) {
	cmd.Flags().UintVar(jobs, "jobs", 0, "the `number` of workers, which changes no result (default one for each CPU)")
}

func workOf(cmd *cobra.Command, jobs uint) release.Work {
	return release.Work{Jobs: int(min(jobs, math.MaxInt32)), Progress: cmd.ErrOrStderr()}
}
