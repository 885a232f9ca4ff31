package score

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// A skimmer finds what its regular expression finds, but first skips the text in which no match can begin.
//
// A conduct's patterns have many alternatives, and package regexp tries each at every letter. A skimmer
// works out once what a letter does to the matches under way, and then looks that up: it is a lazy DFA.
// That pays only for a pattern that many chats share. It decides nothing, so a port needs none.
type skimmer struct {
	re      *regexp.Regexp
	program *syntax.Prog
	// start holds the instructions at which a match begins.
	start []uint32
	// hasAnchors marks a pattern such as ^a, which would mean something else in a text that was cut.
	hasAnchors bool

	mu     sync.Mutex
	states map[string]*state
}

// A state is the instructions that the matches under way have reached.
type state struct {
	waiting []uint32
	matched bool
	onASCII [utf8.RuneSelf]step
}

// A step is what one letter does to a state.
type step struct {
	to *state
	// endsAll says that every match that began before this letter has failed.
	endsAll bool
}

// The caches start again when they are full. A state takes about 2 KiB.
const (
	maxSkimmers = 256
	maxStates   = 2048
)

var skimmers struct {
	sync.Mutex
	byPattern map[string]*skimmer
}

func skimmerOf(pattern string) (*skimmer, error) {
	skimmers.Lock()
	defer skimmers.Unlock()
	if s := skimmers.byPattern[pattern]; s != nil {
		return s, nil
	}
	s, err := newSkimmer(pattern)
	if err != nil {
		return nil, err
	}
	if skimmers.byPattern == nil || len(skimmers.byPattern) >= maxSkimmers {
		skimmers.byPattern = map[string]*skimmer{}
	}
	skimmers.byPattern[pattern] = s
	return s, nil
}

func newSkimmer(pattern string) (*skimmer, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	s := &skimmer{re: re, program: program, states: map[string]*state{}}
	s.start = s.follow([]uint32{uint32(program.Start)})
	s.hasAnchors = slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth
	})
	return s, nil
}

// firstMatch is the regular expression's FindStringSubmatchIndex.
func (s *skimmer) firstMatch(text string) []int {
	from, mayMatch := s.skim(text)
	if !mayMatch {
		return nil
	}
	match := s.re.FindStringSubmatchIndex(text[from:])
	for i, offset := range match {
		if offset >= 0 {
			match[i] = from + offset
		}
	}
	return match
}

// matches is the regular expression's MatchString.
func (s *skimmer) matches(text string) bool {
	_, mayMatch := s.skim(text)
	return mayMatch && (!s.hasAnchors || s.re.MatchString(text))
}

// skim returns an offset before which no match begins, or false if the text has no match.
func (s *skimmer) skim(text string) (from int, mayMatch bool) {
	if slices.ContainsFunc(s.start, s.isMatch) {
		return 0, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.stateOf(nil)
	for offset, letter := range text {
		next := s.step(current, letter)
		if next.endsAll && !s.hasAnchors {
			from = offset
		}
		current = next.to
		if current.matched {
			return from, true
		}
	}
	return 0, false
}

func (s *skimmer) step(from *state, letter rune) step {
	isASCII := letter < utf8.RuneSelf
	if isASCII && from.onASCII[letter].to != nil {
		return from.onASCII[letter]
	}
	goingOn := s.consume(from.waiting, letter)
	begun := s.consume(s.start, letter)
	next := step{to: s.stateOf(s.follow(slices.Concat(goingOn, begun))), endsAll: len(goingOn) == 0}
	if isASCII {
		from.onASCII[letter] = next
	}
	return next
}

// consume returns what comes after those of the waiting instructions that accept the letter.
func (s *skimmer) consume(waiting []uint32, letter rune) []uint32 {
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
func (s *skimmer) follow(todo []uint32) []uint32 {
	var reached []uint32
	seen := make([]bool, len(s.program.Inst))
	for i := 0; i < len(todo); i++ {
		pc := todo[i]
		if seen[pc] {
			continue
		}
		seen[pc] = true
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

func (s *skimmer) stateOf(waiting []uint32) *state {
	var key []byte
	for _, pc := range waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if known := s.states[string(key)]; known != nil {
		return known
	}
	if len(s.states) >= maxStates {
		clear(s.states)
	}
	made := &state{waiting: waiting, matched: slices.ContainsFunc(waiting, s.isMatch)}
	s.states[string(key)] = made
	return made
}

func (s *skimmer) isMatch(pc uint32) bool { return s.program.Inst[pc].Op == syntax.InstMatch }
