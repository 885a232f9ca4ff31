package detail

import (
	"math/rand/v2"
	"slices"
)

// A Kind is a sort of value. Each has a file of its own, which registers it.
type Kind string

// A scanner reads a detail at a cursor, and gives the bytes that it covers, or 0.
type scanner func(cursor) (Detail, int)

// A kind says how details of one sort come about. Any of its functions may be nil.
type kind struct {
	name Kind
	// rank orders the kinds for scanning. Those whose text is least likely to be anything else come first.
	rank int
	// quantity is true if a value is told by its meaning, and false if by its characters.
	quantity bool
	// shaped is true if a value is drawn from a shape, such as "AB-####".
	shaped bool
	draw   func(*rand.Rand, Spec) Detail
	// scan reads what is surely of this kind, and guess what may be.
	scan, guess scanner
	// guessInside lists the kinds of detail that may hold one of this kind.
	guessInside []Kind
	// figure gives what a bare number may stand for under a key with these words, and what it surely does.
	figure func(key []string, n decimal) (values []Detail, sure bool)
}

var kinds []kind

func register(k kind) {
	kinds = append(kinds, k)
	slices.SortFunc(kinds, func(a, b kind) int { return a.rank - b.rank })
}

func kindOf(name Kind) kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return kinds[i]
	}
	return kind{}
}

// Findable lists the kinds that [Passage.Values] can give.
func Findable() []Kind {
	var names []Kind
	for _, k := range kinds {
		if k.scan != nil || k.guess != nil {
			names = append(names, k.name)
		}
	}
	return names
}

// Drawable lists the kinds that [Draw] can give.
func Drawable() []Kind {
	var names []Kind
	for _, k := range kinds {
		if k.draw != nil {
			names = append(names, k.name)
		}
	}
	return names
}

// IsShaped reports whether a detail of this kind is drawn from a shape.
func (k Kind) IsShaped() bool { return kindOf(k).shaped }

// IsQuantity reports whether a detail of this kind is told by its meaning, as "$1.5k" is "1.500,00 USD".
// A [Matcher] finds the others by their characters.
func (k Kind) IsQuantity() bool { return kindOf(k).quantity }

// A value is what each kind implements.
type value interface {
	// These are the patterns of the [Detail] methods of the same names.
	required() string
	forbidden() string
	argument() string
	// spellings varies the value's text: forms that say it, and near misses that do not.
	spellings(text string) (said, missed []string)
	// passesFor reports whether the value could be read out of another drawn detail.
	passesFor(other Detail) bool

	// same reports whether another value, of any kind, is this one.
	same(other value) bool
	// keys are what an [Index] files the value under. Two values that are the same share at least one.
	keys() []string
}

// A value may implement these too.
type (
	// An unquoted value is not passed to a tool as its text.
	unquoted interface{ json() string }
	// A contact reaches somebody, unless it is reserved for fiction.
	contact interface{ reserved() bool }
	// A hosted value has a host name.
	hosted interface{ hostName() host }
	// A spelled value is found by a [Matcher].
	spelled interface {
		// needles are the characters of each way to write the value. See [needle].
		needles() []string
	}
	// A picky value is not given by every text that has its characters.
	picky interface{ givenBy(match cursor) bool }
	// A nested value can tell whether a longer detail that has its characters still gives it.
	nested interface{ givenInside(outer value) bool }
)
