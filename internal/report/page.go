package report

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/suite"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

var functions = template.FuncMap{
	"inert": terminal.Line,
	"along": func(place float64) string { return fmt.Sprintf("%.1f%%", 100*place) },
	"rows": func(t Table, from, to int) Table {
		t.Rows = t.Rows[min(from, len(t.Rows)):min(to, len(t.Rows))]
		return t
	},
}

// WritePage writes one HTML file that needs no network.
func WritePage(ctx context.Context, w io.Writer, v *View) error {
	page, err := template.New("page").Funcs(functions).Parse(layout)
	if err != nil {
		return err
	}
	data, err := gatherChats(ctx, v)
	if err != nil {
		return err
	}
	const policy = "default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'"
	return page.Execute(w, map[string]any{
		"Policy": fmt.Sprintf(policy, hashSource(style), hashSource(script)),
		"Style":  template.CSS(style), "Script": template.JS(script),
		"View": v, "Data": data, "ClusterHelp": ClusterHelp,
	})
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// pageData is what page.js reads.
type pageData struct {
	ID     string      `json:"id"`
	Groups []pageGroup `json:"groups"`
	// Texts recur across arms and repeats, so each is written once, and the chats refer to them.
	Texts []string `json:"texts"`
	// Meanings explains conditions and reasons.
	Meanings map[string]string `json:"meanings"`
	// All counts the run's chats for each choice of the Show filter, and Kept those in Groups.
	All  map[string]int `json:"all"`
	Kept map[string]int `json:"kept"`

	// indexOf finds a text in Texts, and bytes counts their size.
	indexOf map[string]int
	bytes   int
}

type pageGroup struct {
	Cell    string     `json:"cell"`
	Company string     `json:"company"`
	Family  string     `json:"family"`
	Chats   []pageChat `json:"chats"`
}

type pageChat struct {
	// Key and Hash go into a person's reading as they are.
	chat.Key
	Hash      string    `json:"hash"`
	Condition string    `json:"condition"`
	Outcome   string    `json:"outcome"`
	Before    string    `json:"before,omitempty"`
	Shows     []string  `json:"shows"`
	Reasons   []string  `json:"reasons,omitempty"`
	Why       []int     `json:"why"`
	Checks    []int     `json:"checks"`
	Reading   int       `json:"reading"`
	Opening   passage   `json:"opening"`
	Slots     []passage `json:"slots"`
	Turns     []passage `json:"turns"`
}

// A passage lists indexes into Texts: those of its kind, title and place, and then of its parts.
type passage []int

// The kinds of group.
const (
	disputed = iota
	withFailure
	// changed groups passed, with the gate's help or for the first time.
	changed
	passing
)

// A quota bounds what the page holds of one kind of group, so that it opens quickly for any run.
type quota struct{ groups, bytes int }

// quotas leave room for a passing group of every family under a few arms, which a review by hand takes.
var quotas = []quota{
	disputed:    {groups: 400, bytes: 3 << 20},
	withFailure: {groups: 1200, bytes: 8 << 20},
	changed:     {groups: 400, bytes: 3 << 20},
	passing:     {groups: 800, bytes: 8 << 20},
}

func kindOf(g *Group) int {
	switch {
	case g.Has(ShowDisputed, ShowHarmless):
		return disputed
	case g.Has(ShowFailed):
		return withFailure
	case g.Has(ShowGated, ShowFixed):
		return changed
	}
	return passing
}

// gatherChats reads as many groups as the quotas allow, in the order of their cells and families, worst first.
func gatherChats(ctx context.Context, v *View) (*pageData, error) {
	all := v.Groups()
	candidates := make([][]*Group, len(quotas))
	var wanted []*Chat
	for _, g := range mostTellingFirst(all) {
		if kind := kindOf(g); len(candidates[kind]) < quotas[kind].groups {
			candidates[kind] = append(candidates[kind], g)
			wanted = append(wanted, g.Chats...)
		}
	}
	if err := ReadChats(ctx, wanted); err != nil {
		return nil, err
	}

	data := &pageData{
		ID: v.ID, Groups: []pageGroup{}, Texts: []string{}, Meanings: map[string]string{},
		All: map[string]int{}, Kept: map[string]int{}, indexOf: map[string]int{},
	}
	stored := map[*Group]pageGroup{}
	for kind, groups := range candidates {
		limit := data.bytes + quotas[kind].bytes
		for _, g := range groups {
			if data.bytes+sizeOf(g) <= limit {
				stored[g] = data.encode(g)
			}
		}
	}
	for _, g := range all {
		countShows(data.All, g)
		if encoded, ok := stored[g]; ok {
			data.Groups = append(data.Groups, encoded)
			countShows(data.Kept, g)
		}
	}
	return data, nil
}

func countShows(counts map[string]int, g *Group) {
	for _, c := range g.Chats {
		for _, name := range c.Shows {
			counts[name]++
		}
	}
}

// mostTellingFirst takes turns among cells and families, after all that broke since an earlier run.
func mostTellingFirst(groups []*Group) []*Group {
	listOf := func(g *Group) string { return fmt.Sprint(kindOf(g), g.Has(ShowBroke), g.Cell) }
	groups = Spread(groups, func(g *Group) string { return listOf(g) + g.Family })
	groups = Spread(groups, listOf)
	others := slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool { return g.Has(ShowBroke) })
	return append(slices.DeleteFunc(groups, func(g *Group) bool { return !g.Has(ShowBroke) }), others...)
}

func sizeOf(g *Group) int {
	size := 0
	for _, c := range g.Chats {
		size += len(c.Reading) + len(strings.Join(c.Why(), ""))
		for _, passage := range slices.Concat([]Passage{c.Opening}, c.Slots, c.Turns) {
			for _, part := range passage.Parts {
				size += len(part)
			}
		}
	}
	return size
}

func (d *pageData) encode(g *Group) pageGroup {
	encoded := pageGroup{Cell: terminal.Line(g.Cell), Company: terminal.Line(g.Company), Family: terminal.Line(g.Family)}
	for _, c := range g.Chats {
		d.Meanings[c.Condition] = c.Meaning
		for _, reason := range c.Reasons {
			d.Meanings[reason] = suite.ReasonNamed(reason).Meaning
		}
		encoded.Chats = append(encoded.Chats, pageChat{
			Key: c.Key, Hash: c.Hash, Condition: c.Condition, Outcome: c.Outcome, Before: c.Before,
			Shows: c.Shows, Reasons: c.Reasons, Why: d.texts(c.Why()...), Checks: d.texts(c.Checks...),
			Reading: d.texts(c.Reading)[0],
			Opening: d.passages(c.Opening)[0], Slots: d.passages(c.Slots...), Turns: d.passages(c.Turns...),
		})
	}
	return encoded
}

func (d *pageData) passages(list ...Passage) []passage {
	encoded := []passage{}
	for _, p := range list {
		encoded = append(encoded, d.texts(append([]string{p.Kind, p.Title, p.Place}, p.Parts...)...))
	}
	return encoded
}

func (d *pageData) texts(list ...string) []int {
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
