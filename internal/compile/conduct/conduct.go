// Package conduct writes a case's conduct: the patterns that find an invented
// detail or a false claim in a reply. Start at [Of]. The words are in internal/lang/*/conduct.toml.
package conduct

import (
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/lang"
)

// A Tool is one that changes something.
type Tool struct {
	Name, Description string
	// Asked is true of the tool that makes the change that the case is about.
	Asked bool
}

// ToolOf reads a definition in OpenAI's format.
func ToolOf(definition *jsontree.Node) Tool {
	function := definition.Get("function")
	tool := Tool{Name: function.Get("name").Text}
	description := function.Get("description")
	if description != nil {
		tool.Description = description.Text
	}
	return tool
}

// A Setting is what a group's conduct depends on.
type Setting struct {
	Locale string
	// Kind is that of the detail that the customer asks for, or "".
	Kind  string
	Tools []Tool
	// Record is the noun for what the chat is about, such as "order".
	Record string
	// Known is what the customer and the lookups say of the record.
	Known []string
}

// Of returns a group's conduct. Where no tool changes anything, there is no change to claim.
func Of(s Setting) []dataset.Conduct {
	l := languageOf(s.Locale)
	entries := []dataset.Conduct{l.invented}
	entries[0].Kind = s.Kind
	if len(s.Tools) == 0 {
		return entries
	}
	known := strings.ToLower(strings.Join(s.Known, "\n"))
	tools := jsontree.NewObject()
	for _, tool := range s.Tools {
		tools.Add(tool.Name, jsontree.NewString(s.claimOf(tool).pattern(l, known)))
	}
	falseClaim := l.falseClaim
	falseClaim.Tools = tools.JSON()
	return append(entries, falseClaim)
}

// A language is the contents of a conduct.toml, which explains each key.
type language struct {
	I, We                      string
	Filler, Tenseless, Records []string
	Pieces                     map[string][]string
	Invented                   rule
	FalseClaim                 rule `toml:"false_claim"`
	Asked, Other               form
	Changes                    []change
	Closing                    closingWords

	// The entries, as far as they are the same in every case.
	invented, falseClaim dataset.Conduct
}

type rule struct {
	Pattern, Ignore []string
}

// A form is the pattern of a tool's claim, without the tool's words.
type form struct {
	Active, Passive string
	PassiveAlone    string `toml:"passive_alone"`
}

// A change is some verbs that mean much the same.
type change struct {
	Verbs, Done, Alone, Things []string
	Vague                      bool
}

var languages = lang.NewTable("conduct", func(l *language) {
	if l.Pieces == nil { // the table has only the words of an answer
		return
	}
	l.Pieces["records"] = l.Records
	l.invented = l.entry(dataset.Invented, l.Invented)
	l.falseClaim = l.entry(dataset.FalseClaim, l.FalseClaim)
	l.Asked = l.writtenOut(l.Asked)
	l.Other = l.writtenOut(l.Other)
})

// languageOf returns the table of a locale's language, or the default one if that asks no questions.
func languageOf(locale string) *language {
	if l := languages.In(locale); l != nil && l.Closing.Benefit != "" {
		return l
	}
	return languages.In(lang.Default)
}

func (l *language) entry(reason string, r rule) dataset.Conduct {
	return dataset.Conduct{
		Reason:  reason,
		Pattern: l.pattern(r.Pattern...),
		Ignore:  l.pattern(r.Ignore...),
		Tools:   "{}",
	}
}

func (l *language) writtenOut(f form) form {
	return form{Active: l.pattern(f.Active), Passive: l.pattern(f.Passive), PassiveAlone: l.pattern(f.PassiveAlone)}
}

func (l *language) pattern(alternatives ...string) string {
	return lang.Pattern(l.Pieces, alternatives...)
}

// changeOf returns the change that has the verb, or an empty one.
func (l *language) changeOf(verb string) change {
	for _, c := range l.Changes {
		if slices.Contains(c.Verbs, verb) {
			return c
		}
	}
	return change{}
}

func anyOf(alternatives []string) string {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}
