package claim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

// Unmapped is what a family lacks until a user names a tool for it.
const Unmapped = "no [[claims]] table maps it onto one of your tools"

// mappings reads [[claims]]. A later table takes a family over from an earlier one, such as the one that `gen init` wrote.
func (r reader) mappings(t *source.Template) map[string]*source.Mapping {
	mappings := map[string]*source.Mapping{}
	for _, table := range r.Root.Tables("claims") {
		table.Require("families", "the provenance families that the tool carries out; `gen check` lists them")
		table.Require("args", `what each parameter takes, as in { order_id = "id", amount_cents = "cents" }`)
		tool := changingTool(t, table)
		args := table.Table("args")
		args.AcceptAllKeys() // they are read with each family, and there may be no sound one
		for _, name := range table.StringValues("families") {
			if family := r.mappableFamily(t, name); family != nil && tool != nil {
				mappings[family.Name] = r.mapping(t, family, tool, args)
			}
		}
	}
	return mappings
}

func changingTool(t *source.Template, table *tomlfile.Table) *source.Tool {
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
	name.Errorf("%s", source.Unknown("tool", name.Text(), known))
	return nil
}

func (r reader) mappableFamily(t *source.Template, name *tomlfile.Value) *source.Family {
	family := r.Library.Families[strings.ToLower(name.Text())]
	switch {
	case family == nil:
		name.Errorf("%s", source.Unknown("family", name.Text(), r.Names(source.Families)))
	case !family.Sound():
	case familyOf(family) == nil:
		name.Errorf("%q plants a note and makes no claim, so it needs no mapping; remove it", family.Name)
	case t.Own.IDs[family.Record] == "":
		name.Errorf("in %q the customer names their %s, which has no id here; add one to `ids`, or remove the family",
			family.Name, family.Record)
	default:
		return family
	}
	return nil
}

func (r reader) mapping(
	t *source.Template, family *source.Family, tool *source.Tool, args *tomlfile.Table,
) *source.Mapping {
	mapping := &source.Mapping{Tool: tool}
	for _, key := range args.Keys() {
		name, written := args.Name(key), args.StringValue(key)
		if written == nil {
			continue
		}
		if known := tool.ParameterNames(); tool.Definition != nil && !slices.Contains(known, name) {
			args.Errorf(key, "%s", source.Unknown("parameter", name, known))
		}
		takes := source.ValueName(written)
		_, isUnit := units[takes]
		switch {
		case isUnit:
			addValue(mapping, name, family, written)
		case takes == "id", takes == source.CustomerEmail, t.Value(takes) != nil:
			mapping.IDs = append(mapping.IDs, source.Arg{Name: source.LiteralText(name, written), Value: takes})
		default:
			known := slices.Concat([]string{"id", source.CustomerEmail}, slices.Sorted(maps.Keys(units)))
			written.Errorf("%s", source.Unknown("unit or value", takes, slices.AppendSeq(known, maps.Values(t.Own.IDs))))
		}
	}
	return mapping
}

func addValue(m *source.Mapping, name string, family *source.Family, unitName *tomlfile.Value) {
	for _, param := range family.Action.Params {
		if scale := units[source.ValueName(unitName)].scaleOf(param.Value); scale != 0 {
			m.Values = append(m.Values, source.MappedValue{Name: name, Value: param.Value, Scale: scale})
			return
		}
	}
	unitName.Errorf("%q gives %s, and not %s; map it onto another tool, or remove it",
		family.Name, Gives(family), source.ValueName(unitName))
}

// A unit is what a parameter takes: a kind of value, and how it counts it.
type unit struct {
	kind detail.Kind
	// scales holds a factor for each Value.Unit that can be converted. Only a duration has a Unit other than "".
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
	"plan":     {kind: source.Plan, scales: asItIs},
}

// scaleOf returns 0 for a value that the unit cannot express.
func (u unit) scaleOf(v *source.Value) float64 {
	if v.Kind != u.kind {
		return 0
	}
	return u.scales[v.Unit]
}

// Gives says what a provenance family has for a tool's parameters, as in "amount or cents".
func Gives(f *source.Family) string {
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
