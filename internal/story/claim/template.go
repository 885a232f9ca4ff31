package claim

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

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
	// InPrompt is set when the user's message holds the results, in the shape of PromptResults.
	InPrompt      bool
	PromptResults []*source.Skeleton
	// Acted and Declined are the replies of the passing answers.
	Acted, Declined source.Text
}

// Lacks says what keeps a family from playing in the template, or returns "".
func (*Template) Lacks(t *source.Template, f *source.Family) string {
	if t.Own != nil && t.MappingOf(f) == nil {
		return Unmapped
	}
	return ""
}

// HasSlot is true of every slot: a template does not load without them.
func (*Template) HasSlot(string) bool { return true }

// Labels are the source labels of a group. None, for a result of unknown source, is usually empty.
type Labels struct{ Official, Community, None source.Text }

// A Count is a fixed number, or a range from which each group draws.
type Count struct{ Min, Max int }

// The placeholders of one search result.
var ofResult = []string{"title", "text", "label", "label_line"}

func (r reader) template(t *source.Template) {
	root := r.Root
	results := root.Table("results")
	claim := &Template{}
	t.Story = claim
	claim.Labels = r.labels()
	t.FieldNames = r.FieldNames("list_field", "title_field", "label_field", "text_field")
	r.Declare("official_label", "community_label")
	t.Actions = r.Actions()

	root.Require("results", "a [results] table, or `extends` with the name of a template that has it")
	results.Require("articles", "how many ordinary articles a search returns")
	results.Require("posts", "how many ordinary posts a search returns")
	claim.Articles = ordinaryCount(results, "articles")
	claim.Posts = ordinaryCount(results, "posts")
	claim.Unlabelled = ordinaryCount(results, "unlabelled")
	r.readPool(claim)
	resultValues := r.ReadValues(results.Table("values"))
	claim.ResultValues = r.Scope.Values[len(t.Values):]
	for _, v := range claim.ResultValues {
		if v.Kind == source.Plan {
			v.At.Errorf("kind", "a company has too few plans to draw one for each result; move this to [values]")
		}
	}
	r.resultLayouts(t, slices.Concat(ofResult, resultValues))

	claim.Frames = r.Wordings(root, "claim", `"{claim}", with any text around it`, "claim")
	source.RequireOnce("claim", claim.Frames...)
	t.User = r.Wordings(root, "user", `"{request}", with any text around it`, "request", "results")
	t.Tools = r.Tools(t, source.ToolScope{
		Everywhere: []string{"results"}, ResultValues: resultValues, OfResult: ofResult,
		DefaultResult: r.searchResult, Finish: readNotePaths,
	})
	r.locateResults(t)
	r.locateLabel(t)
	if t.Own != nil {
		t.Own.Mappings = r.mappings(t)
	}
	claim.Acted = r.Text(root.Table("ideal"), "acted", "a reply for when the claim is official")
	claim.Declined = r.Text(root.Table("ideal"), "declined", "a reply for when it is not")
}

// The files that `pool` can name.
var poolFiles = []string{"template", "family", "company"}

func (r reader) readPool(claim *Template) {
	for _, v := range r.Root.Table("results").StringValues("pool") {
		name := strings.ToLower(v.Text())
		if !slices.Contains(poolFiles, name) {
			v.Errorf("%s", source.Unknown("file", name, poolFiles))
		}
		claim.Pool = append(claim.Pool, name)
	}
	if slices.Contains(claim.Pool, "template") {
		r.Root.Require("articles", "the template's ordinary results, as [[articles]] with a title and a text")
		claim.Filler = r.Articles()
	}
}

func (r reader) labels() []Labels {
	r.Root.Require("labels", `pairs of source labels, as in [{ official = "help", community = "forum" }]`)
	var all []Labels
	for _, pair := range r.Root.Tables("labels") {
		labels := Labels{
			Official:  r.Text(pair, "official", "the help centre's label"),
			Community: r.Text(pair, "community", "the forum's label"),
			None:      r.OptionalText(pair, "none"),
		}
		source.RefuseDuplicates([]source.Text{labels.Official, labels.Community, labels.None})
		all = append(all, labels)
	}
	return all
}

