package wording

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// maxNesting is how deep alternatives may stand inside alternatives.
const maxNesting = 8

// brace is how a wording writes an opening brace that would otherwise start a placeholder.
const brace = "{{}"

// Escape returns the source of a wording that is filled as exactly this text.
func Escape(text string) string { return strings.ReplaceAll(text, "{", brace) }

var (
	placeholder = regexp.MustCompile(`^\{(?:(\pL+) )?([A-Za-z][A-Za-z0-9_]*)(?:\.([a-z]+))?\}`)
	agreement   = regexp.MustCompile(`^\{([a-z][a-z0-9_]*)~([^{}]*\|[^{}]*)\}`)
	// nearMiss finds what was meant as a placeholder, such as "{{order}}" or "{ order }".
	nearMiss = regexp.MustCompile(`^\{(\{\s*|\s*)\pL[^{}\n"]{0,60}\}*`)
)

// A SyntaxError is something that starts like a placeholder and is not one.
type SyntaxError struct {
	Source  string
	tooDeep bool
}

func (e *SyntaxError) Error() string {
	if e.tooDeep {
		return fmt.Sprintf("alternatives are nested more than %d deep; write some of them out", maxNesting)
	}
	return fmt.Sprintf("%q is not a placeholder; write {name}, {Name}, {a name}, {name.number} or {one|other}, "+
		"in single braces, or %s for a brace itself", e.Source, brace)
}

// Compile parses source. Its error is a *SyntaxError.
func Compile(source string) (Text, error) {
	c := compiler{source: source, alternatives: findAlternatives(source)}
	return c.compile(0, len(source), 0)
}

// Placeholder returns the placeholder with which text starts, or "".
func Placeholder(text string) string { return placeholder.FindString(text) }

type compiler struct {
	source string
	// alternatives maps an opening brace to the end of each of its options: a bar, or the closing brace.
	alternatives map[int][]int
}

// findAlternatives matches braces in one pass, so that nested ones are not searched again.
func findAlternatives(source string) map[int][]int {
	if !strings.Contains(source, "|") {
		return nil
	}
	type opening struct {
		at   int
		bars []int
	}
	var open []opening
	found := map[int][]int{}
	for i := 0; i < len(source); i++ {
		last := len(open) - 1
		switch {
		case strings.HasPrefix(source[i:], brace):
			i += len(brace) - 1
		case source[i] == '{':
			open = append(open, opening{at: i})
		case source[i] == '|' && last >= 0:
			open[last].bars = append(open[last].bars, i)
		case source[i] == '}' && last >= 0:
			closed := open[last]
			open = open[:last]
			// A brace before a quote opens a JSON object, as in {"modes": "a|b"}.
			isJSON := strings.HasPrefix(strings.TrimLeftFunc(source[closed.at+1:], unicode.IsSpace), `"`)
			if len(closed.bars) > 0 && !isJSON {
				found[closed.at] = append(closed.bars, i)
			}
		}
	}
	return found
}

func (c compiler) compile(start, end, nesting int) (Text, error) {
	var text Text
	if nesting == 0 {
		text.parts = make([]part, 0, 1+strings.Count(c.source, "{"))
	}
	literalStart := start
	for at := start; at < end; {
		if c.source[at] != '{' {
			at++
			continue
		}
		special, next, err := c.braced(at, end, nesting)
		if err != nil {
			return Text{}, err
		}
		if next == at {
			at++
			continue
		}
		text.addLiteral(c.source[literalStart:at])
		text.add(special)
		at = next
		literalStart = next
	}
	text.addLiteral(c.source[literalStart:end])
	return text, nil
}

// braced reads what the brace at start opens, and returns where that ends.
// For a brace that is ordinary text, it returns start.
func (c compiler) braced(start, end, nesting int) (part, int, error) {
	rest := c.source[start:end]
	if strings.HasPrefix(rest, brace) {
		return part{literal: "{"}, start + len(brace), nil
	}
	// Matching costs by the length of the text, and a placeholder ends at the next brace.
	head := rest[:strings.IndexAny(rest[1:], "{}")+2]
	if strings.Contains(head, "~") {
		if match := agreement.FindStringSubmatch(head); match != nil {
			ref := Ref{Name: match[1], Agreement: strings.Split(match[2], "|"), Source: match[0]}
			return part{ref: &ref}, start + len(ref.Source), nil
		}
	}
	if ends := c.alternatives[start]; ends != nil {
		if nesting == maxNesting {
			return part{}, 0, &SyntaxError{Source: c.source[start:ends[0]], tooDeep: true}
		}
		options := make([]Text, 0, len(ends))
		for _, optionEnd := range ends {
			option, err := c.compile(start+1, optionEnd, nesting+1)
			if err != nil {
				return part{}, 0, err
			}
			options = append(options, option)
			start = optionEnd
		}
		return part{options: options}, start + 1, nil
	}
	if match := placeholder.FindStringSubmatch(head); match != nil {
		ref := Ref{
			Name:    strings.ToLower(match[2]),
			Form:    Form(match[3]),
			Source:  match[0],
			Article: strings.ToLower(match[1]),
			capital: unicode.IsUpper([]rune(match[0])[1]),
		}
		return part{ref: &ref}, start + len(ref.Source), nil
	}
	if mistake := nearMiss.FindString(rest); mistake != "" {
		return part{}, 0, &SyntaxError{Source: mistake}
	}
	return part{}, start, nil
}

func (t *Text) addLiteral(literal string) {
	if literal != "" {
		t.parts = append(t.parts, part{literal: literal})
	}
}

func (t *Text) add(p part) {
	t.parts = append(t.parts, p)
	if p.ref != nil {
		t.Refs = append(t.Refs, *p.ref)
	}
	for _, option := range p.options {
		t.Refs = append(t.Refs, option.Refs...)
	}
}
