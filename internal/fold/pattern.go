package fold

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
)

// A Pattern is a regular expression that is quick to tell whether it matches, and leaves
// to package regexp only where. It is safe for concurrent use.
type Pattern struct {
	// Regexp compiles the pattern when it is first called.
	Regexp func() *regexp.Regexp
	dfa    *dfa
	// anchors are those that the pattern has, such as ^ and \b.
	anchors syntax.EmptyOp
}

// NewPattern fails as [regexp.Compile] does.
func NewPattern(pattern string) (*Pattern, error) {
	d, err := newDFA(pattern)
	if err != nil {
		return nil, err
	}
	p := &Pattern{dfa: d, Regexp: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	for _, inst := range d.program {
		if inst.Op == syntax.InstEmptyWidth {
			p.anchors |= syntax.EmptyOp(inst.Arg)
		}
	}
	return p, nil
}

// Lazy compiles one of the program's own patterns when it is first needed.
func Lazy(pattern string) func() *Pattern {
	return sync.OnceValue(func() *Pattern { return must(NewPattern(pattern)) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A group's cases come one after another and share their patterns, so a small cache is enough.
const cachedPatterns = 512

var compile = Cached(cachedPatterns, NewPattern)

// Compile is [NewPattern] with a cache.
func Compile(pattern string) (*Pattern, error) { return compile(pattern) }

// Match reports whether a pattern matches anywhere in folded text.
func Match(pattern, folded string) (bool, error) {
	p, err := Compile(pattern)
	return err == nil && p.MatchString(folded), err
}

// MatchString is the regular expression's own.
func (p *Pattern) MatchString(text string) bool {
	matched, _ := p.dfa.scan(text)
	isExact := p.anchors&^(syntax.EmptyBeginText|syntax.EmptyEndText) == 0
	return matched != 0 && (isExact || p.Regexp().MatchString(text))
}

// Find returns the bounds of the first match: those of the first capture group that took part in it, or else of the whole.
func (p *Pattern) Find(text string) (start, end int, found bool) {
	matched, from := p.dfa.scan(text)
	if matched == 0 {
		return 0, 0, false
	}
	if p.anchors&^syntax.EmptyEndText != 0 {
		from = 0 // they would mean something else in a text that was cut
	}
	match := p.Regexp().FindStringSubmatchIndex(text[from:])
	if match == nil {
		return 0, 0, false
	}
	if i := slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 }); i >= 0 {
		match = match[2+i:]
	}
	return from + match[0], from + match[1], true
}

// Locate gives the byte ranges of a text that the pattern covers in its folded form.
func (p *Pattern) Locate(text string) [][2]int { return slices.Collect(p.Places(Map(text))) }

// Places yields what [Pattern.Locate] gives, and searches only as far as it is asked to.
func (p *Pattern) Places(m Mapping) iter.Seq[[2]int] {
	return func(yield func([2]int) bool) {
		for at := 0; at < len(m.Folded); {
			start, end, found := p.Find(m.Folded[at:])
			if !found || start < end && !yield(m.Original(at+start, at+end)) {
				return
			}
			// Going on from the group's end lets two details share the space between them.
			at += max(end, 1)
		}
	}
}

// NewSet returns a function that names, in one pass, the patterns that match a text.
// They must compile, be at most 64, and have no anchors but ^ and $.
func NewSet(patterns map[string]string) func(text string) []string {
	var names, sources []string
	for name, pattern := range patterns {
		names, sources = append(names, name), append(sources, pattern)
	}
	d := must(newDFA(sources...))
	return func(text string) (found []string) {
		matched, _ := d.scan(text)
		for i, name := range names {
			if matched>>i&1 == 1 {
				found = append(found, name)
			}
		}
		return found
	}
}

// Cached remembers up to size results of a function, and starts again when it is full.
func Cached[K comparable, V any](size int, compute func(K) (V, error)) func(K) (V, error) {
	var mu sync.Mutex
	results := map[K]func() (V, error){}
	return func(key K) (V, error) {
		mu.Lock()
		result := results[key]
		if result == nil {
			if len(results) >= size {
				clear(results)
			}
			result = sync.OnceValues(func() (V, error) { return compute(key) })
			results[key] = result
		}
		mu.Unlock()
		return result()
	}
}
