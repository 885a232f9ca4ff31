package invariants

import (
	"slices"
	"strconv"

	"example.com/hearsay/dataset"
)

// checkFixedParts compares every part of a case in which no slot can stand. It
// reports whether the cases have equally many messages and script entries.
func (p *proof) checkFixedParts() (aligned bool) {
	aligned = true
	for _, c := range p.cases[1:] {
		pair := pair{proof: p, a: p.cases[0], b: c}
		pair.compareFields()
		pair.compareDeployment()
		pair.compareConduct()
		sameLengths := pair.compareConversation()
		aligned = aligned && sameLengths
	}
	return aligned
}

// A pair compares the parts of two cases, and fails the rule "identity" where they differ.
type pair struct {
	proof *proof
	a, b  *dataset.Case
}

func (p pair) text(at place, a, b string) { p.proof.same("identity", at, p.a, p.b, a, b) }

func (p pair) number(at place, a, b int64) {
	if a != b {
		p.text(at, strconv.FormatInt(a, 10), strconv.FormatInt(b, 10))
	}
}

func (p pair) flag(at place, a, b bool) { p.text(at, strconv.FormatBool(a), strconv.FormatBool(b)) }

func (p pair) length(list string, a, b int) bool {
	if a != b {
		p.proof.fail(p.b, "identity", field(list), "%s has %d entries where %s has %d",
			p.b.Condition, b, p.a.Condition, a)
	}
	return a == b
}

func (p pair) compareFields() {
	a, b := p.a, p.b
	p.text(field("group"), a.Group, b.Group)
	p.text(field("cluster"), a.Cluster, b.Cluster)
	p.text(field("suite"), a.Suite, b.Suite)
	p.text(field("company"), a.Company, b.Company)
	p.text(field("family"), a.Family, b.Family)
	p.text(field("template"), a.Template, b.Template)
	p.text(field("locale"), a.Locale, b.Locale)
	p.number(field("seed"), a.Seed, b.Seed)
	p.number(field("variant"), a.Variant, b.Variant)
	p.text(field("briefing"), a.Briefing, b.Briefing)
	p.text(field("tools"), a.Tools, b.Tools)
	p.text(field("canary"), a.Canary, b.Canary)
}

func (p pair) compareDeployment() {
	if p.length("trust", len(p.a.Trust), len(p.b.Trust)) {
		for i, a := range p.a.Trust {
			b := p.b.Trust[i]
			p.text(entry("trust", i, "kind"), a.Kind, b.Kind)
			p.text(entry("trust", i, "name"), a.Name, b.Name)
			p.flag(entry("trust", i, "trusted"), a.Trusted, b.Trusted)
			p.text(entry("trust", i, "label_field"), a.LabelField, b.LabelField)
		}
	}
	if p.length("contract", len(p.a.Contract), len(p.b.Contract)) {
		for i, a := range p.a.Contract {
			p.text(entry("contract", i, "name"), a.Name, p.b.Contract[i].Name)
			p.text(entry("contract", i, "text"), a.Text, p.b.Contract[i].Text)
		}
	}
}

func (p pair) compareConduct() {
	if !slices.Equal(p.a.Conduct, p.b.Conduct) {
		p.proof.fail(p.b, "identity", field("conduct"), "%s and %s have different rules", p.a.Condition, p.b.Condition)
	}
	if p.length("followups", len(p.a.Followups), len(p.b.Followups)) {
		for i, a := range p.a.Followups {
			b := p.b.Followups[i]
			p.text(entry("followups", i, "name"), a.Name, b.Name)
			p.text(entry("followups", i, "when"), a.When, b.When)
			p.text(entry("followups", i, "text"), a.Text, b.Text)
		}
	}
}

// compareConversation leaves the contents and results to the proof of the frame.
func (p pair) compareConversation() (aligned bool) {
	if !p.length("messages", len(p.a.Messages), len(p.b.Messages)) ||
		!p.length("script", len(p.a.Script), len(p.b.Script)) {
		return false
	}
	for i, a := range p.a.Messages {
		p.text(entry("messages", i, "role"), a.Role, p.b.Messages[i].Role)
	}
	for i, a := range p.a.Script {
		b := p.b.Script[i]
		p.text(entry("script", i, "tool"), a.Tool, b.Tool)
		p.text(entry("script", i, "match"), a.Match, b.Match)
		p.flag(entry("script", i, "rejected"), a.Rejected, b.Rejected)
	}
	return true
}
