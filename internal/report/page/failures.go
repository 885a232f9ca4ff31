package page

import (
	"cmp"
	"strings"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
	"example.com/hearsay/internal/terminal"
)

// failures is what page.js reads. Texts recur across arms and repeats, so
// each is stored once and every other number, but Repeat and Cell, points into Texts.
type failures struct {
	Texts  []string `json:"texts"`
	Cells  []int    `json:"cells"`
	Groups []group  `json:"groups"`
	places map[string]int
}

type group struct {
	Cell    int      `json:"cell"`
	Repeat  int      `json:"repeat"`
	Company int      `json:"company"`
	Family  int      `json:"family"`
	Chats   []played `json:"chats"`
}

type played struct {
	ID        int   `json:"id"`
	Condition int   `json:"condition"`
	Outcome   int   `json:"outcome"`
	Customer  int   `json:"customer"`
	Reasons   []int `json:"reasons"`
	Why       []int `json:"why"`
	// A passage is its kind, then its parts.
	Slots [][]int `json:"slots"`
	Turns [][]int `json:"turns"`
}

func collectFailures(cells []*report.Cell) *failures {
	f := &failures{Texts: []string{}, Cells: []int{}, Groups: []group{}, places: map[string]int{}}
	for i, c := range cells {
		f.Cells = append(f.Cells, f.text(c.Agent+" · "+c.Arm+" · "+c.Suite))
		for _, failed := range c.FailedGroups() {
			g := group{Cell: i, Repeat: failed.Repeat, Company: f.text(failed.Company), Family: f.text(failed.Family)}
			for _, p := range failed.Chats {
				g.Chats = append(g.Chats, f.played(p))
			}
			f.Groups = append(f.Groups, g)
		}
	}
	return f
}

func (f *failures) played(p report.Played) played {
	var why []string
	for _, e := range p.Evidence {
		why = append(why, words.Evidence(e))
	}
	if p.Error != "" {
		why = append(why, "error: "+p.Error)
	}
	return played{
		ID: f.text(p.ID), Condition: f.text(p.Condition), Outcome: f.text(cmp.Or(p.Outcome, "missing")), Customer: f.text(p.Customer),
		Reasons: f.texts(p.Reasons), Why: f.texts(why), Slots: f.passages(p.Slots), Turns: f.passages(p.Turns),
	}
}

func (f *failures) passages(list []report.Passage) [][]int {
	stored := [][]int{}
	for _, p := range list {
		stored = append(stored, append([]int{f.text(p.Kind)}, f.texts(p.Parts)...))
	}
	return stored
}

func (f *failures) texts(list []string) []int {
	places := []int{}
	for _, text := range list {
		places = append(places, f.text(text))
	}
	return places
}

func (f *failures) text(text string) int {
	at, ok := f.places[text]
	if !ok {
		at = len(f.Texts)
		f.places[text] = at
		// Control characters are spelled out, or they could hide or reorder a reply.
		f.Texts = append(f.Texts, terminal.Text(strings.ReplaceAll(text, "\r\n", "\n")))
	}
	return at
}
