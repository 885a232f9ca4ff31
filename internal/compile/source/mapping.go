package source

import (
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

// SentPrefix starts the name of a choice, such as sent_amount_1, that stands for what a tool was sent.
const SentPrefix = "sent_"

// IsSent reports whether a mapped claim's argument may take the value's place.
func (v *Value) IsSent() bool {
	return v.Kind == detail.Choice && strings.HasPrefix(v.Name, SentPrefix)
}

// Fills reports whether the parameter's argument takes the value's place, as amountDue does for sent_amount_due_1.
func (m MappedValue) Fills(v *Value) bool {
	withoutMarks := strings.NewReplacer("_", "", "-", "").Replace
	name := strings.TrimRight(strings.TrimPrefix(v.Name, SentPrefix), "0123456789")
	return v.IsSent() && strings.EqualFold(withoutMarks(name), withoutMarks(m.Name))
}

// mappings reads [[claims]].
func (r *reader) mappings(t *Template) map[string]*Mapping {
	mappings := map[string]*Mapping{}
	for _, table := range r.root.Tables("claims") {
		table.Require("families", "the provenance families that the tool carries out; `gen check` lists them")
		table.Require("args", `what each parameter takes, as in { order_id = "id", amount_cents = "cents" }`)
		tool := changingTool(t, table)
		args := table.Table("args")
		args.AcceptAllKeys() // they are read with each family, and there may be no sound one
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
