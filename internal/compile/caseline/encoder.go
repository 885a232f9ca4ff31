package caseline

import (
	"bytes"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/jsonstring"
)

// An Encoder collects the lines of cases. The zero Encoder is ready for use.
type Encoder struct {
	// Lines holds what has been encoded. Cut it short to reuse its memory.
	Lines []byte
}

// Encode sets c.SHA256 and appends the case's line, with its line end, to
// Lines. It returns that line without its end.
func (e *Encoder) Encode(c *dataset.Case) []byte {
	start := len(e.Lines)
	buffer := bytes.NewBuffer(e.Lines)
	c.SHA256 = ""
	_ = jsonstring.NewEncoder(buffer).Encode(c) // a case holds nothing that can fail to encode

	unhashed := bytes.TrimSuffix(buffer.Bytes(), []byte(hashKey+lineEnd))
	c.SHA256 = hashOpen(unhashed[start:])
	e.Lines = append(unhashed, hashKey+c.SHA256+lineEnd...)
	return e.Lines[start : len(e.Lines)-1]
}

// lineEnd follows the hash, which is a line's last field.
const lineEnd = "\"}\n"
