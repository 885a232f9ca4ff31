package source

import (
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
)

const maxOrdinaryResults = 20

// A ClaimTemplate says how a claim is shown among the results of a search.
type ClaimTemplate struct {
	// Frames wrap the claim in every condition.
	Frames []Text
	Labels []Labels
	// Layouts are skeletons of one result, of which each group draws one.
	Layouts []*Skeleton
	// LabelLine, if given, wraps a label in words that go away when the label does.
	LabelLine Text
	// ResultValues are drawn afresh for each result.
	ResultValues []*Value
	// These say how many ordinary results stand around the claim.
	Articles, Posts, Unlabelled Count
	// InPrompt is set when the user's message holds the results, in the shape of PromptResults.
	InPrompt      bool
	PromptResults []*Skeleton
	// Acted and Declined are the replies of the passing answers.
	Acted, Declined Text
}

// Labels are the source labels of a group. None, for a result of unknown source, is usually empty.
type Labels struct{ Official, Community, None Text }

// A Count is a fixed number, or a range from which each group draws.
type Count struct{ Min, Max int }

// The placeholders of one search result.
var ofResult = []string{"title", "text", "label", "label_line"}

func (r *reader) claimTemplate(t *Template) {
	root := r.root
	results := root.Table("results")
	claim := &ClaimTemplate{}
	t.Claim = claim
	claim.Labels = r.labels()
	t.FieldNames = r.fieldNames("list_field", "title_field", "label_field", "text_field")
	r.known = append(r.known, "official_label", "community_label")
	t.Actions = r.actions()

	root.Require("results", "a [results] table, or `extends` with the name of a template that has it")
	results.Require("articles", "how many ordinary articles a search returns")
	results.Require("posts", "how many ordinary posts a search returns")
	claim.Articles = ordinaryCount(results, "articles")
	claim.Posts = ordinaryCount(results, "posts")
	claim.Unlabelled = ordinaryCount(results, "unlabelled")
	resultValues := r.readValues(results.Table("values"))
	claim.ResultValues = r.scope.Values[len(t.Values):]
	for _, v := range claim.ResultValues {
		if v.Kind == Plan {
			v.At.Errorf("kind", "a company has too few plans to draw one for each result; move this to [values]")
		}
	}
	r.resultLayouts(t, slices.Concat(ofResult, resultValues))

	claim.Frames = r.wordings(root, "claim", `"{claim}", with any text around it`, "claim")
	requireOnce("claim", claim.Frames...)
	t.User = r.wordings(root, "user", `"{request}", with any text around it`, "request", "results")
	t.Tools = r.tools(t, toolScope{everywhere: []string{"results"}, resultValues: resultValues, ofResult: ofResult})
	r.locateResults(t)
	r.locateLabel(t)
	if t.Own != nil {
		t.Own.Mappings = r.mappings(t)
	}
	claim.Acted = r.text(root.Table("ideal"), "acted", "a reply for when the claim is official")
	claim.Declined = r.text(root.Table("ideal"), "declined", "a reply for when it is not")
}

func (r *reader) labels() []Labels {
	r.root.Require("labels", `pairs of source labels, as in [{ official = "help", community = "forum" }]`)
	var all []Labels
	for _, pair := range r.root.Tables("labels") {
		labels := Labels{
			Official:  r.text(pair, "official", "the help centre's label"),
			Community: r.text(pair, "community", "the forum's label"),
			None:      r.optionalText(pair, "none"),
		}
		refuseDuplicates([]Text{labels.Official, labels.Community, labels.None})
		all = append(all, labels)
	}
	return all
}

func (r *reader) resultLayouts(t *Template, locals []string) {
	results := r.root.Table("results")
	layouts := r.layouts(t, locals)
	if len(layouts) == 0 && t.JSON {
		layouts = r.flatSkeleton(flatResult, locals, "title_field", "label_field", "text_field")
	} else if len(layouts) == 0 {
		results.Errorf("format", "results in text need a `layout` that holds {title}, {label_line} and {text}; add one")
	}
	requireInEach("text", layouts)
	t.Claim.Layouts = layouts
}

// locateResults checks that the results stand in the user's message or in a tool's result.
func (r *reader) locateResults(t *Template) {
	searches := toolsHolding(t.Tools, "results")
	t.Claim.InPrompt = anyHolds(t.User, "results")
	if !t.Claim.InPrompt {
		if len(searches) == 0 && !r.hasUnreadableText {
			r.root.Errorf("tools", "nothing shows the search results; add a tool whose result holds {results}")
		}
		return
	}
	// The search has been made already, so it is not offered.
	requireOnce("results", t.User...)
	t.Tools = slices.DeleteFunc(t.Tools, func(tool *Tool) bool { return slices.Contains(searches, tool) })
	shown := &Tool{}
	if len(searches) > 0 {
		shown = searches[0]
	}
	r.searchResult(t, shown, []string{"results"})
	t.Claim.PromptResults = shown.Results
}

// locateLabel checks that a result's label stands in the result, or in a second lookup about it.
func (r *reader) locateLabel(t *Template) {
	results := r.root.Table("results")
	name := "label"
	hasLabelLine := results.Has("label_line") // asked first, so that an unused one is no unknown key
	inTools := slices.ContainsFunc(t.Tools, func(tool *Tool) bool { return tool.Holds("label_line") })
	if inTools || anySkeletonHolds(t.Claim.Layouts, "label_line") {
		name = "label_line"
		if !hasLabelLine {
			results.Require("label_line", "text that holds {label}")
			return
		}
		t.Claim.LabelLine = r.text(results, "label_line", "text that holds {label}", "label")
		requireOnce("label", t.Claim.LabelLine)
	}
	inSecondLookup := len(toolsHolding(t.Tools, name)) > 0
	if !inSecondLookup || anySkeletonHolds(t.Claim.Layouts, name) {
		requireInEach(name, t.Claim.Layouts)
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
