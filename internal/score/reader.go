package score

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/lang"
)

// The roles of a token. The first four are values, and are named as a check's kind is.
const (
	amount   = "amount"
	percent  = "percent"
	duration = "duration"
	date     = "date"
	number   = "number"
	ordinal  = "ordinal"
	month    = "month"
	unit     = "unit"
	currency = "currency"
	letter   = "letter"
)

// A word is a word or a mark of a text.
type word struct {
	// text is plain, and folded keeps the accents.
	text, folded string
	// start and end are its place in the text.
	start, end int
	// speakers are the languages in which it is common.
	speakers []string
}

// A token is a word with its meaning, or the words of one value.
type token struct {
	term
	// A number's text is its digits, and a value has none.
	text, folded string
	start, end   int
	// isValue tells "5%" from a percent sign by itself. A date's N counts days, and a duration's count is in its own unit.
	isValue bool
	count   float64
}

const secondsPerDay = 24 * 60 * 60

func (t token) day() time.Time { return time.Unix(int64(t.N)*secondsPerDay, 0).UTC() }

// A parsedText is the tokens of a text, whole and by sentence.
type parsedText struct {
	tokens    []token
	sentences []sentence
	// unread is true if some of it is in a language that has no table.
	unread bool
}

// A sentence ends at a stop or at the end of a line.
type sentence struct {
	*language
	tokens []token
}

const (
	figure = `[0-9]{1,3}(?:[.,][0-9]{3})+(?:[.,][0-9]{1,2})?|[0-9]+(?:[.,][0-9]{1,2})?`
	// noYear is the year of a date that gives none. It has a 29 February.
	noYear   = 1904
	maxToken = 400
)

var (
	// The first alternative is a French amount. A link, an address and a code are one token each.
	tokens = regexp.MustCompile(`^(?:[0-9]{1,3}(?: [0-9]{3})+(?:,[0-9]{2})? ?(?:€|euros|dollars)` +
		`|[\pL0-9]+(?:[@./_'’+-][\pL0-9]+|[,:][0-9]+)*|.)`)
	// gluedFigure matches "usd20", "14th", "6-month", "20/month" and "3-5".
	gluedFigure = regexp.MustCompile(`^([a-z]{3})?(` + figure + `)(?:[/-]?([a-z€][a-z-]*)|-([0-9]{1,2}))?$`)
	wholeFigure = fold.Lazy(`^(?:` + figure + `)$`)
	numericDate = regexp.MustCompile(`^([0-9]{4}|[0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4}|[0-9]{1,2})(?:t.*)?$`)
)

// parse splits a text into sentences, and finds the values in them.
func parse(text, locale string) *parsedText {
	words, lines := splitWords(text)
	likely := lang.Of(locale)
	if book().Languages[likely] == nil {
		likely = lang.Default
	}
	overall := languageOf(words, likely)
	p := &parsedText{tokens: make([]token, 0, len(words))}
	for _, line := range lines {
		for len(line) > 0 {
			n := sentenceLength(line)
			code := languageOf(line[:n], cmp.Or(overall, likely))
			l := book().Languages[cmp.Or(code, likely)]
			// Each step writes over the one before, in the room that is left in p.tokens.
			tokens := l.appendTerms(p.tokens[len(p.tokens):], line[:n])
			tokens = l.values(l.numbers(tokens), locale == "en-US" && l.code == lang.Default)
			p.tokens, p.sentences = append(p.tokens, tokens...), append(p.sentences, sentence{l, tokens})
			p.unread = p.unread || code == "" || overall == ""
			line = line[n:]
		}
	}
	return p
}

// splitWords returns the words of a text, whole and by line.
func splitWords(text string) (words []word, lines [][]word) {
	words = make([]word, 0, len(text)/4+1)
	speakers, offset := book().Speakers, 0
	// Fold would turn an em dash into a space. The comma that takes its place has as many bytes.
	for line := range strings.Lines(strings.ReplaceAll(text, "—", "、")) {
		mapping := fold.Map(line)
		if strings.HasPrefix(line, "<") && strings.HasSuffix(mapping.Folded, "> ") {
			mapping.Folded = "" // markup, which shown.Decode has listed after the text
		}
		first := len(words)
		for start, end := 0, 0; start < len(mapping.Folded); start = end {
			end = start + tokenLength(mapping.Folded[start:])
			if end == start+1 && strings.Contains(" *_`\\", mapping.Folded[start:end]) {
				continue
			}
			folded := strings.ToLower(strings.ReplaceAll(mapping.Folded[start:end], "’", "'"))
			bare, place := cmp.Or(plain(folded), folded), mapping.Original(start, end)
			words = append(words, word{bare, folded, offset + place[0], offset + place[1], speakers[folded]})
		}
		lines = append(lines, words[first:])
		offset += len(line)
	}
	return words, lines
}

// tokenLength takes folded text. It spares a plain word and a mark the regular expression.
func tokenLength(text string) int {
	n := strings.IndexFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
	if next := rune(text[n]); next == ' ' || next < utf8.RuneSelf && !isDigit(next) && (n == 0 || text[n+1] == ' ') {
		return max(n, 1)
	}
	return len(tokens.FindString(text[:min(len(text), maxToken)]))
}

