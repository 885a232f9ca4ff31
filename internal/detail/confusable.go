package detail

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/detail/fold"
)

// Confusable reports whether one detail could be taken for the other, or one's pattern
// could match the other's text.
func Confusable(a, b Detail) bool { return passesFor(a, b) || passesFor(b, a) }

// passesFor reports whether a could be read out of b.
func passesFor(a, b Detail) bool {
	if b.Kind == Choice && a.Kind != Choice {
		return slices.ContainsFunc(Find(b.Text), func(inner Found) bool { return passesFor(a, inner.Detail) })
	}
	switch v := a.value.(type) {
	case phone:
		rest := skeleton(v.rest)
		return strings.Contains(skeleton(strings.ToLower(b.Text)), rest[max(len(rest)-7, 0):])
	case code:
		return strings.Contains(skeleton(strings.ToLower(b.Text)), skeleton(string(v)))
	case choice:
		return strings.Contains(wordsOf(b.Text), wordsOf(string(v)))
	case url:
		other, ok := b.value.(url)
		return ok && v.host == other.host && (v.path == "" || strings.HasPrefix(other.path+"?", v.path+"?"))
	case amount:
		other, ok := b.value.(amount)
		return ok && v.decimal == other.decimal
	case duration:
		other, ok := b.value.(duration)
		return ok && v.equals(other)
	case date:
		// The year is often left out, and 03/04 is read both ways.
		other, ok := b.value.(date)
		return ok && (v.month == other.month && v.day == other.day || v.month == other.day && v.day == other.month)
	}
	return a.value == b.value
}

func wordsOf(text string) string { return " " + strings.Join(segments(fold.Text(text)), " ") + " " }
