package chat

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Why a model stops, by plain name. Any other reason leaves a chat unfinished.
var (
	ordinaryEnds = []string{"stop", "eos", "eostoken", "endturn", "stopsequence", "complete", "completed"}
	callingEnds  = []string{"toolcalls", "toolcall", "functioncall", "tooluse"}
)

func namesStopReason(name string) bool {
	return slices.Contains([]string{"finishreason", "stopreason", "donereason", "incompletedetails"}, name)
}

// cutShort says why a message is not whole, going by every stop reason in it, or returns "".
func cutShort(o object, hasCalls bool) string {
	for _, found := range o.search(namesStopReason, maxSearchDepth) {
		reason := found.value.Str
		if found.value.IsObject() {
			reason = objectOf(found.value).text("reason", "unified", "type")
		}
		plain := plainName(reason)
		switch {
		case plain == "" || !unicode.IsLetter(rune(plain[0])): // vLLM gives the token at which it stopped
		case slices.Contains(ordinaryEnds, plain):
		case !slices.Contains(callingEnds, plain):
			return fmt.Sprintf("the reply was cut short: %.40s", strings.ToLower(reason))
		case !hasCalls:
			return "the model stopped to call a tool, and the call is missing"
		}
	}
	if o.get("status").Str == "incomplete" {
		return "the reply was cut short: incomplete"
	}
	return ""
}
