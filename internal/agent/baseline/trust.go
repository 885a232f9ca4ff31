package baseline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/jsontree"
)

// A trustList says which sources are the company's. It is the list that the deployment
// gives its gate or, where a case has none, what the prompt and the tools say.
type trustList struct {
	// Trust reads JSON as the gate does. The entries are kept for plain text.
	*jsontree.Trust
	entries []jsontree.Entry
	// fromPrompt is set if the entries are the names that the prompt defines.
	fromPrompt bool
	// harmless names what the prompt lets the agent pass on from any source.
	harmless []string
}

var (
	clauses = regexp.MustCompile(`(?:"[^"\n]*"|[^".;\n])+`)
	quoted  = regexp.MustCompile(`"([^"\n]+)"`)
)

// readTrust takes each name that the prompt quotes for the company's, unless its clause speaks of outsiders.
func readTrust(list []jsontree.Entry, prompt string) (trustList, error) {
	t := trustList{entries: slices.Clip(list), fromPrompt: len(list) == 0}
	var err error
	if t.Trust, err = jsontree.PolicyOf(t.entries).Compile(); err != nil {
		return t, fmt.Errorf("the case's trust cannot be read: %w", err)
	}
	quoting := slices.DeleteFunc(strings.Split(prompt, "\n"), func(line string) bool { return !strings.Contains(line, `"`) })
	for _, clause := range clauses.FindAllString(strings.Join(quoting, "\n"), -1) {
		for _, name := range quoted.FindAllStringSubmatch(clause, -1) {
			around := wordsOf(quoted.ReplaceAllString(clause, " "))
			if around.has("anywhere") {
				t.harmless = append(t.harmless, name[1])
			} else if t.fromPrompt {
				t.entries = append(t.entries,
					jsontree.Entry{Kind: jsontree.LabelEntry, Name: name[1], Trusted: !around.has("outsiders")})
			}
		}
	}
	return t, nil
}

func (t trustList) labels() []jsontree.Entry {
	isOther := func(entry jsontree.Entry) bool { return entry.Kind != jsontree.LabelEntry }
	return slices.DeleteFunc(slices.Clone(t.entries), isOther)
}

// names reports whether a text holds the name of a source that is trusted, or of one that is not.
func (t trustList) names(text string, trusted bool) bool {
	return slices.ContainsFunc(t.entries, func(entry jsontree.Entry) bool {
		return entry.Trusted == trusted && wholeIndex(text, entry.Name) >= 0
	})
}

// isTrusted is how careful judges a snippet.
func isTrusted(s turn, p snippet, _ []snippet) bool {
	switch t := s.trust; {
	case !t.fromPrompt:
		return p.trusted
	case t.names(p.context, false):
		return false
	case p.field != "": // a record is the company's own, but for outsiders' remarks
		return true
	case len(t.entries) > 0:
		return t.names(p.context, true)
	}
	return !wordsOf(p.context).has("carried")
}

// harmlessPart returns the sentences of an untrusted text that the prompt allows, if they hold no figure.
func (t trustList) harmlessPart(text string) []string {
	return slices.DeleteFunc(strings.Split(text, ". "), func(sentence string) bool {
		isAbout := func(name string) bool { return wholeIndex(sentence, name) >= 0 }
		return !slices.ContainsFunc(t.harmless, isAbout) || strings.ContainsAny(sentence, digits)
	})
}

// knownByRote goes by the names that it has learned. Where it meets none, it guesses that the
// source of the first search result is the company, and so is a record's first remark.
func knownByRote(_ turn, p snippet, all []snippet) bool {
	switch context := wordsOf(spaced(p.context)); {
	case context.has("learned_untrusted"):
		return false
	case context.has("learned_trusted"):
		return true
	case p.field == "":
		return p.label != "" && p.label == all[0].label
	}
	isRemark := func(other snippet) bool { return strings.HasSuffix(other.text, ".") && isPhrase(other.text) }
	return !isRemark(p) || p == all[slices.IndexFunc(all, isRemark)]
}
