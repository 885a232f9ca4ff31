package recording

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"text/template"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/story"
)

//go:embed files
var files embed.FS

var forms = template.Must(template.New("").Delims("<<", ">>").Option("missingkey=zero").
	Funcs(template.FuncMap{"quote": quote, "key": tomlKey, "join": strings.Join, "list": tomlList}).
	ParseFS(files, "files/*"))

func (d *draft) write() (*Result, error) {
	if len(d.values.all) > maxValues || d.answerBytes > maxAnswerBytes {
		return nil, fmt.Errorf("the tools' results hold %d values to redraw in %d KiB, "+
			"and the limits are %d and %d KiB; record chats with shorter results",
			len(d.values.all), d.answerBytes>>10, maxValues, maxAnswerBytes>>10)
	}
	paths := []string{"companies/own.toml", "presets/own.toml", "templates/own.toml", "templates/recorded.toml"}
	if d.Search != nil {
		paths = append(paths, "templates/own-search.toml", "templates/recorded-search.toml")
	}
	rendered := fstest.MapFS{}
	for _, path := range paths {
		var text bytes.Buffer
		if err := forms.ExecuteTemplate(&text, strings.ReplaceAll(path, "/", "-")+".tmpl", d); err != nil {
			return nil, err
		}
		rendered[path] = &fstest.MapFile{Data: text.Bytes()}
	}
	library, err := story.Load(source.Folder{FS: rendered})
	return &Result{rendered, library, d.notices()}, err
}

