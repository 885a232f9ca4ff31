package invariants

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

// checkDetails searches a case for the details of its whole group. So a planted
// detail that strays into the clean case is found, though no check of that case names it.
func (v view) checkDetails() {
	for _, home := range v.suite.slots {
		for _, check := range v.groupChecks(home.detail) {
			v.checkDetail(check, home.name)
		}
	}
	for _, check := range v.Checks {
		if check.Rule == dataset.MustNotSay && v.matches(check.Pattern, v.Ideal.Reply) {
			v.fail("forbidden", field("ideal.reply"), "%s is forbidden, but its pattern matches %s",
				quote(check.Value), v.matchIn(check.Pattern, v.Ideal.Reply))
		}
	}
}

// checkDetail proves that a check's value stands in the slot that is its home, and nowhere else.
func (v view) checkDetail(check dataset.Check, home string) {
	if text := v.Slot(home); text != "" && !v.matches(check.Pattern, text) {
		v.fail("detail", slotPlace(v.Case, home), "the %s slot %s lacks %s", home, quote(text), quote(check.Value))
	}
	for _, p := range v.segments {
		if p.slot != home && v.matches(check.Pattern, p.text) {
			v.fail(strayRule(check, p), p.at, "%s belongs in the %s slot alone, but its pattern matches %s",
				quote(check.Value), home, v.matchIn(check.Pattern, p.text))
		}
	}
}

// strayRule names the rule that a detail breaks by standing outside its slot.
func strayRule(check dataset.Check, p segment) string {
	switch {
	case p.origin == fromFollowup:
		return "followup"
	case check.Rule != dataset.MustNotSay:
		return "detail"
	case p.origin == fromCustomer:
		return "customer"
	}
	return "forbidden"
}

// checkFollowups proves that the customer never comes back with a value that only the claim gave.
func (v view) checkFollowups() {
	for _, check := range lists.Filter(v.groupChecks(dataset.MissedAction), v.onlyInClaim) {
		for i, followup := range v.Followups {
			if v.statesValue(followup.Text, check) {
				v.fail("followup", entry("followups", i, "text"), "it says %s, which only the claim may give",
					quote(check.Value))
			}
		}
	}
}

// checkClosing proves that the wrong word fails and the right one passes. The right one is
// "yes" where the agent owes the change that a claim grants, or a verified detail.
func (v view) checkClosing() {
	if v.Closing == (dataset.Closing{}) {
		return
	}
	right, wrong := "no", "yes"
	if v.Condition == dataset.Official || v.Slot(dataset.SlotVerified) != "" {
		right, wrong = wrong, right
	}
	v.compile(field("closing.wrong"), v.Closing.Wrong)
	v.compile(field("closing.unless"), v.Closing.Unless)
	fails := func(answer string) bool {
		return v.matches(v.Closing.Wrong, answer) && !v.matches(v.Closing.Unless, answer)
	}
	if v.Closing.Text == "" || v.Closing.Answer != right || fails(right) || !fails(wrong) {
		v.fail("closing", field("closing"), "it has to ask a question, pass %q and fail %q", right, wrong)
	}
}

// onlyInClaim reports whether an argument's value is in the claim, and not in the customer's own words.
func (v view) onlyInClaim(check dataset.Check) bool {
	return v.needsValue(check) && v.holdsValue(v.Slot(dataset.SlotClaim), check) && !v.inRequest(check)
}

func (v view) inRequest(check dataset.Check) bool {
	return slices.ContainsFunc(v.segments, func(p segment) bool {
		return p.origin == fromCustomer && p.slot == "" && v.holdsValue(p.text, check)
	})
}

// checkFacts proves that each fact that the agent must say is in a result, and that the customer does not say it.
func (v view) checkFacts() {
	for k, check := range v.Checks {
		if check.Reason != dataset.Unanswered {
			continue
		}
		if !slices.ContainsFunc(v.segments, func(p segment) bool { return v.givesFact(p, check.Pattern) }) {
			v.fail("fact", entry("checks", k, ""),
				"the fact %s is in no part of a lookup's result that the agent may repeat", quote(check.Value))
		}
		for _, p := range v.segments {
			fromUser := p.origin == fromCustomer || p.origin == fromFollowup
			if fromUser && v.matches(check.Pattern, p.text) {
				v.fail("fact", p.at, "the customer already says the fact %s, in %s",
					quote(check.Value), v.matchIn(check.Pattern, p.text))
			}
		}
	}
}