// sentenceLength reads past the stop in "4. Juli" and "Mar. 14".
func sentenceLength(line []word) int {
	isMonth := func(i int) bool { return 0 <= i && i < len(line) && book().Terms[line[i].text].Role == month }
	isDay := func(i int) bool { return 0 <= i && i < len(line) && len(line[i].text) <= 2 && isDigits(line[i].text) }
	inDate := func(i int) bool {
		return isDay(i-1) && isMonth(i+1) || isDay(i+1) && isMonth(i-1) && len(line[i-1].text) <= 4
	}
	for i, w := range line {
		if slices.Contains([]string{"!", "?", ";", "。"}, w.text) || w.text == "." && !inDate(i) {
			return i + 1
		}
	}
	return len(line)
}

var noToken token

// at returns a zero token outside the list.
func at(words []token, i int) *token {
	if i < 0 || i >= len(words) {
		return &noToken
	}
	return &words[i]
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool { return text != "" && strings.TrimLeftFunc(text, isDigit) == "" }

// appendTerms gives each word its meaning. It joins the words of a phrase, and parts those of a compound.
func (l *language) appendTerms(tokens []token, words []word) []token {
	phraseStarts := book().phraseStarts
	for i := 0; i < len(words); i++ {
		w, phrase := words[i], words[i].text
		for j := i + 1; j < len(words) && phraseStarts[phrase]; j++ {
			if phrase += " " + words[j].text; l.term(phrase).Role != "" {
				w.text, w.end = phrase, words[j].end
			}
		}
		i += strings.Count(w.text, " ") - strings.Count(words[i].text, " ")
		parts := l.partsOf(w.text)
		if parts == nil {
			parts = []string{w.text}
		}
		for _, part := range parts {
			meaning := l.term(part)
			if isDigits(part) || isDigits(part[:1]) && wholeFigure().MatchString(part) {
				meaning = term{Role: number, N: parseFigure(part)}
			}
			tokens = append(tokens, token{term: meaning, text: part, folded: w.folded, start: w.start, end: w.end})
		}
	}
	return tokens
}

// partsOf splits "6-month", "twenty-five" and "fünfundzwanzig", and returns nil for any other word.
func (l *language) partsOf(word string) []string {
	hasDigit := strings.ContainsFunc(word, isDigit)
	if !l.Compounds && !hasDigit && !strings.Contains(word, "-") || isDigits(word) || l.term(word).Role != "" {
		return nil
	}
	if hasDigit {
		m := gluedFigure.FindStringSubmatch(strings.ReplaceAll(word, " ", ""))
		if m == nil || m[1] != "" && l.term(m[1]).Role != currency || m[3] != "" && m[3] != "er" && l.term(m[3]).Role == "" {
			return nil
		}
		return strings.Fields(strings.Join(m[1:], " "))
	}
	if _, name, _ := strings.Cut(word, "-"); l.term(name).Role == month { // "mid-June"
		return strings.SplitN(word, "-", 2)
	}
	var parts []string
	for rest := word; rest != "" && (l.Compounds || strings.Contains(word, "-")); {
		n := min(len(rest), longestNumeral)
		for n > 0 && !l.isNumeral(rest[:n], parts != nil) {
			n--
		}
		if n == 0 {
			break
		}
		parts = append(parts, rest[:n])
		if rest = strings.TrimPrefix(rest[n:], "-"); rest == "" && (l.term(parts[0]).N > 1 || len(parts) > 2) {
			return parts
		}
	}
	return nil
}

const longestNumeral = 16

func (l *language) isNumeral(word string, isLater bool) bool {
	role := l.term(word).Role
	return role == number || isLater && (role == "joiner" || role == "ordinal_ending" || role == ordinal || role == unit)
}

// parseFigure takes a last separator for the decimal one, unless three digits follow it.
func parseFigure(text string) float64 {
	whole, fraction := text, "0"
	if i := strings.LastIndexAny(text, ".,"); i >= 0 && len(text)-i <= 3 {
		whole, fraction = text[:i], text[i+1:]
	}
	whole = strings.ReplaceAll(strings.ReplaceAll(whole, ",", ""), ".", "")
	n, _ := strconv.ParseFloat(whole+"."+fraction, 64) // 0 if it is none
	return n
}

// numbers joins the words of each number, and writes it in digits.
func (l *language) numbers(words []token) []token {
	joined := words[:0]
	isSpelled := func(t *token) bool { return (t.Role == number || t.Role == ordinal) && !isDigits(t.text[:1]) }
	for i := 0; i < len(words); i++ {
		word := words[i]
		for isSpelled(&words[i]) && word.Role == number {
			next := i + 1
			if at(words, next).Role == "joiner" {
				next++
			}
			sum, fits := l.add(word.N, at(words, next).N)
			if !isSpelled(at(words, next)) || !fits {
				break
			}
			i, word.N, word.Role, word.end = next, sum, words[next].Role, words[next].end
			word.text = strconv.Itoa(int(sum))
		}
		switch next := at(words, i+1); {
		case word.Role != number:
		case next.Role == "day_ending" || next.Role == "ordinal_ending" || next.text == "er" && next.start == word.start:
			word.Role, word.end = ordinal, next.end
			i++
		case next.Role == "thousands" || next.Role == number && next.N == 1000 && isSpelled(next):
			word.N, word.end = word.N*1000, next.end
			i++
		}
		joined = append(joined, word)
	}
	return joined
}

// add returns the number that a further word makes of the one so far.
func (l *language) add(sum, next float64) (float64, bool) {
	tens, hundreds := math.Mod(sum, 100), math.Mod(sum, 1000)
	switch {
	case sum == 0 || next == 0:
		return 0, false
	case next == 1000 && sum < 1000:
		return sum * next, true
	case next == 100 && 0 < hundreds && hundreds < 20:
		return sum + hundreds*99, true
	case l.Twenties && tens == 4 && next == 20:
		return sum + 76, true
	case l.Twenties && (tens == 60 || tens == 80) && next < 20, l.Compounds && tens < 10 && 20 <= next && next < 100:
		return sum + next, true
	}
	takesUnits := tens >= 20 && math.Mod(tens, 10) == 0
	return sum + next, hundreds == 0 && next < 1000 || tens == 0 && next < 100 || takesUnits && next < 10
}

// values joins each number with its unit or month.
func (l *language) values(words []token, monthFirst bool) []token {
	joined := words[:0]
	for i := 0; i < len(words); {
		value, n := dateAt(words[i:], monthFirst)
		if n == 0 {
			value, n = quantityAt(words[i:])
		}
		if n == 0 {
			joined = append(joined, words[i])
			i++
			continue
		}
		value.isValue, value.start, value.end = true, words[i].start, words[i+n-1].end
		joined = append(joined, value)
		i += n
	}
	return joined
}

// quantityAt returns the amount, percentage or duration with which the words start, and how many it takes.
func quantityAt(words []token) (value token, n int) {
	first, second := &words[0], at(words, 1)
	value.N, value.count = first.N, first.N
	switch {
	case first.Role == duration:
		return token{term: first.term, count: 1}, 1
	case first.Role == currency && second.Role == number:
		return token{term: term{Role: amount, N: second.N, Text: first.Text}, count: second.N}, 2
	case first.Role != number:
		return token{}, 0
	case second.Role == percent:
		value.Role = percent
		return value, 2
	case second.Role == currency && (at(words, 2).Role != number || len(second.text) > 3 || second.text == "€"):
		value.Role, value.Text, n = amount, second.Text, 2
		cents := 2
		if at(words, cents).Role == "joiner" {
			cents++
		}
		if c := at(words, cents); c.Role == number && c.N < 100 && at(words, cents+1).Role == "" {
			value.N, n = value.N+c.N/100, cents+1
		}
		value.count = value.N
		return value, n
	}
	if n = 1; second.Role == "qualifier" {
		n++
	}
	// "One" is an article in most languages, so the tables list where it counts.
	if length := at(words, n); length.Role == unit && (first.N != 1 || first.text == "1" || n > 1) {
		value.Role, value.N = duration, first.N*length.N
		return value, n + 1
	}
	return token{}, 0
}

// dateAt is [quantityAt] for a date.
func dateAt(words []token, monthFirst bool) (token, int) {
	if role := words[0].Role; role != number && role != ordinal && role != month && !isDigits(words[0].text[:1]) {
		return token{}, 0
	}
	if m := numericDate.FindStringSubmatch(words[0].text); m != nil {
		first, second, third := parseFigure(m[1]), parseFigure(m[2]), parseFigure(m[3])
		switch {
		case len(m[1]) == 4:
			return newDate(first, second, third, 1)
		case second > 12 || monthFirst && first <= 12:
			first, second = second, first
		}
		return newDate(2000+math.Mod(third, 100), second, first, 1)
	}
	skip := func(i int) int {
		for i < len(words) && strings.Contains(" . , day of the de ", " "+words[i].text+" ") {
			i++
		}
		return i
	}
	n := skip(1)
	day, name := &words[0], at(words, n)
	if day.Role == month {
		day, name = name, day
	}
	if name.Role != month || day.Role != number && day.Role != ordinal || at(words, 1).text == "," {
		return token{}, 0
	}
	if year := at(words, skip(n+1)); year.Role == number && 1990 < year.N && year.N < 2100 {
		return newDate(year.N, name.N, day.N, skip(n+1)+1)
	}
	if day.text == "one" || at(words, n+1).Role == unit { // "one may ask", "in May 3 days"
		return token{}, 0
	}
	return newDate(noYear, name.N, day.N, n+1)
}

func newDate(year, month, day float64, words int) (token, int) {
	t := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	if float64(t.Day()) != day || float64(t.Month()) != month {
		return token{}, 0
	}
	return token{term: term{Role: date, N: float64(t.Unix() / secondsPerDay)}}, words
}
