// Package require tests a report against expressions such as leak_rate.high<0.05.
package require

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/suite"
)

// maxLength is the longest expression, in bytes.
const maxLength = 4096

// A Requirement is one parsed expression.
type Requirement struct {
	text      string
	metric    suite.Metric
	bound     string // "value", "low" or "high"
	operator  string
	threshold float64
	where     report.Selector
}

var (
	expression = regexp.MustCompile(`(?s)^(?P<metric>\w+)(?:\.(?P<bound>\w+))?` +
		`\s*(?P<operator><=|>=|==|<|>|=)` +
		`\s*(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?P<percent>%?)` +
		`(?:\s+where\s+(?P<where>.+))?$`)
	// An agent's name may hold commas and spaces, so only ", key=" ends a value.
	selectorKey = regexp.MustCompile(`(?:^|,)\s*(\w+)\s*=`)
)

// Parse reads METRIC[.low|.high] OPERATOR NUMBER[%] [where KEY=NAME, ...].
func Parse(text string) (Requirement, error) {
	if len(text) > maxLength {
		return Requirement{}, fmt.Errorf("an expression may have %d bytes, and this has %d", maxLength, len(text))
	}
	q := Requirement{text: strings.TrimSpace(text)}
	if err := q.parse(); err != nil {
		return Requirement{}, fmt.Errorf("%q: %w", text, err)
	}
	return q, nil
}

func (q *Requirement) parse() error {
	parts := expression.FindStringSubmatch(q.text)
	if parts == nil {
		return errors.New("write one test in quotes, such as 'leak_rate.high<0.05' or " +
			"'pass_rate>=90% where arm=contract, suite=tooltrap'")
	}
	part := func(name string) string { return parts[expression.SubexpIndex(name)] }
	metric, known := suite.MetricNamed(part("metric"))
	if !known {
		var names []string
		for _, d := range suite.EveryMetric() {
			names = append(names, d.Name)
		}
		return unknown("metric", part("metric"), names...)
	}
	q.metric = metric
	q.bound = cmp.Or(part("bound"), "value")
	q.operator = part("operator")
	if bounds := []string{"value", "low", "high"}; !slices.Contains(bounds, q.bound) {
		return unknown("bound", q.bound, bounds...)
	}
	q.threshold, _ = strconv.ParseFloat(part("number"), 64) // an overflow is infinite, and refused below
	if part("percent") == "%" {
		q.threshold /= 100
	}
	if q.threshold < q.metric.Least() || q.threshold > 1 {
		return fmt.Errorf("%s runs from %g to 1; write five percent as 0.05 or 5%%", q.metric.Name, q.metric.Least())
	}
	if part("where") == "" {
		return nil
	}
	return q.parseSelector(part("where"))
}

func (q *Requirement) parseSelector(text string) error {
	keys := selectorKey.FindAllStringSubmatchIndex(text, -1)
	if len(keys) == 0 || keys[0][0] > 0 {
		return errors.New("after `where`, write agent=NAME, arm=NAME or suite=NAME, with commas between")
	}
	fields := map[string]*[]string{"agent": &q.where.Agents, "arm": &q.where.Arms, "suite": &q.where.Suites}
	for i, at := range keys {
		end := len(text)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		key := text[at[2]:at[3]]
		value := strings.TrimSpace(text[at[1]:end])
		field := fields[key]
		switch {
		case field == nil:
			return unknown("key", key, "agent", "arm", "suite")
		case *field != nil || value == "":
			return fmt.Errorf("give %s exactly one name", key)
		}
		*field = []string{value}
	}
	if q.where.Suites == nil {
		return nil
	}
	return q.checkSuite(strings.ToLower(q.where.Suites[0]))
}

func (q *Requirement) checkSuite(name string) error {
	named := suite.Named(name)
	if named == nil {
		return unknown("suite", name, suite.Names()...)
	}
	if !q.fits(named) {
		owner := suite.All()[slices.IndexFunc(suite.All(), q.fits)]
		return fmt.Errorf("only the %s suite has %s", owner.Name, q.metric.Name)
	}
	return nil
}

func (q Requirement) fits(s *suite.Suite) bool {
	_, has := s.Metric(q.metric.Name)
	return has
}

func unknown(what, name string, known ...string) error {
	return fmt.Errorf("unknown %s %q; %s", what, name, suggest.Advice(name, known))
}