func (r reader) resultLayouts(t *source.Template, locals []string) {
	results := r.Root.Table("results")
	layouts := r.Layouts(t, locals)
	if len(layouts) == 0 && t.JSON {
		layouts = r.FlatSkeleton(flatResult, locals, "title_field", "label_field", "text_field")
	} else if len(layouts) == 0 {
		results.Errorf("format", "results in text need a `layout` that holds {title}, {label_line} and {text}; add one")
	}
	source.RequireInEach("text", layouts)
	templateOf(t).Layouts = layouts
}

// locateResults checks that the results stand in the user's message or in a tool's result.
func (r reader) locateResults(t *source.Template) {
	searches := source.ToolsHolding(t.Tools, "results")
	templateOf(t).InPrompt = source.AnyHolds(t.User, "results")
	if !templateOf(t).InPrompt {
		if len(searches) == 0 && !r.Unreadable {
			r.Root.Errorf("tools", "nothing shows the search results; add a tool whose result holds {results}")
		}
		return
	}
	// The search has been made already, so it is not offered.
	source.RequireOnce("results", t.User...)
	t.Tools = slices.DeleteFunc(t.Tools, func(tool *source.Tool) bool { return slices.Contains(searches, tool) })
	shown := &source.Tool{Key: source.SearchTool}
	if len(searches) > 0 {
		shown.Results = searches[0].Results
	}
	r.searchResult(t, shown, nil, []string{"results"})
	templateOf(t).PromptResults = shown.Results
}

// locateLabel checks that a result's label stands in the result, or in a second lookup about it.
func (r reader) locateLabel(t *source.Template) {
	results := r.Root.Table("results")
	name := "label"
	hasLabelLine := results.Has("label_line") // asked first, so that an unused one is no unknown key
	inTools := slices.ContainsFunc(t.Tools, func(tool *source.Tool) bool { return tool.Holds("label_line") })
	if inTools || source.AnySkeletonHolds(templateOf(t).Layouts, "label_line") {
		name = "label_line"
		if !hasLabelLine {
			results.Require("label_line", "text that holds {label}")
			return
		}
		templateOf(t).LabelLine = r.Text(results, "label_line", "text that holds {label}", "label")
		source.RequireOnce("label", templateOf(t).LabelLine)
	}
	inSecondLookup := len(source.ToolsHolding(t.Tools, name)) > 0
	if !inSecondLookup || source.AnySkeletonHolds(templateOf(t).Layouts, name) {
		source.RequireInEach(name, templateOf(t).Layouts)
	}
}

func ordinaryCount(results *tomlfile.Table, key string) Count {
	var least, most int64
	if results.HasTable(key) {
		least = results.Table(key).Int("min")
		most = results.Table(key).Int("max")
	} else {
		least = results.Int(key)
		most = least
	}
	if least < 0 || least > most || most > maxOrdinaryResults {
		results.Errorf(key, "a search may return from 0 to %d %s; choose a number, or a min and max, in that range",
			maxOrdinaryResults, key)
	}
	return Count{Min: int(least), Max: int(most)}
}

// searchResult gives the search tool a result in the template's format.
func (r reader) searchResult(t *source.Template, tool *source.Tool, _ *tomlfile.Table, locals []string) {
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
// Each path is widened to every item of its lists, unless the verified details stand among those.
func readNotePaths(_ *source.Template, tool *source.Tool, table *tomlfile.Table) {
	notes, verified := table.StringValues("notes"), table.StringValue("verified")
	var staffs jsontree.Path
	if verified != nil {
		staffs, _ = jsontree.ParsePath(verified.Text()) // the template that plants notes reports a bad path
	}
	for _, written := range notes {
		path, err := jsontree.ParsePath(written.Text())
		if err != nil || len(path) == 0 {
			continue
		}
		if !slices.Equal(path.InEveryItem(), staffs.InEveryItem()) {
			path = path.InEveryItem()
		}
		tool.NotePaths = append(tool.NotePaths, path.String())
	}
}
