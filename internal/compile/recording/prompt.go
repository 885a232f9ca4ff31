package recording

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
)

var (
	sentence = lazyRegexp(`(?s).*?(?:[\pL\pN)\]"']{3}[.!?]+[ \t]+|[。！？]|\n|$)`)
	// profileLine matches "Name: …", and a line of JSON or XML.
	profileLine  = lazyRegexp(`^[\s*"<-]*\pL[\pL _]{0,30}["*]*[:>=]|^\s*["{}\[\]]`)
	sectionBreak = regexp.MustCompile(`^\s*(#|</?\w+>\s*$|===)`)
	bareHeading  = regexp.MustCompile(`^\s*(#[^:]*|<\w+>|[^:]*:\W*)\s*$`)
)

// cueForms puts each list of phrases in its place. A name follows the first two, a date "today", and an amount "limit".
var cueForms = map[string]string{
	"introduces": `\b%s[\s"*]+(\p{Lu}[\p{Ll}'’-]+(?: \p{Lu}[\pL'’-]+){0,3})`,
	"self":       `\b%s (\p{Lu}[\p{Ll}'’-]+ \p{Lu}[\pL'’-]+)`,
	"section":    `^[\s#*<\[=-]*%s *(?:[*>\]=:-]|$)`,
	"today":      `\b%s\W{1,4}(\pL+\W{1,2}){0,2}$`,
	"limit":      `(?:^|\PL)%s\W*$`,
	"refund":     `%s`,
	"personal":   `\b%s`,
	"subject":    `^\W*%s\b`,
	"pronoun":    `^\W*%s\b`,
}

var cuePatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	return lo.MapValues(cueForms, func(form, name string) *regexp.Regexp {
		phrases := lists.FlatMap(languages.Codes(), func(code string) []string { return languages.In(code).Cues[name] })
		anyOf := strings.ReplaceAll(strings.Join(phrases, "|"), "'", "['’]")
		return regexp.MustCompile(fmt.Sprintf(form, "(?i:"+anyOf+")"))
	})
})

func cues(name string) *regexp.Regexp { return cuePatterns()[name] }

