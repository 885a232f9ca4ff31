package source

import (
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/suite"
)

// A Preset is a named selection. A list that it leaves out selects the default.
type Preset struct {
	*File
	Description string
	Selection   dataset.Selection
	// TemplatesPerCluster, unless it is 0, deals the templates out in turn,
	// so that each company and family plays only that many.
	TemplatesPerCluster int64
}

func (r *reader) preset() *Preset {
	root := r.root
	p := &Preset{
		File:        r.file,
		Description: r.plain(root, "description", "a line for `gen list`"),
		Selection: dataset.Selection{
			Suites:     r.references(root, "suites", "suite", suite.Names()),
			Companies:  r.references(root, "companies", "company", r.names(Companies)),
			Families:   r.references(root, "families", "family", r.names(Families)),
			Templates:  r.references(root, "templates", "template", r.names(Templates)),
			Conditions: r.references(root, "conditions", "condition", suite.AllConditionNames()),
		},
		TemplatesPerCluster: root.Int("templates_per_cluster"),
	}
	if p.TemplatesPerCluster < 0 {
		root.Errorf("templates_per_cluster", "this is below zero; give 1 or more, or remove it to play every template")
	}
	return p
}
