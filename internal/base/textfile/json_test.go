package textfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func FuzzSameAsTheStandardLibrary(f *testing.F) {
	for _, text := range []string{
		`{"ID":"a\u00e9\ud83d\ude00\ud800\n","list":[{"n":1}],"other":{"a":[null]}}`,
		`{"id":"a","id":null,"list":[]}`, `{"id":7}`, `{"list":[{"n":1.5}]}`, `{"id":"a"} x`, `{"id":`,
		"{\"id\":\"a\tb\"}", `{"other":01}`, `{"other":` + strings.Repeat("[", 1<<20),
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want struct {
			ID   string            `json:"id"`
			List []struct{ N int } `json:"list"`
		}
		err := DecodeJSON(data, &got)
		wantErr := json.Unmarshal(data, &want)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%.80q: got %+v, %v; want %+v, %v", data, got, err, want, wantErr)
		}
		if ValidJSON(data) != json.Valid(data) {
			t.Errorf("%.80q: Valid differs", data)
		}
	})
}
