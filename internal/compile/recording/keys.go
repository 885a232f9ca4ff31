package recording

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/jsontree"
)

var (
	fieldName = lazyRegexp(`^[@$_]*\pL[\pL_ -]{0,48}(\d{1,3}([_\pL]{1,24})?)?$`)
	mapName   = regexp.MustCompile(`(^|_)(by|per)_|_map$`)
)

// findFieldNames returns the keys that name fields. Any other may be data, as in {"tobias": 7}, and is drawn.
// A key is known if its words are, or if another customer's chat has it too. One that is
// not known is a field's name only if half the keys of its object are known, as those of a record are.
func (d *draft) findFieldNames() map[string]bool {
	// The words of the user's paths and of the tools' names and parameters name things, and nobody.
	code := slices.Concat(d.paths(), toolsOf(d.calls), lists.FlatMap(d.Tools, (*tool).parameters))
	listed := lists.FlatMap(lists.Without(lists.Keys(wordLists()), "wordlike"), func(name string) []string { return words(name) })
	knownWords := wordList(slices.Concat(wordsOf(strings.Join(code, " ")), listed))
	ownKeys, othersKeys := keysIn(d.lookup.chat), keysIn(d.otherChats...)
	unknownWords := func(key string) []string {
		return slices.DeleteFunc(wordsOf(key), func(w string) bool {
			w = strings.TrimRight(w, "0123456789")
			return len(w) <= 1 || knownWords.has(w) || knownWords.has(strings.TrimSuffix(w, "s"))
		})
	}
	isPersons := func(w string) bool { return d.people[w] }
	isKnown := func(m jsontree.Member) bool {
		isFullName := strings.Contains(m.Key, " ") && lo.EveryBy(wordsOf(m.Key), isPersons) // such as Bill Price
		return ownKeys[m.Key] && othersKeys[m.Key] || len(unknownWords(m.Key)) == 0 && !isFullName
	}
	names := map[string]bool{}
	var visit func(node *jsontree.Node, parent string)
	visit = func(node *jsontree.Node, parent string) {
		node = cmp.Or(innerJSON(node), node)
		for _, item := range node.Items {
			visit(item, parent)
		}
		for _, m := range node.Members {
			visit(m.Value, m.Key)
		}
		if lo.EveryBy(node.Members, func(m jsontree.Member) bool { return names[m.Key] }) {
			return
		}
		known := lists.Filter(node.Members, isKnown)
		isRecord := 2*len(known) >= len(node.Members) && !mapName.MatchString(snakeCase(parent)) && !words("map").ends(parent)
		for _, m := range node.Members {
			isAmongFields := isRecord && isWrittenAs(m.Key, known[0].Key) &&
				!slices.ContainsFunc(unknownWords(m.Key), isPersons)
			names[m.Key] = names[m.Key] || fieldName().MatchString(m.Key) && (isAmongFields || slices.Contains(known, m))
		}
	}
	for _, c := range d.calls {
		names[c.tool] = true
		visit(c.args, "")
		visit(c.result, "")
	}
	return names
}

// isWrittenAs reports whether two keys agree in having spaces, and in beginning with a capital.
func isWrittenAs(key, other string) bool {
	first, _ := utf8.DecodeRuneInString(key)
	othersFirst, _ := utf8.DecodeRuneInString(other)
	return unicode.IsUpper(first) == unicode.IsUpper(othersFirst) &&
		strings.Contains(key, " ") == strings.Contains(other, " ")
}

func keysIn(chats ...*conversation) map[string]bool {
	keys := map[string]bool{}
	for _, c := range lists.FlatMap(chats, func(in *conversation) []*call { return in.calls }) {
		c.result.Walk(func(path jsontree.Path, _ *jsontree.Node) { keys[lastKey(path)] = true })
	}
	return keys
}

func lastKey(path jsontree.Path) string { return lo.LastOrEmpty(path).Key }

// findPeopleAndPrefixes finds the words of everybody's names, and the prefixes that say only what kind an id is of.
func (d *draft) findPeopleAndPrefixes() {
	d.people, d.prefixes = map[string]bool{}, map[string]bool{"": true}
	for _, c := range d.calls {
		for _, f := range slices.Concat(c.inputs(), c.outputs()) {
			if f.key == d.recordKey || words("id").ends(f.key) && !words("personal").in(f.key) {
				d.prefixes[prefixOf(f.Text, f.key, f.owner)] = true
			} else if !hasDigit(f.Text) && namesPerson(f) {
				maps.Copy(d.people, setOf(wordsOf(f.Text)))
			}
		}
	}
}

func namesPerson(f field) bool {
	key := strings.Join(wordsOf(f.key), "")
	isOfPerson := key == "fullname" || words("person").in(f.key+" "+f.owner) || words("customer").in(f.key+" "+f.owner)
	return words("first_name").has(key) || words("last_name").has(key) || words("person").ends(f.key) ||
		words("name").ends(f.key) && isOfPerson
}
