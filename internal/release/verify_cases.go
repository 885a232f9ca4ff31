package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/fastjson"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/suite"
)

// verifyCases streams the cases through every check, in bounded memory.
func verifyCases(ctx context.Context, root *os.Root, manifest *dataset.Manifest, work Work) error {
	schemas, err := schemasFor(root)
	if err != nil {
		return err
	}
	lines, err := open(root, dataset.CasesFile)
	if err != nil {
		return err
	}
	defer lines.Close()
	tables, err := openTables(root, manifest)
	defer tables.close()
	if err != nil {
		return err
	}
	progress := work.startProgress(manifest.Counts.Cases)
	defer progress.Close()

	cases := mapInOrder(work.Jobs, ownedLines(ctx, lines), func(line textfile.Line) (*dataset.Case, error) {
		c, err := decodeCase(line.Text, manifest, schemas)
		if err != nil {
			return nil, fmt.Errorf("%s line %d: %w", dataset.CasesFile, line.Number, err)
		}
		return c, nil
	})
	proven := mapInOrder(work.Jobs, groupsOf(cases), func(group []*dataset.Case) ([]*dataset.Case, error) {
		return group, verifyGroup(group, manifest.Selection.Conditions)
	})
	seen := groupSet{}
	clusters := map[string]bool{}
	counts := dataset.Counts{Suites: map[string]int{}}
	for group, err := range proven {
		if err != nil {
			return err
		}
		if err := errors.Join(seen.add(group[0].Group), checkIDs(group), tables.expect(group)); err != nil {
			return err
		}
		clusters[group[0].Cluster] = true
		counts.Groups++
		counts.Cases += len(group)
		counts.Suites[group[0].Suite] += len(group)
		progress.Add(len(group), 0)
	}
	counts.Clusters = len(clusters)
	if counts.Cases == 0 || !reflect.DeepEqual(counts, manifest.Counts) {
		return fmt.Errorf("%s counts %+v, and %s holds %+v",
			dataset.ManifestFile, manifest.Counts, dataset.CasesFile, counts)
	}
	return tables.expectEnd()
}

func verifyGroup(group []*dataset.Case, conditions []string) error {
	var problems []error
	for _, violation := range prove(group, conditions, true) {
		problems = append(problems, violation)
	}
	return errors.Join(problems...)
}

// ownedLines yields lines that stay valid, for workers to keep.
func ownedLines(ctx context.Context, r io.Reader) iter.Seq2[textfile.Line, error] {
	return func(yield func(textfile.Line, error) bool) {
		for line, err := range textfile.Lines(r, textfile.MaxCaseBytes) {
			line.Text = bytes.Clone(line.Text)
			if err != nil {
				err = fmt.Errorf("%s: %w", dataset.CasesFile, err)
			}
			if !yield(line, errors.Join(err, ctx.Err())) {
				return
			}
		}
	}
}

func decodeCase(line []byte, manifest *dataset.Manifest, schemas []*jsonschema.Schema) (*dataset.Case, error) {
	if err := validate(line, schemas...); err != nil {
		return nil, err
	}
	c := new(dataset.Case)
	if err := fastjson.Unmarshal(line, c); err != nil {
		return nil, err
	}
	if c.SHA256 != caseline.Hash(line) {
		return nil, fmt.Errorf("case %s does not match its own sha256", c.ID)
	}
	if c.Seed != manifest.Seed || !selects(manifest.Selection, c) {
		return nil, fmt.Errorf("case %s is not of the seed and selection in %s", c.ID, dataset.ManifestFile)
	}
	return c, nil
}

func selects(s dataset.Selection, c *dataset.Case) bool {
	return c.Variant < int64(s.Variants) && slices.Contains(s.Companies, c.Company) &&
		slices.Contains(s.Families, c.Family) && slices.Contains(s.Templates, c.Template)
}

func checkIDs(group []*dataset.Case) error {
	for _, c := range group {
		if want := caseline.ID(c); c.ID != want {
			return fmt.Errorf("case %s has the wrong id: what its agent sees gives %s", c.ID, want)
		}
	}
	return nil
}

// groupsOf gathers neighbouring cases of one group.
func groupsOf(cases iter.Seq2[*dataset.Case, error]) iter.Seq2[[]*dataset.Case, error] {
	return func(yield func([]*dataset.Case, error) bool) {
		var group []*dataset.Case
		for c, err := range cases {
			if err != nil {
				yield(nil, err)
				return
			}
			// An endless group is cut off at one case too many, which the invariants then report.
			overfull := len(group) > len(suite.Named(c.Suite).ConditionNames())
			if len(group) > 0 && (c.Group != group[0].Group || overfull) {
				if !yield(group, nil) {
					return
				}
				group = nil
			}
			group = append(group, c)
		}
		if len(group) > 0 {
			yield(group, nil)
		}
	}
}
