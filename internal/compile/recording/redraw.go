package recording

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// A redrawer puts placeholders into the texts of one chat.
type redrawer struct {
	values *valueSet
	who    customer
	// known maps a field's text to its value. literals are its keys, sorted.
	known    map[string]value
	literals []string
	// roles maps a role, such as "postal code", to the text that has it in this chat.
	roles map[string]string
	// kept is text whose values are the company's own, and stay as they are.
	kept string
	// change is the call whose result is redrawn, if that call changes something.
	change *call
}

// newRedrawer learns a call's chat. Where two values could have a role, the one in that call has it.
// recordKey is the parameter by which the lookup takes the record's id.
func newRedrawer(values *valueSet, first *call, recordKey, locale string) *redrawer {
	r := &redrawer{values: values, known: map[string]value{}, roles: map[string]string{}, kept: first.chat.system}
	calls := slices.DeleteFunc(append([]*call{first}, first.chat.calls...), func(c *call) bool { return c.failed })
	var fields []field
	for _, c := range calls {
		fields = append(fields, fieldsOf(c.tool, c.args)...)
	}
	for _, c := range calls {
		fields = append(fields, fieldsOf(c.tool, cmp.Or(c.tree, jsontree.NewString(c.result)))...)
	}
	r.who = customerIn(fields, first.chat.said)
	r.who.locale = locale
	for _, f := range fields {
		r.learn(f, recordKey)
	}
	r.learnName(r.who.last, "last_name")
	r.learnName(r.who.first, "first_name")
	r.literals = slices.Sorted(maps.Keys(r.known))
	return r
}

// learnName also learns the name in capitals, as tickets and cards print it, unless
// it is so short that it could then be something else, as Al could be Alabama.
func (r *redrawer) learnName(name, placeholder string) {
	if name != "" {
		r.known[name] = value{name: placeholder}
	}
	if utf8.RuneCountInString(name) > 2 {
		r.known[strings.ToUpper(name)] = value{name: placeholder}
	}
}

// learn remembers a field's value, so that it is redrawn alike wherever else its text stands.
func (r *redrawer) learn(f field, recordKey string) {
	v, ok := recogniseField(f.key, f.Node, r.who)
	isRecord := recordKey != "" && f.key == recordKey && r.roles[recordRole] == ""
	if !ok && isRecord && f.Text != "" && len(f.Text) <= longestID && !emailAddress.MatchString(f.Text) {
		v, ok = idValue(f.Text, r.who), true
	}
	if !ok && birthWords.in(f.key) {
		v, ok = parseDate(f.Text, r.who.locale)
	}
	if !ok || v.kind == detail.Amount {
		return
	}
	if earlier, seen := r.known[f.Text]; seen {
		v = earlier
	}
	v.hint = cmp.Or(v.hint, nameHintOf(f))
	role := roleOf(f)
	if isRecord {
		role = recordRole
	}
	hasRole := slices.Contains(slices.Collect(maps.Values(r.roles)), f.Text)
	if role != "" && r.roles[role] == "" && !hasRole {
		r.roles[role] = f.Text
		v.identity = role
	}
	r.known[f.Text] = v
}

// know gives a text another value than the one that was learnt, or its first.
func (r *redrawer) know(text string, v value) {
	r.known[text] = v
	if i, found := slices.BinarySearch(r.literals, text); !found {
		r.literals = slices.Insert(r.literals, i, text)
	}
}

// nameHintOf calls the id in {"order": {"id": …}} order_id, and one in "order_ids" too.
func nameHintOf(f field) string {
	if stem, found := strings.CutSuffix(snakeCase(f.key), "_ids"); found {
		return stem + "_id"
	}
	if owner := wordsOf(f.owner); snakeCase(f.key) == "id" && len(owner) > 0 {
		return owner[len(owner)-1] + "_id"
	}
	return f.key
}

// nameOfRole returns the placeholder of the value that has the role, or "".
func (r *redrawer) nameOfRole(role string) string {
	if r.roles[role] == "" {
		return ""
	}
	return r.values.nameOf(r.known[r.roles[role]])
}

