package publish

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"example.com/hearsay/internal/release/notebook"
)

const notebookSuffix = "-starter"

// As with a dataset, the CLI exits with 0 when Kaggle refuses.
var pushed = regexp.MustCompile(`(?m)^Kernel version (?:\d+ )?successfully pushed\. +Please check progress at (\S+)`)

// notebookRef names the notebook after its dataset, within the length that Kaggle allows a title.
func (t Target) notebookRef() (owner, slug string) {
	owner, slug, _ = strings.Cut(t.Ref, "/")
	slug = slug[:min(len(slug), maxLength-len(notebookSuffix))]
	words := strings.FieldsFunc(slug, func(r rune) bool { return r == '-' })
	return owner, strings.ToLower(strings.Join(words, "-")) + notebookSuffix
}

// Notebook uploads a staged release's notebook, with the dataset attached, and returns its address. Kaggle runs it.
func Notebook(ctx context.Context, staged string, t Target) (string, error) {
	if err := awaitReady(ctx, t); err != nil {
		return "", err
	}
	owner, slug := t.notebookRef()
	err := writeJSON(filepath.Join(staged, "kernel-metadata.json"), map[string]any{
		"id":              owner + "/" + slug,
		"title":           strings.ReplaceAll(slug, "-", " "), // Kaggle derives the slug from the title
		"code_file":       notebook.File,
		"language":        "python",
		"kernel_type":     "notebook",
		"is_private":      !t.Public,
		"enable_internet": false,
		"dataset_sources": []string{t.Ref},
	})
	if err != nil {
		return "", err
	}
	said, err := runCLI(ctx, "kernels", "push", "--path", staged)
	if err != nil {
		return "", err
	}
	found := pushed.FindStringSubmatch(said)
	if found == nil || strings.Contains(said, "not valid dataset sources") {
		return "", fmt.Errorf("the notebook was not accepted with its dataset; Kaggle's CLI said:\n%s", lastLines(said))
	}
	return found[1], nil
}

// awaitReady waits until Kaggle has processed the upload, since a notebook runs on the last version that is ready.
func awaitReady(ctx context.Context, t Target) error {
	const (
		pause    = 5 * time.Second
		patience = 10 * time.Minute
	)
	deadline := time.Now().Add(patience)
	for {
		said, err := runCLI(ctx, "datasets", "status", t.Ref)
		status := strings.ToLower(strings.TrimSpace(said))
		if strings.HasSuffix(status, "ready") {
			return nil
		}
		if strings.HasSuffix(status, "failed") || time.Now().After(deadline) {
			return errors.Join(fmt.Errorf("%s is not ready (%s), so its notebook was not uploaded", t.Ref, status), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
