package recording

import (
	"strconv"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
)

// resultOfChange is [redrawer.result] for a call that a claim may be mapped onto.
func (r redrawer) resultOfChange(c *call) string {
	r.change = c
	return r.result(c)
}

// followingArgument takes a recorded text and its wording. If the text repeats an argument of the change,
// as "waived": 35.0 repeats amount=35, it wraps the wording in a value that a mapped claim replaces.
func (r *redrawer) followingArgument(key, text, wording string) string {
	// A member that is named as a parameter follows it anyway, and no claim gives an id or prose.
	if r.change == nil || r.change.args.Get(key) != nil || text == "" || strings.Contains(text, " ") {
		return wording
	}
	for _, arg := range r.change.args.Members {
		isID := idWords.ends(arg.Key) || text == r.roles[recordRole] || text == r.roles[customerIDRole]
		if isID || !isStringOrNumber(arg.Value) || !isSameValue(arg.Value.Text, text) {
			continue
		}
		hint := source.SentPrefix + snakeCase(arg.Key)
		if usableName.MatchString(hint) {
			v := value{identity: hint + " " + wording, hint: hint, kind: detail.Choice, shape: wording}
			return "{" + r.values.nameOf(v) + "}"
		}
	}
	return wording
}

func isSameValue(a, b string) bool {
	if !plainNumber.MatchString(a) || !plainNumber.MatchString(b) {
		return a == b
	}
	// Both are figures, so they parse.
	first, _ := strconv.ParseFloat(strings.ReplaceAll(a, ",", ""), 64)
	second, _ := strconv.ParseFloat(strings.ReplaceAll(b, ",", ""), 64)
	return first == second
}
