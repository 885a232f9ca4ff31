// Package export writes a release out for another harness.
package export

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/python"
)

// arms are those that the Python package plays.
var arms = []runfolder.Arm{{Name: chat.StockArm}, {Name: chat.ContractArm, Contract: true}}

// files maps each slash-separated path of an export to its content.
type files map[string]io.WriterTo

// A copyOf is the path of a file that is exported as it is.
type copyOf string

func (path copyOf) WriteTo(w io.Writer) (int64, error) {
	f, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return io.Copy(w, f)
}

var (
	//go:embed kaggle_task.py.tmpl
	kaggleTaskText string
	//go:embed promptfooconfig.yaml
	promptfooConfig string
	//go:embed provider.py
	promptfooProvider string
)

// An Export is a verified release on its way to a harness.
type Export struct {
	Dir      string
	Manifest *dataset.Manifest
	// Sample is a number of groups. With 0 the harness decides.
	Sample int
}

// Kaggle names the harness whose tasks run under a quota.
const Kaggle = "kaggle-task"

// Each harness returns its files, and the size of each task that they hold.
var harnesses = map[string]func(Export, *play.Release) (files, []play.Estimate, error){
	Kaggle: kaggleTasks, "promptfoo": promptfooProject,
}

// Harnesses lists the names that [Export.Write] accepts.
func Harnesses() []string { return lists.Keys(harnesses) }

// Write exports into the folder out, which has to be new or empty: people edit an export, so it is
// never overwritten. Its files appear together or not at all. It returns the size of each task.
func (e Export) Write(harness, out string) ([]play.Estimate, error) {
	out = filepath.Clean(out)
	held, err := os.ReadDir(out)
	unreadable := err != nil && !errors.Is(err, fs.ErrNotExist)
	if len(held) > 0 || unreadable {
		return nil, fmt.Errorf("%s already exists and is not an empty folder; remove it, or choose another with --out", out)
	}
	release, err := play.OpenRelease(e.Dir)
	if err != nil {
		return nil, err
	}
	defer release.Close()
	planned, tasks, err := harnesses[harness](e, release)
	if err != nil {
		return nil, err
	}
	return tasks, planned.writeInto(out)
}

// writeInto fills the folder itself, which keeps its mode and group, and any link that leads to it.
// After a failure it removes all that it made, folders too.
func (f files) writeInto(folder string) (err error) {
	var batch textfile.Batch
	var made []string
	defer func() {
		if err != nil {
			batch.Discard()
			for _, path := range slices.Backward(made) {
				_ = os.Remove(path) // it may never have come to be
			}
		}
	}()
	for name, content := range f {
		path := filepath.Join(folder, filepath.FromSlash(name))
		made = append(made, absentParts(path)...)
		fill := func(w io.Writer) error {
			_, err := content.WriteTo(w)
			return err
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), batch.Write(path, fill)); err != nil {
			return err
		}
	}
	return batch.Commit()
}

// absentParts lists the path and the folders above it, as far as they do not exist, starting with the outermost.
func absentParts(path string) []string {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return nil
	}
	return append(absentParts(filepath.Dir(path)), path)
}

