package tomlfile

import (
	"fmt"
	"strings"
	"testing"
)

func read(text string) error {
	f := Parse("x.toml", []byte(text))
	root := f.Root()
	root.Require("name", "a name")
	root.String("name")
	root.Int("count")
	root.Strings("words")
	for _, item := range root.Tables("items") {
		item.Require("title", "a title")
		item.Choice("size", "small", "large")
	}
	root.Table("free").AcceptAllKeys()
	return f.Err()
}

func manyKeys(n int) string {
	var b strings.Builder
	b.WriteString("name = 'x'\n[free]\n")
	for i := range n - 2 {
		fmt.Fprintf(&b, "k%d = 1\n", i)
	}
	return b.String()
}

func nested(depth int) string {
	return "name = 'x'\nfree.k = " + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1)
}

func TestProblemsNameThePlaceAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"namr = 'x'":                          "1 problem\nx.toml:1:1: unknown key \"namr\"; did you mean \"name\"?\n    namr = 'x'\n    ^",
		"name = 'a'\nName = 'b'":              `x.toml:2:1: "Name" is already given as "name" on line 1`,
		"name = 'a'\nname = 'b'":              "x.toml:2:1: not valid TOML",
		"name = “a”":                          "x.toml:1:8: the curly quote “",
		"name = \"a”":                         "x.toml:1:10: the curly quote ”",
		"name =\u00a0'a'":                     "x.toml:1:7: this is U+00A0",
		`name = "C:\users"`:                   `write a backslash as \\`,
		"name = 'é'\nwords = ['ü', 3]":        `x.toml:2:15: "words" has the wrong type`,
		"name = ' '":                          `x.toml:1:8: "name" is empty`,
		"name = 'x'\ncount = '3'":             "x.toml:2:9: \"count\" has the wrong type; write a whole number",
		"name = 'x'\n[[items]]\nsize='smal'":  `x.toml:3:6: unknown size "smal"; did you mean "small"?`,
		"name='x'\nitems=[{title='a'},{}]":    `x.toml:2:20: "title" is missing; add a title`,
		manyKeys(maxKeys + 1):                 "more than 5000 keys",
		nested(MaxDepth + 1):                  "nested more than 16 deep",
		strings.Repeat("a.", 100_000) + "b=1": "nested more than 16 deep",
	} {
		if err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v\nwant %q", text, err, want)
		}
	}
}

func TestSoundFilesHaveNoProblems(t *testing.T) {
	for _, text := range []string{
		"NAME = 'say “hello”'\nCount = 1_000\nwords = 'one'\n[Items]\nTitle = 't'\nsize = 'LARGE'",
		manyKeys(maxKeys), nested(MaxDepth),
	} {
		if err := read(text); err != nil {
			t.Errorf("%.40q gives %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"name = 'x'\n[[items]]\ntitle = '''\na'''",
		"a.b = {c = [1, {d = 2}]}\n[a.e]",
		"name = “a”",
		"[[a]]\n[a.b]\n[[a]]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := read(text); err != nil && !strings.Contains(err.Error(), "x.toml:") {
			t.Errorf("%q gives an error with no place: %v", text, err)
		}
	})
}