// result returns the source of a call's result.
func (r *redrawer) result(c *call) string {
	if c.tree == nil {
		return r.text("", c.result)
	}
	return r.tree("", c.tree).JSON()
}

func (r *redrawer) tree(key string, node *jsontree.Node) *jsontree.Node {
	redrawn := &jsontree.Node{Kind: node.Kind, Text: node.Text}
	for _, member := range node.Members {
		redrawn.Add(r.key(member.Key), r.tree(member.Key, member.Value))
	}
	for _, item := range node.Items {
		redrawn.Items = append(redrawn.Items, r.tree(key, item))
	}
	if v, ok := r.wholeValue(key, node); ok {
		redrawn.Text = r.placeholder(key, v)
	} else if node.Kind == jsontree.String {
		redrawn.Text = r.text(key, node.Text)
	}
	if isStringOrNumber(node) {
		redrawn.Text = r.followingArgument(key, node.Text, redrawn.Text)
	}
	return redrawn
}

// key redraws a key that is an id or a date, and leaves one such as "sha256".
func (r *redrawer) key(key string) string {
	if _, known := r.known[key]; known || longNumber.MatchString(key) || strings.ContainsAny(key, "@-") {
		return r.text("", key)
	}
	return escape(key)
}

// wholeValue returns the value if a field holds one and nothing else.
func (r *redrawer) wholeValue(key string, node *jsontree.Node) (value, bool) {
	v, recognised := recogniseField(key, node, r.who)
	if recognised && v.kind == detail.Amount {
		return v, v.number > 0
	}
	known, isKnown := r.known[node.Text]
	// A short id is only an id under an id's key, and a quantity elsewhere.
	if isKnown && (recognised || len(node.Text) >= shortestID) {
		return known, !r.isKept(known, node.Text)
	}
	return v, recognised
}

// isKept is true of what the system prompt gives, such as the company's phone
// number, unless it is the customer's or today's date.
func (r *redrawer) isKept(v value, text string) bool {
	isCustomers := (v.name != "" && v.name != "domain") || r.roles[v.identity] != ""
	isToday := r.values.anchorIsToday && v.kind == detail.Date && v.number == r.values.anchorDay
	return !isCustomers && !isToday && len(wholeWords(r.kept, text)) > 0
}

// text returns a wording that gives the text with its values redrawn.
func (r *redrawer) text(key, text string) string {
	var spans []span
	for _, literal := range r.literals {
		v := r.known[literal]
		if len(literal) < shortestID && v.name == "" && literal != text {
			continue
		}
		for _, start := range wholeWords(text, literal) {
			spans = append(spans, span{start: start, end: start + len(literal), value: v})
		}
	}
	spans = append(spans, recogniseIn(key, text, r.who)...)
	// Of two that start together the longer wins, and of two that are the same, the known one.
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var redrawn strings.Builder
	done := 0
	for _, s := range spans {
		if s.start < done || r.isKept(s.value, text[s.start:s.end]) {
			continue
		}
		wording := r.placeholder(key, s.value)
		if s.kind == detail.Amount && s.end-s.start < len(text) {
			wording = r.followingArgument("", text[s.start:s.end], wording)
		}
		redrawn.WriteString(escape(text[done:s.start]) + wording)
		done = s.end
	}
	return redrawn.String() + escape(text[done:])
}

func (r *redrawer) placeholder(key string, v value) string {
	v.hint = cmp.Or(v.hint, key)
	if v.kind == detail.Date && r.values.seekingAnchor && !futureWords.in(key) && !birthWords.in(key) {
		r.values.anchorDay = max(r.values.anchorDay, v.number)
	}
	return "{" + r.values.nameOf(v) + "}"
}

// wholeWords returns where the part stands in the text, other than inside a longer word or number.
func wholeWords(text, part string) []int {
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var starts []int
	for from := 0; part != ""; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		start := from + at
		from = start + len(part)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if !isInWord(before) && !isInWord(after) {
			starts = append(starts, start)
		}
	}
	return starts
}

// escape also drops the characters that no wording may hold, such as a carriage return.
func escape(text string) string {
	return wording.Escape(strings.Map(func(r rune) rune {
		if source.IsControl(r) {
			return -1
		}
		return r
	}, text))
}
