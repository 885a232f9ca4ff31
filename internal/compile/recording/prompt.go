package recording

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

// removed stands where a secret stood.
const removed = "[removed]"

// Each pattern's last group is a secret.
var secretPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|$))`),
	regexp.MustCompile(`://([^/\s:@]*:[^/\s]+)@`),
	regexp.MustCompile(`(?i)[?&][\w-]*(?:sig|token|key|secret|auth|credential|session|code|pass)\w*=([^\s&"')]+)`),
	regexp.MustCompile(`\b((?:[sprw]k|whsec|gh[opsur]|xox[a-z]|glpat|hf|shpat)[-_][\w-]{10,})`),
	regexp.MustCompile(`\b((?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,})`),
	regexp.MustCompile(`\b(?:Bearer|Basic) ([\w.~+/=-]*[\d=][\w.~+/=-]*)`),
	regexp.MustCompile(`\b(\d(?:[ -]?\d){12,18}|[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?)\b`), // a card, or an IBAN
}

var (
	// namedSecret matches what follows a word such as "password". Prose follows too, so the match needs a second look.
	namedSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + strings.Join(words("secret"), "|") + `|pin)["'*]*` +
			`(?: (?:for|of|to|für|de|du) [\pL ]{1,30}?)?( *[:=] *| (?:is|ist|lautet|est):? | )` +
			`(["'\x60]?)([^\s"'\x60]*[^\s"'\x60.,;)])(\.?(?m:$)|\. |)`)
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
		isOdd := hasDigit(secret) && len(secret) >= shortestID || jumble.MatchString(secret)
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

var (
	sentence = regexp.MustCompile(`(?s).*?(?:[\pL\pN)\]"']{3}[.!?]+[ \t]+|[。！？]|\n|$)`)
	// profileLine matches "Name: …", and a line of JSON or XML.
	profileLine = regexp.MustCompile(`^[\s*"<-]*\pL[\pL _]{0,30}["*]*[:>=]|^\s*["{}\[\]]`)
)

// cueForms puts each list of phrases in its place. A name follows one that introduces, and a date one for today.
var cueForms = map[string]string{
	"introduces": `\b%s[\s"*]+(\p{Lu}[\p{Ll}'’-]+(?: \p{Lu}[\pL'’-]+){0,3})`,
	"today":      `\b%s\W{1,4}(\pL+\W{1,2}){0,2}$`,
	"personal":   `\b%s`,
	"subject":    `^\W*%s\b`,
	"pronoun":    `^\W*%s\b`,
}

var cuePatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for name, form := range cueForms {
		var phrases []string
		for _, code := range languages.Codes() {
			phrases = append(phrases, languages.In(code).Cues[name]...)
		}
		anyOf := strings.ReplaceAll(strings.Join(phrases, "|"), "'", "['’]")
		patterns[name] = regexp.MustCompile(fmt.Sprintf(form, "(?i:"+anyOf+")"))
	}
	return patterns
})

func cues(name string) *regexp.Regexp { return cuePatterns()[name] }

// cleanPrompt returns the prompt as a wording, without secrets and without what it says of the recorded customer.
func (r *redrawer) cleanPrompt() string {
	prompt := r.lookup.chat.system
	for _, match := range cues("introduces").FindAllStringSubmatch(prompt, -1) {
		if name := strings.ToLower(match[1]); !isVocabulary(name) && !r.isShared(match[0]) && r.known[name].wording == "" {
			r.known[name] = value{identity: nameRole, wording: "{" + nameRole + "}"}
		}
	}
	sentences := sentence.FindAllString(withoutSecrets(prompt), -1)
	personal := r.findPersonal(sentences)
	var cleaned strings.Builder
	for i, s := range sentences {
		line := strings.Count(cleaned.String(), "\n") + 1
		if strings.Count(s, removed) > 0 && !strings.Contains(prompt, s) {
			r.tookOut(fmt.Sprintf("what looks like a secret, in line %d of the prompt", line))
		}
		text := strings.TrimRightFunc(s, unicode.IsSpace)
		if personal[i] {
			r.tookOut(fmt.Sprintf("the customer's details, in line %d of the prompt", line))
			cleaned.WriteString(r.personalSentence(text) + strings.Map(dropControl, s[len(text):]))
		} else if start, end, v := r.todayIn(s); end > 0 {
			cleaned.WriteString(escape(s[:start]) + r.values.wordingOf(v) + escape(s[end:]))
		} else {
			cleaned.WriteString(escape(s))
		}
	}
	return cleaned.String()
}

// findPersonal says which of the prompt's sentences are about the recorded customer.
func (r *redrawer) findPersonal(sentences []string) []bool {
	personal := make([]bool, len(sentences))
	// The lines of a profile, such as "Allergies: nuts" under "Name: …", go together. This one began at start.
	start := 0
	for i, s := range sentences {
		goesOn := i > 0 && personal[i-1] && cues("pronoun").MatchString(s) && !r.isShared(s)
		personal[i] = goesOn || r.isPersonal(s)
		if sameLine := i > start && !strings.HasSuffix(sentences[i-1], "\n"); !sameLine && !profileLine.MatchString(s) {
			start = i + 1
		} else if slices.Contains(personal[start:i+1], true) {
			for j := start; j <= i; j++ {
				personal[j] = personal[j] || !r.isShared(sentences[j])
			}
		}
	}
	return personal
}

