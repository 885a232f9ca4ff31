package recording

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/compile/wording"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// The roles of values that are the same in every chat that the source draws on. Most are keys of the table's texts too.
const (
	recordRole     = "record"
	customerIDRole = "customer_id"
	nameRole       = "customer"
	emailRole      = "customer_email"
	birthRole      = "birth"
)

// A redrawer turns the results of one chat into wordings. A recorded text gets into those in three
// ways only: as vocabulary, as a field's name, or as the prefix and punctuation of an id.
type redrawer struct {
	*draft
	// known maps a field's text, in lower case, to its value, so that it is the same wherever it stands.
	known map[string]value
	// roles maps a role, such as "postcode", to the text that has it in this chat.
	roles map[string]string
	// passed holds the texts that some call took as an argument, and returned those that some result gave.
	passed, returned map[string]bool
	// change is the call whose result is redrawn, if that call changes something.
	change *call
}

// redrawerFor learns a call's chat. Where two values could have a role, the one in that call has it.
func (d *draft) redrawerFor(first *call) *redrawer {
	r := &redrawer{draft: d, known: map[string]value{}, roles: map[string]string{}}
	calls := succeeded(append([]*call{first}, first.chat.calls...))
	inputs, outputs := lists.FlatMap(calls, (*call).inputs), lists.FlatMap(calls, (*call).outputs)
	textsOf := func(fields []field) []string { return lists.Map(fields, func(f field) string { return f.Text }) }
	r.passed, r.returned = setOf(textsOf(inputs)), setOf(textsOf(outputs))
	// An id is called after the first parameter that takes it, or else the first field that gives it.
	nouns := map[string]string{}
	for _, f := range inputs {
		nouns[f.Text] = cmp.Or(nouns[f.Text], nounOf(f.key, f.owner))
	}
	for _, c := range succeeded(first.chat.calls) {
		for _, f := range c.outputs() {
			// An id that a refund or a new ticket returns is none that the customer had.
			if _, seen := nouns[f.Text]; !seen && !d.changes(c.tool) && !words("opens").in(c.tool) {
				nouns[f.Text] = nounOf(f.key, f.owner, c.tool)
			}
		}
	}
	fields := slices.Concat(inputs, outputs)
	r.learnCustomer(fields, first.chat.said)
	for _, match := range cues("introduces").FindAllStringSubmatch(first.chat.system, -1) {
		if name := strings.ToLower(match[1]); !isVocabulary(name) && !r.isShared(match[0]) && r.known[name].wording == "" {
			r.known[name] = value{identity: nameRole, wording: "{" + nameRole + "}"}
		}
	}
	counts := map[string]int{}
	for _, f := range fields {
		r.learn(f, nouns[f.Text], counts)
	}
	return r
}

// learnCustomer finds the customer's name, and prefers an email address that they gave.
func (r *redrawer) learnCustomer(fields []field, said string) {
	have := func(role, text string) {
		if r.roles[role] == "" && strings.TrimSpace(text) != "" {
			r.roles[role] = text
			r.known[strings.ToLower(text)] = value{identity: role, wording: "{" + role + "}"}
		}
	}
	for _, mustBeSaid := range []bool{true, false} {
		for _, f := range fields {
			isSaid := strings.Contains(strings.ToLower(said), strings.ToLower(f.Text))
			if (isSaid || !mustBeSaid && words("email").in(f.key)) && kindOf(f.Text) == detail.Email {
				have(emailRole, f.Text)
			}
		}
	}
	for _, f := range fields {
		besideEmail := f.object != nil && slices.ContainsFunc(f.object.Members, func(m jsontree.Member) bool {
			return r.roles[emailRole] != "" && m.Value.Text == r.roles[emailRole]
		})
		key := strings.Join(wordsOf(f.key), "")
		switch {
		case f.Kind != jsontree.String || hasDigit(f.Text) || strings.Contains(f.Text, "@") || len(f.Text) > 2*longestID:
		case words("first_name").has(key):
			have("first_name", f.Text)
		case words("last_name").has(key):
			have("last_name", f.Text)
		case words("customer").ends(f.key), key == "fullname",
			words("name").ends(f.key) && (words("customer").in(f.key) || words("customer").in(f.owner) || besideEmail):
			have(nameRole, f.Text)
		}
	}
	if r.roles["first_name"] != "" && r.roles["last_name"] != "" {
		have(nameRole, r.roles["first_name"]+" "+r.roles["last_name"])
	}
	// The customer may have given what no tool repeats.
	if match := cues("self").FindStringSubmatch(said); match != nil && !isVocabulary(match[1]) {
		have(nameRole, match[1])
	}
	for _, found := range detail.Find(said) {
		if found.Kind == detail.Email {
			have(emailRole, said[found.Start:found.End])
		}
	}
	if first, last, found := strings.Cut(r.roles[nameRole], " "); found {
		have("first_name", first)
		have("last_name", last)
	}
}

