package recording

import (
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
)

// A recordedID is an id in one chat, with all that it is called the id of there, such as "order".
type recordedID struct {
	text  string
	value value
	nouns []string
}

func (id recordedID) sharesNoun(other recordedID) bool {
	return slices.ContainsFunc(id.nouns, func(noun string) bool { return slices.Contains(other.nouns, noun) })
}

// adoptIDs makes another chat's ids those of the case. Its first order becomes the case's
// first order, its second the second, and so on, and one that is left over joins the case's.
func (d *draft) adoptIDs(r *redrawer, first *call) {
	ids := r.idsIn(first)
	taken := map[string]bool{}
	for _, id := range ids {
		// The record, the customer's id and an id that the main chat has too agree already.
		taken[id.value.identity] = hasIdentity(d.mainIDs, id.value)
	}
	ids = slices.DeleteFunc(ids, func(id recordedID) bool { return taken[id.value.identity] })
	candidates := slices.Concat(d.mainIDs, d.otherIDs)
	for _, id := range ids {
		i := slices.IndexFunc(candidates, func(candidate recordedID) bool {
			return !taken[candidate.value.identity] && candidate.sharesNoun(id)
		})
		if i >= 0 {
			id.value = candidates[i].value
			r.know(id.text, id.value)
		} else if !hasIdentity(d.otherIDs, id.value) {
			d.otherIDs = append(d.otherIDs, id)
		}
		taken[id.value.identity] = true
	}
}

func hasIdentity(ids []recordedID, v value) bool {
	return slices.ContainsFunc(ids, func(id recordedID) bool { return id.value.identity == v.identity })
}

// idsIn lists the ids of a call's chat, starting with those of the call.
func (r *redrawer) idsIn(first *call) []recordedID {
	var ids []recordedID
	index := map[string]int{}
	for _, c := range append([]*call{first}, first.chat.calls...) {
		if c.failed {
			continue
		}
		fields := fieldsOf(c.tool, c.args)
		if !makesIDs(c.tool) {
			fields = append(fields, fieldsOf(c.tool, c.tree)...)
		}
		for _, f := range fields {
			v, isID := r.idOf(f)
			if !isID || len(ids) == maxValues {
				continue
			}
			if _, seen := index[f.Text]; !seen {
				index[f.Text] = len(ids)
				ids = append(ids, recordedID{text: f.Text, value: v})
			}
			id := &ids[index[f.Text]]
			if noun := nounOf(f.key, f.owner, c.tool); noun != "" && !slices.Contains(id.nouns, noun) {
				id.nouns = append(id.nouns, noun)
			}
		}
	}
	return ids
}

// makesIDs reports whether an id that only this tool returns is a new one, as a refund's or an opened ticket's is.
func makesIDs(tool string) bool {
	return guessChanges(tool) || !readingVerbs.in(tool) && (handoverNouns.ends(tool) || handoverWords.in(tool))
}

// idOf returns the field's value if that is an id, by its key or by its look.
func (r *redrawer) idOf(f field) (value, bool) {
	if v, isWhole := r.wholeValue(f.key, f.Node); isWhole {
		return v, v.kind == detail.Reference
	}
	if !token.MatchString(f.Text) {
		return value{}, false
	}
	for _, s := range recogniseIn(f.key, f.Text, r.who) {
		if s.kind == detail.Reference && s.end-s.start == len(f.Text) && !r.isKept(s.value, f.Text) {
			return s.value, true
		}
	}
	return value{}, false
}

// nounOf returns the thing that the first telling name speaks of. It
// is "order" for order_id, orderIds, orders and get_order_details_by_email.
func nounOf(names ...string) string {
	for _, name := range names {
		stem, _, _ := strings.Cut(snakeCase(name), "_by_")
		words := slices.DeleteFunc(wordsOf(stem), genericWords.in)
		if len(words) > 0 {
			return singular(words[len(words)-1])
		}
	}
	return ""
}

// singular need not give a word, so long as both numbers give the same: "case" and "cases" give "ca".
func singular(noun string) string {
	if stem, found := strings.CutSuffix(noun, "ies"); found {
		return stem + "y"
	}
	return strings.TrimRight(noun, "es")
}
