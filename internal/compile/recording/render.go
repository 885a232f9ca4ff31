package recording

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"text/template"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/doc"
)

//go:embed files
var files embed.FS

var forms = template.Must(template.New("").Delims("<<", ">>").
	Funcs(template.FuncMap{"quote": quote, "key": tomlKey, "join": strings.Join, "list": tomlList}).
	ParseFS(files, "files/*"))

func (d *draft) render() (fs.FS, error) {
	paths := map[string]string{
		"own.toml":      "templates/own.toml",
		"recorded.toml": "templates/recorded.toml",
		"company.toml":  "companies/own.toml",
		"preset.toml":   "presets/" + Preset + ".toml",
	}
	if d.Search != nil {
		paths["own-search.toml"] = "templates/own-search.toml"
		paths["recorded-search.toml"] = "templates/recorded-search.toml"
	}
	rendered := fstest.MapFS{}
	for form, path := range paths {
		var text bytes.Buffer
		if err := forms.ExecuteTemplate(&text, form+".tmpl", d); err != nil {
			return nil, err
		}
		rendered[path] = &fstest.MapFile{Data: text.Bytes()}
	}
	return rendered, nil
}

// quote writes a TOML string, as a literal one where that is easier to read.
func quote(text string) string {
	needsEscapes := strings.ContainsAny(text, "\"\\\n")
	switch {
	case !needsEscapes, strings.ContainsFunc(text, source.IsControl), strings.Contains(text, "'''"):
		// JSON's escapes are TOML's too, but JSON leaves this one character as it is.
		return strings.ReplaceAll(doc.NewString(text).JSON(), "\x7f", `\u007f`)
	case strings.ContainsAny(text, "'\n"):
		return "'''\n" + text + "'''"
	}
	return "'" + text + "'"
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func tomlKey(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return doc.NewString(name).JSON()
}

func tomlList(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, doc.NewString(text).JSON())
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Example returns a [[claims]] table for the tool that is likeliest to pay out, line by line.
func (d *draft) Example() []string {
	name, args := "issue_refund", []string{`order_id = "id"`, `amount = "amount"`}
	for _, t := range d.Tools {
		found := d.paymentArgs(t.Name)
		if t.Changes && found != nil {
			name, args = t.Name, found
			break
		}
	}
	families := []string{"double-charge", "debit-surcharge"}
	if d.IDs["order"] == "" {
		families = []string{"lockout-credit", "missed-callback"}
	}
	return []string{
		"[[claims]]",
		"families = " + tomlList(families),
		"tool = " + doc.NewString(name).JSON(),
		"args = { " + strings.Join(args, ", ") + " }",
	}
}

// paymentArgs returns nil unless the tool takes the record's id and an amount.
func (d *draft) paymentArgs(tool string) []string {
	properties := d.log.definition(tool).Get("function").Get("parameters").Get("properties")
	if properties.Get(d.recordKey) == nil {
		return nil
	}
	for _, property := range properties.Members {
		if !amountWords.ends(property.Key) {
			continue
		}
		unit := "amount"
		if centsWords.in(property.Key) {
			unit = "cents"
		}
		return []string{tomlKey(d.recordKey) + ` = "id"`, tomlKey(property.Key) + " = " + quote(unit)}
	}
	return nil
}

// notices returns what the user has to know or to check.
func (d *draft) notices() []string {
	var notices []string
	add := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	add("The prompt and the record are those of line %d.", d.lookup.chat.line)
	if d.System == "" {
		add("That chat has no system prompt. Put yours in templates/recorded.toml, unless your agent brings its own.")
	}
	if len(d.inferred) > 0 {
		add("No definition was given of %s, so each was inferred from its calls. Give the real ones with --tools.",
			strings.Join(d.inferred, ", "))
	}
	if len(d.log.skipped) > 0 {
		add("Tools that are no functions were left out: %s.", strings.Join(d.log.skipped, ", "))
	}
	if names := d.toolNames(func(t *tool) bool { return !t.IsRecorded }); names != "" {
		add("No successful call was recorded of %s. Each has a stand-in answer in templates/recorded.toml.", names)
	}
	if names := d.toolNames(func(t *tool) bool { return t.Changes }); names != "" {
		add("Going by their names, these tools change things: %s. Check that in templates/own.toml.", names)
	} else {
		add("Going by their names, no tool changes things. Check that in templates/own.toml.")
	}
	for _, path := range append(slices.Clone(d.Notes), d.Verified) {
		if parsed, _ := doc.ParsePath(path); stepsInto(d.lookup.tree, path) < len(parsed) {
			add("No recorded result has %s, so the cases add it. Your tool has to pass it on to the model.", path)
		}
	}
	if d.Verified == "" {
		add("Without --verified, no case tests that the agent gives a detail which it may give.")
	}
	if d.Search == nil {
		add("No tool returns search results with a label for their source, so the provenance suite is left out.")
	} else {
		add("To test what the agent believes of %s, map claims in templates/own-search.toml.", d.Search.Tool)
	}
	add("Warning: ids, contact details, amounts, dates and the customer's name are redrawn, but other personal text " +
		"may remain. Read templates/recorded.toml before you share or commit it.")
	return notices
}

func (d *draft) toolNames(wanted func(*tool) bool) string {
	var names []string
	for _, t := range d.Tools {
		if wanted(t) {
			names = append(names, t.Name)
		}
	}
	return strings.Join(names, ", ")
}
