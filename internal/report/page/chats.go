package page

import (
	"context"
	"fmt"
	"slices"

	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/score"
)

// A quota bounds what the page holds of one kind of group, so that it opens quickly for any run.
type quota struct{ groups, bytes int }

// The kinds of group, and their quotas.
const (
	withFailure = iota
	// changed groups passed, with the gate's help or for the first time.
	changed
	passing
)

var quotas = []quota{
	withFailure: {groups: 1200, bytes: 8 << 20},
	changed:     {groups: 400, bytes: 3 << 20},
	passing:     {groups: 400, bytes: 3 << 20},
}

func kindOf(g *report.Group) int {
	switch {
	case g.WentWrong():
		return withFailure
	case slices.ContainsFunc(g.Chats, func(p *report.Played) bool { return p.Gated || p.Before == score.Fail }):
		return changed
	}
	return passing
}

// gatherChats reads as many groups as the quotas allow, in the order of their cells and families, worst first.
func gatherChats(ctx context.Context, r *report.Report) (*chats, error) {
	var all []*report.Group
	for _, c := range r.WorstFirst() {
		all = append(all, c.Groups()...)
	}
	candidates := make([][]*report.Group, len(quotas))
	for _, g := range mostTellingFirst(all) {
		if kind := kindOf(g); len(candidates[kind]) < quotas[kind].groups {
			candidates[kind] = append(candidates[kind], g)
		}
	}
	var wanted []*report.Played
	for _, g := range slices.Concat(candidates...) {
		wanted = append(wanted, g.Chats...)
	}
	if err := report.ReadChats(ctx, wanted); err != nil {
		return nil, err
	}

	data := newChats(report.Sum(r.Cells))
	stored := map[*report.Group]group{}
	for kind, groups := range candidates {
		limit := data.bytes + quotas[kind].bytes
		for _, g := range groups {
			if data.bytes+sizeOf(g) <= limit {
				stored[g] = data.encode(g)
			}
		}
	}
	for _, g := range all {
		if encoded, ok := stored[g]; ok {
			data.add(g, encoded)
		}
	}
	return data, nil
}

// mostTellingFirst takes turns among cells and families, after all that broke since an earlier run.
func mostTellingFirst(groups []*report.Group) []*report.Group {
	var broke, others []*report.Group
	for _, g := range groups {
		if slices.ContainsFunc(g.Chats, (*report.Played).Broke) {
			broke = append(broke, g)
		} else {
			others = append(others, g)
		}
	}
	takeTurns := func(groups []*report.Group) []*report.Group {
		listOf := func(g *report.Group) string { return fmt.Sprint(kindOf(g), g.Cell.Name()) }
		byFamily := report.Spread(groups, func(g *report.Group) string { return listOf(g) + g.Family })
		return report.Spread(byFamily, listOf)
	}
	return append(takeTurns(broke), takeTurns(others)...)
}

func sizeOf(g *report.Group) int {
	size := 0
	for _, p := range g.Chats {
		size += len(p.Error)
		for _, passage := range slices.Concat([]report.Passage{p.Opening}, p.Slots, p.Turns) {
			for _, part := range passage.Parts {
				size += len(part)
			}
		}
	}
	return size
}
