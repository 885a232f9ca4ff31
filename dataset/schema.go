package dataset

import _ "embed"

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a case, which a release holds as schema.json.
func Schema() []byte { return []byte(schema) }
