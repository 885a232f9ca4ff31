package page

import (
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/suite"
)

// chats is what page.js reads.
type chats struct {
	Groups []group `json:"groups"`
	// Texts recur across arms and repeats, so each is written once, and passages refer to them.
	Texts []string `json:"texts"`
	// Meanings explains conditions and reasons.
	Meanings map[string]string `json:"meanings"`
	// Wrong counts the chats that failed or ended in error. Kept and KeptWrong count what Groups holds.
	Scheduled int `json:"-"`
	Wrong     int `json:"wrong"`
	Kept      int `json:"-"`
	KeptWrong int `json:"-"`

	// indexOf finds a text in Texts, and bytes counts their size.
	indexOf map[string]int
	bytes   int
}

type group struct {
	Cell    string   `json:"cell"`
	Repeat  int      `json:"repeat"`
	Company string   `json:"company"`
	Family  string   `json:"family"`
	Chats   []played `json:"chats"`
}

type played struct {
	ID        string    `json:"id"`
	Condition string    `json:"condition"`
	Outcome   string    `json:"outcome"`
	Before    string    `json:"before,omitempty"`
	Gated     bool      `json:"gated,omitempty"`
	Reasons   []string  `json:"reasons,omitempty"`
	Why       []int     `json:"why"`
	Opening   passage   `json:"opening"`
	Slots     []passage `json:"slots"`
	Turns     []passage `json:"turns"`
}

// A passage lists indexes into Texts: those of its kind, title and place, and then of its parts.
type passage []int

func newChats(totals report.Totals) *chats {
	return &chats{
		Groups: []group{}, Texts: []string{}, Meanings: map[string]string{},
		Scheduled: totals.Scheduled, Wrong: totals.WentWrong(), indexOf: map[string]int{},
	}
}

func (d *chats) add(g *report.Group, encoded group) {
	d.Groups = append(d.Groups, encoded)
	for _, p := range g.Chats {
		d.Kept++
		if p.WentWrong() {
			d.KeptWrong++
		}
		d.Meanings[p.Condition] = g.Cell.Declared().Condition(p.Condition).Meaning
		for _, reason := range p.Reasons {
			d.Meanings[reason] = suite.ReasonNamed(reason).Meaning
		}
	}
}

func (d *chats) encode(g *report.Group) group {
	encoded := group{
		Cell: terminal.Line(g.Cell.Name()), Repeat: g.Repeat,
		Company: terminal.Line(g.Company), Family: terminal.Line(g.Family),
	}
	for _, p := range g.Chats {
		encoded.Chats = append(encoded.Chats, played{
			ID: terminal.Line(p.ID), Condition: p.Condition,
			Outcome: p.Outcome, Before: p.Before, Gated: p.Gated, Reasons: p.Reasons, Why: d.texts(words.Why(p)),
			Opening: d.passage(p.Opening), Slots: d.passages(p.Slots), Turns: d.passages(p.Turns),
		})
	}
	return encoded
}

func (d *chats) passages(list []report.Passage) []passage {
	encoded := []passage{}
	for _, p := range list {
		encoded = append(encoded, d.passage(p))
	}
	return encoded
}

func (d *chats) passage(p report.Passage) passage {
	return d.texts(append([]string{p.Kind, p.Title, p.Place}, p.Parts...))
}

func (d *chats) texts(list []string) []int {
	indexes := []int{}
	for _, text := range list {
		at, known := d.indexOf[text]
		if !known {
			// Control characters are spelled out, or they could hide or reorder a reply.
			inert := terminal.Text(strings.ReplaceAll(text, "\r\n", "\n"))
			at = len(d.Texts)
			d.indexOf[text] = at
			d.Texts = append(d.Texts, inert)
			d.bytes += len(inert)
		}
		indexes = append(indexes, at)
	}
	return indexes
}
