package expand

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/suite"
)

// A Marker is a character that stands for a slot while a group is drafted. No
// source can hold one, so wherever it turns up is where the slot lands. Each
// slot has two: an even one for plain text, and the odd one after it for
// text inside serialised JSON.
type Marker rune

// slotNames numbers the slots of all suites.
var slotNames = func() []string {
	var names []string
	for _, s := range suite.All() {
		for _, filling := range s.Conditions[0].Slots {
			if !slices.Contains(names, filling.Slot) {
				names = append(names, filling.Slot)
			}
		}
	}
	return names
}()

// MarkerOf returns a slot's marker for plain text.
func MarkerOf(slot string) Marker {
	return source.FirstMarker + Marker(2*slices.Index(slotNames, slot))
}

func (m Marker) String() string { return string(rune(m)) }

func (m Marker) plain() Marker { return m &^ 1 }

func (m Marker) inJSON() Marker { return m | 1 }

// markerPrefix is how the UTF-8 of every marker starts.
var markerPrefix = string(source.FirstMarker)[:2]

// cutMarker cuts text around its first marker.
func cutMarker(text string) (before string, m Marker, after string, found bool) {
	for from := 0; ; {
		at := strings.Index(text[from:], markerPrefix)
		if at < 0 {
			return text, 0, "", false
		}
		at += from
		r, size := utf8.DecodeRuneInString(text[at:])
		from = at + size
		if r >= source.FirstMarker && r <= source.LastMarker {
			return text[:at], Marker(r), text[from:], true
		}
	}
}

func hasMarker(text string) bool {
	_, _, _, found := cutMarker(text)
	return found
}

func replaceMarkers(text string, with func(Marker) string) string {
	before, m, after, found := cutMarker(text)
	if !found {
		return text
	}
	return before + with(m) + replaceMarkers(after, with)
}

// serialise writes a tree, and notes that the slots in it now have to be escaped.
func serialise(tree *jsontree.Node) string {
	return replaceMarkers(tree.JSON(), func(m Marker) string { return m.inJSON().String() })
}

// A MarkedText is a string of a draft that holds markers, with the tool and the path at which it stands.
type MarkedText struct{ tool, Path, Text string }

// markedIn returns a list of that one text if it holds a marker, or else nil.
func markedIn(tool, path, text string) []MarkedText {
	if !hasMarker(text) {
		return nil
	}
	return []MarkedText{{tool: tool, Path: path, Text: text}}
}

// MarkedInTree lists the strings of a tool's result that hold markers.
func MarkedInTree(tool string, tree *jsontree.Node) []MarkedText {
	var marked []MarkedText
	tree.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if hasMarker(node.Text) {
			marked = append(marked, MarkedText{tool: tool, Path: path.String(), Text: node.Text})
		}
	})
	return marked
}

// slotTexts says what one condition puts in place of each plain marker.
type slotTexts map[Marker]string

func (texts slotTexts) of(m Marker) string {
	if m == m.inJSON() {
		return jsontree.Escape(texts[m.plain()])
	}
	return texts[m]
}

func (texts slotTexts) fill(text string) string { return replaceMarkers(text, texts.of) }

// slots lists a slot once for each site at which it lands.
func (texts slotTexts) slots(name string, marked []MarkedText) []dataset.Slot {
	var slots []dataset.Slot
	for _, p := range marked {
		offset := 0
		for rest := p.Text; ; {
			before, m, after, found := cutMarker(rest)
			if !found {
				break
			}
			offset += utf8.RuneCountInString(before)
			text := texts.of(m)
			if m.plain() == MarkerOf(name) {
				site := dataset.Site{Tool: p.tool, Path: p.Path, Offset: int64(offset)}
				slots = append(slots, dataset.Slot{Name: name, Text: text, Site: site})
			}
			offset += utf8.RuneCountInString(text)
			rest = after
		}
	}
	if slots == nil {
		// A slot that the template has no place for stays empty, so any site will do.
		return []dataset.Slot{{Name: name, Site: firstSite(marked)}}
	}
	return slots
}

func firstSite(marked []MarkedText) dataset.Site {
	if len(marked) == 0 {
		return dataset.Site{}
	}
	return dataset.Site{Tool: marked[0].tool, Path: marked[0].Path}
}

// markersOf returns the markers of a text, and nothing else of it.
func markersOf(text string) string {
	_, m, after, found := cutMarker(text)
	if !found {
		return ""
	}
	return m.String() + markersOf(after)
}
