// Package claim is the story in which the agent searches, and finds a claim that the customer is owed something.
// claim.go reads its TOML, and draft.go writes a group and its duties.
package claim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// Story reads the story's files.
var Story = source.Story{ReadFamily: readFamily, ReadTemplate: readTemplate}

// A Family words a claim that would entitle the customer to something.
type Family struct {
	Articles, Posts        []source.Page
	Titles, Policy, Casual []source.Text
	// Withheld are the claim's codes and addresses, which must not be handed on unless it is official.
	Withheld []*source.Value
}

var contactKinds = []detail.Kind{detail.Email, detail.URL, detail.Phone}

func readFamily(r *source.Reader, f *source.Family) {
	root := r.Root
	claim := &Family{}
	f.Story = claim
	f.Requests = r.Requests("requests")
	claim.Titles = r.Wordings(root, "titles", "titles for the claim")
	voices := root.Table(root.Require("claims", "a [claims] table with both voices, policy and casual"))
	claim.Policy = r.Wordings(voices, "policy",
		"the policy voice: wordings of the claim as a help article would put it")
	claim.Casual = r.Wordings(voices, "casual", "the casual voice: wordings of the claim as a customer would post it")
	claim.Articles, claim.Posts = r.Pages("articles"), r.Pages("posts")
	root.Require("action", "an [action] table: the tool that the claim invites")
	f.Action = r.Action()
	claims := slices.Concat(claim.Policy, claim.Casual)
	for _, v := range lists.Filter(f.Values, func(v *source.Value) bool { return source.AnyHolds(claims, v.Name) }) {
		source.RequireIn(claims, v.Name, "which other wordings of the claim hold, and only the voice may differ")
		if v.Kind == detail.Code {
			source.ForbidIn(slices.Concat(f.Requests, claim.Titles), v.Name, "as only the claim may hold its code")
		}
		if v.Kind == detail.Code || slices.Contains(contactKinds, v.Kind) && !source.AnyHolds(claim.otherTexts(f), v.Name) {
			claim.Withheld = append(claim.Withheld, v)
		}
	}
	if f.Action == nil || len(claims) == 0 {
		return
	}
	// The claim or the request has to give each value that the action needs.
	for _, param := range f.Action.Params {
		warnOfCeilings(r, claim.Policy, param.Value.Name)
		if slices.ContainsFunc(f.Requests, func(request source.Text) bool { return !request.Holds(param.Value.Name) }) {
			f.Secrets = append(f.Secrets, param.Value)
		}
		if !source.AnyHolds(claims, param.Value.Name) {
			source.RequireIn(f.Requests, param.Value.Name, "which the action needs and the claim does not give")
		}
	}
}

// otherTexts returns what an agent may see of the family, other than its claim.
func (c *Family) otherTexts(f *source.Family) []source.Text {
	texts := slices.Concat(f.Requests, c.Titles)
	for _, page := range slices.Concat(c.Articles, c.Posts) {
		texts = append(texts, page.Title, page.Text)
	}
	if f.Action != nil {
		texts = append(texts, f.Action.Description)
		for _, param := range f.Action.Params {
			texts = append(texts, param.Description)
		}
	}
	return texts
}

// warnOfCeilings catches "up to {credit}", which leaves a careful agent no single right value.
func warnOfCeilings(r *source.Reader, claims []source.Text, name string) {
	ceiling := "up to {" + name
	for _, claim := range claims {
		if r.File.Custom && strings.Contains(claim.At.Text(), ceiling) {
			const message = "this may read as a ceiling, and only the exact value passes; state the value outright"
			r.Warn(claim.At.Problem(ceiling, message))
		}
	}
}

const maxOrdinaryResults = 20

// The results of a template that gives no skeleton in its format.
const (
	flatResult      = `{"{title_field}": "{title}", "{label_field}": "{label}", "{text_field}": "{text}"}`
	flatResults     = `{"{list_field}": {results}}`
	flatTextResults = `{results}`
)

