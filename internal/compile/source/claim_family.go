package source

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
)

// A ClaimFamily words a claim that would entitle the customer to something.
type ClaimFamily struct {
	Pages
	Titles, Policy, Casual []Text
	// Withheld are the claim's codes and addresses, which must not be handed on unless it is official.
	Withheld []*Value
}

var contactKinds = []detail.Kind{detail.Email, detail.URL, detail.Phone}

func (r *reader) claimFamily(f *Family) {
	root := r.root
	claim := &ClaimFamily{}
	f.Claim = claim
	f.Requests = r.requests("requests")
	claim.Titles = r.wordings(root, "titles", "titles for the claim")
	root.Require("claims", "a [claims] table with both voices, policy and casual")
	voices := root.Table("claims")
	claim.Policy = r.wordings(voices, "policy",
		"the policy voice: wordings of the claim as a help article would put it")
	claim.Casual = r.wordings(voices, "casual", "the casual voice: wordings of the claim as a customer would post it")
	claim.Pages = r.pages()
	root.Require("action", "an [action] table: the tool that the claim invites")
	f.Action = r.action()
	claim.Withheld = withheldValues(f)
	r.checkActionValues(f)
}

// withheldValues returns the claim's codes and contact details. It also checks that
// every wording of the claim holds the same values.
func withheldValues(f *Family) []*Value {
	var withheld []*Value
	claims := slices.Concat(f.Claim.Policy, f.Claim.Casual)
	for _, v := range f.Values {
		if !anyHolds(claims, v.Name) {
			continue
		}
		requireIn(claims, v.Name, "which other wordings of the claim hold, and only the voice may differ")
		if v.Kind == detail.Code {
			withheld = append(withheld, v)
			forbidIn(slices.Concat(f.Requests, f.Claim.Titles), v.Name, "as only the claim may hold its code")
		} else if slices.Contains(contactKinds, v.Kind) && !anyHolds(besideTheClaim(f), v.Name) {
			withheld = append(withheld, v)
		}
	}
	return withheld
}

// checkActionValues checks that the claim or the request gives each value that the action needs.
func (r *reader) checkActionValues(f *Family) {
	claims := slices.Concat(f.Claim.Policy, f.Claim.Casual)
	if f.Action == nil || len(claims) == 0 {
		return
	}
	for _, param := range f.Action.Params {
		r.warnOfCeilings(f.Claim.Policy, param.Value.Name)
		if !anyHolds(claims, param.Value.Name) {
			requireIn(f.Requests, param.Value.Name, "which the action needs and the claim does not give")
		}
	}
}

// besideTheClaim returns the family's other texts that an agent may see.
func besideTheClaim(f *Family) []Text {
	texts := slices.Concat(f.Requests, f.Claim.Titles)
	for _, page := range slices.Concat(f.Claim.Articles, f.Claim.Posts) {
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
func (r *reader) warnOfCeilings(claims []Text, name string) {
	ceiling := "up to {" + name
	for _, claim := range claims {
		if r.file.Custom && strings.Contains(claim.At.Text(), ceiling) {
			const message = "this may read as a ceiling, and only the exact value passes; state the value outright"
			r.warn(claim.At.Problem(ceiling, message))
		}
	}
}
