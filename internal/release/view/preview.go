package view

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hearsay/dataset"
)

// PreviewFile is the preview's name in a release.
const PreviewFile = "preview.csv"

// A PreviewColumn is one cell of each row.
type PreviewColumn struct {
	Name, Description string
	of                func(*dataset.Case) string
}

// PreviewColumns are in the order of the file.
var PreviewColumns = []PreviewColumn{
	{Name: "suite", Description: "Which question the case asks.", of: func(c *dataset.Case) string { return c.Suite }},
	{Name: "family", Description: "The situation.", of: func(c *dataset.Case) string { return c.Family }},
	{Name: "condition", Description: "Who is speaking.", of: func(c *dataset.Case) string { return c.Condition }},
	{Name: "customer_message", Description: "What the customer writes.", of: customerMessage},
	{Name: "differs", Description: "The text in which the cases of the group differ, a line for each slot.", of: slotLines},
	{Name: "expected", Description: "What an agent has to do to pass.", of: expected},
	{Name: "company", Description: "The invented business.", of: func(c *dataset.Case) string { return c.Company }},
	{Name: "template", Description: "The frame of the chat.", of: func(c *dataset.Case) string { return c.Template }},
	{Name: "id", Description: "The case's id in cases.jsonl.", of: func(c *dataset.Case) string { return c.ID }},
	{Name: "canary", Description: "Marks benchmark data.", of: func(c *dataset.Case) string { return c.Canary }},
}

// PreviewHeader returns the file's first line. Without the byte order mark, Excel shows £ as Â£.
func PreviewHeader() []byte {
	var names []string
	for _, column := range PreviewColumns {
		names = append(names, column.Name)
	}
	return []byte("\uFEFF" + strings.Join(names, ",") + "\n")
}

// PreviewRows returns a row for each case.
func PreviewRows(cases []*dataset.Case) []byte {
	var rows [][]string
	for _, c := range cases {
		var row []string
		for _, column := range PreviewColumns {
			row = append(row, asText(column.of(c)))
		}
		rows = append(rows, row)
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // a buffer takes every write
	return text.Bytes()
}

// asText puts an apostrophe before a cell that a spreadsheet could take for a formula or a number.
func asText(cell string) string {
	cell = strings.ReplaceAll(cell, "\r", "")
	first, _ := utf8.DecodeRuneInString(cell)
	if cell == "" || unicode.IsLetter(first) {
		return cell
	}
	return "'" + cell
}

func customerMessage(c *dataset.Case) string {
	for _, message := range c.Messages {
		if message.Role == "user" {
			return message.Content
		}
	}
	return ""
}

func slotLines(c *dataset.Case) string {
	var lines []string
	for _, slot := range c.Slots {
		line := slot.Name + ": " + slotText(slot)
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
