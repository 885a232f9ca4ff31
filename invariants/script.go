package invariants

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/fold"
)

// A toolList maps each tool's name to the set of its parameters, or says why the definitions cannot be read.
type toolList struct {
	parameters map[string]map[string]*json.RawMessage
	err        error
}

func parseTools(text string) toolList {
	var definitions []struct {
		Function struct {
			Name       string
			Parameters struct{ Properties map[string]*json.RawMessage }
		}
	}
	tools := toolList{map[string]map[string]*json.RawMessage{}, textfile.DecodeJSON([]byte(text), &definitions)}
	for _, d := range definitions {
		tools.parameters[d.Function.Name] = d.Function.Parameters.Properties
	}
	return tools
}

// parsePatterns returns nil unless the text is a JSON object of strings.
func parsePatterns(text string) map[string]string {
	patterns := map[string]string{} // the decoder's own would have room for dozens
	if textfile.DecodeJSON([]byte(text), &patterns) != nil {
		return nil
	}
	return patterns
}

// checkToolsAndPatterns compiles every pattern, and checks that each tool that is named exists.
func (v view) checkToolsAndPatterns() {
	if v.tools.err != nil {
		v.fail("script", field("tools"), "it is no JSON array of tool definitions: %v", v.tools.err)
		return
	}
	v.limit(v.Case, field("tools"), len(v.tools.parameters), maxEntries, "entries")
	v.checkScript()
	for k, check := range v.Checks {
		v.checkFields(k, check)
	}
	for k, rule := range v.Conduct {
		v.compile(entry("conduct", k, "pattern"), rule.Pattern)
		v.compile(entry("conduct", k, "ignore"), rule.Ignore)
		at := entry("conduct", k, "tools")
		for _, name := range v.compileAll(at, rule.Tools) {
			v.hasTool("script", at, name)
		}
	}
	for k, followup := range v.Followups {
		v.compile(entry("followups", k, "when"), followup.When)
	}
}

func (v view) checkScript() {
	lastMatch := make(map[string]string, len(v.Script))
	for k, scripted := range v.Script {
		v.hasTool("script", entry("script", k, "tool"), scripted.Tool)
		v.compileAll(entry("script", k, "match"), scripted.Match)
		lastMatch[scripted.Tool] = scripted.Match
	}
	for _, name := range lists.Keys(v.tools.parameters) {
		if lastMatch[name] != "{}" {
			v.fail("script", field("script"),
				"the entries of %s do not end with {}, so some calls get no result", quote(name))
		}
	}
}

// compileAll compiles the patterns that are a JSON object's values, and returns its keys.
func (v view) compileAll(at location, object string) []string {
	patterns := v.patternsIn(object)
	if patterns == nil {
		v.fail("script", at, "%s is no JSON object of patterns", quote(object))
	}
	if !v.limit(v.Case, at, len(patterns), maxEntries, "entries") {
		return nil
	}
	keys := lists.Keys(patterns)
	for _, key := range keys {
		v.compile(at, patterns[key])
	}
	return keys
}

// checkFields proves that a check has the fields that its rule uses, and that they are sound.
func (v view) checkFields(k int, check dataset.Check) {
	at := func(name string) location { return entry("checks", k, name) }
	if !slices.Contains(reasonRules[check.Reason], check.Rule) {
		v.fail("key", at("rule"), "the rule %s cannot give the reason %s", quote(check.Rule), quote(check.Reason))
		return
	}
	// A lookup may take no argument, and then any call of it will do.
	anyCall := check.Rule == dataset.MustCall && check.Arg == ""
	ofWholeTool := anyCall || check.Rule == dataset.MustNotCall
	if !ofWholeTool {
		v.compile(at("pattern"), check.Pattern)
	} else if check.Pattern != "" || check.Arg != "" {
		v.fail("key", at(""), "this %s is about every call, and so has no arg and no pattern", check.Rule)
	}
	if check.Rule == dataset.MustSay || check.Rule == dataset.MustNotSay {
		if v.patterns[check.Pattern] != nil && !v.matches(check.Pattern, check.Value) {
			v.fail("pattern", at("pattern"), "it does not match its own value %s", quote(check.Value))
		}
		return
	}
	if _, ok := v.tools.parameters[check.Tool][check.Arg]; v.hasTool("key", at("tool"), check.Tool) && !ok && !ofWholeTool {
		v.fail("key", at("arg"), "%s has no parameter %s", quote(check.Tool), quote(check.Arg))
	}
}

