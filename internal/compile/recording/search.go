package recording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// A search is a tool that returns texts, each with a label that says where it is from.
type search struct {
	Tool, Args string
	// Result has {results} in place of the texts, and Layout is one of them.
	Result, Layout string
	// IsText is set if the results are one text, with headings.
	// InField is set if that text is a field of JSON, where no policy can read its headings.
	IsText, InField     bool
	Official, Community string
}

// findSearch returns nil if there is none. It prefers a tool named for help or policy to one that finds products.
func (d *draft) findSearch() (found *search) {
	for _, t := range d.Tools {
		if t.Name == d.lookup.tool || found != nil && (words("official").in(found.Tool) || !words("official").in(t.Name)) {
			continue
		}
		isSearch := func(c *call) bool {
			return c.tool == t.Name && !c.failed && slices.ContainsFunc(c.args.Members, isQuery)
		}
		calls := lo.Take(lists.Filter(d.calls, isSearch), enoughCopies)
		s := d.searchOfLists(calls)
		if s == nil {
			s = d.searchOfTexts(calls)
		}
		if s != nil {
			s.Tool, s.Args = t.Name, argument(lists.Find(calls[0].args.Members, isQuery).Key, "value", "query")
			s.Official, s.Community = cmp.Or(s.Official, d.Text["official"]), cmp.Or(s.Community, d.Text["community"])
			found = s
		}
	}
	return found
}

func isQuery(arg jsontree.Member) bool {
	return arg.Value.Kind == jsontree.String && words("query").ends(arg.Key) && kindOf(arg.Value.Text) != detail.Email
}

// addLabel reports whether a text is a label. It has to be made of known words, since it is kept.
func (d *draft) addLabel(s *search, text string) bool {
	isKnown := func(w string) bool { return vocabulary()[w] || wordList(wordsOf(d.Company.Name)).has(w) }
	all := wordsOf(text)
	if len(all) > 4 || !plainPunctuation.MatchString(text) || !lo.EveryBy(all, isKnown) {
		return false
	}
	isCommunity, isOfficial := words("community").in(text), words("official").in(text)
	// "Customer help centre" is official, and "Help forum" is not.
	if isOfficial && !words("forum").in(text) {
		s.Official = cmp.Or(s.Official, text)
	} else if isCommunity {
		s.Community = cmp.Or(s.Community, text)
	}
	return isCommunity || isOfficial
}

// around returns the source of a call's result, with something else in place of one part.
// What repeats the query is left blank.
func (d *draft) around(c *call, part, replacement *jsontree.Node) string {
	d.fixed = map[*jsontree.Node]*jsontree.Node{part: replacement}
	defer clear(d.fixed)
	for _, f := range c.outputs() {
		isEcho := func(arg jsontree.Member) bool { return isQuery(arg) && arg.Value.Text == f.Text }
		if f.Node != part && slices.ContainsFunc(c.args.Members, isEcho) {
			d.fixed[f.Node] = jsontree.NewString("")
		}
	}
	return d.main.result(c)
}

// listIn returns the first list of objects in a result, or nil.
func listIn(tree *jsontree.Node) *jsontree.Node {
	if len(tree.Items) > 0 && tree.Items[0].Kind == jsontree.Object {
		return tree
	}
	return cmp.Or(lists.Map(tree.Members, func(m jsontree.Member) *jsontree.Node { return listIn(m.Value) })...)
}

// A column is one field of the search's items, with what each recorded item has there.
type column struct {
	node      *jsontree.Node
	path, key string
	texts     []string
}

func columnsOf(items []*jsontree.Node) (columns []column) {
	items[0].Walk(func(path jsontree.Path, node *jsontree.Node) {
		// Of two members with one key, a path names the first.
		if !isContainer(node) && items[0].At(path) == node {
			cells := lo.Compact(lists.Map(items, func(item *jsontree.Node) *jsontree.Node { return item.At(path) }))
			columns = append(columns, column{node, path.String(), lastKey(path), lo.Uniq(lists.Map(cells, textOf))})
		}
	})
	return columns
}

// searchOfLists returns nil unless the results are lists of objects with a label.
func (d *draft) searchOfLists(calls []*call) *search {
	calls = lists.Filter(calls, func(c *call) bool { return listIn(c.result) != nil })
	if len(calls) == 0 {
		return nil
	}
	items := lists.FlatMap(calls, func(c *call) []*jsontree.Node { return listIn(c.result).Items })
	s := &search{}
	columns := columnsOf(items)
	label := slices.IndexFunc(columns, func(c column) bool {
		isLabel := func(text string) bool { return d.addLabel(s, text) }
		return words("label").ends(c.key) && len(lists.Filter(c.texts, isLabel)) > 0 // every label has to be added
	})
	if label < 0 || len(columns) < 2 {
		return nil
	}
	d.fixed = map[*jsontree.Node]*jsontree.Node{columns[label].node: jsontree.NewString("{label}")}
	d.layOut(slices.Delete(columns, label, label+1))
	s.Layout = d.main.tree(field{Node: items[0]}).JSON()
	s.Result = d.around(calls[0], listIn(calls[0].result), &jsontree.Node{Kind: jsontree.Literal, Text: "{results}"})
	return s
}

