package recording

import (
	"regexp"
	"strings"
	"sync"
)

// removed stands where a secret stood.
const removed = "[removed]"

const ibanForm = `[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?`

// Each pattern's one group is a secret.
var secretPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|$))`),
	regexp.MustCompile(`://([^/\s:@]*:[^/\s]+)@`),
	regexp.MustCompile(`(?i)[?&][\w-]*(?:sig|token|key|secret|auth|credential|session|code|pass)\w*=([^\s&"')]+)`),
	// The end of a link's path, if it is long and holds a digit or capitals, or if the link is a hook.
	regexp.MustCompile(`://[^\s"')]*hook[^\s"')/]*/([^\s"')]*\w)`),
	regexp.MustCompile(`://[^\s"')]+/(\w{4,}[A-Z\d]\w{4,})\b`),
	regexp.MustCompile(`(?i)(?:\b(?:log-?in|credentials?): *|\B(?:-u|--user) )(\S+ ?[/:] ?\S+)`),
	regexp.MustCompile(`\b(\d{3}-\d\d-\d{4})\b`), // a social security number
	regexp.MustCompile(`\b((?:[sprw]k|whsec|gh[opsur]|xox[a-z]|glpat|hf|shpat)[-_][\w-]{10,})`),
	regexp.MustCompile(`\b((?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,})`),
	regexp.MustCompile(`\b(?:Bearer|Basic) ([\w.~+/=-]*[\d=][\w.~+/=-]*)`),
	regexp.MustCompile(`\b(\d(?:[ -]?\d){12,18}|` + ibanForm + `)\b`), // a card, or an IBAN
}

var (
	// namedSecret matches what follows a word such as "password". Prose follows too, so the match needs a second look.
	namedSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + strings.Join(words("secret"), "|") +
			`|pin|(?:override|access|admin|security|auth|master) code)["'*]*` +
			`(?: (?:for|of|to|für|de|du) [\pL ]{1,30}?)?( *[:=] *| (?:is|ist|lautet|est):? | )` +
			`(["'\x60]?)([^\s"'\x60]*[^\s"'\x60.,;)])(\.?(?m:$)|\. |["']|)`)
	})
	longToken = regexp.MustCompile(`[\w+=-]{20,}`)
	// jumble matches where random characters change between letters and digits, or back to capitals.
	jumble = regexp.MustCompile(`[a-z][A-Z]{2}|[A-Za-z]\d|\d[A-Za-z]`)
)

// withoutSecrets takes out whatever looks like a key, a password, a signature or a card's number.
func withoutSecrets(text string) string {
	for _, pattern := range secretPatterns {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			at := pattern.FindStringSubmatchIndex(match)
			if at == nil {
				return removed
			}
			return match[:at[2]] + removed + match[at[3]:]
		})
	}
	text = namedSecret().ReplaceAllStringFunc(text, func(match string) string {
		parts := namedSecret().FindStringSubmatch(match)
		name, link, quoted, secret, end := parts[1], parts[2], parts[3] != "", parts[4], parts[5]
		const longestWord = 16
		isOdd := hasDigit(secret) && len(secret) >= shortestID || jumble.MatchString(secret) ||
			len(secret) > longestWord && !strings.ContainsAny(secret, "_-/")
		// "The password is swordfish." gives one, and "A password is never to be asked for" does not.
		isLast := end != "" || strings.Contains(text+"\n", match+"\n")
		isWord := words("password").in(name) && !isVocabulary(secret) && isLast
		isStated := link != " " && (quoted || strings.Contains(link, "=") || isWord)
		if secret == removed || !isOdd && !isStated {
			return match
		}
		return strings.TrimSuffix(match, secret+end) + removed + end
	})
	return longToken.ReplaceAllStringFunc(text, func(match string) string {
		if len(jumble.FindAllString(match, 3)) == 3 {
			return removed
		}
		return match
	})
}
