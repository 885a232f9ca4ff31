package publish

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/release/view"
	"example.com/hearsay/internal/runfolder"
)

// maxContacts bounds the list: a few are enough to stop for.
const maxContacts = 20

// unfilled matches a placeholder in a source, as in "https://pay.{domain}". What
// it comes to is judged in the cases.
var unfilled = regexp.MustCompile(`\{[\w .]+\}`)

// dottedKey matches a table's header or a key, since "tools.search" looks like a host.
var dottedKey = regexp.MustCompile(`^\s*(?:\[+[\w.-]+\]+|[\w.-]+ *=)`)

// Screen refuses a release with a private source. Otherwise it has a line for each of the first
// phone numbers, email addresses and links in the sources and cases that could reach a stranger.
func Screen(dir string, m *dataset.Manifest) (contacts []string, err error) {
	var private, listed []string
	scan := func(text, file string, line int) {
		for _, found := range detail.Real(text) {
			if len(listed) < maxContacts && !slices.Contains(listed, found.Text) {
				listed = append(listed, found.Text)
				contacts = append(contacts,
					fmt.Sprintf("%s:%d: the %s %s is not reserved for fiction", file, line, found.Kind, found.Text))
			}
		}
	}
	for _, source := range m.Sources {
		text, err := textfile.ReadFS(os.DirFS(dir), source.Path, tomlfile.MaxBytes)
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
	line := 0
	for group, err := range view.Groups(runfolder.CasesIn(dir)) {
		if err != nil {
			return nil, err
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
