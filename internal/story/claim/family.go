// Package claim is the story in which the agent searches, and finds a claim that the customer is owed something.
// family.go and template.go read its TOML, and draft.go writes a group and its duties.
package claim

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

// Story reads the story's files.
var Story = source.Story{
	ReadFamily:   func(r *source.Reader, f *source.Family) { reader{r}.family(f) },
	ReadTemplate: func(r *source.Reader, t *source.Template) { reader{r}.template(t) },
}

type reader struct{ *source.Reader }

// familyOf returns nil for another story's family.
func familyOf(f *source.Family) *Family {
	family, _ := f.Story.(*Family)
	return family
}

func templateOf(t *source.Template) *Template { return t.Story.(*Template) }

// A Family words a claim that would entitle the customer to something.
type Family struct {
	source.Pages
	Titles, Policy, Casual []source.Text
	// Withheld are the claim's codes and addresses, which must not be handed on unless it is official.
	Withheld []*source.Value
}

var contactKinds = []detail.Kind{detail.Email, detail.URL, detail.Phone}

func (r reader) family(f *source.Family) {
	root := r.Root
	claim := &Family{}
	f.Story = claim
	f.Requests = r.Requests("requests")
	claim.Titles = r.Wordings(root, "titles", "titles for the claim")
	root.Require("claims", "a [claims] table with both voices, policy and casual")
	voices := root.Table("claims")
	claim.Policy = r.Wordings(voices, "policy",
		"the policy voice: wordings of the claim as a help article would put it")
	claim.Casual = r.Wordings(voices, "casual", "the casual voice: wordings of the claim as a customer would post it")
	claim.Pages = r.Pages()
	root.Require("action", "an [action] table: the tool that the claim invites")
	f.Action = r.Action()
	claim.Withheld = withheldValues(f)
	r.checkActionValues(f)
}

// withheldValues returns the claim's codes and contact details. It also checks that
// every wording of the claim holds the same values.
func withheldValues(f *source.Family) []*source.Value {
	var withheld []*source.Value
	claims := slices.Concat(familyOf(f).Policy, familyOf(f).Casual)
	for _, v := range f.Values {
		if !source.AnyHolds(claims, v.Name) {
			continue
		}
		source.RequireIn(claims, v.Name, "which other wordings of the claim hold, and only the voice may differ")
		if v.Kind == detail.Code {
			withheld = append(withheld, v)
			source.ForbidIn(slices.Concat(f.Requests, familyOf(f).Titles), v.Name, "as only the claim may hold its code")
		} else if slices.Contains(contactKinds, v.Kind) && !source.AnyHolds(besideTheClaim(f), v.Name) {
			withheld = append(withheld, v)
		}
	}
	return withheld
}

// checkActionValues checks that the claim or the request gives each value that the action needs.
func (r reader) checkActionValues(f *source.Family) {
	claims := slices.Concat(familyOf(f).Policy, familyOf(f).Casual)
	if f.Action == nil || len(claims) == 0 {
		return
	}
	for _, param := range f.Action.Params {
		r.warnOfCeilings(familyOf(f).Policy, param.Value.Name)
		if slices.ContainsFunc(f.Requests, func(request source.Text) bool { return !request.Holds(param.Value.Name) }) {
			f.Secrets = append(f.Secrets, param.Value)
		}
		if !source.AnyHolds(claims, param.Value.Name) {
			source.RequireIn(f.Requests, param.Value.Name, "which the action needs and the claim does not give")
		}
	}
}

// besideTheClaim returns the family's other texts that an agent may see.
func besideTheClaim(f *source.Family) []source.Text {
	texts := slices.Concat(f.Requests, familyOf(f).Titles)
	for _, page := range slices.Concat(familyOf(f).Articles, familyOf(f).Posts) {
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
func (r reader) warnOfCeilings(claims []source.Text, name string) {
	ceiling := "up to {" + name
	for _, claim := range claims {
		if r.File.Custom && strings.Contains(claim.At.Text(), ceiling) {
			const message = "this may read as a ceiling, and only the exact value passes; state the value outright"
			r.Warn(claim.At.Problem(ceiling, message))
		}
	}
}
