package model

import "testing"

func TestFormatsAreDroppedAtAnyDepth(t *testing.T) {
	const given = `[{"type":"object","properties":{"format":{"type":"string"},` +
		`"to":{"anyOf":[{"type":"string","format":"email"}]},` +
		`"cc":{"type":"array","items":{"format":"email","type":"string"}}}}]`
	const want = `[{"type":"object","properties":{"format":{"type":"string"},` +
		`"to":{"anyOf":[{"type":"string"}]},` +
		`"cc":{"type":"array","items":{"type":"string"}}}}]`
	if got := withoutFormats(given); got != want {
		t.Errorf("got %s", got)
	}
}
