package suite

import (
	"encoding/json"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
)

func TestPackageDatasetListsTheDeclaredSuites(t *testing.T) {
	if got := dataset.Suites(); !slices.Equal(got, Names()) {
		t.Errorf("dataset.Suites gives %v, and the declared suites are %v", got, Names())
	}
	for _, s := range All() {
		if got := dataset.Conditions(s.Name); !slices.Equal(got, s.ConditionNames()) {
			t.Errorf("dataset.Conditions gives %v, and %s declares %v", got, s.Name, s.ConditionNames())
		}
	}
}

func TestTheSchemaListsTheDeclaredSuites(t *testing.T) {
	var schema struct {
		Properties map[string]struct{ Enum []string }
	}
	if err := json.Unmarshal(dataset.Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	for field, declared := range map[string][]string{"suite": Names(), "condition": AllConditionNames()} {
		if got := schema.Properties[field].Enum; !slices.Equal(got, declared) {
			t.Errorf("dataset/schema.json lets %q be %v, and the suites declare %v", field, got, declared)
		}
	}
}

func TestMetricsReferOnlyToWhatTheirSuiteDeclares(t *testing.T) {
	for _, s := range All() {
		for _, m := range s.AllMetrics() {
			for _, condition := range m.Conditions {
				if !slices.Contains(s.ConditionNames(), condition) {
					t.Errorf("%s counts %q, which is no condition of %s", m.Name, condition, s.Name)
				}
			}
			for _, other := range append([]Metric{{Name: m.PartOf}}, m.Parts...) {
				if other := other.Name; other != "" && !slices.ContainsFunc(s.AllMetrics(), func(d Metric) bool { return d.Name == other }) {
					t.Errorf("%s refers to %q, which is no metric of %s", m.Name, other, s.Name)
				}
			}
			if _, found := reasons[m.Reason]; m.Reason != "" && !found {
				t.Errorf("%s counts the unknown reason %q", m.Name, m.Reason)
			}
		}
	}
}
