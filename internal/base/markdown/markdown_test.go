package markdown

import (
	"strings"
	"testing"
)

func TestNoTextClosesItsDelimiter(t *testing.T) {
	long := strings.Repeat("`", 1<<20)
	for i, c := range []struct{ got, want string }{
		{Code("a"), "`a`"},
		{Code(""), "`  `"},
		{Code("a``b`"), "``` a``b` ```"},
		{Code(long), "`" + long + " " + long + " " + long + "`"},
		{Block("text", "``\n"), "```text\n``\n```"},
		{Block("", "````"), "`````\n````\n`````"},
	} {
		if c.got != c.want {
			t.Errorf("row %d: got %.40q, want %.40q", i, c.got, c.want)
		}
	}
}
