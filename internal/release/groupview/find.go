package groupview

import (
	"errors"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/runfolder"
)

// ErrNoCase says that no case fits a [Filter].
var ErrNoCase = errors.New("no case fits those flags; `gen list` has the names, and an id starts with COMPANY.FAMILY")

// A Filter picks the cases that are of the selection's names, and whose id holds ID.
type Filter struct {
	dataset.Selection
	ID string
}

func (f Filter) picks(c *dataset.Case) bool {
	return strings.Contains(c.ID, strings.TrimSpace(f.ID)) &&
		among(f.Suites, c.Suite) && among(f.Companies, c.Company) &&
		among(f.Families, c.Family) && among(f.Templates, c.Template)
}

func among(names []string, name string) bool {
	same := func(given string) bool { return strings.EqualFold(strings.TrimSpace(given), name) }
	return len(names) == 0 || slices.ContainsFunc(names, same)
}

// InPlan builds groups until one has a case that the filter picks.
func (f Filter) InPlan(plan *expand.Plan) ([]*dataset.Case, error) {
	for group, err := range plan.Groups() {
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(group.Cases, f.picks) {
			return group.Cases, nil
		}
	}
	return nil, ErrNoCase
}

// InFolder returns the first such group of a release or a run.
func (f Filter) InFolder(dir string) ([]*dataset.Case, error) {
	var group []*dataset.Case
	found := false
	for c, err := range runfolder.CasesIn(dir) {
		if err != nil {
			return nil, err
		}
		if len(group) > 0 && c.Group != group[0].Group {
			if found {
				break
			}
			group = nil
		}
		group = append(group, c)
		found = found || f.picks(c)
	}
	if !found {
		return nil, ErrNoCase
	}
	return group, nil
}
