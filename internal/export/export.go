// Package export writes a release out for another harness.
package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
)

// arms are those that the Python package plays.
var arms = []runfolder.Arm{{Name: chat.StockArm}, {Name: chat.ContractArm, Contract: true}}

// files maps each slash-separated path of an export to what writes it.
type files map[string]func(io.Writer) error

// An Export is a verified release on its way to a harness.
type Export struct {
	Dir      string
	Manifest *dataset.Manifest
	// Sample is a number of groups. With 0 the harness decides.
	Sample int
}

// A harness returns its files, and the size of each task that they hold.
type harness func(Export, *play.Release) (files, []play.Estimate, error)

// Kaggle names the harness whose tasks run under a quota.
const Kaggle = "kaggle-task"

var harnesses = map[string]harness{Kaggle: kaggleTasks, "promptfoo": promptfooProject}

// Harnesses lists the names that [Export.Write] accepts.
func Harnesses() []string { return slices.Sorted(maps.Keys(harnesses)) }

// Write exports into the folder out, which has to be new or empty: people edit an export, so it is
// never overwritten. Its files appear together or not at all. It returns the size of each task.
func (e Export) Write(harness, out string) ([]play.Estimate, error) {
	out = filepath.Clean(out)
	held, err := os.ReadDir(out)
	unreadable := err != nil && !errors.Is(err, fs.ErrNotExist)
	if len(held) > 0 || unreadable {
		return nil, fmt.Errorf("%s already exists and is not an empty folder; remove it, or choose another with --out", out)
	}
	existed := err == nil
	release, err := play.OpenRelease(e.Dir)
	if err != nil {
		return nil, err
	}
	defer release.Close()
	planned, tasks, err := harnesses[harness](e, release)
	if err != nil {
		return nil, err
	}
	// Writing into the folder itself keeps its mode and group, and any link that leads to it.
	if err := planned.writeInto(out); err != nil {
		for name := range planned {
			for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
				_ = os.Remove(filepath.Join(out, folder)) // only if it is empty
			}
		}
		if !existed {
			_ = os.Remove(out)
		}
		return nil, err
	}
	return tasks, nil
}

// groups returns the groups of the sample, or all, in the order in which a sample takes them.
func (e Export) groups(release *play.Release) []*runfolder.Group {
	var groups []*runfolder.Group
	for g := range release.SampleOrder() {
		groups = append(groups, g)
		if len(groups) == e.Sample {
			break
		}
	}
	return groups
}

// withGroup returns the estimates, one for each arm, with one more group in them.
func withGroup(estimates []play.Estimate, release *play.Release, g *runfolder.Group) ([]play.Estimate, error) {
	next := make([]play.Estimate, len(arms))
	copy(next, estimates)
	for i, arm := range arms {
		next[i].Agent = arm.Name
		if err := release.EstimateGroup(&next[i], g, arm); err != nil {
			return nil, err
		}
	}
	return next, nil
}

func (f files) writeInto(folder string) error {
	var batch textfile.Batch
	defer batch.Discard()
	for name, fill := range f {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := batch.Write(path, fill); err != nil {
			return err
		}
	}
	return batch.Commit()
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}
