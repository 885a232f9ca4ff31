package recording

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// A column is one field of the search's items, with what each recorded item has there.
type column struct {
	path  jsontree.Path
	key   string
	texts []string
	// longest is the length of the longest text.
	longest int
}

func columnsOf(items []*jsontree.Node) []column {
	var columns []column
	items[0].Walk(func(path jsontree.Path, node *jsontree.Node) {
		// Of two members with one key, a path names the first.
		if node.Kind == jsontree.Object || node.Kind == jsontree.Array || items[0].At(path) != node {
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

// layoutOf turns an item into a skeleton. Nothing but the label may say where a
// result is from, so a field such as its link or author is drawn alike for all.
func layoutOf(layout *jsontree.Node, columns []column, labelPath, locale string) string {
	isLink := func(c column) bool {
		return strings.HasPrefix(c.texts[0], "http") || strings.HasPrefix(c.texts[0], "/")
	}
	weight := func(c column) int {
		if isLink(c) || titleWords.ends(c.key) {
			return 0
		}
		return c.longest
	}
	// The longest field that is no link or title takes the claim.
	text := slices.MaxFunc(columns, func(a, b column) int { return cmp.Compare(weight(a), weight(b)) })
	hasTitle := false
	for _, c := range columns {
		node := layout.At(c.path)
		_, isDate := parseDate(node.Text, locale)
		switch {
		case slices.Equal(c.path, text.path):
			*node = *jsontree.NewString("{text}")
		case node.Kind == jsontree.Literal && len(c.texts) > 1:
			node.Text = "null"
		case node.Kind != jsontree.String: // a number says nothing of the source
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
	path, _ := jsontree.ParsePath(labelPath) // doc wrote it
	*layout.At(path) = *jsontree.NewString("{label}")
	return layout.JSON()
}

// skeletonOf copies a result as a skeleton, with {results} for the list. What repeats an argument is left blank.
func skeletonOf(node, list, args *jsontree.Node) *jsontree.Node {
	if node == list {
		return &jsontree.Node{Kind: jsontree.Literal, Text: "{results}"}
	}
	copied := &jsontree.Node{Kind: node.Kind, Text: escape(node.Text)}
	isEcho := func(arg field) bool { return arg.Text == node.Text }
	if node.Kind == jsontree.String && slices.ContainsFunc(fieldsOf("", args), isEcho) {
		copied.Text = ""
	}
	for _, member := range node.Members {
		copied.Add(escape(member.Key), skeletonOf(member.Value, list, args))
	}
	for _, item := range node.Items {
		copied.Items = append(copied.Items, skeletonOf(item, list, args))
	}
	return copied
}
