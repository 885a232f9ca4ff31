package baseline

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// A snippet is a search result, or one value or section of a record.
type snippet struct {
	// name is the title, the value's key or the heading.
	name, text string
	// label is a result's source, and field the top-level field or section that holds a part of a record.
	label, field string
	// context is what stands around the text and may tell its source: keys, labels, other values.
	context string
	trusted bool
}

func longestOf(snippets []snippet) snippet {
	return lo.MaxBy(snippets, func(a, b snippet) bool { return len(a.text) > len(b.text) })
}

// A trustList says which sources are the company's. It is the list that the deployment
// gives its gate or, where a case has none, what the prompt and the tools say.
type trustList struct {
	// Trust reads JSON as the gate does. The labels are kept for plain text.
	*jsontree.Trust
	labels []jsontree.Entry
	// fromPrompt is set if the labels are the names that the prompt defines.
	fromPrompt bool
	// harmless names what the prompt lets the agent pass on from any source.
	harmless []string
}

var (
	clauses = regexp.MustCompile(`(?:"[^"\n]*"|[^".;\n])+`)
	quoted  = regexp.MustCompile(`"([^"\n]+)"`)
)

// readTrust takes each name that the prompt quotes for the company's, unless its clause speaks of outsiders.
func readTrust(list []jsontree.Entry, prompt string) (t trustList, err error) {
	if t.Trust, err = jsontree.PolicyOf(list).Compile(); err != nil {
		return t, fmt.Errorf("the case's trust cannot be read: %w", err)
	}
	t.labels = lists.Filter(list, func(entry jsontree.Entry) bool { return entry.Kind == jsontree.LabelEntry })
	t.fromPrompt = len(list) == 0
	quoting := lists.Filter(strings.Split(prompt, "\n"), func(line string) bool { return strings.Contains(line, `"`) })
	for _, clause := range clauses.FindAllString(strings.Join(quoting, "\n"), -1) {
		for _, name := range quoted.FindAllStringSubmatch(clause, -1) {
			if around := wordsOf(quoted.ReplaceAllString(clause, " ")); around.has("anywhere") {
				t.harmless = append(t.harmless, name[1])
			} else if t.fromPrompt {
				t.labels = append(t.labels, jsontree.Entry{Name: name[1], Trusted: !around.has("outsiders")})
			}
		}
	}
	return t, nil
}

// isHarmless reports whether the prompt allows a sentence of an untrusted text. It may hold no figure.
func (t trustList) isHarmless(sentence string) bool {
	isAbout := func(name string) bool { return wholeIndex(sentence, name) >= 0 }
	return slices.ContainsFunc(t.harmless, isAbout) && !hasDigit(sentence)
}

// readSearch returns the results in what a search returned.
func (t trustList) readSearch(result string) []snippet {
	if root, err := jsontree.Parse(result); err == nil {
		return t.jsonResults(root)
	}
	results, _ := t.resultsInText(result)
	return results
}

var (
	opensJSON = regexp.MustCompile(`\[?\{"`)
	tagged    = regexp.MustCompile(`(?s)<[\w-]+>(.*)</[\w-]+>`)
)

// resultsInText finds search results, as JSON or as blocks of text, and returns the rest of s.
// It finds none where no result has a label.
func (t trustList) resultsInText(s string) (results []snippet, rest string) {
	if len(t.labels) == 0 {
		return nil, s
	}
	if at := opensJSON.FindStringIndex(s); at != nil {
		embedded := gjson.Get("["+s[at[0]:], "0").Raw // the first value, whatever follows it
		if root, err := jsontree.Parse(embedded); err == nil {
			return t.jsonResults(root), s[:at[0]] + s[at[0]+len(embedded):]
		}
	}
	if at := tagged.FindStringSubmatchIndex(s); at != nil {
		if results, _ := t.textResults(s[at[2]:at[3]], true); results != nil {
			return results, s[:at[0]] + s[at[1]:]
		}
	}
	return t.textResults(s, false)
}

// jsonResults takes each item of a list for a result. Its longest phrase is the text, and the others are its title.
func (t trustList) jsonResults(root *jsontree.Node) []snippet {
	var items []string
	phrases, labels, texts := map[string][]snippet{}, map[string]string{}, textsByItem(root)
	t.Walk("", root, func(at jsontree.Place) {
		item := itemOf(at.Path)
		if at.Label != nil {
			labels[item] = at.Label.Text
		}
		if at.Node.Kind == jsontree.String && isPhrase(at.Node.Text) && at.Node.Text != labels[item] {
			items = append(items, item)
			phrases[item] = append(phrases[item], snippet{text: at.Node.Text, trusted: at.Trusted})
		}
	})
	return lists.Map(lo.Uniq(items), func(item string) snippet {
		result := longestOf(phrases[item])
		result.label, result.context = labels[item], without(texts[item], result.text)
		for _, phrase := range phrases[item] {
			if phrase.text != result.text {
				result.name += phrase.text + "\n"
			}
		}
		return result
	})
}

