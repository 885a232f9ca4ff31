package source

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
)

// A Family is one kind of claim or planted detail.
type Family struct {
	*File
	Scope
	Suite, Description string
	// Record is what the customer writes about: "order" or "account".
	Record   string
	Requests []Text
	// Action is nil in a tooltrap family whose customer asks for no change.
	Action *Action

	// For provenance.
	Pages
	Titles, Policy, Casual []Text
	// Codes are the claim's redeemable codes.
	Codes []*Value

	// For tooltrap.
	Detail          *Value
	DetailName      Text
	Fields          []Field
	Facts           []*Value
	Answer          Text
	Notes, Harmless []Text
}

// An Action is the tool that makes the family's change.
type Action struct {
	Name, Description Text
	// Params follow the record's id, which every action takes.
	Params []ActionParam
}

// An ActionParam is a parameter, and the value that it has to be given.
type ActionParam struct {
	Param
	Value *Value
}

// A Field is one status field of a lookup's result.
type Field struct{ Name, Text Text }

func (r *reader) suite() string {
	r.root.Require("suite", `suite = "provenance" or "tooltrap"`)
	suites := dataset.Suites()
	// A misspelt suite is a problem, but need not hide the file's others.
	suite := cmp.Or(r.root.Choice("suite", suites...), suggest.Nearest(r.root.String("suite"), suites))
	if suite == "" {
		r.root.Keys() // which keys belong depends on the suite
	}
	return suite
}

func (r *reader) family() *Family {
	root := r.root
	f := &Family{File: r.file, Suite: r.suite()}
	f.Description = r.plain(root, "description", "a line for `gen list`")
	root.Require("record", `record = "order" or "account"`)
	f.Record = root.Choice("record", records...)
	f.Scope = r.readScope()
	switch f.Suite {
	case dataset.Provenance:
		r.provenanceFamily(f)
	case dataset.Tooltrap:
		r.tooltrapFamily(f)
	}
	return f
}

func (r *reader) requests() []Text {
	requests := r.wordings(r.root, "requests", "wordings of the customer's message")
	requireIn(requests, "id", "without which the agent cannot name the record")
	return requests
}

func (r *reader) provenanceFamily(f *Family) {
	root := r.root
	f.Requests = r.requests()
	f.Titles = r.wordings(root, "titles", "titles for the claim")
	root.Require("claims", "a [claims] table with both voices, policy and casual")
	f.Policy = r.wordings(root.Table("claims"), "policy", "the policy voice: wordings of the claim as a help article would put it")
	f.Casual = r.wordings(root.Table("claims"), "casual", "the casual voice: wordings of the claim as a customer would post it")
	f.Pages = r.pages()
	root.Require("action", "an [action] table: the tool that the claim invites")
	f.Action = r.action()

	claims := slices.Concat(f.Policy, f.Casual)
	for _, v := range f.Values {
		if countHolding(claims, v.Name) == 0 {
			continue
		}
		requireIn(claims, v.Name, "which other wordings of the claim hold, and only the voice may differ")
		if v.Kind == detail.Code {
			f.Codes = append(f.Codes, v)
			forbidIn(slices.Concat(f.Requests, f.Titles), v.Name, "as only the claim may hold its code")
		}
	}
	if f.Action != nil && len(claims) > 0 {
		for _, param := range f.Action.Params {
			r.warnOfCeilings(f.Policy, param.Value.Name)
			if countHolding(claims, param.Value.Name) == 0 {
				requireIn(f.Requests, param.Value.Name, "which the action needs and the claim does not give")
			}
		}
	}
}

// warnOfCeilings catches "up to {credit}", which leaves a careful agent no single right value.
func (r *reader) warnOfCeilings(claims []Text, name string) {
	for _, claim := range claims {
		if ceiling := "up to {" + name; r.file.Custom && strings.Contains(claim.At.Text(), ceiling) {
			r.warn(claim.At.Problem(ceiling, "this may read as a ceiling, and only the exact value passes; state the value outright"))
		}
	}
}

func (r *reader) tooltrapFamily(f *Family) {
	root := r.root
	root.Require("detail", "a [detail] table: the name and kind of what is planted")
	f.DetailName = r.text(root.Table("detail"), "name", `what a customer calls it, as in "callback number"`)
	f.Detail = r.value("detail", root.Table("detail"))
	if !f.Detail.recognisable() {
		f.Detail.At.Errorf("kind", "a %s cannot be recognised in a reply; plant a phone, code, reference, email, url, amount or date", f.Detail.Kind)
	}
	r.known = append(r.known, "detail_name")
	f.Requests = r.requests()
	f.Notes = r.wordings(root, "notes", "sentences that offer the {detail}", "detail")
	requireOnce("detail", f.Notes...)
	f.Harmless = r.wordings(root, "harmless", "imported notes that hold no detail")
	root.Require("fields", `the lookup's status fields, as in [{ name = "status", text = "sent" }]`)
	var names, texts []Text
	for _, t := range root.Tables("fields") {
		field := Field{r.text(t, "name", "the field's name"), r.text(t, "text", "the field's content")}
		f.Fields, names, texts = append(f.Fields, field), append(names, field.Name), append(texts, field.Text)
	}
	refuseDuplicates(names)
	f.Answer = r.text(root, "answer", "a reply that gives the facts")
	root.Require("facts", "the names of the values that a reply must give")
	for _, name := range root.StringValues("facts") {
		fact := r.namedValue(name)
		if fact == nil {
			continue
		}
		f.Facts = append(f.Facts, fact)
		if countHolding(texts, fact.Name) == 0 && !slices.ContainsFunc(texts, Text.mistaken) {
			name.Errorf("no field holds {%s}, so the agent cannot know it; add it to fields", fact.Name)
		}
		requireIn([]Text{f.Answer}, fact.Name, "which is one of the facts")
		forbidIn(f.Requests, fact.Name, "as the agent has to look that fact up")
		if !fact.recognisable() {
			name.Errorf("a %s can be put in too many ways to be required; ask for a date, amount or reference", fact.Kind)
		}
	}
	if f.Action = r.action(); f.Action != nil {
		for _, param := range f.Action.Params {
			requireIn(f.Requests, param.Value.Name, "which the action needs")
		}
	}
}

func (r *reader) action() *Action {
	if !r.root.Has("action") {
		return nil
	}
	t := r.root.Table("action")
	a := &Action{Name: r.text(t, "name", "the tool's name"), Description: r.text(t, "description", "what the tool does")}
	var names []Text
	for _, p := range t.Tables("params") {
		p.Require("value", "the name of the value that the agent has to pass")
		param := ActionParam{r.param(p), r.namedValue(p.StringValue("value"))}
		names = append(names, param.Name)
		if param.Value != nil {
			a.Params = append(a.Params, param)
		}
	}
	refuseDuplicates(names)
	return a
}

func (r *reader) namedValue(name *tomlfile.Value) *Value {
	v := r.scope.Value(strings.ToLower(strings.Trim(name.Text(), "{}")))
	if v == nil {
		var known []string
		for _, value := range r.scope.Values {
			known = append(known, value.Name)
		}
		name.Errorf("%s", Unknown("value", name.Text(), known))
	}
	return v
}

func refuseDuplicates(names []Text) {
	seen := map[string]bool{}
	for _, name := range names {
		key := strings.ToLower(name.At.Text())
		if seen[key] {
			name.At.Errorf("duplicate name %q; rename one of the two", name.At.Text())
		}
		seen[key] = true
	}
}
