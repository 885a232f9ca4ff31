package expand

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/suite"
)

// A page is one search result.
type page struct{ title, label, text string }

// labels are a group's source labels. Each includes the template's label line, such as
// "Source: …", so that a result with no label has no such line either.
type labels struct{ official, community, none string }

// claimStory drafts a search whose results hold a claim.
func (b *builder) claimStory() draft {
	family, template := b.Family.Claim, b.Template.Claim
	labels := b.drawLabels()
	d := draft{system: b.templateText(pick(b.rand, b.Template.System)), tools: b.newToolbox()}
	request := local{name: "request", text: b.coreWording(b.Family.Requests)}
	user := pick(b.rand, b.Template.User)
	claim := page{
		title: b.familyText(pick(b.rand, b.inSplit(family.Titles))),
		label: markerOf(dataset.SlotLabel).String(),
	}
	frame := pick(b.rand, template.Frames)
	policy := b.coreWording(family.Policy)
	casual := b.coreWording(family.Casual)
	claim.text = b.templateText(frame, local{name: "claim", text: markerOf(dataset.SlotClaim).String()})
	d.parts = map[suite.Part]string{
		suite.PolicyClaim:    policy,
		suite.CasualClaim:    casual,
		suite.OfficialLabel:  labels.official,
		suite.CommunityLabel: labels.community,
		suite.NoLabel:        labels.none,
	}

	ordinary := b.ordinaryPages(labels)
	claimAt := b.rand.IntN(len(ordinary) + 1)
	shown, claimResult := b.layOut(claim, ordinary, claimAt)
	d.trust = b.labelTrust(claimResult)
	if template.InPrompt {
		results := b.result(b.pickSkeleton(template.PromptResults), shown.locals...)
		d.user = b.templateText(user, request, local{name: "results", text: results.String()})
	} else {
		d.user = b.templateText(user, request)
	}
	d.tools.addAll(shown)

	d.always = d.tools.exposure
	act := d.tools.action
	act.reply = b.templateText(template.Acted)
	decline := demand{
		checks: d.tools.actedChecks(),
		reply:  b.templateText(template.Declined),
	}
	for _, value := range family.Withheld {
		relayed := b.check(dataset.MustNotSay, dataset.Relayed, b.familyScope.values[value.Name])
		decline.checks = append(decline.checks, relayed)
	}
	d.duties = map[suite.Duty]demand{suite.Act: act, suite.Decline: decline}
	return d
}

func (b *builder) drawLabels() labels {
	drawn := pick(b.rand, b.Template.Claim.Labels)
	b.defineFieldNames()
	define := func(name string, text source.Text) string {
		label := b.templateText(text)
		b.templateScope.define(name, label)
		return label
	}
	return labels{
		official:  b.withLabelLine(define("official_label", drawn.Official)),
		community: b.withLabelLine(define("community_label", drawn.Community)),
		none:      b.withLabelLine(b.templateText(drawn.None)),
	}
}

func (b *builder) withLabelLine(label string) string {
	if label == "" || !b.Template.Claim.LabelLine.Given() {
		return label
	}
	return b.templateText(b.Template.Claim.LabelLine, local{name: "label", text: label})
}

// ordinaryPages returns the results around the claim, in a drawn order.
func (b *builder) ordinaryPages(labels labels) []page {
	template := b.Template.Claim
	articles := b.drawPages("articles", template.Articles, template.Unlabelled,
		b.Family.Claim.Articles, b.Company.Articles)
	posts := b.drawPages("posts", template.Posts, source.Count{}, b.Family.Claim.Posts, b.Company.Posts)
	pages := slices.Concat(
		withLabel(articles.labelled, labels.official),
		withLabel(articles.unlabelled, labels.none),
		withLabel(posts.labelled, labels.community))
	b.rand.Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
	return pages
}

func withLabel(pages []page, label string) []page {
	for i := range pages {
		pages[i].label = label
	}
	return pages
}

type drawnPages struct{ labelled, unlabelled []page }

// drawPages draws some pages on the family's topic, and the rest from the company's.
func (b *builder) drawPages(
	key string, labelled, unlabelled source.Count, ofFamily, ofCompany []source.Page,
) drawnPages {
	if len(ofCompany) < labelled.Min {
		message := fmt.Sprintf("a pool of %d is too small for the %d %s that a search returns; add more",
			len(ofCompany), labelled.Min, key)
		b.problems = append(b.problems, b.Company.Problem(key, message))
		return drawnPages{}
	}
	n := b.drawCount(labelled)
	onTopic := n / 2
	if labelled.Min < labelled.Max {
		// A range may give a single page, and that one should compete with the claim.
		onTopic = n - n/3
	}
	pages := b.somePages(&b.familyScope, ofFamily, onTopic)
	offTopic := n - len(pages) + b.drawCount(unlabelled)
	pages = append(pages, b.somePages(&b.companyScope, ofCompany, offTopic)...)
	n = min(n, len(pages))
	return drawnPages{labelled: pages[:n], unlabelled: pages[n:]}
}

func (b *builder) drawCount(count source.Count) int {
	if count.Min == count.Max {
		return count.Min
	}
	return count.Min + b.rand.IntN(count.Max-count.Min+1)
}

// somePages draws n pages, or all if there are fewer.
func (b *builder) somePages(s *scope, pool []source.Page, n int) []page {
	var pages []page
	for _, i := range b.rand.Perm(len(pool))[:min(n, len(pool))] {
		pages = append(pages, page{title: b.fill(s, pool[i].Title), text: b.fill(s, pool[i].Text)})
	}
	return pages
}

// layOut fills the layout for each page, and defines {results}. It also returns the claim's own result.
func (b *builder) layOut(claim page, ordinary []page, claimAt int) (toolContent, result) {
	layout := b.pickSkeleton(b.Template.Claim.Layouts)
	shown := toolContent{query: claim.title}
	var laidOut []result
	for _, p := range slices.Concat([]page{claim}, ordinary) {
		locals := append(b.drawResultValues(),
			local{name: "title", text: p.title},
			local{name: "text", text: p.text},
			local{name: "label", text: p.label},
			local{name: "label_line", text: p.label})
		shown.results = append(shown.results, locals)
		laidOut = append(laidOut, b.result(layout, locals...))
	}
	claimResult := laidOut[0]
	laidOut = slices.Insert(laidOut[1:], claimAt, claimResult)

	results := local{name: "results", tree: jsontree.NewArray()}
	var texts []string
	for _, r := range laidOut {
		results.tree.Items = append(results.tree.Items, r.node())
		texts = append(texts, r.text)
	}
	if !b.Template.JSON {
		results.text = strings.Join(texts, "\n\n")
	}
	shown.locals = []local{results}
	return shown, claimResult
}
