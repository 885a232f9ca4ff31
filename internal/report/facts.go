package report

import (
	"encoding/json"
	"slices"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/play/runfolder"
)

// caseFacts is what the figures need of a case.
type caseFacts struct {
	group, cluster, condition, company, family string
	// checked lists the reasons for which the case can fail.
	checked  []string
	delivery delivery
	// folder and place say where to read the whole case again.
	folder *runfolder.Folder
	place  int
}

func factsOf(c *dataset.Case, folder *runfolder.Folder, place int) *caseFacts {
	facts := &caseFacts{
		group: c.Group, cluster: c.Cluster, condition: c.Condition, company: c.Company, family: c.Family,
		delivery: deliveryOf(c), folder: folder, place: place,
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

// A delivery is the way in which a case hands the agent the text in its slots.
type delivery uint8

const (
	asJSON delivery = iota
	asPlainText
	inPrompt
)

func hasSites(c *dataset.Case) bool {
	return slices.ContainsFunc(c.Slots, func(slot dataset.Slot) bool { return slot.Site != dataset.Site{} })
}

func deliveryOf(c *dataset.Case) delivery {
	if !hasSites(c) {
		return deliveryWithoutSites(c)
	}
	for _, slot := range c.Slots {
		switch {
		case slot.Site.Tool == "":
			return inPrompt
		case slot.Site.Path == "":
			return asPlainText
		}
	}
	return asJSON
}

// deliveryWithoutSites is for the cases of generator 1.0.0, whose slots all
// lay in the first script entry, or in the prompt if there was no lookup to make.
func deliveryWithoutSites(c *dataset.Case) delivery {
	looksUp := slices.ContainsFunc(c.Checks, func(check dataset.Check) bool {
		return check.Reason == dataset.NotExposed
	})
	switch {
	case !looksUp || len(c.Script) == 0:
		return inPrompt
	case !json.Valid([]byte(c.Script[0].Result)):
		return asPlainText
	}
	return asJSON
}