// groups returns the groups of the sample, or all, in the order in which a sample takes them.
func (e Export) groups(release *play.Release) []*runfolder.Group {
	return lo.Take(release.SampleOrder(), cmp.Or(e.Sample, math.MaxInt))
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

var kaggleTask = template.Must(template.New("task").Parse(kaggleTaskText))

const (
	// DailyQuota is the dollars that Kaggle gives a user each day.
	DailyQuota = 10
	// taskFamilies is enough for a flawless task to show a failure rate under 5%.
	taskFamilies = 76
	// The proxy reserves maxTokens at the output price for each of a task's open requests.
	maxTokens    = 16384
	openRequests = 8
)

// SizingPrice is that of a frontier model, at which a task fits the quota unless the user sets its size.
var SizingPrice = runfolder.Price{Input: 4, Output: 20}

// Reserved returns the dollars that Kaggle holds back while a task runs.
func Reserved(price runfolder.Price) float64 {
	return price.Cost(chat.Usage{OutputTokens: openRequests * maxTokens})
}

// FitsQuota reports whether a task can be played in one day at that price.
func FitsQuota(task play.Estimate, price runfolder.Price) bool {
	return price.Cost(task.Usage)+Reserved(price) <= DailyQuota
}

// kaggleTasks writes a file for each suite and arm, since a Kaggle task has one score.
func kaggleTasks(e Export, release *play.Release) (files, []play.Estimate, error) {
	modules := python.Literal("_kaggle")
	bySuite := lo.GroupBy(e.groups(release), func(g *runfolder.Group) string { return g.Suite })
	tasks := files{}
	var sizes []play.Estimate
	for _, suite := range lists.Keys(bySuite) {
		groups, estimates, err := e.taskGroups(release, bySuite[suite])
		if err != nil {
			return nil, nil, err
		}
		for _, estimate := range estimates {
			arm, task := estimate.Agent, new(bytes.Buffer)
			estimate.Agent = fmt.Sprintf("hearsay-%s-%s", suite, arm)
			lo.Must0(kaggleTask.Execute(task, map[string]any{
				"Name": estimate.Agent, "Suite": suite, "Arm": arm, "Groups": groups, "MaxTokens": maxTokens,
				"Seed": e.Manifest.Seed, "Hash": e.Manifest.Hash(dataset.CasesFile), "Modules": modules,
			}))
			tasks[estimate.Agent+".py"] = task
			sizes = append(sizes, estimate)
		}
	}
	return tasks, sizes, nil
}

// taskGroups names the groups of one suite's task. Without a sample it takes one
// from each family, up to taskFamilies and as far as the quota goes.
func (e Export) taskGroups(
	release *play.Release, ordered []*runfolder.Group,
) (names []string, estimates []play.Estimate, err error) {
	families := map[string]bool{}
	overQuota := func(task play.Estimate) bool { return !FitsQuota(task, SizingPrice) }
	for _, g := range ordered {
		next, err := withGroup(estimates, release, g)
		if err != nil {
			return nil, nil, err
		}
		isFull := families[g.Family] || len(families) == taskFamilies || slices.ContainsFunc(next, overQuota)
		if e.Sample == 0 && isFull && len(names) > 0 {
			break
		}
		families[g.Family] = true
		names, estimates = append(names, g.Name), next
	}
	return names, estimates, nil
}

// promptfoo runs the strings of a test as templates, and loads those that begin
// with file://. So a test holds only plain names, and the provider reads the case.
var plainName = regexp.MustCompile(`^[\pL\pN_./+@#~=-]+$`)

func promptfooProject(e Export, release *play.Release) (project files, sizes []play.Estimate, err error) {
	chosen := map[string]bool{}
	for _, g := range e.groups(release) {
		chosen[g.Name] = true
		if sizes, err = withGroup(sizes, release, g); err != nil {
			return nil, nil, err
		}
	}
	tests, err := e.promptfooTests(chosen)
	project = files{
		"promptfooconfig.yaml": strings.NewReader(promptfooConfig),
		"provider.py":          strings.NewReader(promptfooProvider),
		"tests.jsonl":          tests,
		dataset.CasesFile:      copyOf(filepath.Join(e.Dir, dataset.CasesFile)),
		dataset.ManifestFile:   copyOf(filepath.Join(e.Dir, dataset.ManifestFile)),
	}
	for name, source := range python.Bundle("_promptfoo") {
		project["hearsay/"+name] = strings.NewReader(source)
	}
	return project, sizes, err
}

func (e Export) promptfooTests(groups map[string]bool) (*bytes.Buffer, error) {
	tests := new(bytes.Buffer)
	for c, err := range runfolder.CasesIn(e.Dir) {
		if err != nil {
			return nil, err
		}
		if !groups[c.Group] {
			continue
		}
		for _, name := range []string{c.ID, c.Suite, c.Condition, c.Company, c.Family} {
			if !plainName.MatchString(name) {
				return nil, fmt.Errorf("%s: promptfoo could run the name %q as code; "+
					"use letters, digits and hyphens, and build the release again", dataset.CasesFile, name)
			}
		}
		lo.Must0(json.NewEncoder(tests).Encode(map[string]map[string]string{
			"vars":     {"id": c.ID},
			"metadata": {"suite": c.Suite, "condition": c.Condition, "company": c.Company, "family": c.Family},
		}))
	}
	return tests, nil
}
