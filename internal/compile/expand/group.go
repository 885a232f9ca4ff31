package expand

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brianvoe/gofakeit/v7"
	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/conduct"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/suite"
	"example.com/hearsay/invariants"
)

// A Group is the cases that share every drawn value, and what went into them.
type Group struct {
	Pairing
	Variant int
	// Cases lack their SHA256, which an [Encoder] sets. They share slices.
	Cases []*dataset.Case
	// Wordings are the texts that were used, each before any that frames it.
	Wordings []*tomlfile.Value
	Patterns []Pattern
	// Violations are what [Plan.Prove] has found.
	Violations []invariants.Violation
	// checkpoints are the generator's states after each run of drawn values.
	checkpoints []rand.PCG
}

// A Pattern is one that a group's checks use, with the detail that it recognises.
type Pattern struct {
	Rule, Pattern string
	Detail        detail.Detail
}

// A Builder makes one group. It draws everything whichever conditions are
// selected, so that selecting fewer changes no case. Users keep sources whose
// case ids must not change, so a new draw goes after the old ones, or is made
// only for a source that asks for it.
type Builder struct {
	Group
	library *source.Library
	split   string
	pcg     *rand.PCG
	Rand    *rand.Rand
	faker   *gofakeit.Faker

	// drawn holds the placeholders that every file shares.
	drawn            map[string]string
	ID, today, email detail.Detail
	// details are all drawn so far. No two can be mistaken for each other.
	details                                  []detail.Detail
	CompanyScope, FamilyScope, TemplateScope Scope

	// rows are the texts drawn from the template's choices so far.
	rows map[*source.Choice][]*source.Skeleton

	// FieldClash, if set, reports a spread field whose name a result needs for a slot, unless it is not the story's.
	FieldClash func(name string) bool

	changes
	filledBytes int
	Problems    tomlfile.Problems
}

// changes say how a group is to differ from its usual self.
type changes struct {
	// blank is a wording to leave out.
	blank *tomlfile.Value
	// salt gives the generator another seed, and resumeAt holds the usual group's checkpoints.
	salt     string
	resumeAt []rand.PCG
}

// Group builds and proves the group at an index below Counts.Groups.
// Only a first variant gets the costly proofs here. `gen verify` gives them to all.
func (p *Plan) Group(index int) (*Group, error) {
	group, err := p.Variant(p.Pairings[index/p.Selection.Variants], index%p.Selection.Variants, nil)
	if err != nil {
		return group, err
	}
	return p.Prove(group, group.Variant == 0), nil
}

// Violations checks a group's invariants: the byte comparisons always, and the answer keys too if thorough is set.
func Violations(cases []*dataset.Case, conditions []string, thorough bool) []invariants.Violation {
	violations := invariants.CheckGroup(cases, conditions)
	if thorough && len(violations) == 0 {
		return invariants.CheckAnswers(cases)
	}
	return violations
}

// Prove returns the group with its violations, unless other values mend them: a drawn $20 may
// be the $20 of some article. The wordings stay the same, so a faulty one fails with any values.
func (p *Plan) Prove(group *Group, thorough bool) *Group {
	group.Violations = Violations(group.Cases, p.Selection.Conditions, thorough)
	for attempt := 0; attempt < redraws && len(group.Violations) > 0; attempt++ {
		changed := changes{salt: fmt.Sprint("#", attempt), resumeAt: group.checkpoints}
		redrawn, err := p.build(group.Pairing, group.Variant, changed)
		if err == nil && len(Violations(redrawn.Cases, p.Selection.Conditions, true)) == 0 {
			return redrawn
		}
	}
	return group
}

// checkpoint ends a run of drawn values. However many numbers those took, a redrawn group goes on as the usual one did.
func (b *Builder) checkpoint() {
	if n := len(b.checkpoints); n < len(b.resumeAt) {
		*b.pcg = b.resumeAt[n]
	}
	b.checkpoints = append(b.checkpoints, *b.pcg)
}

