package agent

import (
	"bytes"
	"encoding/json"

	"example.com/hearsay/internal/base/jsonstring"
)

// An object keeps the members of a JSON object as they were written.
type object map[string]json.RawMessage

// text returns the member if it is a string, and otherwise "".
func (o object) text(name string) string {
	var s string
	_ = json.Unmarshal(o[name], &s)
	return s
}

func (o object) set(name string, value any) {
	o[name], _ = json.Marshal(value) // only ever plain data
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// marshal leaves <, > and & as they are.
func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := jsonstring.NewEncoder(&text)
	err := encoder.Encode(value)
	return text.Bytes(), err
}