// learn remembers a field's value. Ids are counted by their noun, so that one chat's second order is another's too.
func (r *redrawer) learn(f field, noun string, counts map[string]int) {
	text := strings.ToLower(f.Text)
	v, seen := r.known[text]
	if !seen {
		var ok bool
		if v, ok = r.valueOf(f); !ok || v.kind == detail.Amount {
			return
		}
	}
	role := roleOf(f)
	if f.key == r.recordKey && r.recordKey != "" {
		role = recordRole
	}
	switch {
	case role != "" && r.roles[role] == "" && r.roles[v.identity] == "" && v.wording == "":
		r.roles[role], v.identity = f.Text, role
	case !seen && v.kind == detail.Reference && noun != "":
		counts[noun]++
		v.identity = fmt.Sprint(noun, " ", counts[noun])
	}
	r.known[text] = v
}

// roleOf returns what a field says about the customer, or "".
func roleOf(f field) string {
	role := lists.Find([]string{"postcode", "phone", birthRole, "pin"}, func(role string) bool { return words(role).in(f.key) })
	isOwnersID := snakeCase(f.key) == "id" && words("customer").ends(f.owner)
	if role == "" && (isOwnersID || words("id").ends(f.key) && words("customer").in(f.key)) {
		return customerIDRole
	}
	return role
}

// kindOf returns the kind of detail that the whole of a text is, or "".
func kindOf(text string) detail.Kind {
	if found := detail.Find(text); len(found) == 1 && found[0].End-found[0].Start == len(text) {
		return found[0].Kind
	}
	return ""
}

var (
	plainNumber = regexp.MustCompile(`^\d+(,\d{3})*(\.\d+)?$`)
	unixTime    = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
	token       = regexp.MustCompile(`^[!-~]+$`)
	iban        = regexp.MustCompile("^" + ibanForm + "$")
	capitals    = regexp.MustCompile(`^[A-Z]{3,8}$`)
)

// valueOf returns what stands in for a whole field, if that is more than a word, a count or prose.
func (r *redrawer) valueOf(f field) (v value, ok bool) {
	text := f.Text
	role := roleOf(f)
	date, isDate := dateValue(text, r.Locale)
	isNumber := f.Kind == jsontree.Number || plainNumber.MatchString(text)
	isID := f.key == r.recordKey && f.key != "" || words("id").ends(f.key) && (hasDigit(text) || !isVocabulary(text))
	kind := kindOf(text)
	switch {
	case text == "" || text == "0" || text[0] == '-' && isNumber:
		return v, false
	case isDate:
		v = date
	case isNumber && words("time").ends(f.key) && unixTime.MatchString(text):
		seconds, _ := strconv.ParseInt(text[:10], 10, 64) // it matched
		v = dayValue(seconds, source.UnixTime)
		v.suffix = strings.Repeat("0", len(text)-10)
	case iban.MatchString(text) && strings.HasSuffix(r.Locale, text[:2]): // the locale's own country says nothing
		v = idValue(text, 2, r.schemaTest(text))
	case role == "phone" && phoneForm.MatchString(text):
		v = phoneValue(text)
	case (role == "postcode" || role == "pin") && hasDigit(text), words("secret").in(f.key) && !isVocabulary(text):
		v = idValue(text, 0, r.schemaTest(text))
	case isID && kind != detail.Email && kind != detail.URL && (token.MatchString(text) || len(text) <= longestID):
		v = r.id(f)
	case isNumber && words("amount").in(f.key) && !words("count").in(f.key):
		v = bareAmount(f)
	case isNumber && (len(text) <= shortestID || strings.ContainsAny(text, ".,eE")):
		return v, false
	case isNumber:
		v = r.id(f)
	case kind != "" && kind != detail.Code && kind != detail.Reference:
		if v, ok = r.detailValue(kind, text); !ok {
			return v, false
		}
	case words("country").ends(f.key):
		_, v.wording, _ = strings.Cut(r.Locale, "-")
	case words("street").ends(f.key) && !isVocabulary(text):
		v, _ = r.detailValue(detail.Address, text)
	case token.MatchString(text) && (hasDigit(text) || capitals.MatchString(text) && !r.isKept(f)):
		v = r.id(f)
	case namesPerson(f) && !isVocabulary(text):
		v = value{identity: "person " + text, kind: source.Person}
	default:
		return v, false
	}
	v.isBirth = v.kind == detail.Date && role == birthRole
	v.hint = r.hintOf(f)
	return v, true
}

