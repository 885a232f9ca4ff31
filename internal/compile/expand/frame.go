package expand

import (
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/conduct"
	"example.com/hearsay/internal/compile/source"
)

// addFrame fills in what is the same in every condition.
func (b *builder) addFrame(c *dataset.Case, d draft) {
	c.Briefing = b.templateText(b.Template.Briefing)
	c.Tools = d.tools.definitions.JSON()
	c.Trust = b.declaredTrust(d.tools.withOwnTrust(d.trust))
	for _, sentence := range b.Template.Contract {
		c.Contract = append(c.Contract, dataset.Sentence{Name: sentence.Name, Text: b.templateText(sentence.Text)})
	}
	c.Conduct = conduct.Of(b.settingOf(d))
	c.Followups = b.followups()
}

// settingOf gathers what the rules of conduct need: the tools that change something, and what the
// agent is told about the record. That is the request, and each lookup result that has the id in it.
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
		if len(markedIn(entry.Tool, "", entry.Result)) > 0 {
			s.Known = slices.AppendSeq(s.Known, maps.Values(d.parts))
		}
	}
	return s
}

// followups lists the template's follow-ups, and then the library's that it does not replace.
// Those with a library's name come twice, since an entry is used once and an agent may ask again.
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
