package release

import (
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestATreeIsNeverThatOfAnEarlierLine(t *testing.T) {
	var reader treeReader
	var buffer []byte // a build reuses its lines' memory
	for _, line := range []string{
		`{"a":[1,"x"],"b":1}`, `{"a":[1,"x"],"b":2}`, `{"a":[2,"x"],"b":2}`, `{"b":2.0}`, `{"b":1,"b":null}`,
		`null`, `[1]`, `{"b":`, `{"b":1} x`, `{"B":1}`,
	} {
		buffer = append(buffer[:0], line...)
		got, err := reader.read(buffer)
		want, wantErr := jsonschema.UnmarshalJSON(strings.NewReader(line))
		if !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Errorf("%s: got %v and %v, want %v and %v", line, got, err, want, wantErr)
		}
	}
}
