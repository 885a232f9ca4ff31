package release

import (
	"fmt"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/invariants"
)

// prove checks a group's invariants: the byte comparisons always, and the
// answer keys too if thorough is set.
func prove(cases []*dataset.Case, conditions []string, thorough bool) []invariants.Violation {
	violations := invariants.CheckGroup(cases, conditions)
	if thorough && len(violations) == 0 {
		return invariants.CheckAnswers(cases)
	}
	return violations
}

// checkLine checks that a line that we wrote can be read again and, if thorough is set, that it fits the schema.
func checkLine(c *dataset.Case, line []byte, thorough bool) error {
	if len(line) > textfile.MaxCaseBytes {
		return fmt.Errorf("case %s is larger than the limit of %s; shorten the texts of %s, %s or %s",
			c.ID, textfile.Size(textfile.MaxCaseBytes), c.Company, c.Family, c.Template)
	}
	if thorough {
		if err := validate(line, ownSchema()); err != nil {
			return fmt.Errorf("group %s: %w", c.Group, err)
		}
	}
	return nil
}
