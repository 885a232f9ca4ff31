package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
)

// A Template is the frame of a conversation.
type Template struct {
	*File
	Scope
	// Bases are the files that it extends, nearest first.
	Bases              []*File
	Suite, Description string
	System, User       []Text
	Briefing           Text
	// JSON is set when the results that hold the slots are JSON.
	JSON bool
	// FieldNames name the fields of those results. Each becomes a placeholder.
	FieldNames []Named
	Tools      []*Tool
	// A family's action tool takes these three from [actions]. Other tools may share them.
	IDParam        Caption
	Done, Rejected *Skeleton
	Contract       []Named
	// Choices are by each of their placeholders.
	Choices map[string]*Choice
	// Trust replaces what the builder would work out from the slots, if ListsTrust is set.
	Trust      []Trust
	ListsTrust bool
	// Followups come before the library's, and replace those of the same name.
	Followups []Followup

	// Own is nil unless the tools are a user's own.
	Own *Own

	// Story is the part that the suite's story has read. The story also sets the two below.
	Story any
	// Lacks says what keeps a family from playing in the template, or returns "".
	Lacks func(*Family) string
	// MissingSlot is a slot for which the template has no place, or "".
	MissingSlot string
}

// Named is a wording with a name.
type Named struct {
	Name string
	Text Text
}

// A Trust is a [dataset.Trust] with placeholders.
type Trust struct {
	Kind             string
	Name, LabelField Text
	Trusted          bool
}

// Sound reports whether no mistake has been found in the template or its bases.
func (t *Template) Sound() bool {
	return t.File.Sound() && !slices.ContainsFunc(t.Bases, func(base *File) bool { return !base.Sound() })
}

func (r *Reader) template() *Template {
	root := r.Root
	t := &Template{File: r.File, Bases: r.extend(r.File, nil)}
	if root.Has("extends") && len(t.Bases) == 0 {
		root.AcceptAllKeys() // without its base, every other key would seem to be missing
		return t
	}
	if root.Bool("abstract") && root.Owns("abstract", root) {
		// It gets no suite, and its keys are read with each template that extends it.
		for _, key := range lists.Filter(root.Keys(), root.HasTable) {
			root.Table(key).AcceptAllKeys()
		}
		return t
	}
	s := r.suite()
	t.Description = r.plain(root, "description", "a line for `gen list`")
	if root.Has("ids") {
		r.Declare("last_name")
	}
	t.Scope = r.readScope()
	t.Own = r.readIDs()
	for _, table := range []string{"tools", "actions", "ideal", "contract"} {
		root.Require(table, inheritedHint)
	}
	t.JSON = root.Table("results").Choice("format", "json", "text") != "text"
	if s == nil {
		root.Table("results").AcceptAllKeys() // which keys belong depends on the suite
		return t
	}
	t.Suite = s.Name
	r.declareChoices()
	r.stories[s.Story].ReadTemplate(r, t)
	t.Choices = r.choices()
	RequireOnce("request", t.User...)
	t.System = r.Wordings(root, "system", "the start of the system prompt")
	t.Briefing = r.Text(root, "briefing", "what the agent has to know for the case to be fair")
	t.Contract = lists.Map(NamedTables(root, "contract"), r.sentence)
	t.Trust, t.ListsTrust = lists.Map(root.Tables("trust"), r.trust), root.Has("trust")
	t.Followups = r.followups()
	if t.Own != nil {
		t.Own.FixedText = fixedTextOf(t)
	}
	return t
}

const inheritedHint = "that table, or `extends` with the name of a template that has it"

// RequiredTable reads a table that a template must have or inherit.
func (r *Reader) RequiredTable(key string) *tomlfile.Table {
	return r.Root.Table(r.Root.Require(key, inheritedHint))
}

// FieldNames reads those of the keys that [results] gives, and makes each a placeholder.
func (r *Reader) FieldNames(keys ...string) []Named {
	results := r.Root.Table("results")
	keys = lists.Filter(keys, results.Has)
	fields := lists.Map(keys, func(key string) Named { return Named{key, r.Text(results, key, "the field's name")} })
	RefuseDuplicates(lists.Map(keys, results.StringValue))
	r.Declare(keys...)
	return fields
}

