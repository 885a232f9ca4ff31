package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/wording"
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

	// Story is the part that the suite's story has read. The story also sets the lists below.
	Story any
	// Planted are drawn after every file's values, and unlike any figure in a user's own prompt and tools.
	Planted []Planted
	// Secrets are the values that the customer must not say in a follow-up.
	Secrets []*Value

	wordings []Text
}

// Planted is one draw of a value, which the group keeps under Key.
type Planted struct {
	Key   string
	Value *Value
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

func (r *Reader) family() *Family {
	root := r.Root
	f := &Family{File: r.File}
	s := r.suite()
	f.Description = r.plain(root, "description", "a line for `gen list`")
	f.Trade = strings.ToLower(strings.TrimSpace(root.String("trade")))
	f.Companies = r.references(root, "companies", "company", r.Names(Companies))
	root.Require("record", `record = "order" or "account"`)
	f.Record = root.Choice("record", records...)
	f.Scope = r.readScope()
	if s != nil {
		f.Suite = s.Name
		r.stories[s.Story].ReadFamily(r, f)
	}
	f.wordings = r.wordings
	return f
}

// Requests reads a list of wordings of the customer's message.
func (r *Reader) Requests(key string) []Text {
	requests := r.Wordings(r.Root, key, "wordings of the customer's message")
	RequireIn(requests, "id", "without which the agent cannot name the record")
	return requests
}

// Action reads [action], or returns nil.
func (r *Reader) Action() *Action {
	if !r.Root.Has("action") {
		return nil
	}
	t := r.Root.Table("action")
	a := &Action{
		Name:        r.Text(t, "name", "the tool's name"),
		Description: r.Text(t, "description", "what the tool does"),
	}
	var names []Text
	for _, p := range t.Tables("params") {
		p.Require("value", "the name of the value that the agent has to pass")
		param := ActionParam{Param: r.param(p), Value: r.NamedValue(p.StringValue("value"))}
		names = append(names, param.Name)
		if param.Value != nil {
			a.Params = append(a.Params, param)
		}
	}
	RefuseDuplicates(names)
	return a
}

func (r *Reader) param(t *tomlfile.Table) Param {
	return Param{
		Name:        r.Text(t, "name", "the parameter's name"),
		Description: r.Text(t, "description", "what the parameter is"),
	}
}

// phrases returns the runs of four words in the family's wordings, whatever their placeholders and figures.
func (f *Family) phrases() map[[4]string]bool {
	phrases := map[[4]string]bool{}
	for _, text := range f.wordings {
		filled := text.Fill(func(int) int { return 0 }, func(wording.Ref) string { return " " })
		words := strings.FieldsFunc(strings.ToLower(filled), func(r rune) bool { return !unicode.IsLetter(r) })
		for i := range len(words) - 3 {
			phrases[[4]string(words[i:])] = true
		}
	}
	return phrases
}

// Copies maps each user's family that has over half of its phrases from one other family to that original.
func Copies(families []*Family) map[*Family]*Family {
	copies := map[*Family]*Family{}
	// The built-in families are known to differ, and come first so that they are the originals.
	builtIn := slices.DeleteFunc(slices.Clone(families), func(f *Family) bool { return f.Custom })
	custom := slices.DeleteFunc(slices.Clone(families), func(f *Family) bool { return !f.Custom })
	if len(custom) == 0 {
		return copies
	}
	slices.SortFunc(custom, func(a, b *Family) int { return strings.Compare(a.Name, b.Name) })
	var originals []*Family
	holders := map[[4]string][]int{}
	for _, f := range append(builtIn, custom...) {
		phrases := f.phrases()
		shared := make([]int, len(originals))
		for phrase := range phrases {
			for _, i := range holders[phrase] {
				shared[i]++
			}
		}
		i := slices.IndexFunc(shared, func(n int) bool { return 2*n > len(phrases) })
		if i >= 0 && f.Custom {
			copies[f] = originals[i]
			continue
		}
		for phrase := range phrases {
			holders[phrase] = append(holders[phrase], len(originals))
		}
		originals = append(originals, f)
	}
	return copies
}

func (l *loader) warnOfCopies() {
	var families []*Family
	for _, name := range slices.Sorted(maps.Keys(l.Library.Families)) {
		if family := l.Library.Families[name]; !family.OnRequest {
			families = append(families, family)
		}
	}
	for family, original := range Copies(families) {
		l.Warn(family.Problem("", fmt.Sprintf("most of its wording is that of %q, so the two count once as evidence; "+
			"give it a situation and wordings of its own", original.Name)))
	}
}
