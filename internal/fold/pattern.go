package fold

import (
	"iter"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
)

// A Pattern is a regular expression that is quick to tell whether it matches, and leaves
// to package regexp only where. It is safe for concurrent use.
type Pattern struct {
	// Regexp compiles the pattern when it is first called.
	Regexp func() *regexp.Regexp
	dfa    *dfa
	// isExact is false if the pattern has an anchor such as \b, which the dfa takes to hold anywhere.
	isExact bool
}

// NewPattern fails as [regexp.Compile] does.
func NewPattern(pattern string) (*Pattern, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &Pattern{dfa: newDFA(tree, true), Regexp: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	p.isExact = !slices.ContainsFunc(p.dfa.program.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
	})
	return p, nil
}

// Lazy compiles one of the program's own patterns when it is first needed.
func Lazy(pattern string) func() *Pattern {
	return sync.OnceValue(func() *Pattern { return lo.Must(NewPattern(pattern)) })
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

// skim returns an offset before which no match begins, or false if the text has no match.
func (p *Pattern) skim(text string) (from int, mayMatch bool) {
	current := p.dfa.start.Load()
	for offset, letter := range text {
		next := current.on(letter).Load()
		if next == nil {
			next = p.dfa.step(current, letter)
		}
		if next.isFresh {
			from = offset
		}
		if next.matched != 0 {
			return from, true
		}
		current = next
	}
	return from, p.dfa.step(current, endOfText).matched != 0
}

// MatchString reports whether the pattern matches anywhere in the text.
func (p *Pattern) MatchString(text string) bool {
	_, mayMatch := p.skim(text)
	return mayMatch && (p.isExact || p.Regexp().MatchString(text))
}

// Find returns the bounds of the first match: those of the first capture group that took part in it, or else of the whole.
func (p *Pattern) Find(text string) (start, end int, found bool) {
	from, mayMatch := p.skim(text)
	if !mayMatch {
		return 0, 0, false
	}
	// One letter more tells anchors what comes before. A match that begins at it is due to the cut.
	from = max(from-1, 0)
	match := p.Regexp().FindStringSubmatchIndex(text[from:])
	if from > 0 && match != nil && match[0] == 0 {
		from, match = 0, p.Regexp().FindStringSubmatchIndex(text)
	}
	if match == nil {
		return 0, 0, false
	}
	if i := slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 }); i >= 0 {
		match = match[2+i:]
	}
	return from + match[0], from + match[1], true
}

// Replace is the regular expression's ReplaceAllString.
func (p *Pattern) Replace(text, template string) string {
	if !p.MatchString(text) {
		return text
	}
	return p.Regexp().ReplaceAllString(text, template)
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
// They must compile, be at most 64, and have no anchors.
//
// Each letter begins a run of its own. One state for all runs would be quicker, but too many would have to be built.
func NewSet(patterns map[string]string) func(text string) []string {
	// Each pattern ends in an empty group with its name, which then becomes a match of its own.
	named := lo.MapToSlice(patterns, func(name, pattern string) string { return "(?:" + pattern + ")(?P<" + name + ">)" })
	tree := lo.Must(syntax.Parse(strings.Join(named, "|"), syntax.Perl))
	d, groups, names := newDFA(tree, false), tree.CapNames(), lo.Keys(patterns)
	for pc, inst := range d.program.Inst {
		if inst.Op == syntax.InstCapture && groups[inst.Arg/2] != "" {
			d.program.Inst[pc] = syntax.Inst{Op: syntax.InstMatch, Arg: uint32(slices.Index(names, groups[inst.Arg/2]))}
		}
	}
	return func(text string) (found []string) {
		var matched uint64
		runs := make([]*state, 0, 16)
		for _, letter := range text + "\n" { // a match shows one letter late
			alive := runs[:0]
			for _, run := range append(runs, d.start.Load()) {
				next := d.step(run, letter)
				matched |= next.matched
				if len(next.pcs) > 0 && !slices.Contains(alive, next) {
					alive = append(alive, next)
				}
			}
			runs = alive
		}
		for ; matched != 0; matched &= matched - 1 {
			found = append(found, names[bits.TrailingZeros64(matched)])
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
