package fold

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A Skimmer finds what its regular expression finds, but first skips the text in which no match can begin.
//
// A conduct's patterns have many alternatives, and package regexp tries each at every letter. A skimmer
// works out once what a letter does to the matches under way, and then looks that up: it is a lazy DFA.
// That pays only for a pattern that many chats share. It decides nothing, so a port needs none.
type Skimmer struct {
	// Regexp compiles the pattern when it is first called.
	Regexp  func() *regexp.Regexp
	program *syntax.Prog
	// start holds the instructions at which a match begins.
	start []uint32
	// hasAnchors marks a pattern such as ^a, which would mean something else in a text that was cut.
	hasAnchors, matchesEmpty bool

	// idle is the state with no match under way.
	idle   atomic.Pointer[state]
	mu     sync.Mutex
	states map[string]*state
}

// A state is the instructions that the matches under way have reached.
type state struct {
	waiting []uint32
	matched bool
	// endsAll says that every match that began before the last letter has failed.
	endsAll bool
	onASCII [utf8.RuneSelf]atomic.Pointer[state]
}

// maxStates bounds a skimmer's states, of about 1 KiB each. It starts again when it has that many.
const maxStates = 2048

// NewSkimmer fails as [regexp.Compile] does. A skimmer is safe for concurrent use.
func NewSkimmer(pattern string) (*Skimmer, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	s := &Skimmer{program: program, states: map[string]*state{}}
	s.Regexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	s.idle.Store(&state{})
	s.start = s.follow([]uint32{uint32(program.Start)})
	s.matchesEmpty = slices.ContainsFunc(s.start, s.isMatch)
	s.hasAnchors = slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool { return inst.Op == syntax.InstEmptyWidth })
	return s, nil
}

// FirstMatch is the regular expression's FindStringSubmatchIndex.
func (s *Skimmer) FirstMatch(text string) []int {
	from, mayMatch := s.skim(text)
	if !mayMatch {
		return nil
	}
	match := s.Regexp().FindStringSubmatchIndex(text[from:])
	for i, offset := range match {
		if offset >= 0 {
			match[i] = from + offset
		}
	}
	return match
}

// MatchString is the regular expression's own.
func (s *Skimmer) MatchString(text string) bool {
	_, mayMatch := s.skim(text)
	return mayMatch && (!s.hasAnchors || s.Regexp().MatchString(text))
}

// skim returns an offset before which no match begins, or false if the text has no match.
func (s *Skimmer) skim(text string) (from int, mayMatch bool) {
	if s.matchesEmpty {
		return 0, true
	}
	current := s.idle.Load()
	for offset, letter := range text {
		next := current.onASCII[letter%utf8.RuneSelf].Load()
		if next == nil || letter >= utf8.RuneSelf {
			next = s.step(current, letter)
		}
		if next.endsAll && !s.hasAnchors {
			from = offset
		}
		if current = next; current.matched {
			return from, true
		}
	}
	return 0, false
}

func (s *Skimmer) step(from *state, letter rune) *state {
	goingOn, begun := s.consume(from.waiting, letter), s.consume(s.start, letter)
	next := s.stateOf(s.follow(slices.Concat(goingOn, begun)), len(goingOn) == 0)
	if letter < utf8.RuneSelf {
		from.onASCII[letter].Store(next)
	}
	return next
}

// consume returns what comes after those of the waiting instructions that accept the letter.
func (s *Skimmer) consume(waiting []uint32, letter rune) []uint32 {
	var after []uint32
	for _, pc := range waiting {
		if inst := &s.program.Inst[pc]; inst.MatchRune(letter) {
			after = append(after, inst.Out)
		}
	}
	return after
}

// follow goes through branches and groups, to the instructions that wait for a letter or end a match.
// It takes every anchor to hold, which can only make a skimmer skip less.
func (s *Skimmer) follow(todo []uint32) []uint32 {
	var reached []uint32
	seen := make([]uint64, len(s.program.Inst)/64+1) // one bit each, since a table's patterns have many thousands
	for i := 0; i < len(todo); i++ {
		pc := todo[i]
		if seen[pc/64]>>(pc%64)&1 == 1 {
			continue
		}
		seen[pc/64] |= 1 << (pc % 64)
		switch inst := &s.program.Inst[pc]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
			todo = append(todo, inst.Out)
		case syntax.InstFail:
		default:
			reached = append(reached, pc)
		}
	}
	slices.Sort(reached)
	return reached
}

func (s *Skimmer) stateOf(waiting []uint32, endsAll bool) *state {
	key := strconv.AppendBool(nil, endsAll)
	for _, pc := range waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.states[string(key)]; known != nil {
		return known
	}
	if len(s.states) >= maxStates {
		clear(s.states)
		s.idle.Store(&state{}) // the old one leads to all the rest
	}
	made := &state{waiting: waiting, endsAll: endsAll, matched: slices.ContainsFunc(waiting, s.isMatch)}
	s.states[string(key)] = made
	return made
}

func (s *Skimmer) isMatch(pc uint32) bool { return s.program.Inst[pc].Op == syntax.InstMatch }