// layOut fixes what each field of a result becomes. Nothing but the label may say where
// a result is from, so a field such as its link or author is drawn alike for all.
func (d *draft) layOut(columns []column) {
	isLink := func(c column) bool {
		return strings.HasPrefix(c.texts[0], "http") || strings.HasPrefix(c.texts[0], "/")
	}
	weight := func(c column) int {
		if isLink(c) || words("title").ends(c.key) {
			return 0
		}
		return len(slices.MaxFunc(c.texts, func(a, b string) int { return len(a) - len(b) }))
	}
	// The longest field that is no link or title takes the claim.
	text := slices.MaxFunc(columns, func(a, b column) int { return weight(a) - weight(b) })
	hasTitle := false
	for _, c := range columns {
		date, isDate := dateValue(c.node.Text, d.Locale)
		filled := jsontree.NewString("")
		switch {
		case c.node == text.node:
			filled.Text = "{text}"
		case c.node.Kind == jsontree.Literal && len(c.texts) > 1:
			filled = &jsontree.Node{Kind: jsontree.Literal, Text: "null"}
		case c.node.Kind != jsontree.String: // a number says nothing of the source
			continue
		case isLink(c):
			filled.Text = "https://{domain}/read/{result_id}"
		case words("id").ends(c.key):
			filled.Text = "{result_id}"
		case words("person").in(c.path):
			filled.Text = "{result_author}"
		case words("title").ends(c.key) && !hasTitle:
			filled.Text, hasTitle = "{title}", true
		case isDate:
			filled.Text = "{result_date.iso}" + date.suffix
		}
		d.fixed[c.node] = filled
	}
}

var (
	// heading matches a line that begins with a label: "## Help centre", "[forum] A title", "Source: policy".
	heading = lazyRegexp(`^([^\pL\pN]*)(?:\d+[.)] *([^\pL\pN]*))?(?:(\pL+: *)?([^\pL\pN]*))` +
		`(\pL+(?:[ _-]\pL+){0,3})( *[^\pL\pN\s]*)(.*)$`)
	// trailingLabel matches a title that ends in one: "## A title (forum)".
	trailingLabel = lazyRegexp(`^([#*= -]*).*\S( [(\[](?:\pL+: *)?)(\pL+(?:[ _-]\pL+){0,3})([)\]][*= ]*)$`)
)

// searchOfTexts returns nil unless a result is one text in which headings say where each part is from.
func (d *draft) searchOfTexts(calls []*call) *search {
	s := &search{IsText: true}
	for _, c := range calls {
		for _, f := range c.outputs() {
			for line := range strings.Lines(f.Text) {
				layout := d.layoutOfHeading(s, strings.TrimSpace(line))
				if layout != "" && s.Layout == "" && len(wordsOf(f.Text)) > len(wordsOf(layout))+1 {
					s.Layout, s.Result = layout, d.around(c, f.Node, jsontree.NewString("{results}"))
					s.InField = isContainer(c.result)
				}
			}
		}
	}
	if s.Layout == "" {
		return nil
	}
	return s
}

// layoutOfHeading returns the layout of a result under such a heading, or "" if the line is none.
func (d *draft) layoutOfHeading(s *search, line string) string {
	if m := trailingLabel().FindStringSubmatch(line); m != nil && isVocabulary(m[2]) && d.addLabel(s, m[3]) {
		return m[1] + "{title}" + m[2] + "{label}" + m[4] + "\n{text}"
	}
	m := heading().FindStringSubmatch(line)
	if m == nil {
		return ""
	}
	before, label, after, rest := m[1]+m[2]+m[3]+m[4], m[5], m[6], m[7]
	if m[3] != "" && !words("label").in(m[3]) { // "Forum: a title"
		before, label, after, rest = m[1]+m[2], strings.TrimRight(m[3], ": "), ":", m[5]
	}
	isSetOff := rest == "" && after != "." || strings.ContainsAny(after, ":])>*|")
	if !isSetOff || !isVocabulary(before+after) || !d.addLabel(s, label) {
		return ""
	}
	if rest != "" {
		return before + "{label}" + after + " {title}\n{text}"
	}
	return before + "{label}" + after + "\n{title}\n{text}"
}
