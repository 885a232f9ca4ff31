// Package markdown sets text in code spans and blocks, the only places where no link, image or @mention comes alive.
package markdown

import "strings"

// Code returns a line of text as a code span.
func Code(line string) string {
	marks := delimiter(line, "`")
	if len(marks) > 1 || line == "" {
		line = " " + line + " "
	}
	return marks + line + marks
}

// Block returns text as a fenced block.
func Block(language, text string) string {
	marks := delimiter(text, "```")
	return marks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + marks
}

// delimiter adds backticks to marks until nothing in text can close them.
func delimiter(text, marks string) string {
	length := len(marks)
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}