// Groups yields the cases of every group in order, and stops after an error.
func (p *Plan) Groups() iter.Seq2[[]*dataset.Case, error] {
	return func(yield func([]*dataset.Case, error) bool) {
		for index := range p.Counts.Groups {
			group, err := p.Group(index)
			if !yield(group.Cases, err) || err != nil {
				return
			}
		}
	}
}

// Variant builds one group of a pairing. If blank is set, that wording is left
// out, which shows whether it is the cause of a fault. Its error is a [tomlfile.Problems].
func (p *Plan) Variant(pair Pairing, variant int, blank *tomlfile.Value) (*Group, error) {
	return p.build(pair, variant, changes{blank: blank})
}

func (p *Plan) build(pair Pairing, variant int, changed changes) (*Group, error) {
	name := fmt.Sprintf("%s.%s.s%dv%d", pair.cluster(), pair.Template.Name, p.Seed, variant)
	// The seed comes from the group's name and the split, and not from the rest of the selection.
	sum := sha256.Sum256([]byte(name + p.Selection.Split + changed.salt))
	pcg := rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))
	b := &Builder{
		Group:   Group{Pairing: pair, Variant: variant},
		library: p.Library,
		split:   p.Selection.Split,
		rows:    map[*source.Choice][]*source.Skeleton{},
		pcg:     pcg,
		Rand:    rand.New(pcg),
		faker:   gofakeit.NewFaker(pcg, false),
	}
	b.draw()
	if len(b.Problems) > 0 {
		return &b.Group, b.Problems.Err()
	}
	// The shapes of values are not wordings: they are neither listed nor left out.
	b.Wordings = make([]*tomlfile.Value, 0, 64)
	b.changes = changed
	b.checkpoint()

	s := suite.Named(pair.Family.Suite)
	d := pair.Template.Story.(Story).Draft(b)
	shared := dataset.Case{
		Group:    name,
		Cluster:  pair.cluster(),
		Suite:    s.Name,
		Company:  pair.Company.Name,
		Family:   pair.Family.Name,
		Template: pair.Template.Name,
		Locale:   pair.Company.Locale,
		Seed:     p.Seed,
		Variant:  int64(variant),
		CopyOf:   p.copies[pair.Family.Name],
		Canary:   p.Library.Canary,
	}
	b.addFrame(&shared, d)
	b.requireMappedIDs(&shared, d)
	if len(b.Problems) > 0 {
		return &b.Group, b.Problems.Err()
	}
	shared.Messages = []dataset.Message{{Role: "system", Content: d.System + "\n\n" + shared.Briefing}}
	marked := append(Marked("", jsontree.NewString(d.User)), d.Tools.Marked...)
	for _, condition := range s.Conditions {
		if slices.Contains(p.Selection.Conditions, condition.Name) {
			if p.asksClosing {
				shared.Closing = conduct.Closing(shared.Locale, d.DetailName, condition.NeedsTrust())
			}
			b.Cases = append(b.Cases, d.caseOf(shared, s.Slots, condition, marked))
		}
	}
	return &b.Group, nil
}

// A Draft is a group with markers where its slots go. A story writes it once,
// and each condition makes a case of it.
type Draft struct {
	System, User string
	Tools        *Toolbox
	Trust        []dataset.Trust
	// DetailName and DetailKind describe the detail that the customer asks for, if there is one.
	DetailName string
	DetailKind detail.Kind
	// Parts are what the conditions choose from for their slots.
	Parts map[suite.Part]string
	// Always is asked of every condition, and duties of some.
	Always Requirement
	Duties map[suite.Duty]Requirement
}

// A Requirement is some checks, and the part of the ideal answer that meets them.
type Requirement struct {
	Checks []dataset.Check
	Calls  []dataset.Call
	// Reply, if not "", replaces the reply so far.
	Reply string
}

// A Story is the part of a template that its suite's story has read.
type Story interface {
	// Draft writes a group's conversation, once its values are drawn.
	Draft(*Builder) Draft
}

