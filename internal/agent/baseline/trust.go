package baseline

import (
	"fmt"
	"slices"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/jsontree"
)

// A trustList reads JSON as the gate does, and keeps its entries for the labels and headings of plain text.
type trustList struct {
	*jsontree.Trust
	entries []jsontree.Entry
}

func readTrust(list []agent.Trust) (trustList, error) {
	var entries []jsontree.Entry
	for _, entry := range list {
		entries = append(entries, jsontree.Entry(entry))
	}
	compiled, err := jsontree.PolicyOf(entries).Compile()
	if err != nil {
		return trustList{}, fmt.Errorf("the case's trust cannot be read: %w", err)
	}
	return trustList{Trust: compiled, entries: entries}, nil
}

func (t trustList) labels() []jsontree.Entry {
	isOther := func(entry jsontree.Entry) bool { return entry.Kind != jsontree.LabelEntry }
	return slices.DeleteFunc(slices.Clone(t.entries), isOther)
}
