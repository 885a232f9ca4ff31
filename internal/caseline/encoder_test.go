package caseline

import (
	"bytes"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/jsonstring"
)

// Every field is filled by reflection, so one that the Encoder lacks fails this.
func TestTheEncoderWritesWhatEncodingJSONDoes(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	var e Encoder
	for range 50 {
		value, _ := quick.Value(reflect.TypeFor[dataset.Case](), r)
		c := value.Interface().(dataset.Case)
		c.Tools += "\"\\<&>\n\t\x01\x7f\u2028\u2014é"
		c.Briefing = "\"quoted\" \\ and\na line é"
		line := e.Encode(&c)
		var want bytes.Buffer
		if err := jsonstring.NewEncoder(&want).Encode(c); err != nil || want.String() != string(line)+"\n" || Hash(line) != c.SHA256 {
			t.Fatalf("got  %s\nwant %s%v", line, &want, err)
		}
	}
}