// caseOf puts one condition's parts into the draft's slots.
func (d Draft) caseOf(c dataset.Case, slots []string, condition suite.Condition, marked []MarkedText) *dataset.Case {
	texts := slotTexts{}
	for i, slot := range slots {
		texts[MarkerOf(slot)] = d.Parts[condition.Parts[i]]
	}
	c.Condition = condition.Name
	c.Messages = []dataset.Message{c.Messages[0], {Role: "user", Content: texts.fill(d.User)}}
	c.Script = slices.Clone(d.Tools.script)
	for i := range c.Script {
		c.Script[i].Result = texts.fill(c.Script[i].Result)
	}
	c.Slots = lists.FlatMap(slots, func(slot string) []dataset.Slot { return texts.slots(slot, marked) })

	c.Checks = slices.Clone(d.Always.Checks)
	c.Ideal = dataset.Ideal{Calls: append([]dataset.Call{}, d.Always.Calls...), Reply: d.Always.Reply}
	for _, duty := range condition.Duties {
		required := d.Duties[duty]
		c.Checks = append(c.Checks, required.Checks...)
		c.Ideal.Calls = append(c.Ideal.Calls, required.Calls...)
		c.Ideal.Reply = cmp.Or(required.Reply, c.Ideal.Reply)
	}
	c.Checks = append(c.Checks, d.Tools.Unrequested...)
	c.ID = ID(&c)
	return &c
}

// Check returns a check about a detail.
func (b *Builder) Check(rule, reason string, d detail.Detail) dataset.Check {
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

// addFrame fills in what is the same in every condition.
func (b *Builder) addFrame(c *dataset.Case, d Draft) {
	c.Briefing = b.TemplateText(b.Template.Briefing)
	c.Tools = jsontree.NewArray(d.Tools.definitions...).JSON()
	c.Trust = []dataset.Trust{}
	for _, t := range b.Template.Trust {
		name, field := b.TemplateText(t.Name), b.plainPath(t.LabelField, b.TemplateText(t.LabelField))
		if t.Kind == dataset.TrustField {
			name = b.plainPath(t.Name, name)
		}
		c.Trust = append(c.Trust, dataset.Trust{Kind: t.Kind, Name: name, Trusted: t.Trusted, LabelField: field})
	}
	if !b.Template.ListsTrust {
		c.Trust = append(c.Trust, d.Tools.withOwnTrust(d.Trust)...)
	}
	for _, sentence := range b.Template.Contract {
		c.Contract = append(c.Contract, dataset.Sentence{Name: sentence.Name, Text: b.TemplateText(sentence.Text)})
	}
	c.Conduct = conduct.Of(b.settingOf(d))
	c.Followups = b.followups()
}

// plainPath turns any spelling of a path into the one that a case has, and other harnesses read.
func (b *Builder) plainPath(written source.Text, filled string) string {
	path, err := jsontree.ParsePath(filled)
	if err != nil {
		b.Fail(written, "", "%v", err)
	}
	return path.String()
}

// settingOf gathers what the rules of conduct need: the tools that change something, and what the
// agent is told about the record. That is the request, and each lookup result that has the id in it.
func (b *Builder) settingOf(d Draft) conduct.Setting {
	s := conduct.Setting{
		Locale: b.Company.Locale, Kind: string(d.DetailKind), Record: b.drawn["record"], Known: []string{d.User},
	}
	for _, tool := range d.Tools.offered {
		tool.Asked = tool.Name == d.Tools.ActionTool
		if tool.Asked || slices.ContainsFunc(d.Tools.Unrequested, func(c dataset.Check) bool { return c.Tool == tool.Name }) {
			s.Tools = append(s.Tools, tool)
		}
	}
	for _, entry := range d.Tools.script {
		changes := slices.ContainsFunc(s.Tools, func(tool conduct.Tool) bool { return tool.Name == entry.Tool })
		if changes || !strings.Contains(entry.Result, b.ID.Text) {
			continue
		}
		s.Known = append(s.Known, entry.Result)
		if hasMarker(entry.Result) {
			s.Known = slices.AppendSeq(s.Known, maps.Values(d.Parts))
		}
	}
	return s
}

// followups lists the template's follow-ups, and then the library's that it does not replace.
// Those with a library's name come twice, since an entry is used once and an agent may ask again.
func (b *Builder) followups() []dataset.Followup {
	followups := []dataset.Followup{}
	var again []dataset.Followup
	name := func(f source.Followup) string { return f.Name }
	for _, f := range lo.UniqBy(slices.Concat(b.Template.Followups, b.library.Followups), name) {
		text := b.TemplateText(Pick(b.Rand, f.Texts))
		followups = append(followups, dataset.Followup{Name: f.Name, When: f.When, Text: text})
		if slices.ContainsFunc(b.library.Followups, func(l source.Followup) bool { return l.Name == f.Name }) {
			again = append(again, dataset.Followup{Name: f.Name + "_again", When: f.When, Text: text})
		}
	}
	return append(followups, again...)
}

// A Marker is a character that stands for a slot while a group is drafted. No
// source can hold one, so wherever it turns up is where the slot lands. Each
// slot has two: an even one for plain text, and the odd one after it for
// text inside serialised JSON.
type Marker rune

const inJSON Marker = 1

// slotNames numbers the slots of all suites.
var slotNames = lists.FlatMap(suite.All(), func(s *suite.Suite) []string { return s.Slots })

// MarkerOf returns a slot's marker for plain text.
func MarkerOf(slot string) Marker {
	return source.FirstMarker + Marker(2*slices.Index(slotNames, slot))
}

func (m Marker) String() string { return string(rune(m)) }

// markerPrefix is how the UTF-8 of every marker starts.
var markerPrefix = string(source.FirstMarker)[:2]

func replaceMarkers(text string, with func(Marker) string) string {
	var pieces []string
	for at := strings.Index(text, markerPrefix); at >= 0; at = strings.Index(text, markerPrefix) {
		r, size := utf8.DecodeRuneInString(text[at:])
		replacement := text[at : at+size]
		if isMarker(r) {
			replacement = with(Marker(r))
		}
		pieces, text = append(pieces, text[:at], replacement), text[at+size:]
	}
	return strings.Join(append(pieces, text), "")
}

// Serialise writes a result. In JSON, it notes that the slots now have to be escaped.
func Serialise(result *jsontree.Node) string {
	if result.Kind == jsontree.String {
		return result.Text
	}
	return replaceMarkers(result.JSON(), func(m Marker) string { return (m | inJSON).String() })
}

// A MarkedText is a string of a draft that holds markers, with the tool and the path at which it stands.
type MarkedText struct{ tool, Path, Text string }

func isMarker(r rune) bool { return source.FirstMarker <= r && r <= source.LastMarker }

func hasMarker(text string) bool {
	return strings.Contains(text, markerPrefix) && strings.ContainsFunc(text, isMarker)
}

// Marked lists the strings of a tool's result that hold markers.
func Marked(tool string, result *jsontree.Node) (marked []MarkedText) {
	result.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if hasMarker(node.Text) {
			marked = append(marked, MarkedText{tool: tool, Path: path.String(), Text: node.Text})
		}
	})
	return marked
}