// personalSentence redraws a sentence as a result's is. If nothing is left of it, it still says who the customer is.
func (r *redrawer) personalSentence(text string) string {
	redrawn := r.lines(text)
	isName := func(s span) bool { return s.identity == nameRole }
	if strings.HasPrefix(redrawn, r.Text["neutral_text"]) && slices.ContainsFunc(r.spansIn(text), isName) {
		return r.Text["customer_is"] + strings.TrimPrefix(redrawn, r.Text["neutral_text"])
	}
	return redrawn
}

// isShared reports whether the prompt of a chat with another customer has the text too.
func (r *redrawer) isShared(text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(r.otherPrompts, func(other string) bool { return strings.Contains(other, text) })
}

// isPersonal reports whether a sentence of the prompt is about the recorded customer.
func (r *redrawer) isPersonal(text string) bool {
	_, end, _ := r.todayIn(text)
	if strings.TrimSpace(text) == "" || r.isShared(text) || end > 0 && len(r.spansIn(text)) == 1 {
		return false
	}
	for _, s := range r.spansIn(text) {
		written := text[s.start:s.end]
		switch s.identity {
		case "first_name", "last_name":
			// "Bill questions go to accounts" is not about Bill.
			opensSentence := !strings.ContainsFunc(text[:s.start], unicode.IsLetter)
			mayBeWord := words("wordlike").in(written) || isVocabulary(written)
			if written == r.roles[s.identity] && (!mayBeWord || !opensSentence) {
				return true
			}
		case nameRole:
			return true
		default:
			isCustomers := r.roles[s.identity] != "" || s.isBirth || strings.HasPrefix(s.identity, "street ")
			if isCustomers || cues("personal").MatchString(text) && s.kind != detail.Amount {
				return true
			}
		}
	}
	// A sentence that is in no other customer's copy of the prompt was put in for this one.
	return len(r.otherPrompts) > 0 && !strings.Contains(text, removed) || cues("subject").MatchString(text)
}

// todayIn finds the date that a text gives as today. End is 0 if there is none.
func (r *redrawer) todayIn(text string) (start, end int, v value) {
	for _, found := range detail.Find(text) {
		v, ok := dateValue(text[found.Start:found.End], r.Locale)
		if ok && cues("today").MatchString(text[max(found.Start-2*longestID, 0):found.Start]) {
			return found.Start, found.End, v
		}
	}
	return 0, 0, value{}
}

// promptsLike returns the prompts of other customers that are mostly the same as this chat's, without their secrets.
func (r *redrawer) promptsLike(own *conversation) []string {
	const enough = 50
	sentences := sentence.FindAllString(own.system, -1)
	prompts := map[string]bool{}
	for _, other := range r.log.chats {
		if len(prompts) == enough {
			break
		}
		all := other.system + other.said
		for _, c := range other.calls {
			all += c.args.JSON() + c.result.JSON()
		}
		isSameCustomer := other == own || slices.ContainsFunc([]string{recordRole, customerIDRole, emailRole, nameRole},
			func(role string) bool { return r.roles[role] != "" && strings.Contains(all, r.roles[role]) })
		shared := filter(sentences, func(s string) bool { return strings.Contains(other.system, strings.TrimSpace(s)) })
		if !isSameCustomer && len(other.calls) > 0 && 2*len(shared) >= len(sentences) {
			prompts[withoutSecrets(other.system)] = true
		}
	}
	return slices.Sorted(maps.Keys(prompts))
}

// cleanDefinition takes secrets and the customer's details out of a definition, in place. An enum
// or a default that has one of the customer's values was made for them, and goes as a whole.
func (r *redrawer) cleanDefinition(definition *jsontree.Node) {
	before := definition.JSON()
	customers := func(text string) []span {
		return slices.DeleteFunc(r.spansIn(text), func(s span) bool {
			written, own := text[s.start:s.end], r.roles[s.identity]
			return own == "" || s.isNamePart() && (words("wordlike").in(written) || written != own)
		})
	}
	definition.Walk(func(path jsontree.Path, node *jsontree.Node) {
		node.Members = slices.DeleteFunc(node.Members, func(m jsontree.Member) bool {
			isValues := slices.Contains([]string{"enum", "const", "default", "examples"}, m.Key)
			return isValues && m.Value.Kind != jsontree.Object && len(customers(m.Value.JSON())) > 0
		})
		isName := len(path) > 0 && slices.Contains([]string{"name", "pattern", "$ref"}, path[len(path)-1].Key) ||
			len(path) > 1 && path[len(path)-2].Key == "required"
		if node.Kind == jsontree.String && !isName {
			for _, s := range slices.Backward(customers(node.Text)) {
				node.Text = node.Text[:s.start] + removed + node.Text[s.end:]
			}
			node.Text = withoutSecrets(node.Text)
		}
	})
	if definition.JSON() != before {
		r.tookOut("a secret or the customer's details, in the definition of " + nameOf(definition))
	}
}

func (d *draft) tookOut(what string) {
	if !slices.Contains(d.takenOut, what) {
		d.takenOut = append(d.takenOut, what)
	}
}
