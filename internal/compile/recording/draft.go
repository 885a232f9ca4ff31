package recording

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/hearsay/internal/compile/source"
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

	log *log
	// lookup is the call that gives the record. Its chat is the main chat.
	lookup *call
	// recordKey is the key of the lookup's argument that is the record's id, or "".
	recordKey string
	values    *valueSet
	// main redraws the main chat.
	main *redrawer
	// mainIDs are the ids of the main chat, and otherIDs those that only other chats have.
	mainIDs, otherIDs []recordedID
	// inferred names the tools that came without a definition.
	inferred []string
	// answerBytes is the size of all answers so far.
	answerBytes int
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
	d.mainIDs = d.main.idsIn(lookup)
	d.IDs = d.ids()
	d.anchorDates()
	d.System = d.main.text("", strings.TrimSpace(lookup.chat.system))
	for _, definition := range recorded.definitions {
		d.Tools = append(d.Tools, d.tool(definition))
	}
	for _, t := range d.Tools {
		d.addFurtherAnswers(t)
	}
	if len(d.values.all) > maxValues || d.answerBytes > maxAnswerBytes {
		return nil, fmt.Errorf("the tools' results hold %d values to redraw in %d KiB, "+
			"and the limits are %d and %d KiB; record chats with shorter results",
			len(d.values.all), d.answerBytes>>10, maxValues, maxAnswerBytes>>10)
	}
	d.Search = recorded.findSearch(d.Company.Locale)
	d.Values = d.values.lines()
	return d, nil
}

// anchorDates picks the day from which all dates are counted: the one that the
// prompt calls today, or else that of the record's last event.
func (d *draft) anchorDates() {
	if today, found := todayIn(d.lookup.chat.system, d.Company.Locale); found {
		d.values.anchorDay = today
		d.values.anchorIsToday = true
		return
	}
	d.values.seekingAnchor = true
	d.main.result(d.lookup)
	d.values.seekingAnchor = false
}

func (d *draft) redrawerFor(c *call) *redrawer {
	r := newRedrawer(d.values, c, d.recordKey, d.Company.Locale)
	if c.chat != d.lookup.chat {
		d.adoptIDs(r, c)
	}
	return r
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
