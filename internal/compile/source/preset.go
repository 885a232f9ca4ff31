package source

import (
	"slices"

	"example.com/hearsay/dataset"
)

// Conditions lists the conditions of both suites.
var Conditions = slices.Concat(dataset.Conditions(dataset.Provenance), dataset.Conditions(dataset.Tooltrap))

// A Preset is a named selection. A list that it leaves out selects the default.
type Preset struct {
	*File
	Description string
	Selection   dataset.Selection
}

func (r *reader) preset() *Preset {
	root := r.root
	return &Preset{r.file, r.plain(root, "description", "a line for `gen list`"), dataset.Selection{
		Suites:     r.references(root, "suites", "suite", dataset.Suites()),
		Companies:  r.references(root, "companies", "company", r.names(Companies)),
		Families:   r.references(root, "families", "family", r.names(Families)),
		Templates:  r.references(root, "templates", "template", r.names(Templates)),
		Conditions: r.references(root, "conditions", "condition", Conditions),
	}}
}