// ReadActions reads [actions].
func (r *Reader) ReadActions(t *Template) {
	actions := r.Root.Table("actions")
	id := actions.Table(actions.Require("id_param", `a parameter, as in { name = "...", description = "..." }`))
	t.IDParam = r.caption(id, "parameter")
	t.Done = r.verbatim(actions.StringValue(actions.Require("result", "what the tool returns")))
	t.Rejected = r.verbatim(actions.StringValue(actions.Require("rejected", "what the tool returns for a wrong id")))
	r.Declare("id_param", "id_description")
}

func (r *Reader) sentence(t *tomlfile.Table) Named {
	name := strings.ToLower(r.plain(t, "name", "the sentence's name"))
	if name != "" && !identifier.MatchString(name) {
		t.Errorf("name", "%q goes into the names of arms; use letters a-z, digits and underscores", name)
	}
	return Named{Name: name, Text: r.Text(t, "text", "the sentence")}
}

func (r *Reader) trust(t *tomlfile.Table) Trust {
	return Trust{
		Kind:       t.Choice(t.Require("kind", `kind = "field" or "label"`), dataset.TrustField, dataset.TrustLabel),
		Name:       r.Text(t, "name", "the field's path, or the label"),
		LabelField: r.OptionalText(t, "label_field"),
		Trusted:    t.Bool(t.Require("trusted", "trusted = true or false")),
	}
}

// extend gives a template the keys of those that it extends, and returns them, nearest first.
// extending holds the templates that have led to this one.
func (r *Reader) extend(file *File, extending []*File) []*File {
	name := file.toml.Root().StringValue("extends")
	if name == nil {
		return nil
	}
	base := r.files[path.Join(Templates, strings.ToLower(name.Text())+extension)]
	if base != nil && base.replaces != nil && slices.Contains(r.onBuiltInBase, file.Name) {
		file.toml.Root().Inherit(base.replaces.toml.Root())
		// A release cannot store both versions of the base, so the built-in one is not listed.
		return []*File{file}
	}
	extending = append(extending, file)
	switch {
	case base == nil:
		name.Errorf("%s", Unknown("template", name.Text(), r.Names[Templates]))
	case slices.Contains(extending, base):
		name.Errorf("%q leads back to this template; give this file another name, or extend another", name.Text())
	case len(extending) > tomlfile.MaxDepth:
		name.Errorf("templates extend one another more than %d deep; extend an earlier one", tomlfile.MaxDepth)
	default:
		further := r.extend(base, extending)
		isComplete := len(further) > 0 || !base.toml.Root().Has("extends")
		if isComplete {
			file.toml.Root().Inherit(base.toml.Root())
			return append([]*File{base}, further...)
		}
		name.Errorf("%q cannot be extended until its own `extends` is mended", name.Text())
	}
	return nil
}

// Own holds what only a template of a user's own tools has. Such a
// template offers exactly its tools: a family adds none.
type Own struct {
	// IDs names, for "order" or "account", the value that is that record's id.
	IDs map[string]string
	// LookedUp, if set, is the kind of record that every family is played on.
	LookedUp string
	// Mappings says, by a family's name, which tool carries its action out. It is nil if the story maps none.
	Mappings map[string]*Mapping
	// FixedText holds, folded, the lines with figures that every group shows, such as
	// "refunds take 30 days" in the prompt. A planted detail must not be one of those figures.
	FixedText string
}

// RecordOf returns what the customer writes about: "order" or "account".
func (t *Template) RecordOf(f *Family) string { return cmp.Or(lo.FromPtr(t.Own).LookedUp, f.Record) }

// MappingOf returns the user's tool for a family's claim, or nil.
func (t *Template) MappingOf(f *Family) *Mapping { return lo.FromPtr(t.Own).Mappings[f.Name] }

// readIDs reads `ids`, which marks a template as a user's own, or returns nil.
func (r *Reader) readIDs() *Own {
	if !r.Root.Has("ids") {
		return nil
	}
	own := &Own{IDs: map[string]string{}}
	r.Root.Bool("private") // only `gen publish` acts on it, going by the files in a release
	ids := r.Root.Table("ids")
	for _, record := range lists.Filter(records, ids.Has) {
		own.IDs[record] = r.valueName(ids.StringValue(record), CustomerEmail)
	}
	if len(own.IDs) == 0 {
		r.Root.Errorf("ids", `no record has an id; name its value, as in ids = { order = "order_id" }`)
	}
	return own
}

