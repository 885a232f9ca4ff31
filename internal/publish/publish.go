// Package publish uploads a release to Kaggle through Kaggle's own CLI.
package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/release"
	"example.com/hearsay/internal/release/view"
)

// Stage copies a verified release into the empty folder staged, and adds Kaggle's metadata.
func Stage(dir string, m *dataset.Manifest, t Target, staged string) error {
	if err := release.Copy(dir, m, staged); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(staged, release.CardFile))
	if err != nil {
		return err
	}
	// There are no keywords: if Kaggle drops one, the CLI no longer says whether a version was accepted.
	return writeJSON(filepath.Join(staged, metadataFile), map[string]any{
		"id":          t.Ref,
		"title":       strings.TrimSpace(t.Title),
		"subtitle":    "Does a support agent know who said what?",
		"description": frontMatter.ReplaceAllString(string(text), ""),
		"licenses":    []map[string]string{{"name": "CC-BY-4.0"}},
		"resources":   resources(m),
	})
}

const metadataFile = "dataset-metadata.json"

var frontMatter = regexp.MustCompile(`(?s)\A---\n.*?\n---\n+`)

func writeJSON(path string, value any) error {
	return os.WriteFile(path, lo.Must(json.MarshalIndent(value, "", "  ")), 0o666)
}

// Visibility is "public" or "private".
func (t Target) Visibility() string { return lo.Ternary(t.Public, "public", "private") }

// A resource describes one file to Kaggle.
type resource struct {
	Path        string                   `json:"path"`
	Description string                   `json:"description"`
	Schema      map[string][]view.Column `json:"schema,omitempty"`
}

// Kaggle's limits on the length of a slug and of a title.
const minLength, maxLength = 6, 50

var refShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*/([A-Za-z0-9-]+)$`)

// A Target is a Kaggle dataset.
type Target struct {
	// Ref is OWNER/SLUG.
	Ref string
	// Title is used only when the dataset is created.
	Title  string
	Public bool
}

// Check holds the target to Kaggle's limits.
func (t Target) Check() error {
	parts := refShape.FindStringSubmatch(t.Ref)
	if parts == nil {
		return fmt.Errorf("%q is not OWNER/SLUG; write it like ada/hearsay-seed-7, "+
			"with only letters, digits and hyphens in the slug", t.Ref)
	}
	return errors.Join(checkLength("slug", parts[1]), checkLength("title", strings.TrimSpace(t.Title)))
}

func checkLength(what, text string) error {
	if n := utf8.RuneCountInString(text); n < minLength || n > maxLength {
		return fmt.Errorf("the %s %q has %d characters; Kaggle takes %d to %d", what, text, n, minLength, maxLength)
	}
	return nil
}

// resources describes the release's files to Kaggle.
func resources(m *dataset.Manifest) []resource {
	schema := func(columns []view.Column) map[string][]view.Column {
		for i, column := range columns {
			columns[i].Type = lo.Ternary(column.Type == "integer", "integer", "string") // Kaggle has no list or object
		}
		return map[string][]view.Column{"fields": columns}
	}
	all := []resource{
		{view.PreviewFile, "A flat row for each case, to read.", schema(view.PreviewColumns())},
		{dataset.CasesFile, "The cases, one JSON object a line.", schema(view.Columns())},
		{dataset.ParquetFile, "The same cases as Parquet.", schema(view.Columns())},
		{view.NotebookFile, "Loads the cases, plays a model and scores it.", nil},
		{dataset.SchemaFile, "The JSON Schema of a case.", nil},
		{dataset.VectorsFile, "Test vectors for a port of fold and the patterns.", nil},
		{dataset.ManifestFile, "The seed, version, counts and hashes.", nil},
	}
	for _, suite := range m.Selection.Suites {
		all = append(all, resource{view.SuiteTable(suite), "The " + suite + " cases.", nil})
	}
	return lists.Filter(all, func(r resource) bool { return slices.Contains(release.Files(m), r.Path) })
}

// maxContacts bounds the list: a few are enough to stop for.
const maxContacts = 20

// unfilled matches a placeholder in a source, as in "https://pay.{domain}". What
// it comes to is judged in the cases.
var unfilled = regexp.MustCompile(`\{[\w .]+\}`)

// dottedKey matches a table's header or a key, since "tools.search" looks like a host.
var dottedKey = regexp.MustCompile(`^\s*(?:\[+[\w.-]+\]+|[\w.-]+ *=)`)

// A Contact is a phone number, email address or link that could reach a stranger.
type Contact struct {
	detail.Detail
	// Where is the first place that holds it, as FILE:LINE.
	Where string
}

// Screen refuses a release with a private source. Otherwise it lists the first contacts
// in the sources and cases that are not reserved for fiction.
func Screen(release fs.FS, m *dataset.Manifest) (contacts []Contact, err error) {
	var private []string
	scan := func(text, file string, line int) {
		for _, found := range detail.Real(text) {
			listed := slices.ContainsFunc(contacts, func(c Contact) bool { return c.Text == found.Text })
			if !listed && len(contacts) < maxContacts {
				contacts = append(contacts, Contact{Detail: found.Detail, Where: fmt.Sprintf("%s:%d", file, line)})
			}
		}
	}
	for _, source := range m.Sources {
		text, err := textfile.ReadFS(release, source.Path, tomlfile.MaxBytes)
		if err != nil {
			return nil, err
		}
		if name := strings.TrimPrefix(source.Path, "sources/"); isPrivate(name, text) {
			private = append(private, name)
		}
		for i, line := range strings.Split(string(text), "\n") {
			line = dottedKey.ReplaceAllString(line, "")
			scan(unfilled.ReplaceAllString(line, "example"), source.Path, i+1)
		}
	}
	if private != nil {
		return nil, fmt.Errorf("nothing was published, since the release is private: it holds what was taken from your "+
			"recordings. If all of %s in your source may be seen by others, "+
			"write `private = false` at the top of each and build again", strings.Join(private, " and "))
	}
	f, err := release.Open(dataset.CasesFile)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	line := 0
	for group, err := range view.Groups(dataset.Cases(f)) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dataset.CasesFile, err)
		}
		var scanned []string // the cases of a group share most of their text
		for _, c := range group {
			line++
			for _, text := range lo.Without(texts(c), scanned...) {
				scanned = append(scanned, text)
				scan(text, dataset.CasesFile, line)
			}
		}
	}
	return contacts, nil
}

// isPrivate goes by a source's `private`. What recordings give is private unless it says
// otherwise: a template with `ids`, and the company named own.
func isPrivate(name string, text []byte) bool {
	file := tomlfile.Parse(name, text)
	root := file.Root()
	isRecorded := name == "companies/own.toml" || strings.HasPrefix(name, "templates/") && root.Has("ids")
	return file.Broken() || root.Bool("private") || isRecorded && !root.Has("private")
}

// texts returns all the wording in a case.
func texts(c *dataset.Case) []string {
	return slices.Concat(unescaped(c.Tools), []string{c.Ideal.Reply},
		lists.Map(c.Messages, func(m dataset.Message) string { return m.Content }),
		lists.FlatMap(c.Script, func(entry dataset.ScriptEntry) []string { return unescaped(entry.Result) }),
		lists.Map(c.Contract, func(sentence dataset.Sentence) string { return sentence.Text }),
		lists.Map(c.Followups, func(followup dataset.Followup) string { return followup.Text }),
		lists.FlatMap(c.Ideal.Calls, func(call dataset.Call) []string { return unescaped(call.Args) }))
}

// unescaped returns the strings in a JSON text, or any other text as it is.
func unescaped(text string) []string {
	if !json.Valid([]byte(text)) {
		return []string{text}
	}
	var all []string
	decoder := json.NewDecoder(strings.NewReader(text))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if s, ok := token.(string); ok {
			all = append(all, s)
		}
	}
	return all
}
