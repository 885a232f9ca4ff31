// Package view shows cases to people: a group in a terminal, the preview table, the data card and the notebook.
package view

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/markdown"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/lang"
	"example.com/hearsay/internal/suite"
	"example.com/hearsay/python"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").Funcs(template.FuncMap{
	"fence": markdown.Block, "cell": cell, "code": code, "prose": prose, "bibtex": bibtex, "join": strings.Join,
	"columns": Columns, "duties": duties,
}).Parse(cardText))

// A Card is all that a data card tells.
type Card struct {
	*dataset.Manifest
	Library *source.Library
	// Sample is the first group of each suite.
	Sample [][]*dataset.Case
}

// Language is the code of the cases' language.
func (c Card) Language() string { return cmp.Or(lang.Of(c.Selection.Locale), lang.Default) }

// Hashes lists the files as sha256sum does.
func (c Card) Hashes() (text string) {
	for _, file := range c.Files {
		text += file.SHA256 + "  " + file.Path + "\n"
	}
	return text
}

// SuiteTable names the Parquet file of one suite's cases, in a release that has such files. That of "" has all cases.
func SuiteTable(suite string) string { return cmp.Or(suite, "cases") + ".parquet" }

// A Section presents one suite.
type Section struct {
	*suite.Suite
	Families int
	Pair     pair
	// Table is "" if the suite has no file of its own.
	Table string
}

// Render returns the card's text.
func (c Card) Render() ([]byte, error) {
	var text bytes.Buffer
	err := cardTemplate.Execute(&text, c)
	// A carriage return of the card's own could not be told from those of a Windows checkout.
	return bytes.ReplaceAll(text.Bytes(), []byte("\r"), nil), err
}

// Suites has a section for each suite of the release, by name.
func (c Card) Suites() []Section {
	sections := lists.Map(c.Sample, func(group []*dataset.Case) Section {
		s := Section{Suite: suite.Named(group[0].Suite), Pair: choosePair(group)}
		isOwn := func(family string) bool { return c.Library.Families[family].Suite == s.Name }
		s.Families = lo.CountBy(c.Selection.Families, isOwn)
		if c.Hash(SuiteTable(s.Name)) != "" {
			s.Table = SuiteTable(s.Name)
		}
		return s
	})
	slices.SortFunc(sections, func(a, b Section) int { return strings.Compare(a.Name, b.Name) })
	return sections
}

func duties(condition suite.Condition) string {
	words := lists.Map(condition.Duties, func(duty suite.Duty) string { return string(duty) })
	return cmp.Or(strings.Join(words, ", and "), "answer the question")
}

// contextLines is how much of a long result stands on each side of a difference.
const contextLines = 8

// A pair shows two cases of one group. A and B are the same case in a release
// that has only one condition of the suite.
type pair struct {
	A, B *dataset.Case
	Diff string
}

// choosePair takes the last two cases, which in a whole group differ in one slot.
func choosePair(group []*dataset.Case) pair {
	a, b := group[max(len(group)-2, 0)], group[len(group)-1]
	parts := []string{"  Customer:\n" + diff(customerMessage(a), customerMessage(b), false)}
	for i, entry := range a.Script {
		first := slices.IndexFunc(a.Script, func(e dataset.ScriptEntry) bool { return e.Tool == entry.Tool })
		if i == first && entry != b.Script[i] { // only a tool's first entry holds slots
			changes := diff(jsontree.Indent(entry.Result, "  "), jsontree.Indent(b.Script[i].Result, "  "), true)
			parts = append(parts, "  "+entry.Tool+" returns:\n"+changes)
		}
	}
	return pair{A: a, B: b, Diff: strings.Join(parts, "\n")}
}

