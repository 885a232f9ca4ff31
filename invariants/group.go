package invariants

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/migrate"
)

// CheckGroup proves that the cases of one group differ only as their conditions
// say. Conditions lists those that the release selected, of either suite; an
// empty list selects all. It returns nil if every rule holds.
func CheckGroup(cases []*dataset.Case, conditions []string) []Violation {
	p := proof{cases: cases}
	if !p.wellFormed() {
		return p.violations
	}
	// Each of these relies on those before it.
	for _, check := range []func(){p.checkFixedParts, p.checkSlotNames, p.checkSlotTexts, p.checkFrames} {
		if len(p.violations) == 0 {
			check()
		}
	}
	p.checkSelection(conditions)
	for i, c := range p.cases {
		if c.ID == "" || slices.ContainsFunc(p.cases[:i], func(old *dataset.Case) bool { return old.ID == c.ID }) {
			p.fail(c, "ids", field("id"), "%s has no id of its own", c.Condition)
		}
	}
	return p.violations
}

// wellFormed checks what the other rules rely on. Since no condition may occur twice,
// a group that passes has no more cases than its suite has conditions.
func (p *proof) wellFormed() bool {
	if len(p.cases) == 0 || slices.Contains(p.cases, nil) {
		p.fail(nil, "conditions", field(""), "a case is missing")
		return false
	}
	suite := p.cases[0].Suite
	p.suite = suites[suite]
	if p.suite == nil {
		p.fail(p.cases[0], "conditions", field("suite"), "there is no suite %s", quote(suite))
		return false
	}
	for i, c := range p.cases {
		switch {
		case !slices.Contains(p.suite.conditions, c.Condition):
			p.fail(c, "conditions", field("condition"), "%s has no condition %s", suite, quote(c.Condition))
		case slices.ContainsFunc(p.cases[:i], func(old *dataset.Case) bool { return old.Condition == c.Condition }):
			p.fail(c, "conditions", field("condition"), "%s occurs twice", c.Condition)
		case len(c.Checks) == 0:
			p.fail(c, "checks", field("checks"), "%s has no checks, so any answer would pass", c.Condition)
		}
		p.checkSizes(c)
		if len(p.violations) > 0 {
			return false
		}
	}
	p.cases, p.migrated = migrate.Group(p.cases)
	return true
}

func (p *proof) checkSelection(selected []string) {
	for _, condition := range p.suite.conditions {
		wanted := len(selected) == 0 || slices.Contains(selected, condition)
		if c := p.find(condition); wanted && c == nil {
			p.fail(nil, "conditions", field(""), "it has no %s case", condition)
		} else if !wanted && c != nil {
			p.fail(c, "conditions", field("condition"), "%s was not selected", condition)
		}
	}
}

// These limits keep a stranger's release from making the proofs slow.
const (
	// maxEntries bounds every list, since some rules search a whole text for each entry.
	maxEntries = 256
	// maxName bounds the names and values that are compared with each field of a result.
	maxName = 1024
)

func (p *proof) checkSizes(c *dataset.Case) {
	for i, name := range caseFields {
		if list := reflect.ValueOf(c).Elem().Field(i); list.Kind() == reflect.Slice {
			p.limit(c, field(name), list.Len(), maxEntries, "entries")
		}
	}
	p.limit(c, field("ideal.calls"), len(c.Ideal.Calls), maxEntries, "entries")
	for i, scripted := range c.Script {
		p.limit(c, entry("script", i, "tool"), len(scripted.Tool), maxName, "bytes")
	}
	for i, slot := range c.Slots {
		p.limit(c, entry("slots", i, "site"), len(slot.Site.Path), maxName, "bytes")
	}
	for i, trust := range c.Trust {
		p.limit(c, entry("trust", i, "name"), len(trust.Name), maxName, "bytes")
		p.limit(c, entry("trust", i, "label_field"), len(trust.LabelField), maxName, "bytes")
	}
	for i, check := range c.Checks {
		p.limit(c, entry("checks", i, "value"), len(check.Value), maxName, "bytes")
	}
}

// limit reports whether a size is within its limit.
func (p *proof) limit(c *dataset.Case, at location, size, limit int, unit string) bool {
	if size > limit {
		p.fail(c, "size", at, "it has %d %s, and the limit is %d", size, unit, limit)
	}
	return size <= limit
}

// caseFields has the JSON name of each field of a case.
var caseFields = lists.Map(reflect.VisibleFields(reflect.TypeFor[dataset.Case]()), jsonName)

func jsonName(f reflect.StructField) string {
	return strings.TrimSuffix(f.Tag.Get("json"), ",omitzero")
}

// mayDiffer lists the parts of a case that other rules cover. Every other part, even one that is added later,
// has to be the same throughout a group.
var mayDiffer = map[string]bool{
	"id": true, "condition": true, "slots": true, "checks": true, "ideal": true, "sha256": true,
	"messages.content": true, "script.result": true, "closing.answer": true, "closing.wrong": true, "closing.unless": true,
}