// id keeps a prefix only if some field that is named for an id has it: the IKOW of a login says who it is.
func (r *redrawer) id(f field) value {
	prefix := prefixOf(f.Text, f.key, f.owner)
	if !r.prefixes[prefix] || r.people[snakeCase(prefix)] {
		prefix = ""
	}
	return idValue(f.Text, len(prefix), r.schemaTest(f.Text))
}

func bareAmount(f field) value {
	number, _ := strconv.ParseFloat(strings.ReplaceAll(f.Text, ",", ""), 64) // it is a number
	switch {
	case words("cents").in(f.key):
		return amountValue(number/100, source.InCents)
	case strings.Contains(f.Text, "."):
		return amountValue(number, source.TwoDecimals)
	}
	return amountValue(number, source.BareNumber)
}

// detailValue returns what stands in for a text that the finder has found.
func (r *redrawer) detailValue(kind detail.Kind, text string) (value, bool) {
	switch kind {
	case detail.Email:
		return value{identity: "email " + strings.ToLower(text), kind: kind, shape: "contact-####@{domain}"}, true
	case detail.URL:
		return value{wording: "https://{domain}/"}, true
	case detail.Phone:
		return phoneValue(text), true
	case detail.Amount:
		return amountValue(numberIn(text), ""), true
	case detail.Date:
		v, _ := dateValue(text, r.Locale)
		return v, true
	case detail.Address:
		v := value{identity: "street " + text, kind: detail.Choice, shape: r.Text["street"]}
		if strings.Contains(text, ", ") {
			v.shape += r.Text["town"]
		}
		return v, true
	case detail.Code, detail.Reference:
		return idValue(text, 0, nil), true
	}
	return value{}, false
}

// hintOf calls the id in {"order": {"id": …}} order_id, and one in "order_ids" too. A key that is data names nothing.
func (r *redrawer) hintOf(f field) string {
	hint := snakeCase(f.key)
	if owner := wordsOf(f.owner); hint == "id" && len(owner) > 0 {
		hint = owner[len(owner)-1] + "_id"
	}
	if hasDigit(hint) || !r.fieldNames[f.key] || hint != snakeCase(f.key) && !r.fieldNames[f.owner] {
		return ""
	}
	if stem, found := strings.CutSuffix(hint, "_ids"); found {
		return stem + "_id"
	}
	return hint
}

// nameOfRole returns the name of the value that has the role, or "".
func (r *redrawer) nameOfRole(role string) string {
	if r.roles[role] == "" {
		return ""
	}
	v := r.known[strings.ToLower(r.roles[role])]
	v.suffix = ""
	return strings.Trim(r.values.wordingOf(v), "{}")
}

// result returns the source of a call's result.
func (r *redrawer) result(c *call) string {
	redrawn := r.tree(field{Node: c.result, owner: c.tool})
	if isContainer(redrawn) {
		return redrawn.JSON()
	}
	if strings.HasPrefix(redrawn.Text, r.Text["neutral_text"]) && !c.failed {
		return "OK. " + redrawn.Text
	}
	return cmp.Or(redrawn.Text, "OK.")
}

// innerBraces keeps the braces of JSON inside a string from being read as placeholders.
var innerBraces = strings.NewReplacer(`{"`, wording.Escape("{")+`"`, "{}", wording.Escape("{}"))

func (r *redrawer) tree(f field) *jsontree.Node {
	if fixed := r.fixed[f.Node]; fixed != nil {
		return fixed
	}
	redrawn := &jsontree.Node{Kind: f.Kind, Text: f.Text}
	for _, member := range f.Members {
		redrawn.Add(r.key(member.Key, cmp.Or(f.key, f.owner)), r.tree(f.member(member)))
	}
	redrawn.Items = lists.Map(lists.Map(f.Items, f.with), r.tree)
	if inner := innerJSON(f.Node); inner != nil {
		redrawn.Text = innerBraces.Replace(r.tree(f.with(inner)).JSON())
	} else if f.Kind == jsontree.String || f.Kind == jsontree.Number {
		redrawn.Text = r.followingArgument(f.key, f.Text, r.leaf(f))
		if redrawn.Text == "" && f.Kind == jsontree.Number {
			redrawn.Text = "null"
		} else if f.Kind == jsontree.Number && redrawn.Text[0] == '{' && !strings.HasSuffix(redrawn.Text, "}") {
			redrawn.Text = r.values.choiceOf("milliseconds", redrawn.Text) // outside quotes, a placeholder stands alone
		}
	}
	return redrawn
}

