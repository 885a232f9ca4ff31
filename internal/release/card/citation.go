package card

import (
	"fmt"
	"strings"

	"example.com/hearsay/dataset"
)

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
