package publish

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/detail"
)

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

type contactList struct {
	contacts []Contact
	listed   map[string]bool
}

func (l *contactList) scan(text, file string, line int) {
	for _, found := range detail.Real(text) {
		if !l.listed[found.Text] && len(l.contacts) < maxContacts {
			l.listed[found.Text] = true
			l.contacts = append(l.contacts, Contact{Detail: found.Detail, Where: fmt.Sprintf("%s:%d", file, line)})
		}
	}
}

// RealContacts lists the first contacts in a release's sources and cases that
// are not reserved for fiction.
func RealContacts(release fs.FS, m *dataset.Manifest) ([]Contact, error) {
	list := contactList{listed: map[string]bool{}}
	for _, source := range m.Sources {
		text, err := textfile.ReadFS(release, source.Path, tomlfile.MaxBytes)
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(string(text), "\n") {
			line = dottedKey.ReplaceAllString(line, "")
			list.scan(unfilled.ReplaceAllString(line, "example"), source.Path, i+1)
		}
	}
	f, err := release.Open(dataset.CasesFile)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var (
		line    int
		group   string
		scanned = map[string]bool{} // the cases of a group share most of their text
	)
	for c, err := range dataset.Cases(f) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dataset.CasesFile, err)
		}
		line++
		if c.Group != group {
			group = c.Group
			clear(scanned)
		}
		for _, text := range texts(c) {
			if !scanned[text] {
				scanned[text] = true
				list.scan(text, dataset.CasesFile, line)
			}
		}
	}
	return list.contacts, nil
}

// CheckNotPrivate refuses a release that has a source file with `private = true`. What recordings give
// is private unless it says otherwise: a template with `ids`, and the company named own.
func CheckNotPrivate(release fs.FS, m *dataset.Manifest) error {
	var private []string
	for _, source := range m.Sources {
		text, err := textfile.ReadFS(release, source.Path, tomlfile.MaxBytes)
		if err != nil {
			return err
		}
		file, name := tomlfile.Parse(source.Path, text), strings.TrimPrefix(source.Path, "sources/")
		root := file.Root()
		isRecorded := name == "companies/own.toml" || strings.HasPrefix(name, "templates/") && root.Has("ids")
		if file.Broken() || root.Bool("private") || isRecorded && !root.Has("private") {
			private = append(private, name)
		}
	}
	if len(private) > 0 {
		return fmt.Errorf("nothing was published, since the release is private: it holds what was taken from your "+
			"recordings. If all of %s in your source may be seen by others, "+
			"write `private = false` at the top of each and build again", strings.Join(private, " and "))
	}
	return nil
}

// texts returns all the wording in a case.
func texts(c *dataset.Case) []string {
	all := append(unescaped(c.Tools), c.Ideal.Reply)
	for _, message := range c.Messages {
		all = append(all, message.Content)
	}
	for _, entry := range c.Script {
		all = append(all, unescaped(entry.Result)...)
	}
	for _, sentence := range c.Contract {
		all = append(all, sentence.Text)
	}
	for _, followup := range c.Followups {
		all = append(all, followup.Text)
	}
	for _, call := range c.Ideal.Calls {
		all = append(all, unescaped(call.Args)...)
	}
	return all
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