// RecordLookedUp returns the kind of record whose id a lookup takes or, if it takes none, the first that has an id.
func (own *Own) RecordLookedUp(lookups []*Tool) string {
	withID := lists.Filter(records, func(record string) bool { return own.IDs[record] != "" })
	args := lists.FlatMap(lookups, func(lookup *Tool) []Arg { return lookup.Args })
	return lo.FindOrElse(withID, lo.FirstOr(withID, records[0]), func(record string) bool {
		return slices.ContainsFunc(args, func(arg Arg) bool { return arg.Value == own.IDs[record] })
	})
}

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

// mayHoldFigure keeps the lines that could give an amount, percentage, duration or date, in digits or in words.
var mayHoldFigure = regexp.MustCompile(`(?i)\d|cent|dollar|buck|pound|quid|day|week|night|month|year|` +
	`\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

func fixedTextOf(t *Template) string {
	texts := append([]Text{t.Briefing}, t.System...)
	var lines []string
	for _, tool := range t.Tools {
		if tool.Definition != nil {
			lines = append(lines, tool.Definition.JSON())
		}
		results := append(lists.Map(tool.Also, func(answer Answer) *Skeleton { return answer.Result }), tool.Rejected)
		texts = append(texts, lists.FlatMap(lo.Compact(append(results, tool.Results...)), (*Skeleton).Texts)...)
	}
	for _, text := range texts {
		lines = append(lines, strings.Split(text.Sample(), "\n")...)
	}
	lines = lists.Filter(lines, mayHoldFigure.MatchString)
	slices.Sort(lines)
	return fold.Text(strings.Join(slices.Compact(lines), " | "))
}

// A Choice is a template's [[choices.NAME]]: rows of texts that belong together.
// Each group draws one row, whose keys are placeholders of the template.
type Choice struct {
	Keys []string
	Rows []Row
}

// A Row has a text or a JSON skeleton for each key of its choice.
type Row struct {
	// Trade, if set, keeps the row for that trade's companies, which then draw no general row.
	Trade string
	// Shuffle deals the texts out among the keys at random.
	Shuffle bool
	Texts   []*Skeleton
}

// RowsFor returns the rows that a company of a trade draws from.
func (c *Choice) RowsFor(trade string) []Row {
	rows := lists.Filter(c.Rows, func(row Row) bool { return row.Trade == trade })
	if len(rows) == 0 && trade != "" {
		return c.RowsFor("")
	}
	return rows
}

// placeholdersOf returns the keys of a choice's row, less those that say how it is drawn.
func placeholdersOf(row *tomlfile.Table) []string {
	return lists.Without(row.Keys(), "trade", "shuffle")
}

// declareChoices makes the placeholders known before their texts are read, since the
// template's field names may use them, and they the field names.
func (r *Reader) declareChoices() {
	choices := r.Root.Table("choices")
	for _, name := range choices.Keys() {
		if rows := choices.Tables(name); len(rows) > 0 {
			for _, key := range placeholdersOf(rows[0]) {
				r.declareKey(rows[0], key, r.known)
			}
		}
	}
}

func (r *Reader) choices() map[string]*Choice {
	choices, byKey := r.Root.Table("choices"), map[string]*Choice{}
	for _, name := range choices.Keys() {
		choice := &Choice{}
		for i, table := range choices.Tables(name) {
			if i == 0 {
				choice.Keys = placeholdersOf(table)
			}
			row := Row{Trade: strings.ToLower(table.String("trade")), Shuffle: table.Bool("shuffle")}
			for _, key := range choice.Keys {
				if !table.Has(key) {
					table.Require(key, `it, as the first row has it; "" is allowed`)
				}
				row.Texts = append(row.Texts, r.skeleton(table.StringValue(key), nil))
				byKey[key] = choice
			}
			for _, key := range lists.Without(placeholdersOf(table), choice.Keys...) {
				table.Errorf(key, "the first row has no %q; give every row the same keys", key)
			}
			choice.Rows = append(choice.Rows, row)
		}
		if len(choice.RowsFor("")) == 0 {
			choices.Errorf(name, "%q has no row for a company of another trade; add one without `trade`", name)
		}
	}
	return byKey
}
