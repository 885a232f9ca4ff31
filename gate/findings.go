package gate

import (
	"cmp"
	"slices"
	"strings"
)

// merge sorts findings, and joins those that overlap into the first.
func merge(findings []Finding, draft string) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := []Finding{}
	for _, f := range findings {
		if len(merged) == 0 || merged[len(merged)-1].End <= f.Start {
			merged = append(merged, f)
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		last.Text = draft[last.Start:last.End]
	}
	return merged
}

// replace puts a text in the place of each finding. The findings must be merged.
func replace(draft string, findings []Finding, with func(Finding) string) string {
	var b strings.Builder
	at := 0
	for _, f := range findings {
		b.WriteString(draft[at:f.Start])
		b.WriteString(with(f))
		at = f.End
	}
	return b.String() + draft[at:]
}

// appendShifted appends the findings in a part of a text, with their offsets counted from the start of the whole.
func appendShifted(all, findings []Finding, offset int) []Finding {
	for _, f := range findings {
		f.Start += offset
		f.End += offset
		all = append(all, f)
	}
	return all
}
