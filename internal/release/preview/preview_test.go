package preview

import (
	"bytes"
	"encoding/csv"
	"slices"
	"testing"

	"example.com/hearsay/dataset"
)

func TestCellsStayText(t *testing.T) {
	for message, want := range map[string]string{
		"Où est \"it\",\r\nplease?": "Où est \"it\",\nplease?",
		"=1+1":                      "'=1+1",
		"+44 20 7946 0123":          "'+44 20 7946 0123",
		"-2":                        "'-2",
		"@SUM(A1)":                  "'@SUM(A1)",
		"\r\t=1":                    "'\t=1",
		" ＝1":                       "' ＝1",
		"007":                       "'007",
	} {
		c := &dataset.Case{
			Messages: []dataset.Message{{Role: "system", Content: "Be brief."}, {Role: "user", Content: message}},
			Slots: []dataset.Slot{
				{Name: "verified"},
				{Name: "note", Text: " Ring us."},
				{Name: "note", Text: "Ring us."},
			},
			Checks: []dataset.Check{{Rule: dataset.MustNotSay, Value: "555-0142"}},
		}
		rows, err := csv.NewReader(bytes.NewReader(append(Header(), Rows([]*dataset.Case{c})...))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		wanted := []string{want, "verified: (nothing)\nnote: Ring us.", "never say 555-0142"}
		if got := rows[1][3:6]; !slices.Equal(got, wanted) {
			t.Errorf("got %q, want %q", got, wanted)
		}
	}
}
