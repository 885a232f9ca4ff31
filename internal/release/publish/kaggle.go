package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/hearsay/internal/release"
)

// The CLI exits with 0 when Kaggle refuses, so only these words mean success.
var accepted = regexp.MustCompile(
	`(?m)^(?:Your \w+ Dataset|Dataset version) is being created\. Please check progress at (\S+)`)

// An Upload is what Kaggle accepted. It processes the files afterwards.
type Upload struct {
	URL string
	// Created is false for a new version of a dataset that existed.
	Created bool
}

// Kaggle creates the target from a staged folder, or adds a version to it with these notes.
// Without notes, a version gets a summary of what changed.
func Kaggle(ctx context.Context, staged string, t Target, notes string) (Upload, error) {
	if _, err := exec.LookPath("kaggle"); err != nil {
		return Upload{}, errors.New("cannot find Kaggle's CLI on PATH; " +
			"install it with `pip install kaggle`, then sign in with `kaggle auth login`")
	}
	// A failure is taken for a missing dataset. If it has another cause, create fails too, and reports it.
	_, err := runCLI(ctx, "datasets", "status", t.Ref)
	upload := Upload{Created: err != nil}
	args := []string{"datasets", "create"}
	if !upload.Created {
		if err := checkVisibility(ctx, t); err != nil {
			return upload, err
		}
		if notes == "" {
			notes, err = changesSincePublished(ctx, staged, t)
			if err != nil {
				return upload, err
			}
		}
		args = []string{"datasets", "version", "--message=" + notes}
	} else if t.Public {
		args = append(args, "--public")
	}
	// Without --dir-mode the CLI skips sources/. Kaggle unpacks the zip again.
	said, err := runCLI(ctx, append(args, "--path", staged, "--dir-mode", "zip", "--keep-tabular")...)
	if err != nil {
		return upload, err
	}
	found := accepted.FindStringSubmatch(said)
	if found == nil {
		return upload, fmt.Errorf("the upload to %s was not accepted; Kaggle's CLI said:\n%s", t.Ref, lastLines(said))
	}
	upload.URL = found[1]
	if strings.Contains(said, "Upload unsuccessful") { // older CLIs go on without the file
		return upload, fmt.Errorf("a file is missing from %s; publish again. Kaggle's CLI said:\n%s",
			upload.URL, lastLines(said))
	}
	return upload, nil
}

// checkVisibility guards a new version, which is as public as its dataset whatever we ask for.
func checkVisibility(ctx context.Context, t Target) error {
	dir, err := os.MkdirTemp("", "hearsay-kaggle-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := runCLI(ctx, "datasets", "metadata", t.Ref, "--path", dir); err != nil {
		return err
	}
	var existing struct {
		// The flag stands in one of two places, depending on the version of the CLI.
		IsPrivate bool
		Info      struct{ IsPrivate bool }
	}
	text, err := os.ReadFile(filepath.Join(dir, metadataFile))
	if err == nil {
		err = json.Unmarshal(text, &existing)
	}
	private := existing.IsPrivate || existing.Info.IsPrivate
	switch {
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
func changesSincePublished(ctx context.Context, staged string, t Target) (string, error) {
	changes, err := diffWithPublished(ctx, staged, t)
	if err == nil {
		return changes.Summary(), nil
	}
	m, err := release.Manifest(staged)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Version %s, seed %d", m.Version, m.Seed), nil
}

func diffWithPublished(ctx context.Context, staged string, t Target) (*release.Changes, error) {
	dir, err := os.MkdirTemp("", "hearsay-kaggle-*")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := runCLI(ctx, "datasets", "download", t.Ref, "--unzip", "--quiet", "--path", dir); err != nil {
		return nil, err
	}
	return release.Diff(ctx, dir, staged)
}
