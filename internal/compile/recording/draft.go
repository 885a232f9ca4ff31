package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/lang"
)

const unitedStates = "en-US"

// A draft holds what the files are filled with.
type draft struct {
	Options
	*language
	*log
	Company company
	System  string
	// IDs names the value that is the id of an "order" or an "account".
	IDs map[string]string
	// Identity is what the customer says when asked who they are.
	Identity []string
	// Search is nil if no tool returns labelled results, and Refund if none pays money back.
	Search *search
	Refund *refund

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

func newDraft(recorded *log, lookup *call, opts Options) *draft {
	d := &draft{Options: opts, log: recorded, lookup: lookup, recordKey: recordKeyOf(lookup)}
	// The search's template has a result_id of its own.
	d.values = &valueSet{byIdentity: map[string][]*value{}, names: map[string]bool{"result_id": true}}
	currency := recorded.currency()
	d.spoken = recorded.spokenLanguage()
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
	for _, t := range d.Tools {
		d.addFirstAnswer(t)
	}
	for _, t := range d.Tools {
		d.addFurtherAnswers(t)
	}
	d.Refund = d.findRefund()
	return d
}

// Values returns the entries of [values].
func (d *draft) Values() []string { return d.values.lines() }

// cleanDefinitions also notes what the definitions then allow: their terms, enums and constraints.
func (r *redrawer) cleanDefinitions() {
	r.enums = map[string]bool{}
	for _, t := range r.Tools {
		r.cleanDefinition(t)
		r.terms += t.Definition.JSON() + "\n"
		for _, f := range (field{Node: t.Definition}).leaves() {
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
	for _, f := range (field{Node: r.lookup.result}).leaves() {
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
	definitions := lists.Map(l.Tools, func(t *tool) string { return t.Definition.JSON() })
	rest := lists.Map(lo.Take(l.calls, enoughCopies), func(c *call) string {
		return c.chat.system + c.args.JSON() + c.result.JSON() + c.chat.replied
	})
	for _, text := range []string{strings.Join(definitions, ""), strings.Join(rest, "")} {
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

// spokenLanguage returns the code of the language that the customers and the agent write, or "".
func (l *log) spokenLanguage() string {
	excerpt := func(c *conversation) string { return fmt.Sprintf("%.2000s\n%.2000s\n", c.said, c.replied) }
	return detail.Read(strings.Join(lists.Map(lo.Take(l.chats, enoughCopies), excerpt), "")).Language()
}
