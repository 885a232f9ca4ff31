package source

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
)

// A Choice is a template's [[choices.NAME]]: rows of texts that belong together.
// Each group draws one row, whose keys are placeholders of the template.
type Choice struct {
	Keys []string
	Rows []Row
}

// A Row has a text or a JSON skeleton for each key of its choice.
type Row struct {
	// Trade, if set, keeps the row for that trade's companies, which then draw no general row.
	Trade string
	// Shuffle deals the texts out among the keys at random.
	Shuffle bool
	Texts   []*Skeleton
}

// RowsFor returns the rows that a company of a trade draws from.
func (c *Choice) RowsFor(trade string) []Row {
	rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row Row) bool { return row.Trade != trade })
	if len(rows) == 0 && trade != "" {
		return c.RowsFor("")
	}
	return rows
}

// placeholdersOf returns the keys of a choice's first row, less those that say how it is drawn.
func placeholdersOf(rows []*tomlfile.Table) []string {
	if len(rows) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(rows[0].Keys()), func(key string) bool { return key == "trade" || key == "shuffle" })
}

// declareChoices makes the placeholders known before their texts are read, since the
// template's field names may use them, and they the field names.
func (r *Reader) declareChoices() {
	choices := r.Root.Table("choices")
	for _, name := range choices.Keys() {
		rows := choices.Tables(name)
		for _, key := range placeholdersOf(rows) {
			if r.checkPlaceholderName(rows[0], key) && r.Knows(key) {
				rows[0].Errorf(key, "duplicate name %q: it is a placeholder already; rename this one", key)
			}
			r.Declare(key)
		}
	}
}

func (r *Reader) choices() []*Choice {
	var all []*Choice
	choices := r.Root.Table("choices")
	for _, name := range choices.Keys() {
		rows := choices.Tables(name)
		choice := &Choice{Keys: placeholdersOf(rows)}
		for _, table := range rows {
			choice.Rows = append(choice.Rows, r.row(table, choice.Keys))
		}
		if len(choice.RowsFor("")) == 0 {
			choices.Errorf(name, "%q has no row for a company of another trade; add one without `trade`", name)
		}
		all = append(all, choice)
	}
	return all
}

func (r *Reader) row(table *tomlfile.Table, keys []string) Row {
	row := Row{Trade: strings.ToLower(table.String("trade")), Shuffle: table.Bool("shuffle")}
	for _, key := range keys {
		if !table.Has(key) {
			table.Require(key, `it, as the first row has it; "" is allowed`)
		}
		row.Texts = append(row.Texts, r.skeleton(table.StringValue(key), nil))
	}
	for _, key := range table.Keys() {
		if !slices.Contains(keys, key) && key != "trade" && key != "shuffle" {
			table.Errorf(key, "the first row has no %q; give every row the same keys", key)
		}
	}
	return row
}
