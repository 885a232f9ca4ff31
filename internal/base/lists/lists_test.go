package lists

import (
	"reflect"
	"strings"
	"testing"
)

func TestResultsKeepTheirOrderAndAreNilWhenEmpty(t *testing.T) {
	words := []string{"b c", "a", "d e"}
	isLong := func(word string) bool { return len(word) > 1 }
	for i, c := range []struct{ got, want []string }{
		{Map(words, strings.ToUpper), []string{"B C", "A", "D E"}},
		{FlatMap(words, strings.Fields), []string{"b", "c", "a", "d", "e"}},
		{Filter(words, isLong), []string{"b c", "d e"}},
		{Without(words, "a", "x"), []string{"b c", "d e"}},
		{Keys(map[string]int{"b": 1, "a": 2}), []string{"a", "b"}},
		{[]string{Find(words, isLong), Find(words[1:2], isLong)}, []string{"b c", ""}},
		{Map([]string{}, strings.ToUpper), nil},
		{FlatMap([]string{" "}, strings.Fields), nil},
		{Without(words, words...), nil},
		{words, []string{"b c", "a", "d e"}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("row %d: got %#v, want %#v", i, c.got, c.want)
		}
	}
}
