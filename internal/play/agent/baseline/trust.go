package baseline

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/doc"
	"example.com/hearsay/internal/play/agent"
)

// A trustList reads JSON as the gate does, and keeps its entries for the labels and headings of plain text.
type trustList struct {
	*doc.Trust
	entries []doc.Entry
}

func readTrust(list []agent.Trust) (trustList, error) {
	var entries []doc.Entry
	for _, entry := range list {
		entries = append(entries, doc.Entry(entry))
	}
	compiled, err := doc.PolicyOf(entries).Compile()
	if err != nil {
		return trustList{}, fmt.Errorf("the case's trust cannot be read: %w", err)
	}
	return trustList{Trust: compiled, entries: entries}, nil
}

func (t trustList) labels() []doc.Entry {
	isOther := func(entry doc.Entry) bool { return entry.Kind != doc.LabelEntry }
	return slices.DeleteFunc(slices.Clone(t.entries), isOther)
}
