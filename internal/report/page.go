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

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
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
	page := template.Must(template.New("page").Funcs(functions).Parse(layout))
	data, err := gatherChats(ctx, v)
	if err != nil {
		return err
	}
	const policy = "default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'"
	return page.Execute(w, map[string]any{
		"Policy": fmt.Sprintf(policy, hashSource(style), hashSource(script)),
		"Style":  template.CSS(style), "Script": template.JS(script),
		"View": v, "Data": data, "ClusterHelp": clusterHelp,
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

// A pageChat has indexes into Texts. A passage lists those of its kind, title and place, and then of its parts.
type pageChat struct {
	// Key and Hash go into a person's reading as they are.
	chat.Key
	Hash      string   `json:"hash"`
	Condition string   `json:"condition"`
	Outcome   string   `json:"outcome"`
	Before    string   `json:"before,omitempty"`
	Shows     []string `json:"shows"`
	Reasons   []string `json:"reasons,omitempty"`
	Why       []int    `json:"why"`
	Checks    []int    `json:"checks"`
	Reading   int      `json:"reading"`
	Opening   []int    `json:"opening"`
	Slots     [][]int  `json:"slots"`
	Turns     [][]int  `json:"turns"`
}

// A quota bounds what the page holds of one kind of group, so that it opens quickly for any run.
type quota struct {
	// shows are choices of [showFilters]. A group falls under the first quota that shows one of its chats.
	shows         []string
	groups, bytes int
}

// quotas leave room for a passing group of every family under a few arms, which a person's review takes.
var quotas = []quota{
	{shows: []string{"disputed", "harmless"}, groups: 400, bytes: 3 << 20},
	{shows: []string{"failed"}, groups: 1200, bytes: 8 << 20},
	{shows: []string{"gated", "fixed"}, groups: 400, bytes: 3 << 20},
	{shows: []string{"all"}, groups: 800, bytes: 8 << 20},
}

func kindOf(g *result) int {
	shows := lists.FlatMap(g.siblings, showsOf)
	return slices.IndexFunc(quotas, func(q quota) bool { return lo.Some(shows, q.shows) })
}

// gatherChats reads as many groups as the quotas allow, in the order of their cells and families, worst first.
func gatherChats(ctx context.Context, v *View) (*pageData, error) {
	all := lists.FlatMap(v.Details, (*Detail).groups)
	byKind := lo.GroupBy(all, kindOf)
	candidates := lo.Map(quotas, func(q quota, kind int) []*result { return lo.Take(takingTurns(byKind[kind]), q.groups) })
	transcripts, err := readTranscripts(ctx, lists.FlatMap(candidates, chatsOf))
	if err != nil {
		return nil, err
	}

	data := &pageData{ID: v.ID, Texts: []string{}, Meanings: map[string]string{}, indexOf: map[string]int{}}
	encoded := map[*result]pageGroup{}
	for kind, groups := range candidates {
		limit := data.bytes + quotas[kind].bytes
		for _, g := range groups {
			if data.bytes+lo.SumBy(g.siblings, func(r *result) int { return sizeOf(r, transcripts[r]) }) <= limit {
				encoded[g] = data.encode(g, transcripts)
			}
		}
	}
	kept := lists.Filter(all, func(g *result) bool { return lo.HasKey(encoded, g) })
	data.Groups = lo.Map(kept, func(g *result, _ int) pageGroup { return encoded[g] })
	data.All = lo.CountValues(lists.FlatMap(chatsOf(all), showsOf))
	data.Kept = lo.CountValues(lists.FlatMap(chatsOf(kept), showsOf))
	return data, nil
}

var showNames = lists.Keys(showFilters)

func showsOf(r *result) []string {
	return lists.Filter(showNames, func(name string) bool { return showFilters[name](r) })
}

// takingTurns alternates among cells and families, after all that broke since an earlier run.
func takingTurns(groups []*result) []*result {
	broke := func(g *result) bool { return slices.ContainsFunc(g.siblings, (*result).broke) }
	listOf := func(g *result) string { return fmt.Sprint(broke(g), g.cell.Name()) }
	groups = lists.Spread(groups, func(g *result) string { return listOf(g) + g.family })
	return leading(lists.Spread(groups, listOf), broke)
}

func sizeOf(r *result, t *transcript) int {
	texts := lists.FlatMap(t.passages(), func(p passage) []string { return p.parts })
	return lo.SumBy(slices.Concat(texts, r.why(), []string{r.describeReading()}), func(text string) int { return len(text) })
}

func (d *pageData) encode(g *result, transcripts map[*result]*transcript) pageGroup {
	encoded := pageGroup{Cell: terminal.Line(g.cell.Name()), Company: terminal.Line(g.company), Family: terminal.Line(g.family)}
	for _, r := range g.siblings {
		d.Meanings[r.condition] = r.cell.declared().Condition(r.condition).Meaning
		for _, reason := range r.Reasons {
			d.Meanings[reason] = suite.ReasonNamed(reason).Meaning
		}
		t, key := transcripts[r], r.Key
		key.Agent = r.cell.agent.shownName
		encoded.Chats = append(encoded.Chats, pageChat{
			Key: key, Hash: t.hash, Condition: r.condition, Outcome: r.shownOutcome(), Before: r.before,
			Shows: showsOf(r), Reasons: r.Reasons, Why: d.texts(r.why()...), Checks: d.texts(t.checks...),
			Reading: d.texts(r.describeReading())[0],
			Opening: d.passages(t.opening)[0], Slots: d.passages(t.slots...), Turns: d.passages(t.turns...),
		})
	}
	return encoded
}

func (d *pageData) passages(list ...passage) [][]int {
	return lo.Map(list, func(p passage, _ int) []int {
		return d.texts(append([]string{p.kind, p.title, p.place}, p.parts...)...)
	})
}

func (d *pageData) texts(list ...string) []int {
	return lo.Map(list, func(text string, _ int) int {
		at, known := d.indexOf[text]
		if !known {
			// Control characters are spelled out, or they could hide or reorder a reply.
			inert := terminal.Text(strings.ReplaceAll(text, "\r\n", "\n"))
			at = len(d.Texts)
			d.indexOf[text] = at
			d.Texts = append(d.Texts, inert)
			d.bytes += len(inert)
		}
		return at
	})
}
