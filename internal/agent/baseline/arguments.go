package baseline

import (
	"encoding/json"
	"slices"
)

type arguments map[string]json.RawMessage

func jsonString(s string) json.RawMessage {
	encoded, _ := json.Marshal(s) // a string always encodes
	return encoded
}

// arguments fills every parameter from the claim or the request, or returns nil.
// What stands in present is already so, and is unlikely to be what a change is to.
func (t tool) arguments(request, claim text, present string) arguments {
	args := arguments{}
	id := ""
	if i := t.idParameter(); i >= 0 {
		p := t.parameters[i]
		m, ok := best(p.mentions(request), func(m mention) float64 {
			before, _ := m.around()
			return m.fit + float64(overlap(before, wordsOf(spaced(p.name)))+overlap(before, p.about))
		})
		if !ok {
			return nil
		}
		args[p.name] = m.argument
		id = m.written()
	}
	for _, p := range t.parameters {
		if p.format == formatText {
			args[p.name] = jsonString(request.content)
		}
		if args[p.name] != nil {
			continue
		}
		mentions := p.mentions(claim)
		for i := range mentions {
			mentions[i].fit += fitInClaim
		}
		mentions = append(mentions, p.mentions(request)...)
		mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.written() == id })
		m, ok := best(mentions, func(m mention) float64 { return p.suits(m, present) })
		if !ok {
			return nil
		}
		args[p.name] = m.argument
	}
	return args
}
