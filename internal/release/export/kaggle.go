package export

import (
	_ "embed"
	"fmt"
	"io"
	"io/fs"
	"text/template"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/suite"
)

//go:embed kaggle_task.py.tmpl
var kaggleTaskText string

var kaggleTask = template.Must(template.New("task").Parse(kaggleTaskText))

// kaggleTasks writes a file for each suite and arm, since a Kaggle task has one score.
func kaggleTasks(_ fs.FS, m *dataset.Manifest) (files, error) {
	sources, err := modules("inspect_task.py", "_promptfoo.py", "_responses.py")
	if err != nil {
		return nil, err
	}
	tasks := files{}
	for _, declared := range suite.All() {
		if m.Counts.Suites[declared.Name] == 0 {
			continue
		}
		for _, arm := range arms {
			name := fmt.Sprintf("hearsay-%s-%s", declared.Name, arm)
			tasks[name+".py"] = func(w io.Writer) error {
				return kaggleTask.Execute(w, map[string]any{
					"Name": name, "Suite": declared.Name, "Arm": arm,
					"Seed": m.Seed, "Hash": m.Hash(dataset.CasesFile), "Modules": sources,
				})
			}
		}
	}
	return tasks, nil
}
