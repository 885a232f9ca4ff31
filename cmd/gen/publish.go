package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/publish"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/view"
)

type publishFlags struct {
	target            publish.Target
	notes             string
	dryRun, allowReal bool
	notebook          bool
}

func newPublishCommand() *cobra.Command {
	var f publishFlags
	cmd := &cobra.Command{
		Use:   "publish RELEASE --kaggle OWNER/SLUG",
		Short: "Upload a release to Kaggle",
		Long: `Verify a release, then create a Kaggle dataset from it or add a version to one.

It needs Kaggle's CLI on PATH, signed in. The dataset is private unless --public is given.`,
		Example: `  gen publish dist/seed-7 --kaggle ada/hearsay-seed-7 --dry-run
  gen publish dist/seed-7 --kaggle ada/hearsay-seed-7 --public`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.target.Ref, "kaggle", "", "the dataset, as `OWNER/SLUG`")
	flags.StringVar(&f.target.Title, "title", "Hearsay: who said what?", "the `TITLE` of a new dataset")
	flags.StringVar(&f.notes, "notes", "", "the `NOTES` of a new version (default: what gen diff finds)")
	flags.BoolVar(&f.target.Public, "public", false, "let anyone download it")
	flags.BoolVar(&f.notebook, "notebook", false, "also upload the starter notebook, which Kaggle then runs")
	flags.BoolVar(&f.dryRun, "dry-run", false, "make every local check and list the files, but contact nobody")
	flags.BoolVar(&f.allowReal, "allow-real-contacts", false,
		"publish phone numbers, emails and hosts that are not reserved for fiction")
	_ = cmd.MarkFlagRequired("kaggle")
	return cmd
}

func (f *publishFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.target.Check(); err != nil {
		return usageErrorf("%w", err)
	}
	m, err := release.Verify(cmd.Context(), args[0], release.VerifyOptions{Work: workOf(cmd, 0)})
	if err != nil {
		return err
	}
	if f.notebook && m.Hash(view.NotebookFile) == "" {
		return usageErrorf("%s has no %s; build it with this version, or leave out --notebook", args[0], view.NotebookFile)
	}
	contacts, err := publish.Screen(args[0], m)
	if err != nil {
		return err
	}
	for _, contact := range contacts {
		cmd.PrintErrln(terminal.Line(contact))
	}
	if len(contacts) > 0 && !f.allowReal {
		return errors.New("nothing was published, since a case could send people to a stranger; " +
			"use a number such as 212-555-0142 or a host that ends in .example and build again, " +
			"or add --allow-real-contacts")
	}
	warnOfPlaceholders(cmd, args[0])
	staged, err := os.MkdirTemp("", "hearsay-publish-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := publish.Stage(args[0], m, f.target, staged); err != nil {
		return err
	}
	if f.dryRun {
		files := terminal.Text(strings.Join(release.Files(m), "\n  "))
		fmt.Fprintf(cmd.OutOrStdout(), "Would upload to the %s dataset %s:\n  %s\nThe checks passed, and nothing was sent.\n",
			f.target.Visibility(), f.target.Ref, files)
		return nil
	}
	cmd.PrintErrf("Uploading %d cases to %s.\n", m.Counts.Cases, f.target.Ref)
	return f.upload(cmd, staged, m)
}

// warnOfPlaceholders says what visitors would miss on the card.
func warnOfPlaceholders(cmd *cobra.Command, dir string) {
	const placeholderAuthor = "The Hearsay authors"
	library, _ := release.Library(dir) // what is sound comes even with an error
	if library.Author == "" || library.Author == placeholderAuthor {
		cmd.PrintErrln(`Warning: the card does not name you. Set author = "…" in a source's library.toml, and build again.`)
	}
	if library.Home == "" {
		cmd.PrintErrln(`Warning: the card does not say where to find the generator. ` +
			`Set home = "https://…" in a source's library.toml, and build again.`)
	}
}

func (f *publishFlags) upload(cmd *cobra.Command, staged string, m *dataset.Manifest) error {
	url, created, err := publish.Kaggle(cmd.Context(), staged, m, f.target, f.notes)
	if err != nil {
		return err
	}
	done := lo.Ternary(created, "Created", "Added a version to")
	fmt.Fprintf(cmd.OutOrStdout(), "%s the %s dataset %s\n", done, f.target.Visibility(), terminal.Line(url))
	cmd.PrintErrf("Kaggle is now processing it; `kaggle datasets status %s` says when it is ready.\n", f.target.Ref)
	if !f.notebook {
		return nil
	}
	cmd.PrintErrln("The notebook follows once it is.")
	address, err := publish.Notebook(cmd.Context(), staged, f.target)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Uploaded the %s notebook %s\n", f.target.Visibility(), terminal.Line(address))
	return nil
}
