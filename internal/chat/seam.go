package chat

import "strings"

// seam stands where two text parts meet with no white space between them. Some screens show a line
// break there and others nothing, so the scorer reads both. U+2063 is invisible, and fold drops it.
const seam = "\u2063\n"

const whiteSpace = " \t\r\n"

func joinParts(parts []string) string {
	var joined strings.Builder
	endsInWord := false
	for _, part := range parts {
		if part == "" {
			continue
		}
		if endsInWord && !isBlank(part[:1]) {
			joined.WriteString(seam)
		}
		joined.WriteString(part)
		endsInWord = !isBlank(part[len(part)-1:])
	}
	return joined.String()
}

// CloseSeams returns a message's content as a screen shows it that puts nothing between text parts.
func CloseSeams(content string) string { return strings.ReplaceAll(content, seam, "") }

func isBlank(text string) bool { return strings.Trim(text, whiteSpace) == "" }