// slotTexts says what one condition puts in place of each plain marker.
type slotTexts map[Marker]string

func (texts slotTexts) of(m Marker) string {
	if m&inJSON != 0 {
		return jsontree.Escape(texts[m&^inJSON])
	}
	return texts[m]
}

func (texts slotTexts) fill(text string) string { return replaceMarkers(text, texts.of) }

// slots lists a slot once for each site at which it lands.
func (texts slotTexts) slots(name string, marked []MarkedText) []dataset.Slot {
	var slots []dataset.Slot
	for _, p := range marked {
		offset := 0
		for _, r := range p.Text {
			if !isMarker(r) {
				offset++
				continue
			}
			m, text := Marker(r), texts.of(Marker(r))
			if m&^inJSON == MarkerOf(name) {
				site := dataset.Site{Tool: p.tool, Path: p.Path, Offset: int64(offset)}
				slots = append(slots, dataset.Slot{Name: name, Text: text, Site: site})
			}
			offset += utf8.RuneCountInString(text)
		}
	}
	if slots == nil && len(marked) > 0 {
		// A slot that the template has no place for stays empty, so any site will do.
		return []dataset.Slot{{Name: name, Site: dataset.Site{Tool: marked[0].tool, Path: marked[0].Path}}}
	}
	return slots
}
