// Package publish uploads a release to Kaggle through Kaggle's own CLI.
package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/view"
)

// Kaggle's limits on the length of a slug and of a title.
const minLength, maxLength = 6, 50

var refShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*/([A-Za-z0-9-]+)$`)

// A Target is a Kaggle dataset.
type Target struct {
	// Ref is OWNER/SLUG.
	Ref string
	// Title is used only when the dataset is created.
	Title  string
	Public bool
}

// Check holds the target to Kaggle's limits.
func (t Target) Check() error {
	parts := refShape.FindStringSubmatch(t.Ref)
	if parts == nil {
		return fmt.Errorf("%q is not OWNER/SLUG; write it like ada/hearsay-seed-7, "+
			"with only letters, digits and hyphens in the slug", t.Ref)
	}
	return errors.Join(checkLength("slug", parts[1]), checkLength("title", strings.TrimSpace(t.Title)))
}

func checkLength(what, text string) error {
	if n := utf8.RuneCountInString(text); n < minLength || n > maxLength {
		return fmt.Errorf("the %s %q has %d characters; Kaggle takes %d to %d", what, text, n, minLength, maxLength)
	}
	return nil
}

// Visibility is "public" or "private".
func (t Target) Visibility() string { return lo.Ternary(t.Public, "public", "private") }

// Stage copies a verified release into the empty folder staged, and adds Kaggle's metadata.
func Stage(dir string, m *dataset.Manifest, t Target, staged string) error {
	if err := release.Copy(dir, m, staged); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(staged, release.CardFile))
	if err != nil {
		return err
	}
	// There are no keywords: if Kaggle drops one, the CLI no longer says whether a version was accepted.
	return writeJSON(filepath.Join(staged, metadataFile), map[string]any{
		"id":          t.Ref,
		"title":       strings.TrimSpace(t.Title),
		"subtitle":    "Does a support agent know who said what?",
		"description": frontMatter.ReplaceAllString(string(text), ""),
		"licenses":    []map[string]string{{"name": "CC-BY-4.0"}},
		"resources":   resources(m),
	})
}

const metadataFile = "dataset-metadata.json"

var frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n+`)

func writeJSON(path string, value any) error {
	return os.WriteFile(path, lo.Must(json.MarshalIndent(value, "", "  ")), 0o666)
}

// A resource describes one file to Kaggle.
type resource struct {
	Path        string                   `json:"path"`
	Description string                   `json:"description"`
	Schema      map[string][]view.Column `json:"schema,omitempty"`
}

// resources describes the release's files to Kaggle.
func resources(m *dataset.Manifest) []resource {
	schema := func(columns []view.Column) map[string][]view.Column {
		for i, column := range columns {
			columns[i].Type = lo.Ternary(column.Type == "integer", "integer", "string") // Kaggle has no list or object
		}
		return map[string][]view.Column{"fields": columns}
	}
	all := []resource{
		{view.PreviewFile, "A flat row for each case, to read.", schema(view.PreviewColumns())},
		{dataset.CasesFile, "The cases, one JSON object a line.", schema(view.Columns())},
		{dataset.ParquetFile, "The same cases as Parquet.", schema(view.Columns())},
		{view.NotebookFile, "Loads the cases, plays a model and scores it.", nil},
		{dataset.SchemaFile, "The JSON Schema of a case.", nil},
		{dataset.VectorsFile, "Test vectors for a port of fold and the patterns.", nil},
		{dataset.ManifestFile, "The seed, version, counts and hashes.", nil},
	}
	for _, suite := range m.Selection.Suites {
		all = append(all, resource{view.SuiteTable(suite), "The " + suite + " cases.", nil})
	}
	return lists.Filter(all, func(r resource) bool { return slices.Contains(release.Files(m), r.Path) })
}

// Kaggle creates the target from a staged folder, or adds a version to it with these notes, and returns its address.
// Without notes, a version gets a summary of what changed. Kaggle processes the files afterwards.
func Kaggle(
	ctx context.Context, staged string, m *dataset.Manifest, t Target, notes string,
) (url string, created bool, err error) {
	if _, err := exec.LookPath("kaggle"); err != nil {
		return "", false, errors.New("cannot find Kaggle's CLI on PATH; " +
			"install it with `pip install kaggle`, then sign in with `kaggle auth login`")
	}
	// A failure is taken for a missing dataset. If it has another cause, create fails too, and reports it.
	_, err = runCLI(ctx, "datasets", "status", t.Ref)
	created = err != nil
	args := []string{"datasets", "create"}
	if !created {
		if err := checkVisibility(ctx, t); err != nil {
			return "", false, err
		}
		if notes == "" {
			notes = changesSincePublished(ctx, staged, m, t)
		}
		args = []string{"datasets", "version", "--message=" + notes}
	} else if t.Public {
		args = append(args, "--public")
	}
	// Without --dir-mode the CLI skips sources/. Kaggle unpacks the zip again.
	url, err = submit(ctx, "the upload to "+t.Ref, append(args, "--path", staged, "--dir-mode", "zip", "--keep-tabular")...)
	return url, created, err
}

// The CLI exits with 0 when Kaggle refuses, so only these words mean success.
var accepted = regexp.MustCompile(`(?m)^(?:(?:Your \w+ Dataset|Dataset version) is being created|` +
	`Kernel version (?:\d+ )?successfully pushed)\. +Please check progress at (\S+)`)

