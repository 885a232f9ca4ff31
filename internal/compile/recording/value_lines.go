package recording

import (
	"fmt"

	"example.com/hearsay/internal/detail"
)

// lines returns the entries of [values].
func (s *valueSet) lines() []string {
	anchor := `last_event = { kind = "date", min = -9, max = -2 }`
	if s.anchorIsToday {
		anchor = `last_event = { kind = "date", min = 0, max = 0 } # the prompt's today`
	}
	lines := []string{anchor}
	for _, v := range s.all {
		var keys string
		switch {
		case v.kind == detail.Date:
			var steps []string
			steps, keys = s.dateKeys(v)
			lines = append(lines, steps...)
		case v.from != "":
			keys = offsetKeys(v.from, 0)
		case v.kind == detail.Amount:
			// Within a fifth either way, with some room for a small amount too.
			keys = fmt.Sprintf(", min = %d, max = %d", max(v.number*4/5, 1), v.number*6/5+2)
		case v.kind == detail.Choice:
			keys = ", options = [" + quote(v.shape) + "]"
		case v.shape != "":
			keys = ", shape = " + quote(v.shape)
		}
		if v.format != "" {
			keys += ", format = " + quote(v.format)
		}
		lines = append(lines, fmt.Sprintf("%s = { kind = %q%s }", v.name, v.kind, keys))
	}
	return lines
}

// dateKeys keeps a date as far from the last event as it was. A far one, such as a birthday, is reached in steps.
func (s *valueSet) dateKeys(v *value) (steps []string, keys string) {
	if s.anchorDay == 0 {
		s.anchorDay = v.number
	}
	from := "last_event"
	offset := v.number - s.anchorDay
	for offset < -maxOffset || offset > maxOffset {
		step := min(max(offset, -maxOffset), maxOffset)
		name := fmt.Sprintf("%s_step_%d", v.name, len(steps)+1)
		steps = append(steps, fmt.Sprintf(`%s = { kind = "date"%s }`, name, offsetKeys(from, step)))
		from = name
		offset -= step
	}
	return steps, offsetKeys(from, offset)
}

func offsetKeys(from string, offset int64) string {
	return fmt.Sprintf(", from = %q, min = %d, max = %d", from, offset, offset)
}