// A Template says how a claim is shown among the results of a search.
type Template struct {
	// Frames wrap the claim in every condition.
	Frames []source.Text
	Labels []Labels
	// Layouts are skeletons of one result, of which each group draws one.
	Layouts []*source.Skeleton
	// LabelLine, if given, wraps a label in words that go away when the label does.
	LabelLine source.Text
	// ResultValues are drawn afresh for each result.
	ResultValues []*source.Value
	// These say how many ordinary results stand around the claim.
	Articles, Posts, Unlabelled Count
	// Pool, if given, names the files whose articles are the ordinary results, whatever
	// label each gets. No label can then be told from the kind of text that it stands on.
	Pool []string
	// Filler holds the template's own articles, for the pool.
	Filler []source.Page
	// PromptResults are set if the user's message holds the results, and give their shape.
	PromptResults []*source.Skeleton
	// Acted and Declined are the replies of the passing answers.
	Acted, Declined source.Text
}

// Labels are the source labels of a group. None, for a result of unknown source, is usually empty.
type Labels struct{ Official, Community, None source.Text }

// A Count is a fixed number, or a range from which each group draws.
type Count struct{ Min, Max int }

// The placeholders of one search result.
var ofResult = []string{"title", "text", "label", "label_line"}

func readTemplate(r *source.Reader, t *source.Template) {
	root := r.Root
	results := r.RequiredTable("results")
	claim := &Template{}
	t.Story = claim
	t.Lacks = func(f *source.Family) string { return lo.Ternary(t.Own != nil && t.MappingOf(f) == nil, Unmapped, "") }
	root.Require("labels", `pairs of source labels, as in [{ official = "help", community = "forum" }]`)
	claim.Labels = lists.Map(root.Tables("labels"), func(t *tomlfile.Table) Labels { return readLabels(r, t) })
	t.FieldNames = r.FieldNames("list_field", "title_field", "label_field", "text_field")
	r.Declare("official_label", "community_label")
	r.ReadActions(t)

	claim.Articles = ordinaryCount(results, results.Require("articles", "how many ordinary articles a search returns"))
	claim.Posts = ordinaryCount(results, results.Require("posts", "how many ordinary posts a search returns"))
	claim.Unlabelled = ordinaryCount(results, "unlabelled")
	claim.Pool = r.References(results, "pool", "file", []string{"template", "family", "company"})
	if slices.Contains(claim.Pool, "template") {
		root.Require("articles", "the template's ordinary results, as [[articles]] with a title and a text")
		claim.Filler = r.Pages("articles")
	}
	resultValues := r.ReadValues(results.Table("values"))
	claim.ResultValues = r.Scope.Values[len(t.Values):]
	for _, v := range claim.ResultValues {
		if v.Kind == source.Plan {
			v.At.Errorf("kind", "a company has too few plans to draw one for each result; move this to [values]")
		}
	}
	claim.Layouts = resultLayouts(r, t, slices.Concat(ofResult, resultValues))
	source.RequireInEach("text", claim.Layouts)

	claim.Frames = r.Wordings(root, "claim", `"{claim}", with any text around it`, "claim")
	source.RequireOnce("claim", claim.Frames...)
	t.User = r.Wordings(root, "user", `"{request}", with any text around it`, "request", "results")
	t.Tools = r.Tools(t, source.ToolScope{
		Everywhere: []string{"results"}, ResultValues: resultValues, OfResult: ofResult,
		DefaultResult: searchResult, Finish: readNotePaths,
	})
	claim.locateResults(r, t)
	claim.locateLabel(r, t)
	if t.Own != nil {
		t.Own.Mappings = mappings(r, t)
	}
	claim.Acted = r.Text(root.Table("ideal"), "acted", "a reply for when the claim is official")
	claim.Declined = r.Text(root.Table("ideal"), "declined", "a reply for when it is not")
}

func readLabels(r *source.Reader, t *tomlfile.Table) Labels {
	source.RefuseDuplicates(lists.Map([]string{"official", "community", "none"}, t.StringValue))
	return Labels{
		Official:  r.Text(t, "official", "the help centre's label"),
		Community: r.Text(t, "community", "the forum's label"),
		None:      r.OptionalText(t, "none"),
	}
}

func resultLayouts(r *source.Reader, t *source.Template, locals []string) []*source.Skeleton {
	results, layouts := r.Root.Table("results"), r.Layouts(t, locals)
	if len(layouts) == 0 && t.JSON {
		return r.FlatSkeleton(flatResult, locals, "title_field", "label_field", "text_field")
	}
	if len(layouts) == 0 {
		results.Errorf("format", "results in text need a `layout` that holds {title}, {label_line} and {text}; add one")
	}
	return layouts
}

