package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/base/version"
	"example.com/hearsay/internal/release"
)

func newBuildCommand() *cobra.Command {
	var chosen selection
	var out string
	var jobs uint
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().NFlag() == 0 {
				return cmd.Help()
			}
			if !cmd.Flags().Changed("seed") {
				return usageErrorf("a release needs a seed; add one, as in --seed %d", referenceSeed)
			}
			plan, err := chosen.plan(cmd)
			if err != nil {
				return err
			}
			if out == "" {
				out = filepath.Join("dist", fmt.Sprintf("seed-%d", plan.Seed))
			}
			boundMemory()
			previous, _ := release.Manifest(out) // most often there is none
			manifest, err := release.Build(cmd.Context(), plan, out, workOf(cmd, jobs))
			if err != nil {
				return err
			}
			if previous != nil && previous.Hash(dataset.CasesFile) != manifest.Hash(dataset.CasesFile) {
				cmd.PrintErrf("This replaced a different release of %d cases. To keep both, give each its own --out.\n", previous.Counts.Cases)
			}
			printRelease(cmd, "Built", out, manifest)
			fmt.Fprintf(cmd.OutOrStdout(), "\nTry next:\n  %[1]s show %[2]s      read a group as the agent sees it\n"+
				"  %[1]s run %[2]s       play the offline baselines\n  %[1]s verify %[2]s    check every hash and proof again\n",
				invocation(), terminal.Word(out))
			return nil
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().IntVar(&chosen.Variants, "variants", 1, "draw this many groups of each company, family and template")
	cmd.Flags().StringVar(&out, "out", "", "the release's `folder` (default dist/seed-N)")
	addJobsFlag(cmd, &jobs)
	return cmd
}

// invocation is how the user starts this program. Under `go run`, gen is on no PATH.
func invocation() string {
	if filepath.IsAbs(os.Args[0]) && strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/gen"
	}
	return "gen"
}

// boundMemory suits work that streams: the collector runs rarely, but before
// the heap passes a fixed size. A user's own settings win.
func boundMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(200)
		debug.SetMemoryLimit(176 << 20)
	}
}

func addJobsFlag(cmd *cobra.Command, jobs *uint) {
	cmd.Flags().UintVar(jobs, "jobs", 0, "the `number` of workers, which changes no result (default one for each CPU)")
}

func workOf(cmd *cobra.Command, jobs uint) release.Work {
	return release.Work{Jobs: int(min(jobs, 1<<16)), Progress: cmd.ErrOrStderr()}
}

func printRelease(cmd *cobra.Command, verb, dir string, m *dataset.Manifest) {
	var suites []string
	for _, suite := range sortedNames(m.Counts.Suites) {
		suites = append(suites, fmt.Sprintf("%d %s", m.Counts.Suites[suite], suite))
	}
	fmt.Fprint(cmd.OutOrStdout(), terminal.Text(fmt.Sprintf(
		"%s %s: version %s, seed %d\n  cases     %d (%s)\n  groups    %d\n  clusters  %d\n  sha256    %s  %s\n",
		verb, dir, m.Version, m.Seed, m.Counts.Cases, strings.Join(suites, ", "), m.Counts.Groups, m.Counts.Clusters,
		m.Hash(dataset.CasesFile), dataset.CasesFile)))
}
