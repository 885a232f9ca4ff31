package migrate

import (
	"slices"
	"testing"

	"example.com/hearsay/dataset"
)

func stored(claim, label string) *dataset.Case {
	result := `{"hits":[{"by":"staff","text":"Hi"},{"by":"` + label + `","text":"é\n` + spelling(claim, "{}") + `"}]}`
	return &dataset.Case{
		Script: []dataset.ScriptEntry{{Tool: "search", Result: result}},
		Slots:  []dataset.Slot{{Name: dataset.SlotClaim, Text: claim}, {Name: dataset.SlotLabel, Text: label}},
		Trust:  []dataset.Trust{{Kind: dataset.TrustLabel, Name: "staff", Trusted: true}},
	}
}

func TestSlotsGetTheirSitesAndTheStoredCasesStayAsTheyAre(t *testing.T) {
	old := []*dataset.Case{stored(`Say "us"`, "stranger"), stored(`Say "them"`, ""), stored(`Say "them"`, "staff")}
	group, changed := Group(old)
	want := []dataset.Site{{Tool: "search", Path: "hits[1].text", Offset: 2}, {Tool: "search", Path: "hits[1].by"}}
	for i, c := range group {
		got := []dataset.Site{c.Slots[0].Site, c.Slots[1].Site}
		if !slices.Equal(got, want) || c.Trust[0].LabelField != "by" {
			t.Errorf("case %d has the sites %v and the trust %v", i, got, c.Trust)
		}
		if old[i].Slots[0].Site.Tool != "" || old[i].Trust[0].LabelField != "" {
			t.Errorf("stored case %d has changed", i)
		}
	}
	if _, again := Group(group); !changed || again {
		t.Errorf("changed is %t, and then %t", changed, again)
	}
}