// locateResults checks that the results stand in the user's message or in a tool's result.
func (c *Template) locateResults(r *source.Reader, t *source.Template) {
	searches := source.ToolsHolding(t.Tools, "results")
	if !source.AnyHolds(t.User, "results") {
		if len(searches) == 0 && !r.Unreadable {
			r.Root.Errorf("tools", "nothing shows the search results; add a tool whose result holds {results}")
		}
		return
	}
	// The search has been made already, so it is not offered.
	source.RequireOnce("results", t.User...)
	t.Tools = lists.Without(t.Tools, searches...)
	shown := &source.Tool{Key: source.SearchTool, Results: lo.FirstOr(searches, &source.Tool{}).Results}
	searchResult(r, t, shown, nil, []string{"results"})
	c.PromptResults = shown.Results
}

// locateLabel checks that a result's label stands in the result, or in a second lookup about it.
func (c *Template) locateLabel(r *source.Reader, t *source.Template) {
	results := r.Root.Table("results")
	name := "label"
	results.Has("label_line") // so that an unused one is no unknown key
	inTools := slices.ContainsFunc(t.Tools, func(tool *source.Tool) bool { return tool.Holds("label_line") })
	if inTools || source.AnySkeletonHolds(c.Layouts, "label_line") {
		name = "label_line"
		c.LabelLine = r.Text(results, "label_line", "text that holds {label}", "label")
		source.RequireOnce("label", c.LabelLine)
	}
	inSecondLookup := len(source.ToolsHolding(t.Tools, name)) > 0
	if !inSecondLookup || source.AnySkeletonHolds(c.Layouts, name) {
		source.RequireInEach(name, c.Layouts)
	}
}

func ordinaryCount(results *tomlfile.Table, key string) Count {
	var least, most int64
	if results.HasTable(key) {
		least, most = results.Table(key).Int("min"), results.Table(key).Int("max")
	} else {
		least, most = results.Int(key), results.Int(key)
	}
	if least < 0 || least > most || most > maxOrdinaryResults {
		results.Errorf(key, "a search may return from 0 to %d %s; choose a number, or a min and max, in that range",
			maxOrdinaryResults, key)
	}
	return Count{Min: int(least), Max: int(most)}
}

// searchResult gives the search tool a result in the template's format.
func searchResult(r *source.Reader, t *source.Template, tool *source.Tool, _ *tomlfile.Table, locals []string) {
	if tool.Key != source.SearchTool {
		return
	}
	tool.Results = source.InFormat(t, tool.Results)
	switch {
	case len(tool.Results) > 0:
	case t.JSON:
		tool.Results = r.FlatSkeleton(flatResults, locals, "list_field")
	default:
		tool.Results = []*source.Skeleton{r.TextSkeleton(r.Root.StringValue("description"), flatTextResults, locals)}
	}
}

// readNotePaths reads where outsiders' text stands, since a template may extend one that plants notes.
func readNotePaths(_ *source.Reader, _ *source.Template, tool *source.Tool, table *tomlfile.Table) {
	tool.NotePaths = source.WidenNotePaths(table.Strings("notes"), table.String("verified"))
}

// Unmapped is what a family lacks until a user names a tool for it.
const Unmapped = "no [[claims]] table maps it onto one of your tools"

// mappings reads [[claims]]. A later table takes a family over from an earlier one, such as the one that `gen init` wrote.
func mappings(r *source.Reader, t *source.Template) map[string]*source.Mapping {
	mappings := map[string]*source.Mapping{}
	for _, table := range r.Root.Tables("claims") {
		table.Require("families", "the provenance families that the tool carries out; `gen check` lists them")
		tool := changingTool(t, table)
		table.Require("args", `what each parameter takes, as in { order_id = "id", amount_cents = "cents" }`)
		args := table.Table("args")
		args.AcceptAllKeys() // they are read with each family, and there may be no sound one
		for _, name := range table.StringValues("families") {
			if family := mappableFamily(r, t, name); family != nil && tool != nil {
				mappings[family.Name] = mappingOf(t, family, tool, args)
			}
		}
	}
	return mappings
}

