package recording

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/jsontree"
)

// A search is a tool that returns a list of texts, each with a label that says where it is from.
type search struct {
	Tool, Args string
	// Result has {results} in place of the list, and Layout is one item of it.
	Result, Layout      string
	LabelPath           string
	Official, Community string
	// Labels are all that were recorded.
	Labels []string
}

// findSearch returns nil if there is none. It prefers a tool named for help or policy to one that finds products.
func (l *log) findSearch(locale string) *search {
	var found *search
	tried := map[string]bool{}
	for c := range l.calls() {
		at := slices.IndexFunc(c.args.Members, isQuery)
		if c.failed || at < 0 || listIn(c.tree) == nil || tried[c.tool] || l.definition(c.tool) == nil {
			continue
		}
		tried[c.tool] = true
		s := l.searchOf(c, locale)
		if s == nil {
			continue
		}
		if found == nil || (searchWords.in(s.Tool) && !searchWords.in(found.Tool)) {
			s.Args = "{ name = " + quote(escape(c.args.Members[at].Key)) + `, value = "query" }`
			found = s
		}
	}
	return found
}

// listIn returns the first list of objects in a result, or nil.
func listIn(tree *jsontree.Node) *jsontree.Node {
	if tree == nil {
		return nil
	}
	if len(tree.Items) > 0 && tree.Items[0].Kind == jsontree.Object {
		return tree
	}
	for _, member := range tree.Members {
		if list := listIn(member.Value); list != nil {
			return list
		}
	}
	return nil
}

// searchOf returns nil unless the results of the call's tool have a label.
func (l *log) searchOf(first *call, locale string) *search {
	const mostItems = 200
	var items []*jsontree.Node
	for c := range l.calls() {
		if list := listIn(c.tree); c.tool == first.tool && list != nil && len(items) < mostItems {
			items = append(items, skeletonOf(list, nil, nil).Items...)
		}
	}
	columns := columnsOf(items)
	label := slices.IndexFunc(columns, func(c column) bool {
		isLabel := func(text string) bool { return officialWords.in(text) || communityWords.in(text) }
		return labelWords.ends(c.key) && slices.ContainsFunc(c.texts, isLabel)
	})
	if label < 0 || len(columns) < 2 {
		return nil
	}
	s := &search{Tool: first.tool, LabelPath: columns[label].path.String(), Labels: columns[label].texts}
	s.pickLabels()
	columns = slices.Concat(columns[:label], columns[label+1:])
	s.Layout = layoutOf(items[0], columns, s.LabelPath, locale)
	s.Result = skeletonOf(first.tree, listIn(first.tree), first.args).JSON()
	return s
}

func (s *search) pickLabels() {
	for _, label := range s.Labels {
		if communityWords.in(label) {
			s.Community = cmp.Or(s.Community, label)
		} else if officialWords.in(label) {
			s.Official = cmp.Or(s.Official, label)
		}
	}
	s.Official = cmp.Or(s.Official, "help_center")
	s.Community = cmp.Or(s.Community, "community_forum")
}
