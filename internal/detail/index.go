package detail

// An Index holds details, each with a T, and finds those that are the same as another. The zero value is empty.
type Index[T any] struct {
	byKey map[string][]indexed[T]
	// held tells apart values that are only spelled differently from those that say more, such as a year.
	held map[value]bool
}

type indexed[T any] struct {
	value value
	with  T
}

// Add reports whether the detail is new. If it is not, the index keeps the first T.
func (x *Index[T]) Add(d Detail, with T) bool {
	if x.held[d.value] {
		return false
	}
	if x.held == nil {
		x.held = map[value]bool{}
		x.byKey = map[string][]indexed[T]{}
	}
	x.held[d.value] = true
	for _, key := range d.value.keys() {
		x.byKey[key] = append(x.byKey[key], indexed[T]{value: d.value, with: with})
	}
	return true
}

// Lookup gives the T of the first detail that is the [Same] as d.
func (x *Index[T]) Lookup(d Detail) (with T, ok bool) {
	for _, key := range d.value.keys() {
		for _, candidate := range x.byKey[key] {
			if d.value.same(candidate.value) {
				return candidate.with, true
			}
		}
	}
	return with, false
}

// Has reports whether the index has a detail that is the [Same] as d.
func (x *Index[T]) Has(d Detail) bool {
	_, ok := x.Lookup(d)
	return ok
}