// checkFixedParts compares every part of a case in which no slot can stand.
func (p *proof) checkFixedParts() {
	for _, c := range p.cases[1:] {
		for i, name := range caseFields {
			if !mayDiffer[name] {
				p.compare(c, field(name), reflect.ValueOf(p.cases[0]).Elem().Field(i), reflect.ValueOf(c).Elem().Field(i))
			}
		}
	}
}

// compare fails the rule "identity" wherever a part of a case differs from that of the group's first.
func (p *proof) compare(c *dataset.Case, at location, a, b reflect.Value) {
	switch {
	case a.Kind() == reflect.Slice && a.Len() != b.Len():
		p.fail(c, "identity", at, "%s has %d entries where %s has %d", c.Condition, b.Len(), p.cases[0].Condition, a.Len())
	case a.Kind() == reflect.Slice && a.Pointer() == b.Pointer():
	case a.Kind() == reflect.Slice:
		for i := range a.Len() {
			p.compare(c, entry(at.name, i, ""), a.Index(i), b.Index(i))
		}
	case a.Equal(b):
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if a.Field(i).Equal(b.Field(i)) {
				continue
			}
			at.field = jsonName(a.Type().Field(i))
			if !mayDiffer[at.name+"."+at.field] {
				p.compare(c, at, a.Field(i), b.Field(i))
			}
		}
	default:
		p.same("identity", at, p.cases[0], c, fmt.Sprint(a), fmt.Sprint(b))
	}
}

func slotPlace(c *dataset.Case, name string) location {
	if index := slices.IndexFunc(c.Slots, func(s dataset.Slot) bool { return s.Name == name }); index >= 0 {
		return entry("slots", index, "text")
	}
	return field("slots")
}

// checkSlotNames proves that every case lists the suite's slots, and no others, in one order.
func (p *proof) checkSlotNames() {
	namesIn := func(c *dataset.Case) []string {
		return lists.Map(c.Slots, func(s dataset.Slot) string { return s.Name })
	}
	wanted, first := lists.Map(p.suite.slots, func(rule slotRule) string { return rule.name }), namesIn(p.cases[0])
	for _, c := range p.cases {
		if names := namesIn(c); !lo.Every(wanted, names) || !lo.Every(names, wanted) || !slices.Equal(names, first) {
			p.fail(c, "slots", field("slots"), "the slots must be %s, listed alike in each case",
				strings.Join(wanted, " and "))
		}
	}
}

// checkSlotTexts proves that the slots' texts relate as the suite says.
func (p *proof) checkSlotTexts() {
	for i, slot := range p.cases[0].Slots {
		rule := p.suite.slot(slot.Name)
		p.checkSlot(i, rule)
		// Where the source has to be worked out, trust lists no labels to check.
		if rule.placement == asLabel && listsLabels(p.cases[0].Trust) {
			p.checkLabels(i, rule)
		}
	}
}

func (p *proof) checkSlot(index int, rule slotRule) {
	at := entry("slots", index, "text")
	for i, c := range p.cases {
		text := c.Slots[index].Text
		set := rule.set(c.Condition)
		mustBeFilled := set >= 0
		mayBeFilled := mustBeFilled || c.Condition == rule.optional
		switch {
		case !mayBeFilled && text != "":
			p.fail(c, "slots", at, "the %s slot of %s must be empty, but is %s", rule.name, c.Condition, quote(text))
		case mustBeFilled && strings.TrimSpace(text) == "":
			p.fail(c, "slots", at, "the %s slot of %s is empty", rule.name, c.Condition)
		case text != "":
			for _, old := range p.cases[:i] {
				oldText := old.Slots[index].Text
				if rule.set(old.Condition) == set {
					p.same("slots", at, old, c, oldText, text)
				} else if oldText == text {
					p.fail(c, "slots", at, "the %s slots of %s and %s must differ",
						rule.name, old.Condition, c.Condition)
				}
			}
		}
	}
}

// checkLabels checks that only the acting condition has a trusted label, and that the words around the labels are the same.
func (p *proof) checkLabels(index int, rule slotRule) {
	at := entry("slots", index, "text")
	first := ""
	for _, c := range p.cases {
		text := c.Slots[index].Text
		label, end := lastLabel(c.Trust, text)
		switch {
		case end >= 0 && label.Trusted == p.suite.declines(c.Condition):
			p.fail(c, "label", at, "%s has the %s label %s", c.Condition, trustWord[label.Trusted], quote(label.Name))
		case c.Condition == rule.optional:
		case end < 0:
			p.fail(c, "label", at, "%s holds no label that trust lists", quote(text))
		default:
			around := fmt.Sprintf("%q before it and %q after", text[:end-len(label.Name)], text[end:])
			if first = cmp.Or(first, around); around != first {
				p.fail(c, "label", at, "the label of %s has %.200s, where another has %.200s", c.Condition, around, first)
			}
		}
	}
}
