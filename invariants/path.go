package invariants

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// anyIndex is the index of the step "[]", which stands for every item of an array.
const anyIndex = -1

// A jsonPath names a place in a JSON text. The proofs read paths as docs/format.md
// defines them, and not with the generator's code, whose slips they would repeat.
type jsonPath []jsonStep

// A jsonStep goes to an object's member, or to an array's item.
type jsonStep struct {
	key     string
	inArray bool
	index   int
}

var (
	keyStep    = regexp.MustCompile(`^\.[^.\[\]]+`)           // .status
	quotedStep = regexp.MustCompile(`^\["(?:[^"\\]|\\.)*"\]`) // ["a.b"]
	itemStep   = regexp.MustCompile(`^\[(?:\d{0,9}|\*)\]`)    // [2], [] or [*]
)

func parsePath(text string) (path jsonPath, ok bool) {
	if text != "" && text[0] != '[' {
		text = "." + text
	}
	for text != "" {
		step, length := firstStep(text)
		if length == 0 {
			return nil, false
		}
		path = append(path, step)
		text = text[length:]
	}
	return path, true
}

// firstStep returns a length of 0 if the text does not begin with a step.
func firstStep(text string) (step jsonStep, length int) {
	if written := keyStep.FindString(text); written != "" {
		return jsonStep{key: written[1:]}, len(written)
	}
	if written := itemStep.FindString(text); written != "" {
		index, err := strconv.Atoi(strings.Trim(written, "[]"))
		if err != nil {
			index = anyIndex
		}
		return jsonStep{inArray: true, index: index}, len(written)
	}
	written := quotedStep.FindString(text)
	if err := json.Unmarshal([]byte(strings.Trim(written, "[]")), &step.key); err != nil {
		return step, 0
	}
	return step, len(written)
}
