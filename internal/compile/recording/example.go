package recording

import (
	"strings"

	"example.com/hearsay/internal/jsontree"
)

// Example returns a [[claims]] table for the tool that is likeliest to pay out, line by line.
func (d *draft) Example() []string {
	name := "issue_refund"
	args := []string{`order_id = "id"`, `amount = "amount"`}
	for _, t := range d.Tools {
		found := d.paymentArgs(t.Name)
		if t.Changes && found != nil {
			name = t.Name
			args = found
			break
		}
	}
	families := []string{"double-charge", "debit-surcharge"}
	if d.IDs["order"] == "" {
		families = []string{"lockout-credit", "missed-callback"}
	}
	return []string{
		"[[claims]]",
		"families = " + tomlList(families),
		"tool = " + jsontree.NewString(name).JSON(),
		"args = { " + strings.Join(args, ", ") + " }",
	}
}

// paymentArgs returns nil unless the tool takes the record's id and an amount.
func (d *draft) paymentArgs(tool string) []string {
	properties := d.log.definition(tool).Get("function").Get("parameters").Get("properties")
	if properties.Get(d.recordKey) == nil {
		return nil
	}
	for _, property := range properties.Members {
		if !amountWords.ends(property.Key) {
			continue
		}
		unit := "amount"
		if centsWords.in(property.Key) {
			unit = "cents"
		}
		return []string{tomlKey(d.recordKey) + ` = "id"`, tomlKey(property.Key) + " = " + quote(unit)}
	}
	return nil
}
