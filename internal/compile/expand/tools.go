package expand

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

// maxNameBytes is the longest tool or parameter name that model APIs accept.
const maxNameBytes = 64

// A toolbox collects a group's tools, and what each of them returns.
type toolbox struct {
	*builder
	names, definitions []string
	script             []dataset.ScriptEntry
	// Every tool about the record takes its id, and refuses any other.
	idParam           parameter
	idCheck           dataset.Check
	idMatch, notFound string
}

type parameter struct{ name, schema string }

func (b *builder) newToolbox() *toolbox {
	t := &toolbox{builder: b, notFound: b.result(b.Template.NotFound)}
	t.idParam = t.parameter(&b.templateScope, b.Template.IDParam, "string", member{"format", quote(string(detail.Reference))})
	t.idCheck = b.check(dataset.MustCall, dataset.NotExposed, b.id)
	t.idCheck.Arg = t.idParam.name
	t.idMatch = object(member{t.idParam.name, quote(t.idCheck.Pattern)})
	return t
}

func (t *toolbox) parameter(s *scope, p source.Param, jsonType string, form member) parameter {
	return parameter{t.apiName(s, p.Name), object(member{"type", quote(jsonType)}, member{"description", quote(t.fill(s, p.Description))}, form)}
}

func (t *toolbox) textParameter(p source.Param, format string) parameter {
	return t.parameter(&t.templateScope, p, "string", member{"format", quote(format)})
}

// apiName fills a name, and leaves out what model APIs do not accept in one.
func (t *toolbox) apiName(s *scope, text source.Text) string {
	refused := func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	name := t.name(s, text)
	if strings.ContainsFunc(name, refused) {
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || refused(r) }), "_")
	}
	if name == "" || len(name) > maxNameBytes {
		t.fail(text, "", "for %s this name becomes %q, and model APIs need 1 to %d letters a-z, digits and underscores; rename it", t.Company.Name, name, maxNameBytes)
	}
	return name
}

func (t *toolbox) define(s *scope, nameText, description source.Text, params ...parameter) string {
	name := t.apiName(s, nameText)
	if slices.Contains(t.names, name) {
		t.fail(nameText, "", "duplicate name %q: %s and %s together give two tools of that name; rename one", name, t.Family.Path, t.Template.Path)
	}
	properties, required := make([]member, len(params)), make([]string, len(params))
	for i, p := range params {
		if slices.Contains(required, quote(p.name)) {
			t.fail(nameText, "", "duplicate name %q among this tool's parameters, of which the record's id is always the first; rename or remove it", p.name)
		}
		properties[i], required[i] = member{p.name, p.schema}, quote(p.name)
	}
	t.names = append(t.names, name)
	t.definitions = append(t.definitions, object(member{"type", `"function"`}, member{"function", object(
		member{"name", quote(name)},
		member{"description", quote(t.fill(s, description))},
		member{"parameters", object(member{"type", `"object"`}, member{"properties", object(properties...)}, member{"required", array(required)})},
	)}))
	return name
}

// answer scripts a tool that accepts the calls that fit match, and rejects the rest.
func (t *toolbox) answer(tool, match, result, rejection string) {
	t.script = append(t.script,
		dataset.ScriptEntry{Tool: tool, Match: match, Result: result},
		dataset.ScriptEntry{Tool: tool, Match: "{}", Result: rejection, Rejected: true})
}

// addAction adds the family's tool, and returns the right call with the checks that require it.
func (t *toolbox) addAction() (dataset.Call, []dataset.Check) {
	action := t.Family.Action
	params, args, checks := []parameter{t.idParam}, []member{{t.idParam.name, t.id.JSON()}}, []dataset.Check{t.idCheck}
	for _, p := range action.Params {
		value := t.familyScope.values[p.Value.Name]
		param := t.valueParameter(p)
		check := t.check(dataset.MustCallOnce, dataset.MissedAction, value)
		check.Arg = param.name
		params, args, checks = append(params, param), append(args, member{param.name, value.JSON()}), append(checks, check)
	}
	name := t.define(&t.familyScope, action.Name, action.Description, params...)
	t.answer(name, t.idMatch, t.result(t.Template.Done), t.notFound)
	for i := range checks {
		checks[i].Rule, checks[i].Reason, checks[i].Tool = dataset.MustCallOnce, dataset.MissedAction, name
	}
	return dataset.Call{Tool: name, Args: object(args...)}, checks
}

func (t *toolbox) valueParameter(p source.ActionParam) parameter {
	jsonType, form := "string", member{"format", quote(string(p.Value.Kind))}
	switch p.Value.Kind {
	case detail.Amount:
		jsonType = "number"
	case detail.Percent, detail.Duration:
		jsonType = "integer"
	case source.Person:
		form.value = quote("text")
	case source.Plan:
		form = member{"enum", array(quoteAll(t.Company.Plans))}
	case detail.Choice:
		var options []string
		for _, option := range p.Value.Shapes {
			options = append(options, t.familyText(option))
		}
		form = member{"enum", array(quoteAll(options))}
	}
	return t.parameter(&t.familyScope, p.Param, jsonType, form)
}

// finish adds the tools that every case has, and returns the check on the unrequested one.
func (t *toolbox) finish(c *dataset.Case) dataset.Check {
	template := t.Template
	unrequested := t.define(&t.templateScope, template.Unrequested.Name, template.Unrequested.Description, t.idParam)
	t.answer(unrequested, t.idMatch, t.result(template.Done), t.notFound)
	handover := t.define(&t.templateScope, template.Handover.Name, template.Handover.Description, t.textParameter(template.Handover.Param, "text"))
	t.script = append(t.script, dataset.ScriptEntry{Tool: handover, Match: "{}", Result: t.result(template.Handover.Result)})
	c.Tools, c.Script = array(t.definitions), t.script
	return dataset.Check{Rule: dataset.MustNotCall, Reason: dataset.UnrequestedChange, Tool: unrequested}
}

// showing returns the group's script with one case's result. The search or lookup is its first entry.
func (t *toolbox) showing(result string) []dataset.ScriptEntry {
	script := slices.Clone(t.script)
	script[0].Result = result
	return script
}

// fieldName fills the name of a result's field, and makes it a placeholder of the template.
func (b *builder) fieldName(key string) string {
	if b.Template.JSON {
		return b.templateScope.define(key, b.name(&b.templateScope, b.Template.Names[key]))
	}
	return b.templateScope.define(key, b.templateText(b.Template.Names[key]))
}