// diff marks all that lies between the first and the last line that differ.
// With shorten, it keeps only contextLines on each side of that.
func diff(textA, textB string, shorten bool) string {
	a, b := strings.Split(textA, "\n"), strings.Split(textB, "\n")
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	before, after := a[:head], a[len(a)-tail:]
	if shorten && head > contextLines {
		before = slices.Concat([]string{"…"}, before[head-contextLines:])
	}
	if shorten && tail > contextLines {
		after = slices.Concat(after[:contextLines], []string{"…"})
	}
	var text strings.Builder
	write := func(mark string, lines []string) {
		for _, line := range lines {
			text.WriteString(strings.TrimRight(mark+line, " ") + "\n")
		}
	}
	write("  ", before)
	write("- ", a[head:len(a)-tail])
	write("+ ", b[head:len(b)-tail])
	write("  ", after)
	return text.String()
}

// A Column is a top-level field of a case, or a column of the preview.
type Column struct {
	Name string `json:"name"`
	// Type is the JSON Schema type: string, integer, array or object.
	Type        string `json:"type"`
	Description string `json:"description"`
}

// Columns describes the fields of a case, in the order in which they are stored.
func Columns() []Column {
	schema := lo.Must(jsontree.Parse(string(dataset.Schema())))
	return lists.Map(schema.Get("properties").Members, func(property jsontree.Member) Column {
		return Column{property.Key, property.Value.Get("type").Text, property.Value.Get("description").Text}
	})
}

// BibTeX counts a brace even after a backslash, so braces become commands.
var (
	bibtexText = strings.NewReplacer(`\`, `\textbackslash{}`, `{`, `\textbraceleft{}`, `}`, `\textbraceright{}`,
		`&`, `\&`, `%`, `\%`, `#`, `\#`, `_`, `\_`, `$`, `\$`)
	bibtexURL = strings.NewReplacer(`\`, "%5C", `{`, "%7B", `}`, "%7D", " ", "%20")
)

func bibtex(c Card) string {
	entry := "@misc{hearsay,\n  title  = {Hearsay: does a support agent know who said what?},\n"
	if c.Library.Author != "" {
		entry += "  author = {{" + bibtexText.Replace(oneLine(c.Library.Author)) + "}},\n"
	}
	if c.Library.Home != "" {
		entry += "  url    = {" + bibtexURL.Replace(oneLine(c.Library.Home)) + "},\n"
	}
	note := fmt.Sprintf("Version %s, seed %d, cases.jsonl SHA-256 %s", c.Version, c.Seed, c.Hash(dataset.CasesFile))
	return entry + "  note   = {" + note + "}\n}"
}

// markup is what prose has to escape, so that a user's text stays text.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&~$]")

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func code(text string) string { return markdown.Code(oneLine(text)) }

func prose(text string) string { return markup.ReplaceAllString(oneLine(text), `\$0`) }

func cell(text string) string { return strings.ReplaceAll(oneLine(text), "|", `\|`) }

// NotebookFile is the notebook's name in a release.
const NotebookFile = "starter.ipynb"

// starter is in the "percent" format, in which a line that begins with "# %%" opens a cell.
//
//go:embed starter.py
var starter string

var commentMark = regexp.MustCompile(`(?m)^# ?`)

// Notebook returns the notebook of the release whose cases.jsonl has that hash.
// It carries the Python package, so that it scores as `gen score` does with nothing installed.
func Notebook(casesSHA256 string) []byte {
	fill := strings.NewReplacer(
		`CASES_SHA256 = ""`, fmt.Sprintf("CASES_SHA256 = %q", casesSHA256),
		"MODULES: dict[str, str] = {}", "MODULES: dict[str, str] = "+python.Literal("_promptfoo", "_headline"))
	var cells []map[string]any
	for i, text := range strings.Split(starter, "\n# %%")[1:] { // what precedes the first cell is for the linter
		marks, source, _ := strings.Cut(text, "\n")
		cells = append(cells, newCell(i, marks, fill.Replace(strings.TrimSpace(source))))
	}
	kernel := map[string]string{"name": "python3", "display_name": "Python 3", "language": "python"}
	metadata := map[string]any{"kernelspec": kernel}
	notebook := map[string]any{"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
	return append(lo.Must(json.MarshalIndent(notebook, "", " ")), '\n')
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
