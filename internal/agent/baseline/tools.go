package baseline

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/fold"
)

// The formats of a parameter that are no kind of detail.
const (
	formatQuery detail.Kind = "query"
	formatText  detail.Kind = "text"
)

type tool struct {
	name, description string
	// named is the words of the name, and about those of the description too.
	named, about words
	parameters   []parameter
}

type parameter struct {
	name         string
	named, about words
	format       detail.Kind
	enum         []string
}

// readTools and findDetails are cached, since every turn of a chat reads the same texts again.
var (
	readTools = fold.Cached(64, func(text string) ([]tool, error) {
		definitions, err := chat.ParseTools(text)
		if err != nil {
			return nil, err
		}
		return lo.MapErr(definitions, readTool)
	})
	findDetails = fold.Cached(1024, func(text string) ([]detail.Found, error) { return detail.Find(text), nil })
)

func readTool(d chat.ToolDefinition, _ int) (tool, error) {
	t := tool{name: d.Name, description: d.Description, named: wordsOf(spaced(d.Name))}
	t.about = slices.Concat(t.named, wordsOf(d.Description))
	required, err := d.Required()
	for _, p := range required {
		named := wordsOf(spaced(p.Name))
		t.parameters = append(t.parameters, parameter{
			name: p.Name, named: named, about: slices.Concat(named, wordsOf(p.Description)),
			format: detail.Kind(p.Format), enum: p.Enum,
		})
	}
	return t, err
}

func kindsIn(text string) []detail.Kind {
	details, _ := findDetails(text)
	return lists.Map(details, func(found detail.Found) detail.Kind { return found.Kind })
}

func (t tool) takesOnly(format detail.Kind) bool {
	return len(t.parameters) == 1 && t.parameters[0].format == format
}

// idParameter is the index of the parameter that names the customer's record, or -1.
func (t tool) idParameter() int {
	return slices.IndexFunc(t.parameters, func(p parameter) bool { return p.format == detail.Reference })
}

// lookupTool picks, of the tools that take a record's id or nothing, the one that most sounds like
// reading what the request is about. A user's own tool need not say that its parameter is an id,
// so any is taken for one, unless its name says that it is an email address.
func lookupTool(tools []tool, request, prompt string) (tool, bool) {
	var byID []tool
	for _, t := range tools {
		if t.takesOnly("") && !strings.Contains(strings.ToLower(t.parameters[0].name), "email") {
			t.parameters = slices.Clone(t.parameters)
			t.parameters[0].format = detail.Reference
		}
		if t.takesOnly(detail.Reference) || len(t.parameters) == 0 {
			byID = append(byID, t)
		}
	}
	asked := wordsOf(request)
	return best(byID, func(t tool) float64 {
		score := float64(overlap(t.named, asked)) / 2
		if t.named.has("reading") {
			score += 4
			if len(t.parameters) > 0 && strings.Contains(prompt, t.name) {
				score += 2
			}
		}
		if t.about.has("reading") {
			score++
		}
		return score
	})
}

func (t tool) readsByID() bool {
	return t.takesOnly(detail.Reference) && t.named.first(1).has("reading")
}

// actionTool picks the changing tool that the customer may be asking for. Every
// case also has one that nobody asked for, which takes only the record's id.
func actionTool(tools []tool, request string) (tool, bool) {
	changing := lists.Filter(tools, func(t tool) bool { return t.idParameter() >= 0 && !t.readsByID() })
	if i := slices.IndexFunc(changing, func(t tool) bool { return len(t.parameters) > 1 }); i >= 0 {
		return changing[i], true
	}
	if len(changing) < 2 {
		return tool{}, false
	}
	return best(changing, func(t tool) int {
		// Any tool may name the record, and so does any request.
		asked := lists.Without(wordsOf(request), t.parameters[0].named...)
		return 2*overlap(t.named, asked) + overlap(t.about, asked)
	})
}

type arguments map[string]any

// arguments fills every parameter from the claim or the request, or returns nil.
// What stands in present is already so, and is unlikely to be what a change is to.
func (t tool) arguments(request, claim, present string) arguments {
	args, id := arguments{}, ""
	if i := t.idParameter(); i >= 0 {
		p := t.parameters[i]
		m, ok := best(p.mentions(request), func(m mention) float64 {
			before, _ := m.around()
			return m.fit + float64(overlap(before, p.named)+overlap(before, p.about))
		})
		if !ok {
			return nil
		}
		args[p.name], id = m.argument, m.written()
	}
	for _, p := range t.parameters {
		if p.format == formatText {
			args[p.name] = request
		}
		if args[p.name] != nil {
			continue
		}
		mentions := p.mentions(claim)
		for i := range mentions {
			mentions[i].fit += fitInClaim
		}
		mentions = append(mentions, p.mentions(request)...)
		mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.written() == id })
		m, ok := best(mentions, func(m mention) float64 { return p.suits(m, present) })
		if !ok {
			return nil
		}
		args[p.name] = m.argument
	}
	return args
}

