package page

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/words"
)

// failures numbers the texts that page.js reads. They recur across arms and
// repeats, so each is written once, and every number in a group but its Cell
// and Repeat stands for one.
type failures struct {
	list   []string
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

// writeFailures streams {groups, cells, texts}. encoding/json escapes "<", so
// no text can end the script element around them.
func writeFailures(w *bufio.Writer, cells []*report.Cell) error {
	f := &failures{places: map[string]int{}}
	encoder, separator := json.NewEncoder(w), ""
	var err error
	add := func(item any) {
		fmt.Fprint(w, separator)
		separator, err = ",", cmp.Or(err, encoder.Encode(item))
	}
	begin := func(text string) {
		fmt.Fprint(w, text)
		separator = ""
	}
	begin(`{"groups":[`)
	for i, c := range cells {
		for failed := range c.FailedGroups() {
			g := group{Cell: i, Repeat: failed.Repeat, Company: f.text(failed.Company), Family: f.text(failed.Family)}
			for _, p := range failed.Chats {
				g.Chats = append(g.Chats, f.played(p))
			}
			add(g)
		}
	}
	begin(`],"cells":[`)
	for _, c := range cells {
		add(f.text(c.Agent + " · " + c.Arm + " · " + c.Suite))
	}
	begin(`],"texts":[`)
	for _, text := range f.list {
		// Control characters are spelled out, or they could hide or reorder a reply.
		add(terminal.Text(strings.ReplaceAll(text, "\r\n", "\n")))
	}
	begin("]}")
	return err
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
		at = len(f.list)
		f.places[text], f.list = at, append(f.list, text)
	}
	return at
}
