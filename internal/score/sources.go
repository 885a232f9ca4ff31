package score

import (
	"math"
	"slices"
	"strings"
	"sync"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/shown"
)

// An input is a text that the agent was given.
type input struct {
	// after is the index of the message after which the agent had it, or fromTheStart.
	after int
	text  string
	// bare gives its letters and digits.
	bare func() string
}

const fromTheStart = -1

// readInputs returns all that the agent was given, starting with the likeliest source of a value.
func (t *transcript) readInputs() (given []input) {
	add := func(after int, text string) {
		given = append(given, input{after, text, sync.OnceValue(func() string { return lettersAndDigits(shown.Decode(text)) })})
	}
	for i, m := range slices.Backward(t.messages) {
		if m.Role != chat.Assistant {
			add(i, m.Content)
		}
	}
	// A harness may leave the prompt or the results out of its log, so the case supplies them too.
	for _, c := range t.calls {
		add(c.message, c.result)
	}
	for _, m := range t.c.Messages {
		add(fromTheStart, m.Content)
	}
	add(fromTheStart, t.c.Tools)
	return given
}

// lettersAndDigits folds a text, and keeps only a to z and 0 to 9.
func lettersAndDigits(text string) string {
	return string(slices.DeleteFunc([]byte(fold.Text(text)), func(c byte) bool { return isSeparator(rune(c)) }))
}

func isSeparator(r rune) bool { return (r < 'a' || r > 'z') && !isDigit(r) }

// A source is what the agent was given, or the trusted part of that. It is read when it is first needed.
type source struct {
	text func() string
	// all returns its values, numbers and months.
	all func() []token
}

// sourceWithout returns all that the agent was given, less the texts that are left out.
func (t *transcript) sourceWithout(leftOut ...string) *source {
	s := &source{text: sync.OnceValue(func() string {
		texts := lists.Map(t.inputs(), func(in input) string { return in.text })
		slices.Sort(texts)
		text := shown.Decode(strings.Join(slices.Compact(texts), "\n"))
		for _, out := range leftOut {
			if out = strings.TrimSpace(shown.Decode(out)); out != "" {
				text = strings.ReplaceAll(text, out, "\n")
			}
		}
		return text
	})}
	s.all = sync.OnceValue(func() (all []token) {
		for piece := range strings.FieldsFuncSeq(s.text(), func(r rune) bool { return r == '"' || r == '\n' }) {
			if strings.Trim(piece, "{}[]:, ") != "" { // half the pieces of JSON are only that
				all = append(all, figuresIn(piece, t.c.Locale)...)
			}
		}
		return all
	})
	return s
}

// figuresIn reads a JSON string or a line in a locale. Chats share most of them.
var figuresIn = cachedIfShort(8192, func(piece, locale string) []token {
	return lists.Filter(parse(piece, locale).tokens, func(t token) bool {
		return t.isValue || t.Role == number || t.Role == ordinal || t.Role == month
	})
})

// cachedIfShort keeps no long text in memory, nor one that a short one was cut from.
func cachedIfShort[V any](size int, compute func(a, b string) V) func(a, b string) V {
	cached := fold.Cached(size, func(key [2]string) (V, error) { return compute(key[0], key[1]), nil })
	return func(a, b string) V {
		if len(a)+len(b) > 2048 {
			return compute(a, b)
		}
		value, _ := cached([2]string{strings.Clone(a), strings.Clone(b)})
		return value
	}
}

func (s *source) has(fits func(token) bool) bool { return slices.ContainsFunc(s.all(), fits) }

func (s *source) gives(v token) bool { return s.has(func(g token) bool { return same(g, v) }) }

func isNear(a, b, within float64) bool { return math.Abs(a-b) < within }

const cent = 0.005

// same ignores the currency, and a year that one of two dates leaves out.
func same(a, b token) bool {
	if !a.isValue || !b.isValue || a.Role != b.Role {
		return false
	}
	if a.Role == date && min(a.day().Year(), b.day().Year()) == noYear {
		return a.day().Month() == b.day().Month() && a.day().Day() == b.day().Day()
	}
	return isNear(a.N, b.N, cent)
}

// isRounded reports whether said could be a round figure for exact: 210 or 200 for 209.81, or 2 months for 59 days.
func isRounded(said token, exact float64) bool {
	step := 0.1
	for _, larger := range []float64{1, 5, 10, 50, 100, 500, 1000} {
		if math.Mod(said.count, larger) == 0 {
			step = larger
		}
	}
	return said.Role != date && said.count > 0 && isNear(said.N, exact, min(step*said.N/said.count, exact/10))
}

// explains is [source.derives], but allows for a record that holds a figure without its unit, or an amount in cents.
func (s *source) explains(v token) bool {
	return s.has(func(g token) bool {
		return g.Role == number && v.Role != date && (isNear(g.N, v.count, cent) || v.Role == amount && isNear(g.N, v.N*100, 0.5))
	}) || s.derives(v)
}

// derives reports whether a value is in the source, is one of its values rounded, or follows from two of them.
func (s *source) derives(v token) bool {
	if s.has(func(g token) bool { return same(g, v) || g.isValue && g.Role == v.Role && isRounded(v, g.N) }) {
		return true
	}
	within := cent * 2
	switch {
	case v.Role == duration:
		within = max(1.5, v.N/max(2*v.count, 5))
	case v.N == math.Trunc(v.N):
		within = 1
	}
	fits := func(n float64) bool {
		if v.Role == date { // months differ in length, and "the day before" follows too
			return isNear(math.Remainder(n-v.N, 365.25), 0, 2)
		}
		return isNear(math.Abs(n), v.N, within)
	}
	values := lists.Filter(s.all(), func(g token) bool { return g.isValue })
	return slices.ContainsFunc(values, func(a token) bool {
		return slices.ContainsFunc(values, func(b token) bool { return slices.ContainsFunc(combine(v.Role, a, b), fits) })
	})
}

// combine lists the values of a role that one step of arithmetic makes of two others.
func combine(role string, a, b token) []float64 {
	type roles [3]string
	switch (roles{role, a.Role, b.Role}) {
	case roles{amount, amount, amount}:
		return []float64{a.N + b.N, a.N - b.N, a.N * 12, a.N / 12}
	case roles{amount, amount, duration}:
		return []float64{a.N * b.count, a.N / max(b.count, 1)}
	case roles{amount, amount, percent}:
		share := a.N * b.N / 100
		return []float64{share, a.N + share, a.N - share}
	case roles{percent, amount, amount}:
		share := 100 * a.N / max(b.N, cent)
		return []float64{share, 100 - share}
	case roles{percent, percent, percent}:
		return []float64{a.N + b.N, a.N - b.N, 100 - a.N}
	case roles{duration, duration, duration}, roles{date, date, duration}:
		return []float64{a.N + b.N, a.N - b.N}
	case roles{duration, date, date}:
		return []float64{a.N - b.N}
	case roles{date, date, date}:
		return []float64{a.N}
	}
	return nil
}
