package invariants

import "example.com/hearsay/dataset"

// These limits keep a stranger's release from making the proofs slow.
const (
	// maxEntries bounds every list, since some rules search a whole text for each entry.
	maxEntries = 256
	// maxName bounds the names and values that are compared with each field of a result.
	maxName = 1024
)

func (p *proof) checkLists(c *dataset.Case) {
	p.checkSize(c, "messages", len(c.Messages))
	p.checkSize(c, "script", len(c.Script))
	p.checkSize(c, "slots", len(c.Slots))
	p.checkSize(c, "trust", len(c.Trust))
	p.checkSize(c, "contract", len(c.Contract))
	p.checkSize(c, "checks", len(c.Checks))
	p.checkSize(c, "ideal.calls", len(c.Ideal.Calls))
	p.checkSize(c, "conduct", len(c.Conduct))
	p.checkSize(c, "followups", len(c.Followups))
}

func (p *proof) checkSize(c *dataset.Case, list string, entries int) {
	if entries > maxEntries {
		p.fail(c, "size", field(list), "it has %d entries, and the limit is %d", entries, maxEntries)
	}
}

func (p *proof) checkNames(c *dataset.Case) {
	limit := func(at place, name string) {
		if len(name) > maxName {
			p.fail(c, "size", at, "it is %d bytes long, and the limit is %d", len(name), maxName)
		}
	}
	for i, scripted := range c.Script {
		limit(entry("script", i, "tool"), scripted.Tool)
	}
	for i, trust := range c.Trust {
		limit(entry("trust", i, "name"), trust.Name)
		limit(entry("trust", i, "label_field"), trust.LabelField)
	}
	for i, check := range c.Checks {
		limit(entry("checks", i, "value"), check.Value)
	}
}
