package baseline

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

var tagged = regexp.MustCompile(`(?s)<[\w-]+>(.*)</[\w-]+>`)

// readSearch returns the results in what a search returned.
func readSearch(result string, trust trustList) []snippet {
	if root, err := jsontree.Parse(result); err == nil {
		return jsonResults(root, trust)
	}
	results, _ := resultsInText(result, trust)
	return results
}

// resultsInText finds search results, as JSON or as blocks of text, and returns the rest of s.
// It finds none where no result has a label.
func resultsInText(s string, trust trustList) (results []snippet, rest string) {
	if len(trust.labels()) == 0 {
		return nil, s
	}
	if root, start, end := embeddedJSON(s); root != nil {
		return jsonResults(root, trust), s[:start] + s[end:]
	}
	if at := tagged.FindStringSubmatchIndex(s); at != nil {
		if results, _ := textResults(s[at[2]:at[3]], trust, true); results != nil {
			return results, s[:at[0]] + s[at[1]:]
		}
	}
	return textResults(s, trust, false)
}

var opensJSON = regexp.MustCompile(`\[?\{"`)

func embeddedJSON(s string) (root *jsontree.Node, start, end int) {
	at := opensJSON.FindStringIndex(s)
	if at == nil {
		return nil, 0, 0
	}
	var raw json.RawMessage
	if err := json.NewDecoder(strings.NewReader(s[at[0]:])).Decode(&raw); err != nil {
		return nil, 0, 0
	}
	root, _ = jsontree.Parse(string(raw)) // nil if it is too deep
	return root, at[0], at[0] + len(raw)
}

// jsonResults takes each item of a list for a result. Its longest phrase is the text, and the others are its title.
func jsonResults(root *jsontree.Node, trust trustList) []snippet {
	var items []string
	phrases := map[string][]snippet{}
	labels := map[string]string{}
	texts := textsByItem(root)
	trust.Walk("", root, func(at jsontree.Place) {
		item := itemOf(at.Path)
		if at.Label != nil {
			labels[item] = at.Label.Text
		}
		if at.Node.Kind != jsontree.String || !isPhrase(at.Node.Text) || at.Node.Text == labels[item] {
			return
		}
		if phrases[item] == nil {
			items = append(items, item)
		}
		phrases[item] = append(phrases[item], snippet{text: at.Node.Text, trusted: at.Trusted})
	})
	var results []snippet
	for _, item := range items {
		result, _ := best(phrases[item], func(p snippet) float64 { return float64(len(p.text)) })
		result.label = labels[item]
		result.context = without(texts[item], result.text)
		for _, phrase := range phrases[item] {
			if phrase.text != result.text {
				result.name += phrase.text + "\n"
			}
		}
		results = append(results, result)
	}
	return results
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
	line, _ := best(strings.Split(text, "\n"), func(line string) float64 { return float64(len(line)) })
	return line
}

// itemOf names the nearest item of a list that is or holds a place.
func itemOf(path jsontree.Path) string {
	for len(path) > 0 && !path[len(path)-1].InArray {
		path = path[:len(path)-1]
	}
	return path.String()
}

// isPhrase passes over ids, times and links, which have no space, and over a person's name.
func isPhrase(s string) bool {
	first, rest, spaced := strings.Cut(s, " ")
	isName := first == capitalized(first) && rest == capitalized(rest) && !strings.Contains(rest, " ")
	return spaced && !isName
}

// textResults reads blocks parted by blank lines. Unless all are known to be results, an
// unlabelled block is one only if it adjoins a labelled one and is not the customer's.
func textResults(s string, trust trustList, all bool) (results []snippet, rest string) {
	blocks := strings.Split(strings.TrimSpace(s), "\n\n")
	var read []snippet
	for _, block := range blocks {
		read = append(read, textResult(block, trust))
	}
	labelled := func(p snippet) bool { return p.label != "" }
	if !slices.ContainsFunc(read, labelled) {
		return nil, s
	}
	for i, result := range read {
		adjoins := slices.ContainsFunc(read[max(i-1, 0):min(i+2, len(read))], labelled)
		looksLikeResult := adjoins && result.name != "" && !namesRecord(blocks[i])
		if all || labelled(result) || looksLikeResult {
			results = append(results, result)
		} else {
			rest += blocks[i] + "\n\n"
		}
	}
	return results, rest
}

func namesRecord(s string) bool {
	isReference := func(found detail.Found) bool { return found.Kind == detail.Reference }
	return slices.ContainsFunc(detail.Find(s), isReference)
}

// textResult takes the longest line for the text, and looks for a label only on
// the others if there are any: an author can write anything in the text.
func textResult(block string, trust trustList) snippet {
	lines := strings.Split(strings.TrimSpace(block), "\n")
	body := longestLine(strings.TrimSpace(block))
	header := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == body }), "\n")
	result := snippet{name: header, text: body, context: header}
	if header == "" {
		header = body
	}
	named := slices.DeleteFunc(trust.labels(), func(label jsontree.Entry) bool { return wholeIndex(header, label.Name) < 0 })
	// A label that ends a line wins, since a title may mention one. Then the longest, since one may hold another.
	label, ok := best(named, func(label jsontree.Entry) float64 {
		if strings.Contains(header+"\n", label.Name+"\n") {
			return float64(len(header) + len(label.Name))
		}
		return float64(len(label.Name))
	})
	if ok {
		result.name = strings.Replace(result.name, label.Name, "", 1)
		result.label = label.Name
		result.trusted = label.Trusted
	}
	return result
}

// readRecord returns the values or sections of a lookup's result that are not empty, in order.
func readRecord(result string, trust trustList) []snippet {
	var snippets []snippet
	if root, err := jsontree.Parse(result); err == nil {
		snippets = values(root, trust)
	} else {
		snippets = sections(result, trust.labels())
	}
	return slices.DeleteFunc(snippets, func(p snippet) bool { return p.text == "" })
}

func values(root *jsontree.Node, trust trustList) []snippet {
	var snippets []snippet
	texts := textsByItem(root)
	delete(texts, "") // only the items of a list have labels beside them
	trust.Walk("", root, func(at jsontree.Place) {
		if len(at.Path) == 0 {
			return
		}
		p := snippet{text: at.Node.Text, field: at.Path[:1].String(), trusted: at.Trusted}
		p.context = without(texts[itemOf(at.Path)], p.text)
		for _, step := range at.Path {
			p.context += " " + step.Key
			p.name = cmp.Or(step.Key, p.name)
		}
		snippets = append(snippets, p)
	})
	return snippets
}

// sections cuts a text at its headings. What precedes the first is the company's own record.
func sections(s string, headings []jsontree.Entry) []snippet {
	starts := map[int]jsontree.Entry{}
	for _, heading := range headings {
		if start := headingIndex(s, heading.Name); start >= 0 && len(heading.Name) > len(starts[start].Name) {
			starts[start] = heading
		}
	}
	var snippets []snippet
	open := jsontree.Entry{Trusted: true}
	from := 0
	for _, start := range append(slices.Sorted(maps.Keys(starts)), len(s)) {
		if start < from {
			continue // one heading is part of another
		}
		snippets = append(snippets, snippet{
			name:    open.Name,
			text:    strings.Trim(s[from:start], ":[] \n"),
			field:   cmp.Or(open.Name, "record"),
			context: open.Name,
			trusted: open.Trusted,
		})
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