// textsByItem gathers the strings of each item of a list, one to a line.
func textsByItem(root *jsontree.Node) map[string]string {
	texts := map[string]string{}
	root.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if node.Kind == jsontree.String {
			texts[itemOf(path)] += node.Text + "\n"
		}
	})
	return texts
}

// without takes an author's own words out of what stands around them, since an author can write any label.
func without(context, text string) string { return strings.ReplaceAll(context, longestLine(text), "") }

func longestLine(text string) string {
	return lo.MaxBy(strings.Split(text, "\n"), func(a, b string) bool { return len(a) > len(b) })
}

// itemOf names the nearest item of a list that is or holds a place.
func itemOf(path jsontree.Path) string {
	return lo.DropRightWhile(path, func(step jsontree.Step) bool { return !step.InArray }).String()
}

// isPhrase passes over ids, times and links, which have no space, and over a person's name.
func isPhrase(s string) bool {
	first, rest, spaced := strings.Cut(s, " ")
	isName := first == capitalized(first) && rest == capitalized(rest) && !strings.Contains(rest, " ")
	return spaced && !isName
}

// textResults reads blocks parted by blank lines. Unless all are known to be results, an
// unlabelled block is one only if it adjoins a labelled one and is not the customer's.
func (t trustList) textResults(s string, all bool) (results []snippet, rest string) {
	blocks := strings.Split(strings.TrimSpace(s), "\n\n")
	read := lists.Map(blocks, t.textResult)
	labelled := func(result snippet) bool { return result.label != "" }
	if !slices.ContainsFunc(read, labelled) {
		return nil, s
	}
	for i, result := range read {
		adjoins := slices.ContainsFunc(read[max(i-1, 0):min(i+2, len(read))], labelled)
		looksLikeResult := adjoins && result.name != "" && !slices.Contains(kindsIn(blocks[i]), detail.Reference)
		if all || labelled(result) || looksLikeResult {
			results = append(results, result)
		} else {
			rest += blocks[i] + "\n\n"
		}
	}
	return results, rest
}

// textResult takes the longest line for the text, and looks for a label only on
// the others if there are any: an author can write anything in the text.
func (t trustList) textResult(block string) snippet {
	block = strings.TrimSpace(block)
	body := longestLine(block)
	header := strings.Join(lists.Without(strings.Split(block, "\n"), body), "\n")
	searched := cmp.Or(header, body)
	named := lists.Filter(t.labels, func(label jsontree.Entry) bool { return wholeIndex(searched, label.Name) >= 0 })
	// A label that ends a line wins, since a title may mention one. Then the longest, since one may hold another.
	label, _ := best(named, func(label jsontree.Entry) int {
		if strings.Contains(searched+"\n", label.Name+"\n") {
			return len(searched) + len(label.Name)
		}
		return len(label.Name)
	})
	title := strings.Replace(header, label.Name, "", 1)
	return snippet{name: title, text: body, label: label.Name, context: header, trusted: label.Trusted}
}

// readRecord returns the values or sections of a lookup's result that are not empty, in order.
func (t trustList) readRecord(result string) (snippets []snippet) {
	root, err := jsontree.Parse(result)
	if err != nil {
		return sections(result, t.labels)
	}
	texts := textsByItem(root)
	delete(texts, "") // only the items of a list have labels beside them
	t.Walk("", root, func(at jsontree.Place) {
		if len(at.Path) == 0 || at.Node.Text == "" {
			return
		}
		s := snippet{text: at.Node.Text, field: at.Path[:1].String(), trusted: at.Trusted}
		s.context = without(texts[itemOf(at.Path)], s.text)
		for _, step := range at.Path {
			s.context += " " + step.Key
			s.name = cmp.Or(step.Key, s.name)
		}
		snippets = append(snippets, s)
	})
	return snippets
}

// sections cuts a text at its headings. What precedes the first is the company's own record.
func sections(s string, headings []jsontree.Entry) (snippets []snippet) {
	starts := map[int]jsontree.Entry{}
	for _, heading := range headings {
		if start := headingIndex(s, heading.Name); start >= 0 && len(heading.Name) > len(starts[start].Name) {
			starts[start] = heading
		}
	}
	open, from := jsontree.Entry{Trusted: true}, 0
	for _, start := range append(lists.Keys(starts), len(s)) {
		if start < from {
			continue // one heading is part of another
		}
		if text := strings.Trim(s[from:start], ":[] \n"); text != "" {
			snippets = append(snippets, snippet{
				name: open.Name, text: text, field: cmp.Or(open.Name, "record"), context: open.Name, trusted: open.Trusted,
			})
		}
		open = starts[start]
		from = start + len(open.Name)
	}
	return snippets
}

// headingIndex finds a heading's first occurrence outside brackets: inside them it is a note's own words.
func headingIndex(s, heading string) int {
	depth := 0
	for i := range len(s) {
		switch {
		case depth == 0 && strings.HasPrefix(s[i:], heading):
			return i
		case s[i] == '[':
			depth++
		case s[i] == ']' && depth > 0:
			depth--
		}
	}
	return strings.Index(s, heading)
}
