package export

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/python"
)

var (
	//go:embed promptfooconfig.yaml
	promptfooConfig string
	//go:embed provider.py
	promptfooProvider string
)

// promptfoo runs the strings of a test as templates, and loads those that begin
// with file://. So a test holds only plain names, and the provider reads the case.
var plainName = regexp.MustCompile(`^[\pL\pN_./+@#~=-]+$`)

func promptfooProject(e Export, opened *play.Release) (project files, sizes []play.Estimate, err error) {
	chosen := map[string]bool{}
	for _, g := range e.groups(opened) {
		chosen[g.Name] = true
		if sizes, err = withGroup(sizes, opened, g); err != nil {
			return nil, nil, err
		}
	}
	release := os.DirFS(e.Dir)
	project = files{
		"promptfooconfig.yaml": text(promptfooConfig),
		"provider.py":          text(promptfooProvider),
		"tests.jsonl": converted(release, dataset.CasesFile, func(w io.Writer, cases io.Reader) error {
			return writeTests(w, cases, chosen)
		}),
	}
	for _, name := range []string{dataset.CasesFile, dataset.ManifestFile} {
		project[name] = converted(release, name, func(w io.Writer, r io.Reader) error {
			_, err := io.Copy(w, r)
			return err
		})
	}
	for name, source := range python.Bundle("_promptfoo") {
		project["hearsay/"+name] = text(source)
	}
	return project, sizes, nil
}

// converted writes a release's file through convert.
func converted(release fs.FS, name string, convert func(io.Writer, io.Reader) error) func(io.Writer) error {
	return func(w io.Writer) error {
		f, err := release.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return convert(w, f)
	}
}

func writeTests(w io.Writer, cases io.Reader, groups map[string]bool) error {
	encoder := json.NewEncoder(w)
	for c, err := range dataset.Cases(cases) {
		if err != nil {
			return fmt.Errorf("%s: %w", dataset.CasesFile, err)
		}
		if !groups[c.Group] {
			continue
		}
		for _, name := range []string{c.ID, c.Suite, c.Condition, c.Company, c.Family} {
			if !plainName.MatchString(name) {
				return fmt.Errorf("%s: promptfoo could run the name %q as code; "+
					"use letters, digits and hyphens, and build the release again", dataset.CasesFile, name)
			}
		}
		err := encoder.Encode(map[string]map[string]string{
			"vars":     {"id": c.ID},
			"metadata": {"suite": c.Suite, "condition": c.Condition, "company": c.Company, "family": c.Family},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
