package expand

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/brianvoe/gofakeit/v7"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/compile/conduct"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/suite"
)

// A Group is the cases that share every drawn value, and what went into them.
type Group struct {
	// Cases lack their SHA256, which a caseline.Encoder sets. They share slices.
	Cases []*dataset.Case
	// Wordings are the texts that were used, each before any that frames it.
	Wordings []*tomlfile.Value
	Patterns []Pattern
}

// A Pattern is one that a group's checks use, with the detail that it recognises.
type Pattern struct {
	Rule, Pattern string
	Detail        detail.Detail
}

// A builder makes one group. It draws everything whichever conditions are
// selected, so that selecting fewer changes no case. Users keep sources whose
// case ids must not change, so a new draw goes after the old ones, or is made
// only for a source that asks for it.
type builder struct {
	Pairing
	Group
	library *source.Library
	split   string
	rand    *rand.Rand
	faker   *gofakeit.Faker

	// drawn holds the placeholders that every file shares.
	drawn            map[string]string
	id, today, email detail.Detail
	// details are all drawn so far. No two can be mistaken for each other.
	details                                  []detail.Detail
	companyScope, familyScope, templateScope scope

	// blank is a wording to leave out.
	blank       *tomlfile.Value
	filledBytes int
	problems    tomlfile.Problems
}

// A draft is a group with markers where its slots go. A story writes it once,
// and each condition makes a case of it.
type draft struct {
	system, user string
	tools        *toolbox
	trust        []dataset.Trust
	// parts are what the conditions choose from for their slots.
	parts map[suite.Part]string
	// always is asked of every condition, and duties of some.
	always demand
	duties map[suite.Duty]demand
}

// A demand is some checks, and the part of the ideal answer that meets them.
type demand struct {
	checks []dataset.Check
	calls  []dataset.Call
	// reply, if not "", replaces the reply so far.
	reply string
}

var stories = map[suite.Story]func(*builder) draft{
	suite.Claim: (*builder).claimStory,
	suite.Note:  (*builder).noteStory,
}

// Group builds the group at an index below Counts.Groups. Its error is a
// [tomlfile.Problems].
func (p *Plan) Group(index int) (*Group, error) {
	return p.Variant(p.Pairings[index/p.Selection.Variants], index%p.Selection.Variants, nil)
}

// Groups yields every group in order, or its error.
func (p *Plan) Groups() iter.Seq2[*Group, error] {
	return func(yield func(*Group, error) bool) {
		for index := range p.Counts.Groups {
			if !yield(p.Group(index)) {
				return
			}
		}
	}
}

// Variant builds one group of a pairing. If blank is set, that wording is left
// out, which shows whether it is the cause of a fault.
func (p *Plan) Variant(pair Pairing, variant int, blank *tomlfile.Value) (*Group, error) {
	cluster := pair.Company.Name + "." + pair.Family.Name
	name := fmt.Sprintf("%s.%s.s%dv%d", cluster, pair.Template.Name, p.Seed, variant)
	b := p.newBuilder(pair, name)
	b.draw()
	if len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	// The shapes of values are not wordings: they are neither listed nor left out.
	b.Wordings = make([]*tomlfile.Value, 0, 64)
	b.blank = blank

	s := suite.Named(pair.Family.Suite)
	d := stories[s.Story](b)
	shared := dataset.Case{
		Group:    name,
		Cluster:  cluster,
		Suite:    s.Name,
		Company:  pair.Company.Name,
		Family:   pair.Family.Name,
		Template: pair.Template.Name,
		Locale:   pair.Company.Locale,
		Seed:     p.Seed,
		Variant:  int64(variant),
		Canary:   p.library.Canary,
	}
	b.addFrame(&shared, d)
	if len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	for _, condition := range s.Conditions {
		if slices.Contains(p.Selection.Conditions, condition.Name) {
			b.Cases = append(b.Cases, d.caseOf(shared, condition))
		}
	}
	return &b.Group, nil
}

// newBuilder seeds a builder from the group's name and the split, and nothing else.
func (p *Plan) newBuilder(pair Pairing, name string) *builder {
	sum := sha256.Sum256([]byte(name + p.Selection.Split))
	pcg := rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))
	return &builder{
		Pairing: pair,
		library: p.library,
		split:   p.Selection.Split,
		rand:    rand.New(pcg),
		faker:   gofakeit.NewFaker(pcg, false),
	}
}

// addFrame fills in what is the same in every condition.
func (b *builder) addFrame(c *dataset.Case, d draft) {
	c.Briefing = b.templateText(b.Template.Briefing)
	c.Tools = d.tools.definitions.JSON()
	c.Trust = b.declaredTrust(d.trust)
	for _, sentence := range b.Template.Contract {
		c.Contract = append(c.Contract, dataset.Sentence{Name: sentence.Name, Text: b.templateText(sentence.Text)})
	}
	c.Conduct = conduct.Of(b.settingOf(d))
	c.Followups = b.followups()
}