// submit runs a command that uploads something, and returns its address.
func submit(ctx context.Context, what string, args ...string) (string, error) {
	said, err := runCLI(ctx, args...)
	found := accepted.FindStringSubmatch(said)
	switch {
	case err != nil:
		return "", err
	case found == nil, strings.Contains(said, "not valid dataset sources"):
		return "", fmt.Errorf("%s was not accepted; Kaggle's CLI said:\n%s", what, lastLines(said))
	case strings.Contains(said, "Upload unsuccessful"): // older CLIs go on without the file
		return "", fmt.Errorf("a file is missing from %s; publish again. Kaggle's CLI said:\n%s", found[1], lastLines(said))
	}
	return found[1], nil
}

// checkVisibility guards a new version, which is as public as its dataset whatever we ask for.
func checkVisibility(ctx context.Context, t Target) error {
	dir, err := fetch(ctx, "metadata", t.Ref)
	defer os.RemoveAll(dir)
	if err != nil {
		return err
	}
	var existing struct {
		// The flag stands in one of two places, depending on the version of the CLI.
		IsPrivate bool
		Info      struct{ IsPrivate bool }
	}
	text, err := os.ReadFile(filepath.Join(dir, metadataFile))
	err = cmp.Or(err, json.Unmarshal(text, &existing))
	switch private := existing.IsPrivate || existing.Info.IsPrivate; {
	case err != nil:
		return fmt.Errorf("cannot tell whether %s is private (%w); upgrade Kaggle's CLI", t.Ref, err)
	case private && t.Public:
		return fmt.Errorf("%s is private, and a new version cannot change that; "+
			"leave out --public, or first make it public in its settings on Kaggle", t.Ref)
	case !private && !t.Public:
		return fmt.Errorf("%s is public, so a new version would be too; "+
			"add --public, or choose another slug", t.Ref)
	}
	return nil
}

// changesSincePublished downloads the current version to compare with. If that
// fails, or the dataset is no release, it gives the version and the seed.
func changesSincePublished(ctx context.Context, staged string, m *dataset.Manifest, t Target) string {
	dir, err := fetch(ctx, "download", t.Ref, "--unzip", "--quiet")
	defer os.RemoveAll(dir)
	if err == nil {
		if changes, err := release.Diff(ctx, dir, staged); err == nil {
			return changes.Summary
		}
	}
	return fmt.Sprintf("Version %s, seed %d", m.Version, m.Seed)
}

// fetch has a `kaggle datasets` command write into a temporary folder, which the caller removes.
func fetch(ctx context.Context, args ...string) (dir string, err error) {
	if dir, err = os.MkdirTemp("", "hearsay-kaggle-*"); err == nil {
		_, err = runCLI(ctx, slices.Concat([]string{"datasets"}, args, []string{"--path", dir})...)
	}
	return dir, err
}

const notebookSuffix = "-starter"

// Notebook uploads a staged release's notebook, with the dataset attached, and returns its address. Kaggle runs it.
func Notebook(ctx context.Context, staged string, t Target) (string, error) {
	if err := awaitReady(ctx, t); err != nil {
		return "", err
	}
	// The notebook is named after its dataset, within the length that Kaggle allows a title.
	owner, slug, _ := strings.Cut(t.Ref, "/")
	slug = slug[:min(len(slug), maxLength-len(notebookSuffix))]
	words := strings.FieldsFunc(slug, func(r rune) bool { return r == '-' })
	slug = strings.ToLower(strings.Join(words, "-")) + notebookSuffix
	err := writeJSON(filepath.Join(staged, "kernel-metadata.json"), map[string]any{
		"id":              owner + "/" + slug,
		"title":           strings.ReplaceAll(slug, "-", " "), // Kaggle derives the slug from the title
		"code_file":       view.NotebookFile,
		"language":        "python",
		"kernel_type":     "notebook",
		"is_private":      !t.Public,
		"enable_internet": false,
		"dataset_sources": []string{t.Ref},
	})
	if err != nil {
		return "", err
	}
	return submit(ctx, "the notebook", "kernels", "push", "--path", staged)
}

// awaitReady waits until Kaggle has processed the upload, since a notebook runs on the last version that is ready.
func awaitReady(ctx context.Context, t Target) error {
	const pause, patience = 5 * time.Second, 10 * time.Minute
	for deadline := time.Now().Add(patience); ; {
		said, err := runCLI(ctx, "datasets", "status", t.Ref)
		switch status := strings.ToLower(strings.TrimSpace(said)); {
		case strings.HasSuffix(status, "ready"):
			return nil
		case strings.HasSuffix(status, "failed"), time.Now().After(deadline):
			return errors.Join(fmt.Errorf("%s is not ready (%s), so its notebook was not uploaded", t.Ref, status), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// runCLI runs a command of Kaggle's CLI, and returns its standard output.
func runCLI(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "kaggle", args...)
	cmd.Env = append(os.Environ(), "TQDM_DISABLE=1", "PYTHONUTF8=1")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("`kaggle %s %s` failed (%w):\n%s",
			args[0], args[1], err, lastLines(stdout.String()+stderr.String()))
	}
	return stdout.String(), nil
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}
