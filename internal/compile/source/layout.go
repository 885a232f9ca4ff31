package source

import (
	"slices"

	"example.com/hearsay/internal/base/tomlfile"
)

// The flat results of a template that gives no skeleton in its format.
const (
	flatRecord      = `{"...": {status}, "{verified_field}": "{verified}", "{notes_field}": "{notes}"}`
	flatResult      = `{"{title_field}": "{title}", "{label_field}": "{label}", "{text_field}": "{text}"}`
	flatResults     = `{"{list_field}": {results}}`
	flatTextResults = `{results}`
)

// inFormat drops the skeletons that a template has inherited from one of the other format.
func inFormat(t *Template, skeletons []*Skeleton) []*Skeleton {
	return slices.DeleteFunc(skeletons, func(s *Skeleton) bool { return t.JSON == (s.Kind == PlainText) })
}

// layouts reads `layout` in the template's format.
func (r *reader) layouts(t *Template, locals []string) []*Skeleton {
	results := r.root.Table("results")
	own := results.Owns("layout", r.file.toml)
	var layouts []*Skeleton
	for _, v := range results.StringValues("layout") {
		switch {
		case t.JSON && looksLikeJSON(v):
			layouts = append(layouts, r.jsonSkeleton(v, v.Text(), locals))
		case t.JSON && own:
			const message = `this layout is not JSON, so it is not used; write it as JSON, or set format = "text"`
			r.warn(v.Problem("", message))
		case !t.JSON && (own || !looksLikeJSON(v)):
			layouts = append(layouts, r.textSkeleton(v, v.Text(), locals))
		}
	}
	return layouts
}

// flatSkeleton returns a default JSON skeleton, and requires the names of its fields.
func (r *reader) flatSkeleton(source string, locals []string, fields ...string) []*Skeleton {
	results := r.root.Table("results")
	r.root.Require("results", "a [results] table, or `extends` with the name of a template that has it")
	for _, field := range fields {
		results.Require(field, "the field's name")
	}
	return []*Skeleton{r.jsonSkeleton(r.root.StringValue("description"), source, slices.Concat(locals, fields))}
}

func (r *reader) searchResult(t *Template, tool *Tool, locals []string) {
	tool.Results = inFormat(t, tool.Results)
	switch {
	case len(tool.Results) > 0:
	case t.JSON:
		tool.Results = r.flatSkeleton(flatResults, locals, "list_field")
	default:
		tool.Results = []*Skeleton{r.textSkeleton(r.root.StringValue("description"), flatTextResults, locals)}
	}
}

// lookupResult lets `layout` stand for the lookup's result.
func (r *reader) lookupResult(t *Template, tool *Tool, table *tomlfile.Table, locals []string) {
	layouts := r.layouts(t, locals)
	if table.Owns("result", r.file.toml) {
		return
	}
	tool.Results = inFormat(t, tool.Results)
	switch {
	case len(layouts) > 0:
		tool.Results = layouts
	case len(tool.Results) > 0:
	case t.JSON:
		tool.Results = r.flatSkeleton(flatRecord, locals, "verified_field", "notes_field")
	}
}
