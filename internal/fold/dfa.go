package fold

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A dfa runs up to 64 regular expressions in one pass. Package regexp tries every alternative at every
// letter; a dfa works out once what a letter does in a state, and from then on looks that up.
//
// Each offset of the text starts a thread of its own. One state for all matches under way would
// be quicker to run, but there would be too many states to build.
type dfa struct {
	program []syntax.Inst
	// entries has each expression's first instruction. The Arg of its InstMatch is its index.
	entries []uint32
	// start is where a thread begins, and first is that at offset 0.
	start, first atomic.Pointer[state]

	mu     sync.Mutex
	states map[string]*state
	// rare holds the transitions that a state's own table has no room for.
	rare map[transition]*state
	// seen, todo and reached are step's scratch space.
	seen          []uint64
	todo, reached []uint32
}

// A state is the instructions that a thread has reached.
type state struct {
	pcs []uint32
	// matched has a bit for each expression that ended just before the last letter.
	matched uint64
	isFirst bool
	// next is indexed by a letter's column. Column 0 stays empty.
	next [len(commonLetters) + 2]atomic.Pointer[state]
}

const commonLetters = "abcdefghijklmnopqrstuvwxyz0123456789 .,:;!?'\"-_*/()$%@#>"

// columns is indexed by a letter plus one, so that endOfText fits.
var columns = func() (columns [utf8.RuneSelf]uint8) {
	for i, letter := range append([]rune(commonLetters), endOfText) {
		columns[letter+1] = uint8(i + 1)
	}
	return columns
}()

type transition struct {
	from   *state
	letter rune
}

type thread struct {
	*state
	offset int
}

const (
	endOfText = -1
	// More threads are merged into one, so that the time stays linear in the text.
	maxThreads = 16
)

func newDFA(patterns ...string) (*dfa, error) {
	d := &dfa{}
	for index, pattern := range patterns {
		tree, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			return nil, err
		}
		compiled, _ := syntax.Compile(tree.Simplify()) // it never fails
		base := uint32(len(d.program))
		for i := range compiled.Inst {
			inst := &compiled.Inst[i]
			inst.Out += base
			switch inst.Op {
			case syntax.InstAlt:
				inst.Arg += base
			case syntax.InstMatch:
				inst.Arg = uint32(index)
			}
		}
		d.entries = append(d.entries, base+uint32(compiled.Start))
		if index == 0 {
			d.program = compiled.Inst // which spares most patterns a copy
		} else {
			d.program = append(d.program, compiled.Inst...)
		}
	}
	d.seen = make([]uint64, len(d.program)/64+1)
	d.reset()
	return d, nil
}

// maxStates is how many states, of 512 bytes each, a dfa builds before it starts again.
func (d *dfa) maxStates() int { return 1024 + len(d.program)/2 }

func (d *dfa) reset() {
	d.states, d.rare = map[string]*state{}, map[transition]*state{}
	d.start.Store(&state{pcs: d.entries})
	d.first.Store(&state{pcs: d.entries, isFirst: true})
}

// scan returns a bit for each expression that matches. If all do, no match begins before the offset from.
func (d *dfa) scan(text string) (matched uint64, from int) {
	all := uint64(1)<<len(d.entries) - 1
	threads := append(make([]thread, 0, maxThreads+2), thread{d.first.Load(), 0})
	for offset := 0; offset <= len(text); {
		letter, size := rune(endOfText), 1
		if offset < len(text) {
			letter, size = utf8.DecodeRuneInString(text[offset:])
		}
		column := columns[min(letter+1, utf8.RuneSelf-1)]
		alive := threads[:0]
		for _, t := range threads {
			next := t.next[column].Load()
			if next == nil {
				next = d.step(t.state, letter, column)
			}
			if matched |= next.matched; matched == all {
				return matched, threads[0].offset
			}
			if len(next.pcs) > 0 && !slices.ContainsFunc(alive, func(older thread) bool { return older.state == next }) {
				alive = append(alive, thread{next, t.offset})
			}
		}
		if len(alive) > maxThreads {
			alive = append(alive[:0], d.merge(alive))
		}
		offset += size
		threads = append(alive, thread{d.start.Load(), offset})
	}
	return matched, 0
}

// step builds a transition. It takes \b and the other anchors but ^ and $ to hold.
func (d *dfa) step(from *state, letter rune, column uint8) *state {
	d.mu.Lock()
	defer d.mu.Unlock()
	if known := d.rare[transition{from, letter}]; known != nil {
		return known
	}
	var matched uint64
	seen, todo, reached := d.seen, append(d.todo, from.pcs...), d.reached[:0]
	clear(seen)
	for len(todo) > 0 {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc/64]>>(pc%64)&1 == 1 {
			continue
		}
		seen[pc/64] |= 1 << (pc % 64)
		switch inst := &d.program[pc]; inst.Op {
		case syntax.InstAlt:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			anchor := syntax.EmptyOp(inst.Arg)
			if (anchor != syntax.EmptyBeginText || from.isFirst) && (anchor != syntax.EmptyEndText || letter == endOfText) {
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
	d.todo, d.reached = todo, reached
	next := d.stateOf(reached, matched)
	if column > 0 {
		from.next[column].Store(next)
	} else {
		d.rare[transition{from, letter}] = next
	}
	return next
}

func (d *dfa) merge(threads []thread) thread {
	d.mu.Lock()
	defer d.mu.Unlock()
	var pcs []uint32
	for _, t := range threads {
		pcs = append(pcs, t.pcs...)
	}
	return thread{d.stateOf(pcs, 0), threads[0].offset}
}

func (d *dfa) stateOf(pcs []uint32, matched uint64) *state {
	if len(d.states)+len(d.rare) >= d.maxStates() {
		d.reset()
	}
	slices.Sort(pcs)
	pcs = slices.Compact(pcs)
	key := binary.AppendUvarint(make([]byte, 0, 64), matched)
	for _, pc := range pcs {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	s := d.states[string(key)]
	if s == nil {
		s = &state{pcs: slices.Clone(pcs), matched: matched}
		d.states[string(key)] = s
	}
	return s
}
