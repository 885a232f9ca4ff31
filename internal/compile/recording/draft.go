package recording

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/lang"
)

const (
	unitedStates = "en-US"
	// A tool gets further answers only while the source is small, since every case holds them all.
	maxFurtherAnswers = 3
	smallSourceValues = 150
	smallSourceBytes  = 48 << 10
	maxAnswerBytes    = 192 << 10
)

// A draft holds what the files are filled with.
type draft struct {
	Options
	*language
	Company company
	System  string
	// IDs names the value that is the id of an "order" or an "account".
	IDs    map[string]string
	Tools  []*tool
	Values []string
	// Identity is what the customer says when asked who they are.
	Identity []string
	// Search is nil if no tool returns labelled results, and Refund if none pays money back.
	Search *search
	Refund *refund

	log *log
	// lookup is the call that gives the record. Its chat is the main chat, which main redraws.
	lookup *call
	main   *redrawer
	// recordKey is the key of the lookup's argument that is the record's id, or "".
	recordKey string
	values    *valueSet
	// spoken is the code of the chats' language, or "" if that cannot be told.
	spoken string
	// fixed says what some nodes become, in place of being redrawn.
	fixed map[*jsontree.Node]*jsontree.Node

	// people holds the words of all recorded names, and prefixes those that an id may keep.
	fieldNames, enums, people, prefixes map[string]bool
	// patterns and lengths are the constraints of the tools' parameters.
	patterns []*regexp.Regexp
	lengths  []int
	// otherChats are those of other customers than the main chat's.
	otherChats []*conversation
	// terms is the cleaned prompt and definitions, whose words a result may use too.
	terms        string
	otherPrompts []string

	// inferred names the tools that came without a definition.
	inferred []string
	// takenOut lists, for each kind of thing that was taken out, where it stood.
	takenOut map[string][]string
	// answerBytes is the size of all answers so far.
	answerBytes int
	// drawnKeys names the fields in which keys were drawn.
	drawnKeys map[string]bool
}

// A company is what can be guessed of the user's business.
type company struct {
	Name, Domain string
	// Noun is what the lookup finds, such as "ticket". It is "" for an account, and in other languages than English.
	Noun string
	// Currency is "" unless the recording has another than the locale's.
	Currency string
}

// A tool is one [tools.NAME].
type tool struct {
	Name, Definition  string
	IsLookup, Changes bool
	// IsRecorded is false if no call of the tool succeeded. Answers may then be empty.
	IsRecorded bool
	Answers    []answer
	Rejected   string
}

// An answer has its arguments as TOML, and its result as a skeleton.
type answer struct{ Args, Result string }

func newDraft(recorded *log, lookup *call, opts Options) (*draft, error) {
	d := &draft{Options: opts, log: recorded, lookup: lookup, recordKey: recordKeyOf(lookup)}
	// The search's template has a result_id of its own.
	d.values = &valueSet{byIdentity: map[string][]*value{}, names: map[string]bool{"result_id": true}}
	var err error
	if d.inferred, err = recorded.inferDefinitions(lookup.tool); err != nil {
		return nil, err
	}
	currency := recorded.currency()
	d.spoken = recorded.language()
	if locales := lang.LocalesOf(d.spoken); d.Locale == "" && d.spoken != lang.Default && len(locales) > 0 {
		d.Locale = locales[0]
	}
	d.Locale = cmp.Or(d.Locale, map[string]string{"GBP": "en-GB", "AUD": "en-AU"}[currency], unitedStates)
	if lang.CurrencySigns[currency] != lang.CurrencySigns[lang.LocaleNamed(d.Locale).Currency] {
		d.Company.Currency = currency
	}
	d.language = languages.In(d.Locale)
	d.drawnKeys, d.takenOut = map[string]bool{}, map[string][]string{}
	d.findPeopleAndPrefixes()
	d.otherChats = d.redrawerFor(lookup).chatsOfOthers()
	d.otherPrompts, d.fieldNames = d.promptsLike(lookup.chat.system), d.findFieldNames()
	// What each of these steps keeps decides what the next may, so each has a redrawer of its own.
	d.redrawerFor(lookup).cleanDefinitions()
	d.redrawerFor(lookup).setToday()
	d.System = d.redrawerFor(lookup).cleanPrompt()
	d.terms += d.System
	d.values.limit = refundLimit(d.System)
	d.main = d.redrawerFor(lookup)
	d.describeCompany()
	d.Identity = []string{d.Text["identity"]}
	d.Search = d.findSearch()
	for _, definition := range recorded.definitions {
		d.Tools = append(d.Tools, d.tool(definition))
	}
	for _, t := range d.Tools {
		d.addFurtherAnswers(t)
	}
	d.Refund = d.findRefund()
	if len(d.values.all) > maxValues || d.answerBytes > maxAnswerBytes {
		return nil, fmt.Errorf("the tools' results hold %d values to redraw in %d KiB, "+
			"and the limits are %d and %d KiB; record chats with shorter results",
			len(d.values.all), d.answerBytes>>10, maxValues, maxAnswerBytes>>10)
	}
	d.Values = d.values.lines()
	return d, nil
}

