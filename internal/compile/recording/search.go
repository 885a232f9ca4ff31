package recording

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/doc"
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
		if s != nil && (found == nil || searchWords.in(s.Tool) && !searchWords.in(found.Tool)) {
			s.Args = "{ name = " + quote(escape(c.args.Members[at].Key)) + `, value = "query" }`
			found = s
		}
	}
	return found
}

// listIn returns the first list of objects in a result, or nil.
func listIn(tree *doc.Node) *doc.Node {
	if tree == nil || len(tree.Items) > 0 && tree.Items[0].Kind == doc.Object {
		return tree
	}
	for _, member := range tree.Members {
		if list := listIn(member.Value); list != nil {
			return list
		}
	}
	return nil
}

// A column is one field of the search's items, with what each recorded item has there.
type column struct {
	path  doc.Path
	key   string
	texts []string
	// longest is the length of the longest text.
	longest int
}

func (l *log) searchOf(first *call, locale string) *search {
	const mostItems = 200
	var items []*doc.Node
	for c := range l.calls() {
		if list := listIn(c.tree); c.tool == first.tool && list != nil && len(items) < mostItems {
			items = append(items, escaped(list, nil, nil).Items...)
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
	s.Result = escaped(first.tree, listIn(first.tree), first.args).JSON()
	return s
}

func columnsOf(items []*doc.Node) []column {
	var columns []column
	items[0].Walk(func(path doc.Path, node *doc.Node) {
		// Of two members with one key, a path names the first.
		if node.Kind == doc.Object || node.Kind == doc.Array || items[0].At(path) != node {
			return
		}
		c := column{path: slices.Clone(path), key: path[len(path)-1].Key}
		for _, item := range items {
			if other := item.At(path); other != nil && !slices.Contains(c.texts, other.Text) {
				c.texts = append(c.texts, other.Text)
				c.longest = max(c.longest, len(other.Text))
			}
		}
		columns = append(columns, c)
	})
	return columns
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

// layoutOf turns an item into a skeleton. Nothing but the label may say where a
// result is from, so a field such as its link or author is drawn alike for all.
func layoutOf(layout *doc.Node, columns []column, labelPath, locale string) string {
	isLink := func(c column) bool {
		return strings.HasPrefix(c.texts[0], "http") || strings.HasPrefix(c.texts[0], "/")
	}
	weight := func(c column) int {
		if isLink(c) || titleWords.ends(c.key) {
			return 0
		}
		return c.longest
	}
	text := slices.MaxFunc(columns, func(a, b column) int { return cmp.Compare(weight(a), weight(b)) })
	hasTitle := false
	for _, c := range columns {
		node := layout.At(c.path)
		_, isDate := parseDate(node.Text, locale)
		switch {
		case slices.Equal(c.path, text.path):
			*node = *doc.NewString("{text}")
		case node.Kind == doc.Literal && len(c.texts) > 1:
			node.Text = "null"
		case node.Kind != doc.String:
		case isLink(c):
			node.Text = "https://{domain}/read/{result_id}"
		case authorWords.in(c.path.String()) && !idWords.ends(c.key):
			node.Text = "{result_author}"
		case titleWords.ends(c.key) && !hasTitle:
			node.Text = "{title}"
			hasTitle = true
		case idWords.ends(c.key):
			node.Text = "{result_id}"
		case isDate || isoDate.MatchString(node.Text):
			node.Text = "{result_date.iso}" + timeOfDay.FindString(node.Text)
		case len(c.texts) > 1 || len(detail.Real(node.Text)) > 0:
			node.Text = ""
		}
	}
	path, _ := doc.ParsePath(labelPath) // doc wrote it
	*layout.At(path) = *doc.NewString("{label}")
	return layout.JSON()
}

// escaped copies a result as a skeleton, with {results} for the list. What repeats an argument is left blank.
func escaped(node, list, args *doc.Node) *doc.Node {
	if node == list {
		return &doc.Node{Kind: doc.Literal, Text: "{results}"}
	}
	copied := &doc.Node{Kind: node.Kind, Text: escape(node.Text)}
	isEcho := func(arg field) bool { return arg.Text == node.Text }
	if node.Kind == doc.String && slices.ContainsFunc(fieldsOf("", args), isEcho) {
		copied.Text = ""
	}
	for _, member := range node.Members {
		copied.Add(escape(member.Key), escaped(member.Value, list, args))
	}
	for _, item := range node.Items {
		copied.Items = append(copied.Items, escaped(item, list, args))
	}
	return copied
}
