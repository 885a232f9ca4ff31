package publish

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/notebook"
	"example.com/hearsay/internal/release/view"
)

// A resource describes one file to Kaggle.
type resource struct {
	Path        string `json:"path"`
	Description string `json:"description"`
	Schema      schema `json:"schema,omitzero"`
}

type schema struct {
	Fields []field `json:"fields"`
}

type field struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Type        string `json:"type"`
}

func resources(m *dataset.Manifest) []resource {
	var cases, flat schema
	for _, column := range view.Columns() {
		kind := "string" // Kaggle has no type for a list or an object
		if column.Type == "integer" {
			kind = "integer"
		}
		cases.Fields = append(cases.Fields, field{Name: column.Name, Description: column.Description, Type: kind})
	}
	for _, column := range view.PreviewColumns {
		flat.Fields = append(flat.Fields, field{Name: column.Name, Description: column.Description, Type: "string"})
	}
	described := []resource{
		{Path: view.PreviewFile, Description: "A flat row for each case, to read.", Schema: flat},
		{Path: dataset.CasesFile, Description: "The cases, one JSON object a line.", Schema: cases},
		{Path: dataset.ParquetFile, Description: "The same cases as Parquet.", Schema: cases},
		{Path: notebook.File, Description: "Loads the cases, plays a model and scores it."},
		{Path: dataset.SchemaFile, Description: "The JSON Schema of a case."},
		{Path: dataset.VectorsFile, Description: "Test vectors for a port of fold and the patterns."},
		{Path: dataset.ManifestFile, Description: "The seed, version, counts and hashes."},
	}
	for _, suite := range m.Selection.Suites {
		described = append(described, resource{Path: view.SuiteTable(suite), Description: "The " + suite + " cases."})
	}
	files := release.Files(m)
	return slices.DeleteFunc(described, func(r resource) bool { return !slices.Contains(files, r.Path) })
}