// cleanPrompt returns the prompt as a wording, without secrets and without what it says of the recorded customer.
func (r *redrawer) cleanPrompt() string {
	prompt := r.lookup.chat.system
	sentences := sentence().FindAllString(withoutSecrets(prompt), -1)
	personal := r.findPersonal(sentences)
	var cleaned strings.Builder
	for i, s := range sentences {
		line := strconv.Itoa(strings.Count(cleaned.String(), "\n") + 1)
		if strings.Contains(s, removed) && !strings.Contains(prompt, s) {
			r.tookOut("what looks like a secret, from the prompt's lines", line)
		}
		text := strings.TrimRightFunc(s, unicode.IsSpace)
		if personal[i] {
			r.tookOut("the customer's details, from the prompt's lines", line)
			cleaned.WriteString(r.personalSentence(text) + withoutControls(s[len(text):]))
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
	// heading is that of a section about the customer, while this is in one.
	heading := ""
	for i, s := range sentences {
		// A section under a mere label ends at a blank line, and any at the next heading or closing tag.
		if sectionBreak.MatchString(s) || strings.TrimSpace(s) == "" && !sectionBreak.MatchString(heading) {
			heading = ""
		}
		if cues("section").MatchString(strings.TrimSpace(s)) {
			heading = s
		}
		isInSection := heading != "" && strings.TrimSpace(s) != "" && !isVocabulary(s)
		goesOn := i > 0 && personal[i-1] && cues("pronoun").MatchString(s)
		personal[i] = (isInSection && !bareHeading.MatchString(s) || goesOn) && !r.isShared(s) || r.isPersonal(s)
		if sameLine := i > start && !strings.HasSuffix(sentences[i-1], "\n"); !sameLine && !profileLine().MatchString(s) {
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

// identityRoles tell one customer from another. A record's id does not, since a customer may have two orders.
var identityRoles = []string{customerIDRole, emailRole, nameRole}

// isShared reports whether the prompt of somebody who is surely another customer has the text too.
func (r *redrawer) isShared(text string) bool {
	return r.isInOtherPrompts(text) && slices.ContainsFunc(identityRoles, func(role string) bool { return r.roles[role] != "" })
}

func (d *draft) isInOtherPrompts(text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(d.otherPrompts, func(other string) bool { return strings.Contains(other, text) })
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
			if (written == r.roles[s.identity] || written != strings.ToLower(written)) && (!mayBeWord || !opensSentence) {
				return true
			}
		case nameRole:
			return true
		default:
			recorded := r.known[strings.ToLower(written)].kind // a street is a choice
			isCustomers := r.roles[s.identity] != "" || s.isBirth || recorded == detail.Choice || recorded == source.Person
			if isCustomers || cues("personal").MatchString(text) && s.kind != detail.Amount {
				return true
			}
		}
	}
	// A sentence that is in no other customer's copy of the prompt was put in for this one.
	varies := len(r.otherPrompts) > 0 && !r.isInOtherPrompts(text) && !strings.Contains(text, removed)
	return varies || cues("subject").MatchString(text)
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

var fullStop = regexp.MustCompile(`[.!?]\s|\n`)

// refundLimit returns the lowest limit that a prompt sets on paying money back, or [largestAmount] if that is lower.
func refundLimit(prompt string) int {
	limit := largestAmount
	for _, s := range lists.Filter(fullStop.Split(prompt, -1), cues("refund").MatchString) {
		for _, found := range detail.Find(s) {
			amount := numberIn(s[found.Start:found.End])
			if found.Kind == detail.Amount && amount >= 1 && cues("limit").MatchString(s[:found.Start]) {
				limit = int(min(amount, float64(limit)))
			}
		}
	}
	return limit
}

// chatsOfOthers returns some chats that have nothing of this chat's customer.
func (r *redrawer) chatsOfOthers() (others []*conversation) {
	for _, other := range r.chats {
		texts := []string{other.system, other.said}
		for _, c := range other.calls {
			texts = append(texts, c.args.JSON(), c.result.JSON())
		}
		all := strings.ToLower(strings.Join(texts, "\n"))
		mentions := func(role string) bool {
			return r.roles[role] != "" && strings.Contains(all, strings.ToLower(r.roles[role]))
		}
		isSameCustomer := other == r.lookup.chat || mentions(recordRole) || slices.ContainsFunc(identityRoles, mentions)
		if !isSameCustomer && len(other.calls) > 0 && len(others) < enoughCopies {
			others = append(others, other)
		}
	}
	return others
}

// promptsLike returns the prompts of other customers that are mostly the same as this one, without their secrets.
func (d *draft) promptsLike(prompt string) (prompts []string) {
	sentences := sentence().FindAllString(prompt, -1)
	for _, other := range d.otherChats {
		shared := lists.Filter(sentences, func(s string) bool { return strings.Contains(other.system, strings.TrimSpace(s)) })
		if 2*len(shared) >= len(sentences) {
			prompts = append(prompts, withoutSecrets(other.system))
		}
	}
	return prompts
}

// cleanDefinition takes secrets and people's details out of a definition, in place. What only some of its
// recorded copies have was put in for one customer. A list of values goes as a whole, which only loosens the schema.
func (r *redrawer) cleanDefinition(t *tool) {
	before := t.Definition.JSON()
	varies := func(text string) bool {
		return !lo.EveryBy(t.copies, func(other string) bool { return strings.Contains(other, text) })
	}
	t.Definition.Walk(func(path jsontree.Path, node *jsontree.Node) {
		key := lastKey(path)
		node.Members = slices.DeleteFunc(node.Members, func(m jsontree.Member) bool {
			isValues := slices.Contains([]string{"enum", "const", "default", "example", "examples", "pattern"}, m.Key)
			isPrivate := func(f field) bool { return r.isPrivateValue(f.Text, key, m.Key) }
			if isValues && key != "properties" {
				return varies(m.Value.JSON()) || slices.ContainsFunc(field{Node: m.Value}.leaves(), isPrivate)
			}
			return m.Value.Kind == jsontree.String && words("secret").ends(m.Key)
		})
		if node.Kind != jsontree.String || key == "" || slices.Contains([]string{"name", "pattern", "$ref"}, key) {
			return
		}
		if key == "description" {
			node.Text = strings.Join(slices.DeleteFunc(sentence().FindAllString(node.Text, -1), func(s string) bool {
				return varies(strings.Trim(jsontree.NewString(strings.TrimSpace(s)).JSON(), `"`))
			}), "")
		}
		for _, s := range slices.Backward(r.peopleIn(node.Text)) {
			node.Text = node.Text[:s.start] + removed + node.Text[s.end:]
		}
		node.Text = withoutSecrets(node.Text)
	})
	if t.Definition.JSON() != before {
		r.tookOut("secrets or people's details, from the definitions of", t.Name)
	}
}

// peopleIn returns where a text has the customer's values, or the name of somebody in their record.
func (r *redrawer) peopleIn(text string) []span {
	return slices.DeleteFunc(r.spansIn(text), func(s span) bool {
		written, own := text[s.start:s.end], r.roles[s.identity]
		return own == "" && s.identity != nameRole && s.kind != source.Person ||
			s.isNamePart() && (words("wordlike").in(written) || written != own)
	})
}

// isPrivateValue judges a value that a schema gives a parameter, under a keyword such as "enum".
func (r *redrawer) isPrivateValue(text, parameter, keyword string) bool {
	if hasPeople := len(r.peopleIn(text)) > 0; hasPeople || keyword == "pattern" || isVocabulary(text) {
		return hasPeople
	}
	isContact := func(f detail.Found) bool {
		return f.Kind == detail.Email || f.Kind == detail.Phone || f.Kind == detail.Address
	}
	// A sort_key lists its choices, and an api_key has only a default.
	isSecret := words("secret").ends(parameter) && keyword != "enum" || withoutSecrets(text) != text
	isOfPerson := namesPerson(field{key: parameter}) || words("private").ends(parameter)
	return isSecret || isOfPerson && text != snakeCase(text) || slices.ContainsFunc(detail.Find(text), isContact)
}

func (d *draft) tookOut(what, where string) {
	d.takenOut[what] = slices.Compact(append(d.takenOut[what], where))
}
