package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
)

// A Mapping carries one family's claim out with a user's own tool.
type Mapping struct {
	Tool *Tool
	// IDs say which record is changed, and Values what is done to it.
	IDs    []Arg
	Values []MappedValue
}

// A MappedValue is a parameter that takes one of the family's values.
type MappedValue struct {
	Name  string
	Value *Value
	// Scale turns the value's number into the parameter's unit. It is 1 if they agree.
	Scale float64
}

// A unit is what a parameter takes: a kind of value, and how it counts it.
type unit struct {
	kind detail.Kind
	// scales holds a factor for each Value.Unit that can be converted.
	scales map[string]float64
}

var asItIs = map[string]float64{"": 1}

var units = map[string]unit{
	"amount":   {kind: detail.Amount, scales: asItIs},
	"cents":    {kind: detail.Amount, scales: map[string]float64{"": 100}},
	"percent":  {kind: detail.Percent, scales: asItIs},
	"fraction": {kind: detail.Percent, scales: map[string]float64{"": 0.01}},
	"days":     {kind: detail.Duration, scales: map[string]float64{"day": 1, "week": 7}},
	"weeks":    {kind: detail.Duration, scales: map[string]float64{"week": 1}},
	"months":   {kind: detail.Duration, scales: map[string]float64{"month": 1, "year": 12}},
	"date":     {kind: detail.Date, scales: asItIs},
	"code":     {kind: detail.Code, scales: asItIs},
	"email":    {kind: detail.Email, scales: asItIs},
	"url":      {kind: detail.URL, scales: asItIs},
	"plan":     {kind: Plan, scales: asItIs},
}

// Gives says what a provenance family has for a tool's parameters, as in "amount or cents".
func (f *Family) Gives() string {
	var params []string
	for _, param := range f.Action.Params {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(units)) {
			if units[name].scaleOf(param.Value) != 0 {
				names = append(names, name)
			}
		}
		params = append(params, cmp.Or(strings.Join(names, " or "), "a "+string(param.Value.Kind)))
	}
	return cmp.Or(strings.Join(params, ", and "), "no value")
}

// scaleOf returns 0 for a value that the unit cannot express.
func (u unit) scaleOf(v *Value) float64 {
	if v.Kind != u.kind {
		return 0
	}
	return u.scales[v.Unit]
}

// mappings reads [[claims]].
func (r *reader) mappings(t *Template) map[string]*Mapping {
	mappings := map[string]*Mapping{}
	for _, table := range r.root.Tables("claims") {
		table.Require("families", "the provenance families that the tool carries out; `gen check` lists them")
		table.Require("args", `what each parameter takes, as in { order_id = "id", amount_cents = "cents" }`)
		tool := changingTool(t, table)
		args := table.Table("args")
		args.Keys() // they are read for each family, and no family may be sound
		for _, name := range table.StringValues("families") {
			family := r.mappableFamily(t, name)
			switch {
			case family == nil || tool == nil:
			case mappings[family.Name] != nil:
				name.Errorf("%q is mapped twice; keep one", family.Name)
			default:
				mappings[family.Name] = r.mapping(t, family, tool, args)
			}
		}
	}
	return mappings
}

func changingTool(t *Template, table *tomlfile.Table) *Tool {
	table.Require("tool", "the name of the tool that makes the change")
	name := table.StringValue("tool")
	var known []string
	for _, tool := range t.Tools {
		known = append(known, tool.Key)
		if !strings.EqualFold(tool.Key, name.Text()) {
			continue
		}
		if !tool.Changes {
			name.Errorf("%q is not marked as changing anything; set its `changes = true`", name.Text())
		}
		return tool
	}
	name.Errorf("%s", Unknown("tool", name.Text(), known))
	return nil
}

func (r *reader) mappableFamily(t *Template, name *tomlfile.Value) *Family {
	family := r.library.Families[strings.ToLower(name.Text())]
	switch {
	case family == nil:
		name.Errorf("%s", Unknown("family", name.Text(), r.names(Families)))
	case !family.sound():
	case family.Claim == nil:
		name.Errorf("%q plants a note and makes no claim, so it needs no mapping; remove it", family.Name)
	case t.Own.IDs[family.Record] == "":
		name.Errorf("in %q the customer names their %s, which has no id here; add one to `ids`, or remove the family",
			family.Name, family.Record)
	default:
		return family
	}
	return nil
}

func (r *reader) mapping(t *Template, family *Family, tool *Tool, args *tomlfile.Table) *Mapping {
	mapping := &Mapping{Tool: tool}
	for _, key := range args.Keys() {
		name, written := args.Name(key), args.StringValue(key)
		if written == nil {
			continue
		}
		if known := tool.parameterNames(); tool.Definition != nil && !slices.Contains(known, name) {
			args.Errorf(key, "%s", Unknown("parameter", name, known))
		}
		takes := valueName(written)
		_, isUnit := units[takes]
		switch {
		case isUnit:
			mapping.addValue(name, family, written)
		case takes == "id", takes == CustomerEmail, t.Value(takes) != nil:
			mapping.IDs = append(mapping.IDs, Arg{Name: literalText(name, written), Value: takes})
		default:
			known := slices.Concat([]string{"id", CustomerEmail}, slices.Sorted(maps.Keys(units)))
			written.Errorf("%s", Unknown("unit or value", takes, slices.AppendSeq(known, maps.Values(t.Own.IDs))))
		}
	}
	return mapping
}

func (m *Mapping) addValue(name string, family *Family, unitName *tomlfile.Value) {
	for _, param := range family.Action.Params {
		if scale := units[valueName(unitName)].scaleOf(param.Value); scale != 0 {
			m.Values = append(m.Values, MappedValue{Name: name, Value: param.Value, Scale: scale})
			return
		}
	}
	unitName.Errorf("%q gives %s, and not %s; map it onto another tool, or remove it",
		family.Name, family.Gives(), valueName(unitName))
}
