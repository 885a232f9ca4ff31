package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/version"
	"example.com/hearsay/internal/release"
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
  gen --seed 7 --preset hard --out dist/hard
  gen --seed 41 --source mine --company quillby --variants 5`,
		Version: version.Program,
		RunE:    f.run,
	}
	f.chosen.addFlags(cmd)
	cmd.Flags().IntVar(&f.chosen.Variants, "variants", 1,
		"draw this many groups of each company, family and template")
	cmd.Flags().StringVar(&f.out, "out", "", "the release's `folder` (default dist/seed-N)")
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
	plan, err := f.chosen.plan(cmd)
	if err != nil {
		return err
	}
	if f.out == "" {
		f.out = filepath.Join("dist", fmt.Sprintf("seed-%d", plan.Seed))
	}
	boundMemory()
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
	var suites []string
	for _, suite := range sortedNames(m.Counts.Suites) {
		suites = append(suites, fmt.Sprintf("%d %s", m.Counts.Suites[suite], suite))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s: version %s, seed %d\n", verb, dir, m.Version, m.Seed)
	fmt.Fprintf(&text, "  cases     %d (%s)\n", m.Counts.Cases, strings.Join(suites, ", "))
	fmt.Fprintf(&text, "  groups    %d\n", m.Counts.Groups)
	fmt.Fprintf(&text, "  clusters  %d\n", m.Counts.Clusters)
	fmt.Fprintf(&text, "  sha256    %s  %s\n", m.Hash(dataset.CasesFile), dataset.CasesFile)
	fmt.Fprint(cmd.OutOrStdout(), terminal.Text(text.String()))
}