func (v view) hasTool(rule string, at location, name string) bool {
	_, ok := v.tools.parameters[name]
	if !ok {
		v.fail(rule, at, "the agent has no tool %s", quote(name))
	}
	return ok
}

func (v view) compile(at location, pattern string) {
	if _, seen := v.patterns[pattern]; seen {
		return
	}
	err := portable(pattern)
	v.patterns[pattern] = nil
	if err == nil {
		v.patterns[pattern], err = fold.Compile(pattern)
	}
	if err != nil {
		v.fail("pattern", at, "%s cannot be used: %v", quote(pattern), err)
	}
}

// Matching costs a text's length times a pattern's, with its repeats written out.
const maxPatternSize = 16384

// portable refuses whatever Go, Python and JavaScript with the u flag do not
// all read alike. What none of them can read is left to the compiler.
func portable(pattern string) error {
	if pattern == "" {
		return errors.New("it matches any text")
	}
	var groupStarts []int
	size := 0 // of the pattern so far, with its repeats written out
	atom := 0 // the size of what a repeat would apply to, or 0 if none may come here
	for rest := pattern; rest != ""; {
		length := 1
		nextAtom := 1
		var err error
		switch rest[0] {
		case '\\':
			length, err = escapeLength(rest, "")
		case '[':
			length, err = classLength(rest)
		case '(':
			if strings.HasPrefix(rest, "(?:") {
				length = len("(?:")
			} else if strings.HasPrefix(rest, "(?") {
				err = errors.New("of the groups that begin with (? only (?: is portable")
			}
			groupStarts = append(groupStarts, size)
			nextAtom = 0
		case ')':
			if last := len(groupStarts) - 1; last >= 0 {
				nextAtom = size + 1 - groupStarts[last]
				groupStarts = groupStarts[:last]
			}
		case '^', '$', '|':
			nextAtom = 0
		case '*', '+', '?', '{':
			count := 1
			if rest[0] == '{' {
				length, count, err = repeat(rest)
			}
			if err == nil && atom == 0 {
				err = fmt.Errorf("%c has nothing to repeat", rest[0])
			}
			size += atom * (count - 1)
		case ']', '}':
			err = fmt.Errorf("a literal %c needs a backslash", rest[0])
		}
		if err != nil {
			return err
		}
		size += length
		if size > maxPatternSize {
			return fmt.Errorf("with its repeats written out it is over %d characters long", maxPatternSize)
		}
		rest = rest[length:]
		atom = nextAtom
	}
	return nil
}

// escapeLength allows the few escapes that the three languages share, and any of also.
func escapeLength(text, also string) (int, error) {
	if len(text) >= 2 && strings.IndexByte(`^$\.*+?()[]{}|/fnrtv`+also, text[1]) >= 0 {
		return 2, nil
	}
	if len(text) >= 4 && text[1] == 'x' {
		if _, err := strconv.ParseUint(text[2:4], 16, 8); err == nil {
			return 4, nil
		}
	}
	return 0, fmt.Errorf("the escape %q is not portable", text[:min(2, len(text))])
}

func classLength(text string) (int, error) {
	first := 1
	if strings.HasPrefix(text, "[^") {
		first = 2
	}
	for i := first; i < len(text); {
		switch c := text[i]; {
		case c == '[' || (c == ']' && i == first):
			return 0, fmt.Errorf("inside a class, %c needs a backslash", c)
		case c == ']':
			return i + 1, nil
		case c == '\\':
			length, err := escapeLength(text[i:], "-")
			if err != nil {
				return 0, err
			}
			i += length
		default:
			i++
		}
	}
	return 0, errors.New("a class is not closed")
}

// repeat reads {n}, {n,} or {n,m}, and returns its length and its largest number, or 1.
func repeat(text string) (length, count int, err error) {
	body, _, closed := strings.Cut(text[1:], "}")
	low, high, _ := strings.Cut(body, ",")
	for _, number := range []string{low, cmp.Or(high, low)} {
		n, err := strconv.ParseUint(number, 10, 16)
		leadingZero := len(number) > 1 && number[0] == '0' // Go takes a{01} for literal text
		if err != nil || !closed || leadingZero {
			return 0, 0, errors.New("a { that starts no {n}, {n,} or {n,m} needs a backslash")
		}
		count = max(count, int(n), 1)
	}
	return len(body) + 2, count, nil
}