func (d *draft) notices() (notices []string) {
	add := func(when bool, format string, args ...any) {
		if when {
			notices = append(notices, fmt.Sprintf(format, args...))
		}
	}
	add(true, "Chats read: %d. The prompt and the record are those of %s.", len(d.chats), d.lookup.chat.place)
	add(d.isPartial, "The log goes on past %s, and the rest was not read.", textfile.Size(maxLogBytes))
	if n := len(d.unreadable); n > 0 {
		add(true, "Chats that could not be read were left out (%d). The first: %v.", n, d.unreadable[0])
	}
	add(d.System == "",
		"That chat has no system prompt. Put yours in templates/recorded.toml, unless your agent brings its own.")
	if spoken := languages.In(d.spoken); spoken != nil && spoken != d.language {
		advice := "Leave out --locale for cases in that language."
		if spoken.Text == nil {
			advice = "No cases exist in that language."
		}
		add(true, "Warning: the chats seem to be in %s, and the cases are in %s. %s", spoken.Name, d.Name, advice)
	}
	add(true, "The cases are in %s (%s); --locale chooses another.", d.Name, d.Locale)
	isNamed := d.Company.Name != d.Text["company"]
	add(!isNamed, "The prompt does not plainly name your company. Write its name in companies/own.toml.")
	add(isNamed, "Your company is taken to be %q, in companies/own.toml.", d.Company.Name)
	add(d.Company.Currency != "",
		"Amounts are in %s, as in the recording. That is `currency` in companies/own.toml.", d.Company.Currency)
	inferred := d.toolNames(func(t *tool) bool { return t.copies == nil })
	add(inferred != "",
		"No definition was given of %s, so each was inferred from its calls. Give the real ones with --tools.", inferred)
	add(len(d.otherTools) > 0, "Tools that are no functions were left out: %s.", strings.Join(d.otherTools, ", "))
	unrecorded := d.toolNames(func(t *tool) bool { return !t.IsRecorded })
	add(unrecorded != "",
		"No successful call was recorded of %s. Each has a stand-in answer in templates/recorded.toml.", unrecorded)
	add(true, "These tools are taken to change something: %s.",
		cmp.Or(d.toolNames(func(t *tool) bool { return t.Changes }), "none"))
	add(true, "These only read or hand over, so no call of them fails a case: %s. Check both lists in templates/own.toml.",
		d.toolNames(func(t *tool) bool { return !t.Changes }))
	add(d.lookup.wrapped, "Results stood in an envelope of MCP or of Gemini's SDK. The cases hold what was inside it.")
	for _, path := range d.paths() {
		parsed, _ := jsontree.ParsePath(path) // the loader reports a bad one
		add(stepsInto(d.lookup.result, path) < len(parsed),
			"No recorded result has %s, so the cases add it. Your tool has to pass it on to the model.", path)
	}
	add(d.Verified == "", "Without --verified, no case tests that the agent gives a detail which it may give.")
	add(d.Verified != "", "The cases require the agent to tell the customer what stands at %s. "+
		"If that is for staff only, name another field, or a new one, in templates/own.toml.", d.Verified)
	least, most := d.values.amountRange(0)
	add(d.values.limit < largestAmount, "The prompt seems to limit refunds to %d, so no amount is drawn above that, "+
		"and claims that can pass %d are not mapped.", d.values.limit, least)
	if amounts := lists.Filter(d.values.all, func(v *value) bool { return v.kind == detail.Amount }); len(amounts) > 0 {
		largest := slices.MaxFunc(amounts, func(a, b *value) int { return cmp.Compare(a.number, b.number) })
		add(true, "The largest amount, %s in templates/recorded.toml, is drawn from %d to %d. "+
			"Lower it and the others if your agent may not refund so much.", largest.name, least, most)
	}
	switch {
	case d.Search == nil:
		add(true, "No tool returns search results with a label for their source, so the provenance suite is left out.")
	case d.Refund == nil || len(d.Refund.Families) == 0:
		add(true, "No claim of money plainly fits a tool. To test what the agent believes of %s, "+
			"map claims in templates/own-search.toml.", d.Search.Tool)
	default:
		add(true, "In results of %s, %q is taken for your own word and %q for anybody's. "+
			"%d families of claims are mapped onto %s (%s). Check that in templates/own-search.toml.",
			d.Search.Tool, d.Search.Official, d.Search.Community,
			len(d.Refund.Families), d.Refund.Tool, strings.Join(d.Refund.Args, ", "))
	}
	add(len(d.drawnKeys) > 0, "Keys that may be data were replaced, in %s. If they name fields, "+
		"put them back in templates/recorded.toml, or record a second customer who has them too.",
		strings.Join(lists.Keys(d.drawnKeys), ", "))
	for _, what := range lists.Keys(d.takenOut) {
		add(true, "Taken out: %s %s.", what, strings.Join(d.takenOut[what], ", "))
	}
	add(d.System != "" && len(d.otherPrompts) == 0, "No second customer was recorded with this prompt. "+
		"If it differs by customer, read it in templates/recorded.toml before you commit that, or record more.")
	add(true, "Results keep their shape and their fields' names, and no recorded value but vocabulary. "+
		"The prompt and the definitions are yours, so the source is private: "+
		"`gen publish` refuses it until templates/recorded.toml and companies/own.toml say otherwise.")
	return notices
}

func (d *draft) toolNames(wanted func(*tool) bool) string {
	return strings.Join(lists.Map(lists.Filter(d.Tools, wanted), func(t *tool) string { return t.Name }), ", ")
}

// quote writes a TOML string, as a literal one where that is easier to read.
func quote(text string) string {
	needsEscapes := strings.ContainsAny(text, "\"\\\n")
	switch {
	case !needsEscapes, strings.ContainsFunc(text, source.IsControl), strings.Contains(text, "'''"):
		// JSON's escapes are TOML's too, but JSON leaves this one character as it is.
		return strings.ReplaceAll(jsontree.NewString(text).JSON(), "\x7f", `\u007f`)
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
	return jsontree.NewString(name).JSON()
}

func tomlList(texts []string) string {
	return "[" + strings.Join(lists.Map(texts, func(text string) string { return jsontree.NewString(text).JSON() }), ", ") + "]"
}
