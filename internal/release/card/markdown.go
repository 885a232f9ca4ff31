package card

import (
	"regexp"
	"strings"
)

// The functions of this file keep a user's text from becoming markup.

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&~$]")
)

// delimiter returns a run of backticks that nothing in text can close.
func delimiter(text string, length int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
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
