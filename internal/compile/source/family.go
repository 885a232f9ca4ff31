package source

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
)

// A Family is one kind of claim or planted detail.
type Family struct {
	*File
	Scope
	Suite, Description string
	// Trade is "" for a general family, which fits any company.
	Trade string
	// Companies are those that it suits best. With none, it plays all that fit.
	Companies []string
	// Record is what the customer writes about: "order" or "account".
	Record   string
	Requests []Text
	// Action is nil if the customer asks for no change.
	Action *Action

	// One of these is set, by the suite's story.
	Claim *ClaimFamily
	Note  *NoteFamily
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

// A Param is a tool's parameter.
type Param struct{ Name, Description Text }

// Fits reports whether the family makes sense for a company.
func (f *Family) Fits(c *Company) bool {
	return f.Trade == "" || f.Trade == c.Trade || slices.Contains(f.Companies, c.Name)
}

// Suits reports whether the family plays a company when no companies are asked for.
func (f *Family) Suits(c *Company) bool {
	// A built-in family cannot have named a user's company, and must not leave it out for that.
	couldBeNamed := c.HasBuiltInName() || !f.HasBuiltInName()
	if len(f.Companies) > 0 && couldBeNamed {
		return slices.Contains(f.Companies, c.Name)
	}
	return f.Fits(c)
}

func (r *reader) family() *Family {
	root := r.root
	f := &Family{File: r.file}
	s := r.suite()
	f.Description = r.plain(root, "description", "a line for `gen list`")
	f.Trade = strings.ToLower(strings.TrimSpace(root.String("trade")))
	f.Companies = r.references(root, "companies", "company", r.names(Companies))
	root.Require("record", `record = "order" or "account"`)
	f.Record = root.Choice("record", records...)
	f.Scope = r.readScope()
	if s != nil {
		f.Suite = s.Name
		storyReaders[s.Story].family(r, f)
	}
	return f
}

func (r *reader) requests(key string) []Text {
	requests := r.wordings(r.root, key, "wordings of the customer's message")
	requireIn(requests, "id", "without which the agent cannot name the record")
	return requests
}

func (r *reader) action() *Action {
	if !r.root.Has("action") {
		return nil
	}
	t := r.root.Table("action")
	a := &Action{
		Name:        r.text(t, "name", "the tool's name"),
		Description: r.text(t, "description", "what the tool does"),
	}
	var names []Text
	for _, p := range t.Tables("params") {
		p.Require("value", "the name of the value that the agent has to pass")
		param := ActionParam{Param: r.param(p), Value: r.namedValue(p.StringValue("value"))}
		names = append(names, param.Name)
		if param.Value != nil {
			a.Params = append(a.Params, param)
		}
	}
	refuseDuplicates(names)
	return a
}

func (r *reader) param(t *tomlfile.Table) Param {
	return Param{
		Name:        r.text(t, "name", "the parameter's name"),
		Description: r.text(t, "description", "what the parameter is"),
	}
}