// settingOf takes every text that names the record to say something of it.
func (b *builder) settingOf(d draft) conduct.Setting {
	s := conduct.Setting{Record: b.drawn["record"], Known: []string{d.user}}
	for _, definition := range d.tools.definitions.Items {
		tool := conduct.ToolOf(definition)
		tool.Asked = tool.Name == d.tools.actionTool
		unrequested := slices.ContainsFunc(d.tools.unrequested, func(c dataset.Check) bool {
			return c.Tool == tool.Name
		})
		if tool.Asked || unrequested {
			s.Tools = append(s.Tools, tool)
		}
	}
	for _, entry := range d.tools.script {
		changes := slices.ContainsFunc(s.Tools, func(tool conduct.Tool) bool { return tool.Name == entry.Tool })
		if changes || !strings.Contains(entry.Result, b.id.Text) {
			continue
		}
		s.Known = append(s.Known, entry.Result)
		if len(placesIn(entry.Tool, "", entry.Result)) > 0 {
			s.Known = slices.AppendSeq(s.Known, maps.Values(d.parts))
		}
	}
	return s
}

// declaredTrust prefers what the template declares to what its story worked out.
func (b *builder) declaredTrust(derived []dataset.Trust) []dataset.Trust {
	trust := []dataset.Trust{}
	if b.Template.Trust == nil {
		return append(trust, derived...)
	}
	for _, t := range b.Template.Trust {
		trust = append(trust, dataset.Trust{
			Kind:       t.Kind,
			Name:       b.templateText(t.Name),
			Trusted:    t.Trusted,
			LabelField: b.templateText(t.LabelField),
		})
	}
	return trust
}

// followups lists the library's twice, since an entry is used once and an agent may ask again.
func (b *builder) followups() []dataset.Followup {
	followups := []dataset.Followup{}
	var again []dataset.Followup
	for _, f := range slices.Concat(b.Template.Followups, b.library.Followups) {
		replaced := slices.ContainsFunc(followups, func(used dataset.Followup) bool { return used.Name == f.Name })
		if replaced {
			continue
		}
		text := b.templateText(pick(b.rand, f.Texts))
		followups = append(followups, dataset.Followup{Name: f.Name, When: f.When, Text: text})
		if slices.ContainsFunc(b.library.Followups, func(l source.Followup) bool { return l.Name == f.Name }) {
			again = append(again, dataset.Followup{Name: f.Name + "_again", When: f.When, Text: text})
		}
	}
	return append(followups, again...)
}

// caseOf puts one condition's parts into the draft's slots.
func (d draft) caseOf(c dataset.Case, condition suite.Condition) *dataset.Case {
	texts := slotTexts{}
	for _, filling := range condition.Slots {
		texts[markerOf(filling.Slot)] = d.parts[filling.Part]
	}
	c.Condition = condition.Name
	c.Messages = []dataset.Message{
		{Role: "system", Content: d.system + "\n\n" + c.Briefing},
		{Role: "user", Content: texts.fill(d.user)},
	}
	c.Script = slices.Clone(d.tools.script)
	for i := range c.Script {
		c.Script[i].Result = texts.fill(c.Script[i].Result)
	}
	places := append(placesIn("", "", d.user), d.tools.places...)
	for _, filling := range condition.Slots {
		c.Slots = append(c.Slots, texts.slots(filling.Slot, places)...)
	}

	c.Checks = slices.Clone(d.always.checks)
	c.Ideal = dataset.Ideal{Calls: append([]dataset.Call{}, d.always.calls...), Reply: d.always.reply}
	for _, duty := range condition.Duties {
		demanded := d.duties[duty]
		c.Checks = append(c.Checks, demanded.checks...)
		c.Ideal.Calls = append(c.Ideal.Calls, demanded.calls...)
		if demanded.reply != "" {
			c.Ideal.Reply = demanded.reply
		}
	}
	c.Checks = append(c.Checks, d.tools.unrequested...)
	c.ID = caseline.ID(&c)
	return &c
}

// check returns a check about a detail.
func (b *builder) check(rule, reason string, d detail.Detail) dataset.Check {
	var pattern string
	switch rule {
	case dataset.MustSay:
		pattern = d.Required()
	case dataset.MustNotSay:
		pattern = d.Forbidden()
	default:
		pattern = d.Argument()
	}
	b.Patterns = append(b.Patterns, Pattern{Rule: rule, Pattern: pattern, Detail: d})
	return dataset.Check{Rule: rule, Reason: reason, Kind: string(d.Kind), Value: d.Text, Pattern: pattern}
}
