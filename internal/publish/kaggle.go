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

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/view"
)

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
	switch found := accepted.FindStringSubmatch(said); {
	case err != nil:
		return "", err
	case found == nil, strings.Contains(said, "not valid dataset sources"):
		return "", fmt.Errorf("%s was not accepted; Kaggle's CLI said:\n%s", what, lastLines(said))
	case strings.Contains(said, "Upload unsuccessful"): // older CLIs go on without the file
		return "", fmt.Errorf("a file is missing from %s; publish again. Kaggle's CLI said:\n%s", found[1], lastLines(said))
	default:
		return found[1], nil
	}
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
	if changes, diffErr := release.Diff(ctx, dir, staged); err == nil && diffErr == nil {
		return changes.Summary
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