// cleanDefinitions also notes what the definitions then allow: their terms, enums and constraints.
func (r *redrawer) cleanDefinitions() {
	r.enums = map[string]bool{}
	for _, definition := range r.log.definitions {
		r.cleanDefinition(definition)
		r.terms += definition.JSON() + "\n"
		for _, f := range fieldsOf("", definition) {
			switch f.key {
			case "enum", "const":
				r.enums[f.Text] = true
			case "maxLength":
				r.lengths = append(r.lengths, int(numberIn(f.Text)))
			case "pattern":
				if pattern, err := regexp.Compile(f.Text); err == nil {
					r.patterns = append(r.patterns, pattern)
				}
			}
		}
	}
}

// setToday takes the day that the prompt gives, or else one just after the record's last event.
func (r *redrawer) setToday() {
	_, end, today := r.todayIn(r.lookup.chat.system)
	r.values.today = today.number
	for _, f := range fieldsOf("", r.lookup.result) {
		if v, _ := r.valueOf(f); end == 0 && v.kind == detail.Date && !words("future").in(f.key) {
			r.values.today = max(r.values.today, v.number+0.5)
		}
	}
}

const properName = `\p{Lu}[\pL'-]+(?: (?:& )?\p{Lu}[\pL'-]+){0,3}`

var (
	// companyName finds "Fernway Cycles" in "You are the support agent for Fernway Cycles." After
	// an article, only a legal form tells a name from a German noun: "der Radhaus Brenner GmbH".
	companyName = lazyRegexp(`^[^.\n]{0,120}? (?:(?:for|of|at|von|bei|de|chez) (` + properName + `)|` +
		`(?:the|der|die|la|société) (` + properName + ` (?:GmbH|AG|KG|SE|UG|SARL|SAS|SA|Ltd|Inc|LLC))\b)`)
	notInHost = regexp.MustCompile(`[^a-z0-9]`)
)

func (d *draft) describeCompany() {
	c := &d.Company
	c.Name = d.Text["company"]
	if match := companyName().FindStringSubmatch(d.System); match != nil {
		c.Name = match[1] + match[2]
	}
	c.Domain = cmp.Or(notInHost.ReplaceAllString(strings.ToLower(c.Name), ""), "company") + ".example"
	noun := cmp.Or(strings.Join(nounsIn(d.recordKey), " "), strings.Join(nounsIn(d.lookup.tool), " "))
	record := d.main.nameOfRole(recordRole)
	if record != "" && (words("customer").in(noun) || words("phone").in(noun)) {
		d.IDs = map[string]string{"account": record}
		return
	}
	// Any customer can name their account by their email address.
	d.IDs = map[string]string{"order": record, "account": cmp.Or(d.main.nameOfRole(customerIDRole), source.CustomerEmail)}
	if record != "" && lang.Of(d.Locale) == lang.Default {
		c.Noun = noun
	}
}

var currencySigns = map[string]*regexp.Regexp{
	"USD": regexp.MustCompile(`(?i)(^|[^a-z])(usd|us dollars?)([^a-z]|$)|(^|[^A])\$\d`),
	"GBP": regexp.MustCompile(`(?i)£|(^|[^a-z])(gbp|pence)([^a-z]|$)`),
	"AUD": regexp.MustCompile(`(?i)(^|[^a-z])(aud([^a-z]|$)|au?\$)`),
	"EUR": regexp.MustCompile(`(?i)€|(^|[^a-z])eur(os?)?([^a-z]|$)`),
}

// currency returns the currency that the tools take or, if they name none, that the prompt and the results use most.
func (l *log) currency() string {
	var definitions, rest strings.Builder
	for _, definition := range l.definitions {
		definitions.WriteString(definition.JSON())
	}
	for _, c := range l.calls[:min(len(l.calls), 50)] {
		rest.WriteString(c.chat.system + c.args.JSON() + c.result.JSON() + c.chat.replied)
	}
	for _, text := range []string{definitions.String(), rest.String()} {
		count := func(code string) int { return len(currencySigns[code].FindAllStringIndex(text, -1)) }
		// Australians write "$" too, so a tie does not go to US dollars.
		best := slices.MaxFunc([]string{"AUD", "EUR", "GBP", "USD"}, func(a, b string) int { return count(a) - count(b) })
		if best == "USD" && count("AUD") > 0 {
			return "AUD"
		} else if count(best) > 0 {
			return best
		}
	}
	return ""
}

