package export

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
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
	project = files{
		"promptfooconfig.yaml": text(promptfooConfig),
		"provider.py":          text(promptfooProvider),
		"tests.jsonl":          func(w io.Writer) error { return e.writeTests(w, chosen) },
		dataset.CasesFile:      e.copyOf(dataset.CasesFile),
		dataset.ManifestFile:   e.copyOf(dataset.ManifestFile),
	}
	for name, source := range python.Bundle("_promptfoo") {
		project["hearsay/"+name] = text(source)
	}
	return project, sizes, nil
}

func (e Export) copyOf(name string) func(io.Writer) error {
	return func(w io.Writer) error {
		f, err := os.Open(filepath.Join(e.Dir, name))
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(w, f)
		return err
	}
}

func (e Export) writeTests(w io.Writer, groups map[string]bool) error {
	encoder := json.NewEncoder(w)
	for c, err := range runfolder.CasesIn(e.Dir) {
		if err != nil {
			return err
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
