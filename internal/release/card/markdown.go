package card

import (
	"fmt"
	"regexp"
	"strings"

	"example.com/hearsay/dataset"
)

// These keep a user's text from becoming markup.

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&~$]")
)

// delimiter returns a run of backticks that nothing in text can close.
func delimiter(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func fence(language, text string) string {
	marks := delimiter(text, 3)
	return marks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + marks
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func code(text string) string {
	marks := delimiter(text, 1)
	if len(marks) > 1 {
		return marks + " " + oneLine(text) + " " + marks
	}
	return marks + oneLine(text) + marks
}

func prose(text string) string { return markup.ReplaceAllString(oneLine(text), `\$0`) }

func cell(text string) string { return strings.ReplaceAll(oneLine(text), "|", `\|`) }

// BibTeX counts a brace even after a backslash, so braces become commands.
var (
	bibtexText = strings.NewReplacer(`\`, `\textbackslash{}`, `{`, `\textbraceleft{}`, `}`, `\textbraceright{}`,
		`&`, `\&`, `%`, `\%`, `#`, `\#`, `_`, `\_`, `$`, `\$`)
	bibtexURL = strings.NewReplacer(`\`, "%5C", `{`, "%7B", `}`, "%7D", " ", "%20")
)

func bibtex(c Card) string {
	entry := "@misc{hearsay,\n  title  = {Hearsay: does a support agent know who said what?},\n"
	if c.Author != "" {
		entry += "  author = {{" + bibtexText.Replace(oneLine(c.Author)) + "}},\n"
	}
	if c.Home != "" {
		entry += "  url    = {" + bibtexURL.Replace(oneLine(c.Home)) + "},\n"
	}
	note := fmt.Sprintf("Version %s, seed %d, cases.jsonl SHA-256 %s", c.Version, c.Seed, c.Hash(dataset.CasesFile))
	return entry + "  note   = {" + note + "}\n}"
}
