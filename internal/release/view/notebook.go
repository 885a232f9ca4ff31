package view

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/python"
)

// NotebookFile is the notebook's name in a release.
const NotebookFile = "starter.ipynb"

// starter is in the "percent" format, in which a line that begins with "# %%" opens a cell.
//
//go:embed starter.py
var starter string

var commentMark = regexp.MustCompile(`(?m)^# ?`)

// Notebook returns the notebook of the release whose cases.jsonl has that hash.
// It carries the Python package, so that it scores as `gen score` does with nothing installed.
func Notebook(casesSHA256 string) ([]byte, error) {
	// A JSON object of strings is a Python dict too.
	modules, err := json.MarshalIndent(python.Bundle("_promptfoo", "_headline"), "", "    ")
	if err != nil {
		return nil, err
	}
	fill := strings.NewReplacer(
		`CASES_SHA256 = ""`, fmt.Sprintf("CASES_SHA256 = %q", casesSHA256),
		"MODULES: dict[str, str] = {}", "MODULES: dict[str, str] = "+string(modules))
	var cells []map[string]any
	texts := strings.Split(starter, "\n# %%")[1:] // what precedes the first cell is for the linter
	for i, text := range texts {
		marks, source, _ := strings.Cut(text, "\n")
		cells = append(cells, newCell(i, marks, fill.Replace(strings.TrimSpace(source))))
	}
	text, err := json.MarshalIndent(map[string]any{
		"nbformat":       4,
		"nbformat_minor": 5,
		"metadata": map[string]any{
			"kernelspec": map[string]string{"name": "python3", "display_name": "Python 3", "language": "python"},
		},
		"cells": cells,
	}, "", " ")
	return append(text, '\n'), err
}

func newCell(number int, marks, source string) map[string]any {
	cell := map[string]any{"id": fmt.Sprint("cell-", number), "metadata": map[string]any{}}
	if strings.Contains(marks, "[markdown]") {
		cell["cell_type"] = "markdown"
		source = commentMark.ReplaceAllString(source, "")
	} else {
		cell["cell_type"] = "code"
		cell["outputs"] = []any{}
		cell["execution_count"] = nil
	}
	if strings.Contains(marks, "hidden") {
		cell["metadata"] = map[string]any{"_kg_hide-input": true, "jupyter": map[string]bool{"source_hidden": true}}
	}
	cell["source"] = slices.Collect(strings.Lines(source))
	return cell
}
