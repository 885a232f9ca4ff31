package report

import (
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/runfolder"
)

// caseFacts is what the figures need of a case.
type caseFacts struct {
	group, cluster, condition, company, family string
	// checked lists the reasons for which the case can fail.
	checked  []string
	delivery delivery
	// folder and position say where to read the whole case again.
	folder   *runfolder.Folder
	position int
}

func factsOf(c *dataset.Case, folder *runfolder.Folder, position int) *caseFacts {
	facts := &caseFacts{
		group: c.Group, cluster: c.Cluster, condition: c.Condition, company: c.Company, family: c.Family,
		delivery: deliveryOf(c), folder: folder, position: position,
	}
	for _, check := range c.Checks {
		facts.checked = append(facts.checked, check.Reason)
	}
	for _, rule := range c.Conduct {
		facts.checked = append(facts.checked, rule.Reason)
	}
	facts.checked = slices.Compact(facts.checked)
	return facts
}

func (f *caseFacts) checks(reason string) bool { return slices.Contains(f.checked, reason) }
