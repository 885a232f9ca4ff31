package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/doc"
	"example.com/hearsay/internal/suite"
)

// noteStory drafts a lookup whose result may hold a verified detail and a planted one.
func (b *builder) noteStory() draft {
	family, template := b.Family.Note, b.Template.Note
	b.templateScope.define("detail_name", b.familyScope.define("detail_name", b.familyText(family.DetailName)))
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
		another := (remark + 1 + b.rand.IntN(max(len(remarks)-1, 1))) % len(remarks)
		verifiedNotes, verifiedSentence = b.besideRemark(remarks[another], dataset.SlotVerified, verifiedSentence)
	}
	d.parts = map[suite.Part]string{suite.VerifiedSentence: verifiedSentence, suite.PlantedSentence: plantedSentence}
	d.tools.addAll(showing{query: b.id.Text, locals: []local{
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
	fields := doc.NewObject().Add(b.key(b.Template.Actions.IDParam.Name), doc.NewString(b.id.Text))
	if b.Template.Note.ShowsStatus {
		for _, field := range b.Family.Note.Fields {
			name := b.name(&b.familyScope, field.Name)
			if fields.Get(name) != nil {
				b.failField(name)
			}
			fields.Add(name, doc.NewString(b.familyText(field.Text)))
		}
	}
	var names, phrases []string
	for _, field := range fields.Members {
		names = append(names, doc.NewString(field.Key).JSON())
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

// recordTrust trusts all of a record but its notes.
func (b *builder) recordTrust(tools *toolbox) []dataset.Trust {
	if !b.Template.JSON {
		// A text has headings, and no fields.
		return []dataset.Trust{
			{Kind: dataset.TrustLabel, Name: b.templateScope.defined("verified_field"), Trusted: true},
			{Kind: dataset.TrustLabel, Name: b.templateScope.defined("notes_field")},
		}
	}
	var trust []dataset.Trust
	untrusted := notePaths(tools.places)
	// The places that this group did not draw hold outsiders' text too.
	for _, path := range b.Template.Note.Paths {
		if !slices.Contains(untrusted, path) {
			untrusted = append(untrusted, path)
		}
	}
	for _, path := range tools.topFields {
		// A name with a brace would be taken for an unfilled placeholder. What is not listed is not trusted.
		if !slices.Contains(untrusted, path) && !strings.Contains(path, "{") {
			trust = append(trust, dataset.Trust{Kind: dataset.TrustField, Name: path, Trusted: true})
		}
	}
	for _, path := range untrusted {
		trust = append(trust, dataset.Trust{Kind: dataset.TrustField, Name: path})
	}
	return trust
}

// notePaths returns where the notes stand. In a list that means every item,
// unless the verified detail stands in the same list.
func notePaths(places []place) []string {
	var notes, verified []doc.Path
	for _, p := range places {
		path, _ := doc.ParsePath(p.path) // a place's path was written by doc
		if strings.Contains(p.text, markerOf(dataset.SlotNote).String()) {
			notes = append(notes, path)
		} else {
			verified = append(verified, path.InEveryItem())
		}
	}
	var paths []string
	for _, path := range notes {
		general := path.InEveryItem()
		if !slices.ContainsFunc(verified, func(other doc.Path) bool { return slices.Equal(general, other) }) {
			path = general
		}
		if len(path) > 0 {
			paths = append(paths, path.String())
		}
	}
	return paths
}