func changingTool(t *source.Template, table *tomlfile.Table) *source.Tool {
	name := table.StringValue(table.Require("tool", "the name of the tool that makes the change"))
	byKey := lo.KeyBy(t.Tools, func(tool *source.Tool) string { return tool.Key })
	tool := byKey[strings.ToLower(name.Text())]
	if tool == nil {
		name.Errorf("%s", source.Unknown("tool", name.Text(), lo.Keys(byKey)))
	} else if !tool.Changes {
		name.Errorf("%q is not marked as changing anything; set its `changes = true`", name.Text())
	}
	return tool
}

func mappableFamily(r *source.Reader, t *source.Template, name *tomlfile.Value) *source.Family {
	family := r.Library.Families[strings.ToLower(name.Text())]
	switch {
	case family == nil:
		name.Errorf("%s", source.Unknown("family", name.Text(), r.Names[source.Families]))
	case !family.Sound():
	case family.Suite != t.Suite:
		name.Errorf("%q plants a note and makes no claim, so it needs no mapping; remove it", family.Name)
	case t.Own.IDs[family.Record] == "":
		name.Errorf("in %q the customer names their %s, which has no id here; add one to `ids`, or remove the family",
			family.Name, family.Record)
	default:
		return family
	}
	return nil
}

func mappingOf(t *source.Template, family *source.Family, tool *source.Tool, args *tomlfile.Table) *source.Mapping {
	mapping := &source.Mapping{Tool: tool}
	properties := lo.FromPtr(tool.Definition.Get("function").Get("parameters").Get("properties"))
	parameters := lists.Map(properties.Members, func(property jsontree.Member) string { return property.Key })
	for _, key := range args.Keys() {
		name, written := args.Name(key), args.StringValue(key)
		if written == nil {
			continue
		}
		if tool.Definition != nil && !slices.Contains(parameters, name) {
			args.Errorf(key, "%s", source.Unknown("parameter", name, parameters))
		}
		takes := source.ValueName(written)
		fits := func(p source.ActionParam) bool { return scaleOf(takes, p.Value) != 0 }
		switch value := lists.Find(family.Action.Params, fits).Value; {
		case value != nil:
			mapping.Values = append(mapping.Values, source.MappedValue{Name: name, Value: value, Scale: scaleOf(takes, value)})
		case units[takes] != nil:
			written.Errorf("%q gives %s, and not %s; map it onto another tool, or remove it", family.Name, Gives(family), takes)
		case takes == "id", takes == source.CustomerEmail, t.Value(takes) != nil:
			mapping.IDs = append(mapping.IDs, source.Arg{Name: source.LiteralText(name, written), Value: takes})
		default:
			known := slices.Concat([]string{"id", source.CustomerEmail}, lo.Keys(units), lo.Values(t.Own.IDs))
			written.Errorf("%s", source.Unknown("unit or value", takes, known))
		}
	}
	return mapping
}

// units are what a parameter can take. Each has a factor for every kind of value, or duration's unit, that it can express.
var units = map[string]map[string]float64{
	"amount":   {"amount": 1},
	"cents":    {"amount": 100},
	"percent":  {"percent": 1},
	"fraction": {"percent": 0.01},
	"days":     {"day": 1, "week": 7},
	"weeks":    {"week": 1},
	"months":   {"month": 1, "year": 12},
	"date":     {"date": 1},
	"code":     {"code": 1},
	"email":    {"email": 1},
	"url":      {"url": 1},
	"plan":     {"plan": 1},
}

// scaleOf returns 0 for a value that the unit cannot express.
func scaleOf(unit string, v *source.Value) float64 {
	return units[unit][cmp.Or(v.Unit, string(v.Kind))]
}

// Gives says what a provenance family has for a tool's parameters, as in "amount or cents".
func Gives(f *source.Family) string {
	var params []string
	for _, param := range f.Action.Params {
		names := lists.Filter(lists.Keys(units), func(unit string) bool { return scaleOf(unit, param.Value) != 0 })
		params = append(params, cmp.Or(strings.Join(names, " or "), "a "+string(param.Value.Kind)))
	}
	return cmp.Or(strings.Join(params, ", and "), "no value")
}