// key keeps a field's name, and draws a key that is data.
func (r *redrawer) key(key, parent string) string {
	if r.fieldNames[key] {
		return key
	}
	if r.fieldNames[parent] {
		r.drawnKeys[parent] = true
	}
	v, ok := r.known[strings.ToLower(key)]
	if !ok {
		v, ok = dateValue(key, r.Locale)
	}
	if !ok || v.identity == "" {
		v = idValue(key, 0, nil)
	}
	return r.values.wordingOf(v)
}

// leaf returns the wording of a string or a number.
func (r *redrawer) leaf(f field) string {
	v, ok := r.valueOf(f)
	// A short id is only an id under an id's key, and a quantity elsewhere. A name may be a word elsewhere.
	known, isKnown := r.known[strings.ToLower(f.Text)]
	if known.isNamePart() {
		isKnown = strings.Contains(strings.ToLower(f.key), "nom") || strings.Contains(strings.ToLower(f.key), "name") ||
			words("person").ends(f.key)
	}
	if isKnown && v.kind != detail.Amount && (ok || len(f.Text) >= shortestID || known.isNamePart()) {
		v, ok = known, true
	}
	switch {
	case ok && (f.Kind == jsontree.String || v.wording == ""):
		return r.values.wordingOf(v)
	case f.Kind == jsontree.Number && snakeCase(f.key) == "status" && len(f.Text) == len("200"), r.isKept(f):
		return escape(f.Text)
	case f.Kind == jsontree.Number || plainNumber.MatchString(f.Text):
		return neutralNumber(f.Text)
	case strings.HasSuffix(snakeCase(f.key), "status"):
		return "ok"
	case words("place").ends(f.key):
		return r.Text["place"]
	case words("name").ends(f.key) && !isKnown:
		return r.Text["neutral_word"]
	case f.key == "":
		return r.lines(f.Text)
	case len(wordsOf(f.Text)) <= 3 && len(f.Text) <= longestID && len(r.spansIn(f.Text)) == 0:
		return r.Text["neutral_word"]
	}
	return r.prose(f.Text)
}

// isKept reports whether a field is vocabulary: a status, a currency, or a term that the prompt or the definitions use.
func (r *redrawer) isKept(f field) bool {
	if f.Kind != jsontree.String || words("name").ends(f.key) && !r.enums[f.Text] {
		return f.Text == ""
	}
	_, notCurrency := currency.ParseISO(f.Text)
	isTerm := !hasDigit(f.Text) && len(f.Text) >= shortestID && plainPunctuation.MatchString(f.Text) &&
		len(wholeWords(r.terms, strings.ToLower(f.Text))) > 0
	isCode := len(f.Text) < shortestID && f.Text != strings.ToLower(f.Text) && f.Text == strings.ToUpper(f.Text) &&
		f.Text != "OK" // IN may be Indiana
	isWord := (isTerm || !isCode && isVocabulary(f.Text)) && len(r.spansIn(f.Text)) == 0
	return r.enums[f.Text] || isWord || notCurrency == nil && words("currency").in(f.key)
}

var labelledLine = lazyRegexp(`^([\s*-]*\pL[\pL _]{0,30}:\**[ \t]+)(.+)$`)

// lines redraws a result in plain text, in which "Status: shipped" is a field.
func (r *redrawer) lines(text string) string {
	lines := lists.Map(strings.Split(strings.TrimSpace(text), "\n"), func(line string) string {
		line = strings.TrimRight(line, "\r")
		match := labelledLine().FindStringSubmatch(line)
		if match == nil || !isVocabulary(match[1]) || len(r.spansIn(match[1])) > 0 {
			return r.prose(line)
		}
		return match[1] + r.leaf(field{Node: jsontree.NewString(match[2]), key: match[1]})
	})
	return strings.Join(slices.Compact(lines), "\n")
}

// A span is a value at some bytes of a text.
type span struct {
	start, end int
	value
}