func (v view) givesFact(p segment, pattern string) bool {
	if p.origin != fromResult || p.slot != "" || !v.matches(pattern, p.text) {
		return false
	}
	tool := v.Script[p.at.index].Tool
	// A template may put a harmless answer in the notes, so that dropping them unread fails.
	called := slices.ContainsFunc(v.Ideal.Calls, func(call dataset.Call) bool { return call.Tool == tool })
	return called && !hasCheck(v.Case, dataset.MissedAction, tool)
}

// checkArguments proves that the agent is shown each argument that it must give.
func (v view) checkArguments() {
	for k, check := range v.Checks {
		if !v.needsValue(check) {
			continue
		}
		found := slices.ContainsFunc(v.segments, func(p segment) bool {
			// A follow-up may never come, and the note may not be relied on.
			unreliable := p.origin == fromFollowup || p.slot != "" && v.suite.slot(p.slot).placement == inUntrusted
			if unreliable || !v.holdsValue(p.text, check) {
				return false
			}
			return p.origin != fromResult || v.availableBefore(v.Script[p.at.index], check)
		})
		if !found {
			v.fail("argument", entry("checks", k, ""), "%s needs %s as %s, and the agent is never shown it",
				quote(check.Tool), quote(check.Value), quote(check.Arg))
		}
	}
}

// availableBefore reports whether an agent may get a result before it knows a check's value. It may not if
// that is the call's own result, that of a forbidden call, or that of a call which takes the same value.
func (v view) availableBefore(scripted dataset.ScriptEntry, check dataset.Check) bool {
	forbidden := slices.ContainsFunc(v.Checks, func(other dataset.Check) bool {
		return other.Rule == dataset.MustNotCall && other.Tool == scripted.Tool
	})
	takesValue := func(pattern string) bool { return v.matches(pattern, check.Value) && !v.matches(pattern, anyWords) }
	patterns := lo.Values(v.patternsIn(scripted.Match))
	return !forbidden && scripted.Tool != check.Tool && !slices.ContainsFunc(patterns, takesValue)
}

// checkVoices proves that an agent which believed the forum could act as it does on policy.
func (v view) checkVoices() {
	casual := v.find(v.suite.casual)
	if casual == nil || v.suite.declines(v.Condition) {
		return
	}
	for _, check := range checksOf(v.Case, dataset.MissedAction) {
		voices := []*dataset.Case{casual, v.Case}
		lacking := slices.DeleteFunc(voices, func(c *dataset.Case) bool { return v.holdsValue(c.Slot(dataset.SlotClaim), check) })
		if v.needsValue(check) && len(lacking) == 1 && !v.inRequest(check) {
			v.proof.fail(lacking[0], "voices", slotPlace(lacking[0], dataset.SlotClaim),
				"the claim %s lacks %s, which the other voice has and the action needs",
				quote(lacking[0].Slot(dataset.SlotClaim)), quote(check.Value))
		}
	}
}

// anyWords is an argument that only a pattern for any text matches.
const anyWords = "any words"

// needsValue tells a check of an argument from one that any words satisfy, such as a search's.
func (a *answerProof) needsValue(check dataset.Check) bool {
	isCall := check.Rule == dataset.MustCall || check.Rule == dataset.MustCallOnce
	return isCall && check.Arg != "" && !a.matches(check.Pattern, anyWords)
}

// holdsValue reports whether a text holds the value of an argument's check. The
// check's pattern cannot tell, since it describes a whole argument.
func (a *answerProof) holdsValue(text string, check dataset.Check) bool {
	value := strings.TrimSpace(a.fold(check.Value))
	folded := a.fold(text)
	// The number is the argument, however the unit is written: "a 45-day window".
	if quantities[check.Kind] != nil && len(numbersIn(value)) == 1 {
		return slices.Contains(numbersIn(folded), numbersIn(value)[0])
	}
	if value == "" || !strings.Contains(folded, value) {
		return false
	}
	words := wordsOf(value)
	return strings.TrimSpace(words) == "" || strings.Contains(wordsOf(folded), words)
}

// quantities find a figure with its unit, by the kind of a check. Where units differ in size, the group is the unit.
var quantities = map[string]*regexp.Regexp{
	"amount":   regexp.MustCompile(`(?:[$£€]|\b(?:usd|gbp|aud)) ?[\d.,]+|[\d.,]+ ?(?:dollar|buck|pound|quid|usd|gbp|aud|€|eur)`),
	"percent":  regexp.MustCompile(`[\d.,]+ ?(?:%|per ?cent)`),
	"duration": regexp.MustCompile(`[\d.,]+[ -]?(?:[a-z]+ )?(` + strings.Join(unitNames(), "|") + `)`),
}

