package invariants

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

const jsonSpace = " \t\r\n"

// A token is a key, string, number or literal, as a JSON text spells it.
type token struct {
	raw   string
	start int
	isKey bool
	// path is reused for the next token.
	path jsonPath
}

// scanJSON visits the tokens of valid JSON until visit returns false. Unlike decoding, it keeps
// their offsets, their order and a key that occurs twice, all of which the agent sees.
func scanJSON(text string, visit func(token) bool) {
	path := make(jsonPath, 0, 8)
	for at := 0; at < len(text); {
		length := 1
		switch text[at] {
		case '{':
			path = append(path, jsonStep{})
		case '[':
			path = append(path, jsonStep{inArray: true})
		case '}', ']':
			path = path[:len(path)-1]
		case ',':
			if last := &path[len(path)-1]; last.inArray {
				last.index++
			}
		case ':', ' ', '\t', '\r', '\n':
		default:
			length = tokenLength(text[at:])
			t := token{raw: text[at : at+length], start: at, path: path}
			t.isKey = strings.HasPrefix(strings.TrimLeft(text[at+length:], jsonSpace), ":")
			if t.isKey {
				path[len(path)-1].key = t.text()
			}
			if !visit(t) {
				return
			}
		}
		at += length
	}
}

func tokenLength(text string) int {
	if text[0] != '"' {
		if length := strings.IndexAny(text, ",]}"+jsonSpace); length >= 0 {
			return length
		}
		return len(text)
	}
	end := 1
	for text[end] != '"' {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return end + 1
}

func (t token) isString() bool { return t.raw[0] == '"' }

// text returns a string's content, and anything else as it is spelled.
func (t token) text() string {
	if !t.isString() {
		return t.raw
	}
	if !strings.Contains(t.raw, `\`) {
		return t.raw[1 : len(t.raw)-1]
	}
	var decoded string
	_ = json.Unmarshal([]byte(t.raw), &decoded) // the whole text is valid
	return decoded
}

// escaped returns the text as it stands inside a JSON string.
func escaped(text string) string {
	special := func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' }
	if !strings.ContainsFunc(text, special) {
		return text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out) // not the generator's, whose slips the proof would repeat
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return out.String()[1 : out.Len()-len("\"\n")]
}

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