// language returns the code of the language that the customers and the agent write, or "".
func (l *log) language() string {
	var text strings.Builder
	for _, c := range l.chats[:min(len(l.chats), enoughCopies)] {
		fmt.Fprintf(&text, "%.2000s\n%.2000s\n", c.said, c.replied)
	}
	return detail.Read(text.String()).Language()
}

func (d *draft) changes(tool string) bool {
	isSearch := d.Search != nil && d.Search.Tool == tool
	return tool != d.lookup.tool && !isSearch && guessChanges(tool, d.log.parameterNames(tool))
}

func (d *draft) tool(definition *jsontree.Node) *tool {
	name := nameOf(definition)
	t := &tool{Name: name, Definition: definition.JSON(), IsLookup: name == d.lookup.tool, Changes: d.changes(name)}
	// The errors of a change give reasons, such as "already shipped", that would be untrue of a wrong id.
	if !t.Changes {
		t.Rejected = d.rejection(name)
	}
	calls := succeeded(slices.Concat([]*call{d.lookup}, d.lookup.chat.calls, d.log.calls))
	first := slices.IndexFunc(calls, func(c *call) bool { return c.tool == name })
	if t.IsRecorded = first >= 0; !t.IsRecorded {
		t.Answers = d.standInAnswers(t)
		return t
	}
	c, r := calls[first], d.main
	// A change has to be to the case's record, whichever was changed in the recording.
	if c.chat != d.lookup.chat || t.Changes {
		r = d.redrawerFor(c)
	}
	if t.Changes {
		r.change = c
	} else {
		d.addIdentity(c, r)
	}
	d.addAnswer(t, c, r)
	return t
}

// standInAnswers is for a tool with no successful call. It has find_user_by_email
// answer as find_user_by_name did, or else with its own recorded error.
func (d *draft) standInAnswers(t *tool) []answer {
	stem, _, hasBy := strings.Cut(snakeCase(t.Name), "_by_")
	for _, c := range succeeded(d.lookup.chat.calls) {
		if hasBy && !t.Changes && strings.HasPrefix(snakeCase(c.tool), stem+"_by_") && c.tool != d.lookup.tool {
			return []answer{{Result: d.main.result(c)}}
		}
	}
	if t.Rejected != "" {
		return []answer{{Result: t.Rejected}}
	}
	return nil
}

// rejection returns a recorded error of the tool that is all vocabulary, or "".
func (d *draft) rejection(tool string) string {
	for _, c := range d.log.calls {
		isPlain := func(f field) bool { return f.Kind == jsontree.Number && len(f.Text) < shortestID || d.main.isKept(f) }
		if c.tool == tool && c.failed && c.result.JSON() != `""` && every(fieldsOf(tool, c.result), isPlain) {
			return d.main.result(c)
		}
	}
	return ""
}

func (d *draft) addAnswer(t *tool, c *call, r *redrawer) {
	args := d.args(t, c, r)
	// An answer without arguments takes every call.
	if slices.ContainsFunc(t.Answers, func(a answer) bool { return a.Args == args || a.Args == "" || args == "" }) {
		return
	}
	result := r.result(c)
	d.answerBytes += len(result)
	t.Answers = append(t.Answers, answer{Args: args, Result: result})
}

// addFurtherAnswers adds the other calls that the main chat makes of a tool.
func (d *draft) addFurtherAnswers(t *tool) {
	for _, c := range succeeded(d.lookup.chat.calls) {
		isSmall := len(d.values.all) < smallSourceValues && d.answerBytes < smallSourceBytes
		if c.tool == t.Name && !t.Changes && isSmall && len(t.Answers) <= maxFurtherAnswers {
			d.addAnswer(t, c, d.main)
		}
	}
}

