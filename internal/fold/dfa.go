package fold

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A dfa is a lazy automaton for a regular expression. Package regexp tries every alternative at every
// letter; a dfa works out once what a letter does in a state, and from then on looks that up.
type dfa struct {
	// The Arg of each InstMatch is the bit that it sets in a state's matched.
	program *syntax.Prog
	// restarts lets a match begin at any letter, and not only in the state start.
	restarts bool
	start    atomic.Pointer[state]

	// mu guards the fields below. A state never changes, other than by gaining transitions.
	mu     sync.Mutex
	states map[string]*state
	// rare holds the transitions that a state's own table has no column for.
	rare map[transition]*state
	// seen has a bit for each instruction that the present step has visited.
	seen []uint64
}

// A state is the instructions that the matches under way have reached.
type state struct {
	pcs []uint32
	// matched has a bit for each match that ended just before the last letter.
	matched uint64
	// isFresh says that every match that began before the last letter has failed.
	isStart, isFresh bool
	// next is indexed by a letter's column. Column 0 stays empty.
	next [len(commonLetters) + 2]atomic.Pointer[state]
}

type transition struct {
	from   *state
	letter rune
}

const (
	commonLetters = `abcdefghijklmnopqrstuvwxyz0123456789 .,:?'"-_*/()$%@#>`
	endOfText     = -1
)

// columns is indexed by a letter plus one, so that endOfText fits.
var columns = func() (columns [utf8.RuneSelf]uint8) {
	for i, letter := range append([]rune(commonLetters), endOfText) {
		columns[letter+1] = uint8(i + 1)
	}
	return columns
}()

func newDFA(tree *syntax.Regexp, restarts bool) *dfa {
	program, _ := syntax.Compile(tree.Simplify()) // it never fails
	d := &dfa{program: program, restarts: restarts, seen: make([]uint64, len(program.Inst)/64+1)}
	d.reset()
	return d
}

// maxStates is how many states, of 512 bytes each, a dfa builds before it forgets them all.
func (d *dfa) maxStates() int { return 1024 + len(d.program.Inst)/2 }

func (d *dfa) reset() {
	d.states, d.rare = map[string]*state{}, map[transition]*state{}
	d.start.Store(&state{pcs: []uint32{uint32(d.program.Start)}, isStart: true})
}

func (s *state) on(letter rune) *atomic.Pointer[state] {
	return &s.next[columns[min(letter+1, utf8.RuneSelf-1)]]
}

// step returns the state after a letter, and builds it if it is new.
func (d *dfa) step(from *state, letter rune) *state {
	if next := from.on(letter).Load(); next != nil {
		return next
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if next := d.rare[transition{from, letter}]; next != nil {
		return next
	}
	clear(d.seen)
	pcs, matched := d.follow(from, from.pcs, letter, make([]uint32, 0, 64))
	isFresh := len(pcs) == 0 && matched == 0
	if d.restarts {
		var begun uint64
		pcs, begun = d.follow(from, d.start.Load().pcs, letter, pcs)
		matched |= begun
	}
	next := d.stateOf(pcs, matched, isFresh)
	if slot := from.on(letter); slot != &from.next[0] {
		slot.Store(next)
	} else {
		d.rare[transition{from, letter}] = next
	}
	return next
}

// follow appends where a letter takes some instructions. It takes \b, and any anchor but ^ and $, to hold.
func (d *dfa) follow(from *state, pcs []uint32, letter rune, reached []uint32) (_ []uint32, matched uint64) {
	for todo := append(make([]uint32, 0, 256), pcs...); len(todo) > 0; {
		pc := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if d.seen[pc/64]>>(pc%64)&1 == 1 {
			continue
		}
		d.seen[pc/64] |= 1 << (pc % 64)
		switch inst := &d.program.Inst[pc]; inst.Op {
		case syntax.InstAlt:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			anchor := syntax.EmptyOp(inst.Arg)
			if (anchor != syntax.EmptyBeginText || from.isStart) && (anchor != syntax.EmptyEndText || letter == endOfText) {
				todo = append(todo, inst.Out)
			}
		case syntax.InstMatch:
			matched |= 1 << inst.Arg
		default:
			if inst.MatchRune(letter) {
				reached = append(reached, inst.Out)
			}
		}
	}
	return reached, matched
}

func (d *dfa) stateOf(pcs []uint32, matched uint64, isFresh bool) *state {
	if len(d.states)+len(d.rare) >= d.maxStates() {
		d.reset()
	}
	slices.Sort(pcs)
	key := binary.AppendUvarint(strconv.AppendBool(make([]byte, 0, 128), isFresh), matched)
	for _, pc := range pcs {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if d.states[string(key)] == nil {
		d.states[string(key)] = &state{pcs: append([]uint32(nil), pcs...), matched: matched, isFresh: isFresh}
	}
	return d.states[string(key)]
}
