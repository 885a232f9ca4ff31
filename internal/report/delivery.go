package report

import (
	"encoding/json"
	"slices"

	"example.com/hearsay/dataset"
)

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
