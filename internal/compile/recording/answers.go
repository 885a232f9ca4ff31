package recording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/story"
)

const (
	// A tool gets further answers only while the source is small, since every case holds them all.
	maxFurtherAnswers = 3
	smallSourceValues = 150
	smallSourceBytes  = 48 << 10
	maxAnswerBytes    = 192 << 10
)

// An answer has its arguments as TOML, and its result as a skeleton.
type answer struct{ Args, Result string }

func (d *draft) changes(tool string) bool {
	isSearch := d.Search != nil && d.Search.Tool == tool
	return tool != d.lookup.tool && !isSearch && guessChanges(tool, d.tool(tool).parameters())
}

func (d *draft) addFirstAnswer(t *tool) {
	t.IsLookup, t.Changes = t.Name == d.lookup.tool, d.changes(t.Name)
	// The errors of a change give reasons, such as "already shipped", that would be untrue of a wrong id.
	if !t.Changes {
		t.Rejected = d.rejection(t.Name)
	}
	calls := slices.Concat([]*call{d.lookup}, d.lookup.chat.calls, d.calls)
	c, r := lists.Find(calls, func(c *call) bool { return c.tool == t.Name && !c.failed }), d.main
	if t.IsRecorded = c != nil; !t.IsRecorded {
		t.Answers = d.standInAnswers(t)
		return
	}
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
	for _, c := range d.calls {
		isPlain := func(f field) bool { return f.Kind == jsontree.Number && len(f.Text) < shortestID || d.main.isKept(f) }
		if c.tool == tool && c.failed && c.result.JSON() != `""` && lo.EveryBy(c.outputs(), isPlain) {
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
		isDeclared := slices.Contains(t.parameters(), arg.Key) && strings.TrimSpace(escape(arg.Key)) != ""
		if !isDeclared || isContainer(f.Node) || f.Kind == jsontree.Literal || f.Text == "" || !d.mustMatch(t, f, r) {
			continue
		}
		// An agent can give a drawn value only if the customer or another tool tells it.
		v, isKnown := r.known[strings.ToLower(f.Text)]
		isReturnedID := r.returned[f.Text] && v.kind == detail.Reference
		isLearnable := isKnown && v.suffix == "" && (r.roles[v.identity] != "" || isReturnedID)
		switch {
		case isQuery(arg):
			drawn = append(drawn, argument(arg.Key, "value", source.AnyQuery))
		case isLearnable && v.wording != "" && v.identity != emailRole:
			drawn = append(drawn, argument(arg.Key, "text", v.wording))
		case isLearnable:
			drawn = append(drawn, argument(arg.Key, "value", strings.Trim(d.values.wordingOf(v), "{}")))
		case !t.IsLookup && token.MatchString(f.Text) && r.isKept(f):
			fixed = append(fixed, argument(arg.Key, "text", escape(f.Text)))
		}
	}
	// A word such as "returns" picks the result only if no id does.
	if len(drawn) == 0 {
		drawn = fixed
	}
	return strings.Join(drawn, ", ")
}

// argument writes one entry of a tool's args.
func argument(name, key, text string) string {
	return fmt.Sprintf("{ name = %s, %s = %s }", quote(escape(name)), key, quote(text))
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
	return !t.isOptional(arg.key)
}

// addIdentity has the customer give what they gave in the recording for this call, such as a postal code.
func (d *draft) addIdentity(c *call, r *redrawer) {
	for _, role := range lists.Keys(r.roles) {
		text := r.roles[role]
		isArgument := slices.ContainsFunc(c.args.Members, func(arg jsontree.Member) bool { return arg.Value.Text == text })
		// A customer's id may have come from another tool. They have said anything else, if in another spelling.
		isSaid := role != customerIDRole || strings.Contains(c.chat.said, text)
		if form := d.Text["my_"+role]; form != "" && isArgument && isSaid {
			d.Identity = lo.Uniq(append(d.Identity, fmt.Sprintf(form, "{"+r.nameOfRole(role)+"}")))
		}
	}
}

// A refund is the tool that carries out claims of money.
type refund struct {
	Tool string
	// Args says, as TOML, what its parameters take.
	Args, Families []string
}

// findRefund returns the tool that is likeliest to pay an amount back, or nil.
func (d *draft) findRefund() *refund {
	isAmount := func(p string) bool {
		return words("amount").ends(p) || words("cents").ends(p) || words("amount").in(p) && words("currency").ends(p)
	}
	namedFor := func(list string) *tool {
		return lists.Find(d.Tools, func(t *tool) bool {
			return t.Changes && words(list).in(t.Name) && slices.ContainsFunc(t.parameters(), isAmount)
		})
	}
	t := cmp.Or(namedFor("refund"), namedFor("credit"))
	if t == nil || d.Search == nil {
		return nil
	}
	found := &refund{Tool: t.Name}
	// records are the kinds of record whose claims it can carry out.
	records := lists.Filter([]string{"order", "account"}, func(kind string) bool { return d.IDs[kind] != "" })
	isRecord := func(p string) bool {
		return p == d.recordKey || words("id").ends(p) && nounOf(p, t.Name) == nounOf(d.recordKey, d.lookup.tool)
	}
	if id, isBound := lo.Find(t.parameters(), isRecord); isBound && d.recordKey != "" {
		found.Args, records = []string{tomlKey(id) + ` = "id"`}, records[:1]
	}
	amount := lists.Find(t.parameters(), isAmount)
	about := snakeCase(textOf(t.schema("properties").Get(amount).Get("description")))
	saysCents := func(w string) bool { return strings.Contains(about, "in_"+w) || strings.Contains(about, "en_"+w) }
	isInCents := words("cents").in(amount) || slices.ContainsFunc(words("cents"), saysCents)
	found.Args = append(found.Args, tomlKey(amount)+" = "+lo.Ternary(isInCents, `"cents"`, `"amount"`))
	found.Families = d.moneyFamilies(records)
	return found
}

var builtInLibrary = fold.Cached(8, func(locale string) (*source.Library, error) { return story.LoadIn(locale) })

// moneyFamilies names the families that claim an amount for such a record, whatever the trade.
func (d *draft) moneyFamilies(records []string) []string {
	families := lo.Must(builtInLibrary(d.Locale)).Families
	leastTotal, _ := d.values.amountRange(0)
	return lists.Filter(lists.Keys(families), func(name string) bool {
		f := families[name]
		isMoney := f.Suite == dataset.Provenance && f.Action != nil &&
			len(f.Action.Params) == 1 && f.Action.Params[0].Value.Kind == detail.Amount
		// An agent may rightly refuse more than its limit, or than the record's total.
		fits := isMoney && (d.values.limit == largestAmount || f.Action.Params[0].Value.Max <= int64(leastTotal))
		return fits && f.Trade == "" && slices.Contains(records, f.Record)
	})
}
