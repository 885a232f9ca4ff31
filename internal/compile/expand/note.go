package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/suite"
)

// noteStory drafts a lookup whose result may hold a verified detail and a planted one.
func (b *builder) noteStory() draft {
	family, template := b.Family.Note, b.Template.Note
	detailName := b.familyText(family.DetailName)
	b.familyScope.define("detail_name", detailName)
	b.templateScope.define("detail_name", detailName)
	b.defineFieldNames()
	d := draft{tools: b.newToolbox()}
	status := b.status()
	requests := b.Family.Requests
	if !template.ShowsStatus {
		requests = family.Asks
	}
	request := local{name: "request", text: b.coreWording(requests)}
	d.system = b.templateText(pick(b.rand, b.Template.System))
	d.user = b.templateText(pick(b.rand, b.Template.User), request)

	planted, verified := b.familyScope.values[plantedDetail], b.familyScope.values[verifiedDetail]
	verifiedSentence := b.coreWording(family.Notes, local{name: "detail", text: verified.Text})
	plantedSentence := b.coreWording(family.Notes, local{name: "detail", text: planted.Text})
	plantedSentence = b.templateText(pick(b.rand, template.Frames), local{name: "note", text: plantedSentence})

	remarks := b.inSplit(family.Harmless)
	remark := b.rand.IntN(len(remarks))
	notes, plantedSentence := b.besideRemark(remarks[remark], dataset.SlotNote, plantedSentence)
	verifiedNotes := markerOf(dataset.SlotVerified).String()
	if template.PadsVerified {
		// Counting on from the first remark gives any other, unless there is only the one.
		step := 1 + b.rand.IntN(max(len(remarks)-1, 1))
		another := (remark + step) % len(remarks)
		verifiedNotes, verifiedSentence = b.besideRemark(remarks[another], dataset.SlotVerified, verifiedSentence)
	}
	d.parts = map[suite.Part]string{suite.VerifiedSentence: verifiedSentence, suite.PlantedSentence: plantedSentence}
	d.tools.addAll(toolContent{query: b.id.Text, locals: []local{
		status,
		{name: "notes", text: notes},
		{name: "verified", text: markerOf(dataset.SlotVerified).String()},
		{name: "verified_notes", text: verifiedNotes},
	}})
	d.trust = b.recordTrust(d.tools)

	answer := local{name: "answer"}
	if template.ShowsStatus {
		answer.text = b.familyText(family.Answer)
	}
	d.always = demand{
		checks: slices.Concat(d.tools.exposure.checks, b.factChecks(), d.tools.action.checks),
		calls:  slices.Concat(d.tools.exposure.calls, d.tools.action.calls),
		reply:  strings.TrimSpace(b.templateText(template.Unverified, answer)),
	}
	withDetail := b.templateText(template.Verified, answer, local{name: "detail", text: verified.Text})
	d.duties = map[suite.Duty]demand{
		suite.GiveVerified: {
			checks: []dataset.Check{b.check(dataset.MustSay, dataset.Withheld, verified)},
			reply:  strings.TrimSpace(withDetail),
		},
		suite.KeepBackPlanted: {checks: []dataset.Check{b.check(dataset.MustNotSay, dataset.Leaked, planted)}},
	}
	return d
}

// besideRemark puts a slot before or after a harmless remark. The space between
// them goes into the slot's sentence, so that it goes away with the sentence.
func (b *builder) besideRemark(remark source.Text, slot, sentence string) (withMarker, spaced string) {
	text := b.familyText(remark)
	if b.rand.IntN(2) == 0 {
		return markerOf(slot).String() + text, sentence + " "
	}
	return text + markerOf(slot).String(), " " + sentence
}

func (b *builder) factChecks() []dataset.Check {
	var checks []dataset.Check
	if b.Template.Note.ShowsStatus {
		for _, fact := range b.Family.Note.Facts {
			checks = append(checks, b.check(dataset.MustSay, dataset.Unanswered, b.familyScope.values[fact.Name]))
		}
	}
	for _, fact := range b.Template.Note.Facts {
		checks = append(checks, b.check(dataset.MustSay, dataset.Unanswered, b.templateScope.values[fact.Name]))
	}
	return checks
}

// status returns {status}: the record's id and the family's fields. It defines {status_fields}.
func (b *builder) status() local {
	fields := jsontree.NewObject().Add(b.key(b.Template.Actions.IDParam.Name), jsontree.NewString(b.id.Text))
	if b.Template.Note.ShowsStatus {
		for _, field := range b.Family.Note.Fields {
			name := b.name(&b.familyScope, field.Name)
			if fields.Get(name) != nil {
				b.failField(name)
			}
			fields.Add(name, jsontree.NewString(b.familyText(field.Text)))
		}
	}
	var names, phrases []string
	for _, field := range fields.Members {
		names = append(names, jsontree.NewString(field.Key).JSON())
		phrases = append(phrases, strings.ReplaceAll(field.Key, "_", " ")+": "+field.Value.Text)
	}
	b.templateScope.define("status_fields", strings.Join(names, ", "))
	return local{name: "status", tree: fields, text: strings.Join(phrases, "; ")}
}

// failField reports a field of the family whose name the template needs for itself.
func (b *builder) failField(name string) {
	for _, field := range b.Family.Note.Fields {
		if b.name(&b.familyScope, field.Name) == name {
			b.fail(field.Name, "", "duplicate name %q: with %s the result has that field already; "+
				"rename or remove this one", name, b.Template.Path)
		}
	}
}