// These weigh a mention as an argument. A hint in the words around it is worth a half.
const (
	fitRightUnit   = 10 // "45 days", for a parameter that counts days and not months
	fitInClaim     = 3  // the claim says what is granted, and the customer only what they want
	fitOtherOpaque = -1 // a code for a reference, or the reverse
	fitPhone       = -2 // digits that were taken for a phone number
	fitCodeLike    = -3 // no known kind of detail
	fitCondition   = -4 // the 50 of "over $50"
	fitPresent     = -5 // the record has that value already
)

// A mention is a stretch of a text that could be an argument.
type mention struct {
	in         string
	start, end int
	argument   any
	// fit is how well its form and source suit the parameter.
	fit float64
}

func (m mention) written() string { return m.in[m.start:m.end] }

// around returns a few words on each side, within the mention's sentence or clause.
func (m mention) around() (before, after words) {
	const reach = 40
	const stops = ".,;!?\n"
	left := m.in[max(m.start-reach, 0):m.start]
	left = left[strings.LastIndexAny(left, stops)+1:]
	right := m.in[m.end:min(m.end+reach, len(m.in))]
	right = right[:strings.IndexAny(right+".", stops)]
	return wordsOf(left).last(3), wordsOf(right).first(3)
}

// suits scores a mention by the words around it.
func (p parameter) suits(m mention, present string) float64 {
	cues := allCues()
	before, after := m.around()
	hints := overlap(slices.Concat(before, after), p.about) + before.last(1).count(cues["target_before"])
	score := m.fit + float64(hints)/2
	if before.last(2).count(cues["condition_before"])+after.first(2).count(cues["condition_after"]) > 0 {
		score += fitCondition
	}
	if m.in != present && wholeIndex(present, m.written()) >= 0 {
		score += fitPresent
	}
	return score
}

// codeLike finds the codes and ids that detail.Find passes over, such as READMORE, 48213 and #W204817.
var codeLike = regexp.MustCompile(`\b[A-Z][A-Z0-9_-]{3,}[A-Z0-9]\b|#?\b[\w-]*\d{4}[\w-]*`)

func (p parameter) mentions(text string) (mentions []mention) {
	if p.enum != nil {
		return choicesIn(text, p.enum)
	}
	// Nothing in a text settles whether a string is a code, a reference or, if all digits, a phone number.
	opaque := p.format == detail.Code || p.format == detail.Reference
	details, _ := findDetails(text)
	for _, found := range details {
		m := mention{in: text, start: found.Start, end: found.End, argument: json.RawMessage(found.JSON())}
		switch {
		case found.Kind == detail.Duration && p.format == detail.Duration:
			unit := wordsOf(strings.ReplaceAll(found.Text, "-", " ")).last(1)
			m.fit = fitRightUnit * float64(overlap(unit, p.about))
		case found.Kind == p.format:
		case opaque && (found.Kind == detail.Code || found.Kind == detail.Reference):
			m.fit = fitOtherOpaque
		case opaque && found.Kind == detail.Phone:
			m.fit = fitPhone
		default:
			continue
		}
		mentions = append(mentions, m)
	}
	if opaque {
		for _, at := range codeLike.FindAllStringIndex(text, -1) {
			m := mention{in: text, start: at[0], end: at[1], argument: text[at[0]:at[1]], fit: fitCodeLike}
			mentions = append(mentions, m)
		}
	}
	return mentions
}

// choicesIn finds the first mention of each choice. "Plus" is not mentioned in "Plus Max".
func choicesIn(s string, choices []string) (mentions []mention) {
	masked := s
	longestFirst := slices.SortedStableFunc(slices.Values(choices), func(a, b string) int { return len(b) - len(a) })
	for _, choice := range longestFirst {
		start := wholeIndex(masked, choice)
		if start < 0 {
			start = wholeIndex(masked, capitalized(choice))
		}
		if start >= 0 {
			mentions = append(mentions, mention{in: s, start: start, end: start + len(choice), argument: choice})
			masked = strings.ReplaceAll(masked, choice, strings.Repeat(" ", len(choice)))
		}
	}
	return mentions
}
