package expand

import (
	"slices"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsontree"
)

func TestASlotIsEscapedOnlyInsideJSON(t *testing.T) {
	note := MarkerOf(dataset.SlotNote)
	texts := slotTexts{note: `say "hi"`}
	draft := note.String() + " " + Serialise(jsontree.NewArray(jsontree.NewString(note.String())))
	if got, want := texts.fill(draft), `say "hi" ["say \"hi\""]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASiteCountsCharactersPastEarlierSlots(t *testing.T) {
	note, verified := MarkerOf(dataset.SlotNote), MarkerOf(dataset.SlotVerified)
	marked := []MarkedText{{"get", "a.b", "é" + verified.String() + "ü" + note.String() + note.String()}}
	got := slotTexts{note: "nn", verified: "日本語"}.slots(dataset.SlotNote, marked)
	want := []dataset.Slot{
		{Name: dataset.SlotNote, Text: "nn", Site: dataset.Site{Tool: "get", Path: "a.b", Offset: 5}},
		{Name: dataset.SlotNote, Text: "nn", Site: dataset.Site{Tool: "get", Path: "a.b", Offset: 7}},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
