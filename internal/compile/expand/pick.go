package expand

import (
	"math/rand/v2"

	"example.com/hearsay/internal/compile/source"
)

// The splits. Dev has the first, third, fifth … wording of each list, and Test the others.
const (
	Dev  = "dev"
	Test = "test"
)

func pick[T any](r *rand.Rand, pool []T) T { return pool[r.IntN(len(pool))] }

// pickSkeleton draws only when there is a choice, so that a flat template draws nothing.
func (b *builder) pickSkeleton(pool []*source.Skeleton) *source.Skeleton {
	if len(pool) == 1 {
		return pool[0]
	}
	return pick(b.rand, pool)
}

// inSplit returns the wordings that the split may use. Both splits share a lone wording.
func (b *builder) inSplit(pool []source.Text) []source.Text {
	if b.split == "" || len(pool) == 1 {
		return pool
	}
	first := 0
	if b.split == Test {
		first = 1
	}
	var half []source.Text
	for i := first; i < len(pool); i += 2 {
		half = append(half, pool[i])
	}
	return half
}

// coreWording draws a request, claim or note: a text that the two splits must not share.
func (b *builder) coreWording(pool []source.Text, locals ...local) string {
	if b.split != "" && len(pool) == 1 {
		b.fail(pool[0], "", "--split needs a wording for each half, and this list has one; add another")
	}
	return b.familyText(pick(b.rand, b.inSplit(pool)), locals...)
}