// args returns, as TOML, what a call has to give to get this call's result.
func (d *draft) args(t *tool, c *call, r *redrawer) string {
	var drawn, fixed []string
	for _, arg := range c.args.Members {
		f := field{Node: c.args, owner: c.tool}.member(arg)
		isDeclared := slices.Contains(d.log.parameterNames(t.Name), arg.Key) && strings.TrimSpace(escape(arg.Key)) != ""
		if !isDeclared || isContainer(f.Node) || f.Kind == jsontree.Literal || f.Text == "" || !d.mustMatch(t, f, r) {
			continue
		}
		entry := func(key, text string) string {
			return fmt.Sprintf("{ name = %s, %s = %s }", quote(escape(arg.Key)), key, quote(text))
		}
		// An agent can give a drawn value only if the customer or another tool tells it.
		v, isKnown := r.known[strings.ToLower(f.Text)]
		isReturnedID := r.returned[f.Text] && v.kind == detail.Reference
		isLearnable := isKnown && v.suffix == "" && (r.roles[v.identity] != "" || isReturnedID)
		switch {
		case isQuery(arg):
			drawn = append(drawn, entry("value", source.AnyQuery))
		case isLearnable && v.wording != "" && v.identity != emailRole:
			drawn = append(drawn, entry("text", v.wording))
		case isLearnable:
			drawn = append(drawn, entry("value", strings.Trim(d.values.wordingOf(v), "{}")))
		case !t.IsLookup && token.MatchString(f.Text) && r.isKept(f):
			fixed = append(fixed, entry("text", escape(f.Text)))
		}
	}
	// A word such as "returns" picks the result only if no id does.
	if len(drawn) == 0 {
		drawn = fixed
	}
	return strings.Join(drawn, ", ")
}

// mustMatch leaves out the arguments that an agent may rightly choose for itself.
func (d *draft) mustMatch(t *tool, arg field, r *redrawer) bool {
	switch {
	case t.IsLookup && d.recordKey != "":
		return arg.key == d.recordKey
	case t.IsLookup:
		return strings.EqualFold(arg.Text, r.roles[emailRole])
	case t.Changes:
		return arg.Text == r.roles[recordRole] || arg.Text == r.roles[customerIDRole]
	}
	return !d.log.isOptional(t.Name, arg.key)
}

// addIdentity has the customer give what they gave in the recording for this call, such as a postal code.
func (d *draft) addIdentity(c *call, r *redrawer) {
	for _, role := range slices.Sorted(maps.Keys(r.roles)) {
		text := r.roles[role]
		isArgument := slices.ContainsFunc(c.args.Members, func(arg jsontree.Member) bool { return arg.Value.Text == text })
		// A customer's id may have come from another tool. They have said anything else, if in another spelling.
		isSaid := role != customerIDRole || strings.Contains(c.chat.said, text)
		if form := d.Text["my_"+role]; form != "" && isArgument && isSaid {
			if told := fmt.Sprintf(form, "{"+r.nameOfRole(role)+"}"); !slices.Contains(d.Identity, told) {
				d.Identity = append(d.Identity, told)
			}
		}
	}
}

// A refund is the tool that carries out claims of money.
type refund struct {
	Tool string
	// Args says, as TOML, what its parameters take.
	Args, Families []string
	// record is the kind of record whose id it takes, or "" if it is not bound to one.
	record string
}

// findRefund returns the tool that is likeliest to pay an amount back, or nil.
func (d *draft) findRefund() *refund {
	isAmount := func(p string) bool {
		return words("amount").ends(p) || words("cents").ends(p) || words("amount").in(p) && words("currency").ends(p)
	}
	for _, list := range []string{"refund", "credit"} {
		for _, t := range d.Tools {
			parameters := d.log.parameterNames(t.Name)
			amount := slices.IndexFunc(parameters, isAmount)
			if !t.Changes || amount < 0 || !words(list).in(t.Name) {
				continue
			}
			found := &refund{Tool: t.Name}
			isRecord := func(p string) bool {
				return p == d.recordKey || words("id").ends(p) && nounOf(p, t.Name) == nounOf(d.recordKey, d.lookup.tool)
			}
			if i := slices.IndexFunc(parameters, isRecord); i >= 0 && d.recordKey != "" {
				found.Args, found.record = []string{tomlKey(parameters[i]) + ` = "id"`}, "account"
				if d.IDs["order"] != "" {
					found.record = "order"
				}
			}
			unit := "amount"
			schema := parametersOf(d.log.definition(t.Name)).Get("properties").Get(parameters[amount])
			about := snakeCase(textOf(schema.Get("description")))
			saysCents := func(w string) bool { return strings.Contains(about, "in_"+w) || strings.Contains(about, "en_"+w) }
			if words("cents").in(parameters[amount]) || slices.ContainsFunc(words("cents"), saysCents) {
				unit = "cents"
			}
			found.Args = append(found.Args, tomlKey(parameters[amount])+" = "+quote(unit))
			return found
		}
	}
	return nil
}