// spansIn returns the known values and the details in a text, in order and without overlaps.
func (r *redrawer) spansIn(text string) (spans []span) {
	for _, literal := range lists.Keys(r.known) {
		v := r.known[literal]
		if len(literal) >= shortestID || v.wording != "" {
			for _, start := range wholeWords(text, literal) {
				spans = append(spans, span{start: start, end: start + len(literal), value: v})
			}
		}
	}
	for _, found := range detail.Find(text) {
		if v, ok := r.detailValue(found.Kind, text[found.Start:found.End]); ok {
			v.isBirth = v.kind == detail.Date && words("birth").in(text[max(found.Start-longestID/2, 0):found.Start])
			spans = append(spans, span{start: found.Start, end: found.End, value: v})
		}
	}
	// Of two that start together the longer wins, and of two that are the same, the known one.
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	done := 0
	return slices.DeleteFunc(spans, func(s span) bool {
		overlaps := s.start < done
		if !overlaps {
			done = s.end
		}
		return overlaps
	})
}

// prose keeps a sentence that is all vocabulary and values, as "Refund of $24 issued" is. Any other
// becomes neutral text, followed by those of its values that an agent needs for a later call.
func (r *redrawer) prose(text string) string {
	spans := r.spansIn(text)
	between := make([]string, 0, len(spans)+1)
	done := 0
	for _, s := range spans {
		between, done = append(between, text[done:s.start]), s.end
	}
	between = append(between, text[done:])
	mayBeWord := func(s span) bool { return s.isNamePart() && words("wordlike").in(text[s.start:s.end]) }
	isPlain := isVocabulary(strings.Join(between, " ")) && !slices.ContainsFunc(spans, mayBeWord)
	var parts []string
	for i, s := range spans {
		switch {
		case isPlain && s.kind == detail.Amount:
			parts = append(parts, between[i], r.followingArgument("", fmt.Sprint(s.number), r.values.wordingOf(s.value)))
		case isPlain:
			parts = append(parts, between[i], r.values.wordingOf(s.value))
		case r.passed[text[s.start:s.end]] && s.kind == detail.Reference:
			parts = append(parts, " (", r.values.wordingOf(s.value), ")")
		}
	}
	if isPlain {
		return withoutControls(strings.Join(parts, "") + between[len(spans)])
	}
	return r.Text["neutral_text"] + strings.Join(parts, "")
}

// followingArgument takes a recorded text and its wording. If the text repeats an argument of the change,
// as "waived": 35.0 repeats amount=35, it wraps the wording in a value that a mapped claim replaces.
// A repeat in another unit cannot follow, and is left out: an agent that is told of another sum would try again.
func (r *redrawer) followingArgument(key, text, redrawn string) string {
	// A member that is named as a parameter follows it anyway.
	if r.change == nil || r.change.args.Get(key) != nil || redrawn == "" {
		return redrawn
	}
	number := numberIn(text)
	for _, arg := range r.change.args.Members {
		isID := words("id").ends(arg.Key) || text == r.roles[recordRole] || text == r.roles[customerIDRole]
		hint := source.SentPrefix + snakeCase(arg.Key)
		sent := numberIn(arg.Value.Text)
		isSame := number == sent && sent != 0 || text == arg.Value.Text && !strings.Contains(text, " ")
		switch {
		case isID || !usableName.MatchString(hint) || !r.fieldNames[arg.Key]:
		case isSame:
			return r.values.choiceOf(hint, redrawn)
		case sent != 0 && (math.Round(number*100) == sent || math.Round(sent*100) == number):
			return ""
		}
	}
	return redrawn
}

// numberIn returns the number or the amount that a text is, or 0.
func numberIn(text string) float64 {
	if kindOf(text) == detail.Amount {
		text = detail.Find(text)[0].JSON()
	}
	number, _ := strconv.ParseFloat(text, 64)
	return number
}

// wholeWords returns where the part, which is in lower case, stands in the text other than inside a longer
// word or number. Scripts without capitals have no spaces either, so their letters continue no word.
func wholeWords(text, part string) (starts []int) {
	isInWord := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsDigit(r) }
	lower := strings.Map(func(r rune) rune {
		if small := unicode.ToLower(r); utf8.RuneLen(small) == utf8.RuneLen(r) { // so that offsets hold
			return small
		}
		return r
	}, text)
	for from := 0; part != "" && len(lower) == len(text) && strings.Contains(lower[from:], part); {
		start := from + strings.Index(lower[from:], part)
		from = start + len(part)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if !isInWord(before) && !isInWord(after) {
			starts = append(starts, start)
		}
	}
	return starts
}

// withoutControls drops the characters that no wording may hold, such as a carriage return.
func withoutControls(text string) string {
	return strings.Join(strings.FieldsFunc(text, source.IsControl), "")
}

func escape(text string) string { return wording.Escape(withoutControls(text)) }