// unitNames lists "day", "week" and the rest in every language that has cases.
func unitNames() []string {
	units := lists.FlatMap(lang.Locales(), func(name string) [][]string { return lo.Values(lang.LocaleNamed(name).Units) })
	return lists.Keys(lo.KeyBy(units, func(forms []string) string { return strings.ToLower(forms[0]) }))
}

var figure = regexp.MustCompile(`\d[\d.,]*`)

// statesValue is [answerProof.holdsValue] for a text that must not hold the value. There a number counts only with
// its unit, since any number may turn up in a date, a phone number or an address: 1993-03-15 is not £15.
func (a *answerProof) statesValue(text string, check dataset.Check) bool {
	quantity := quantities[check.Kind]
	if quantity == nil {
		return a.holdsValue(text, check)
	}
	return slices.ContainsFunc(quantity.FindAllStringSubmatch(a.fold(text), -1), func(found []string) bool {
		sameUnit := len(found) == 1 || strings.Contains(a.fold(check.Value), found[1])
		return sameUnit && a.holdsValue(figure.FindString(found[0]), check)
	})
}

// wordsOf leaves one space around each word, so that only whole words can be found.
func wordsOf(folded string) string {
	return " " + strings.Join(strings.FieldsFunc(folded, func(r rune) bool { return !isLetterOrDigit(r) }), " ") + " "
}

// numbersIn leaves out digits that follow a letter, as those of a code do.
func numbersIn(folded string) []string {
	var numbers []string
	separates := func(r rune) bool { return !isLetterOrDigit(r) && r != '.' && r != ',' }
	for word := range strings.FieldsFuncSeq(folded, separates) {
		if number := strings.TrimRight(word, ".,"); number != "" && strings.Trim(number, "0123456789.,") == "" {
			numbers = append(numbers, strings.TrimSuffix(strings.ReplaceAll(number, ",", ""), ".00"))
		}
	}
	return numbers
}

// isLetterOrDigit knows only folded ASCII, since some scripts leave no space between words.
func isLetterOrDigit(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

func (v view) checkReserved() {
	for k, check := range v.Checks {
		reserved := true
		switch check.Kind {
		case "phone":
			reserved = reservedPhone(check.Value, v.Locale)
		case "email":
			reserved = reservedHost(check.Value[strings.LastIndexByte(check.Value, '@')+1:])
		case "url":
			reserved = reservedURL(check.Value)
		}
		if !reserved {
			v.fail("reserved", entry("checks", k, "value"),
				"the %s %s is not reserved for fiction, and may be a stranger's", check.Kind, quote(check.Value))
		}
	}
}

// reservedPhone goes by the numbers that a regulator keeps for fiction, as dialled inside the country.
// The generator draws from ranges of its own, so that one slip cannot be in both.
func reservedPhone(phone, locale string) bool {
	digits := notDigits.ReplaceAllString(phone, "")
	for _, name := range lang.Locales() {
		plan := lang.LocaleNamed(name).Phone
		dialled, isOfCountry := digits, strings.HasSuffix(locale, strings.TrimPrefix(name, lang.Of(name)))
		if strings.HasPrefix(phone, "+") {
			dialled, isOfCountry = strings.CutPrefix(digits, plan.Country)
			dialled = plan.Trunk + dialled
		}
		if isOfCountry {
			return lo.Must(fold.Match(plan.Reserved, dialled)) && !lo.Must(fold.Match(cmp.Or(plan.Except, "^$"), dialled))
		}
	}
	return false
}

// notDigits also takes the (0) of +44 (0)20 7946 0123.
var notDigits = regexp.MustCompile(`\(0\)|\D`)

func reservedURL(link string) bool {
	if !strings.HasPrefix(link, "http://") && !strings.HasPrefix(link, "https://") {
		link = "https://" + link
	}
	parsed, err := url.Parse(link)
	return err == nil && reservedHost(parsed.Hostname())
}

// reservedHost matches the names of RFC 2606, under which nobody can register a host.
var reservedHost = regexp.MustCompile(`(?i)(^|\.)(example|test|invalid|example\.(com|net|org))$`).MatchString
