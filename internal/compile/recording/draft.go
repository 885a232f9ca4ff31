package recording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/doc"
)

const (
	// A tool gets further answers only while the source is small, since every case holds them all.
	mostFurtherAnswers = 3
	roomyValues        = 150
	roomyBytes         = 48 << 10
	maxAnswerBytes     = 192 << 10
)

// A draft holds what the files are filled with.
type draft struct {
	Options
	Company company
	System  string
	// IDs names the value that is the id of an "order" or an "account".
	IDs    map[string]string
	Tools  []*tool
	Values []string
	// Identity is what the customer says about themselves besides their name and email address.
	Identity []string
	// Search is nil if no tool returns labelled results.
	Search *search

	log       *log
	lookup    *call
	recordKey string
	values    *valueSet
	main      *redrawer
	inferred  []string
	size      int
}

func newDraft(recorded *log, lookup *call, opts Options) (*draft, error) {
	d := &draft{Options: opts, log: recorded, lookup: lookup, recordKey: recordKeyOf(lookup), values: newValueSet()}
	var err error
	d.inferred, err = recorded.inferDefinitions(lookup.tool)
	if err != nil {
		return nil, err
	}
	d.Company = companyOf(lookup, d.recordKey)
	d.main = d.redrawerFor(lookup)
	d.IDs = d.ids()
	d.values.notingDates = true
	d.main.result(lookup)
	d.values.notingDates = false
	d.System = d.main.text("", strings.TrimSpace(lookup.chat.system))
	for _, definition := range recorded.definitions {
		d.Tools = append(d.Tools, d.tool(definition))
	}
	for _, t := range d.Tools {
		d.addFurtherAnswers(t)
	}
	if len(d.values.all) > maxValues || d.size > maxAnswerBytes {
		return nil, fmt.Errorf("the tools' results hold %d values to redraw in %d KiB, "+
			"and the limits are %d and %d KiB; record chats with shorter results",
			len(d.values.all), d.size>>10, maxValues, maxAnswerBytes>>10)
	}
	d.Search = recorded.findSearch(d.Company.Locale)
	d.Values = d.values.lines()
	return d, nil
}

func (d *draft) redrawerFor(c *call) *redrawer {
	return newRedrawer(d.values, c, d.recordKey, d.Company.Locale)
}

// recordKeyOf returns the parameter that takes the record's id, or "". Of
// get_order(customer_id, order_id) that is the one named as the tool is.
func recordKeyOf(lookup *call) string {
	best, bestMerit := "", 0
	for _, arg := range lookup.args.Members {
		isScalar := arg.Value.Kind == doc.String || arg.Value.Kind == doc.Number
		isID := idWords.ends(arg.Key) || referenceWords.ends(arg.Key)
		hasDigits := strings.ContainsAny(arg.Value.Text, digits) && len(arg.Value.Text) >= fewestDrawn
		if !isScalar || !isID && !hasDigits || emailAddress.MatchString(arg.Value.Text) {
			continue
		}
		merit := 1
		for _, holds := range []bool{isID, !customerWords.in(arg.Key), vocabulary(wordsOf(lookup.tool)).in(arg.Key)} {
			if holds {
				merit++
			}
		}
		if merit > bestMerit {
			best, bestMerit = arg.Key, merit
		}
	}
	return best
}

// ids falls back on the email address, by which any customer can name their account.
func (d *draft) ids() map[string]string {
	record := d.main.nameOfRole(recordRole)
	if record != "" && d.Company.LooksUpAccount {
		return map[string]string{"account": record}
	}
	ids := map[string]string{"account": cmp.Or(d.main.nameOfRole(customerIDRole), source.CustomerEmail)}
	if record != "" {
		ids["order"] = record
	}
	return ids
}

// addIdentity has the customer give what they gave in the recording for this call, such as a postal code.
func (d *draft) addIdentity(c *call, r *redrawer) {
	for _, role := range slices.Sorted(maps.Keys(r.roles)) {
		text := r.roles[role]
		isArgument := slices.ContainsFunc(c.args.Members, func(arg doc.Member) bool { return arg.Value.Text == text })
		// A customer's id may have come from another tool. They have said anything else, if in another spelling.
		isSaid := role != customerIDRole || strings.Contains(c.chat.said, text)
		if role == recordRole || !isArgument || !isSaid {
			continue
		}
		sentence := fmt.Sprintf("My %s is {%s}.", role, r.nameOfRole(role))
		if !slices.Contains(d.Identity, sentence) {
			d.Identity = append(d.Identity, sentence)
		}
	}
}

// IdentityText is what the customer says when asked who they are.
func (d *draft) IdentityText() string {
	const always = "I'm {customer}, my email address is {customer_email}, and this is about {record} {id}."
	return strings.Join(append([]string{always}, d.Identity...), " ")
}
