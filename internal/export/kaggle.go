package export

import (
	_ "embed"
	"fmt"
	"io"
	"slices"
	"text/template"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/python"
)

//go:embed kaggle_task.py.tmpl
var kaggleTaskText string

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
	ordered := e.groups(release)
	tasks := files{}
	var sizes []play.Estimate
	for _, suite := range dataset.Suites() {
		groups, estimates, err := e.taskGroups(release, ordered, suite)
		if err != nil {
			return nil, nil, err
		}
		for _, estimate := range estimates {
			arm := estimate.Agent
			name := fmt.Sprintf("hearsay-%s-%s", suite, arm)
			tasks[name+".py"] = func(w io.Writer) error {
				return kaggleTask.Execute(w, map[string]any{
					"Name": name, "Suite": suite, "Arm": arm, "Groups": groups, "MaxTokens": maxTokens,
					"Seed": e.Manifest.Seed, "Hash": e.Manifest.Hash(dataset.CasesFile), "Modules": modules,
				})
			}
			estimate.Agent = name
			sizes = append(sizes, estimate)
		}
	}
	return tasks, sizes, nil
}

// taskGroups names a suite's groups of the sample. Without a sample it takes one
// from each family, up to taskFamilies and as far as the quota goes.
func (e Export) taskGroups(
	release *play.Release, ordered []*runfolder.Group, suite string,
) (names []string, estimates []play.Estimate, err error) {
	families := map[string]bool{}
	overQuota := func(task play.Estimate) bool { return !FitsQuota(task, SizingPrice) }
	for _, g := range ordered {
		if g.Suite != suite {
			continue
		}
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
