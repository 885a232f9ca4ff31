package shown

import (
	"strings"
	"testing"
)

func TestReply(t *testing.T) {
	for content, want := range map[string]string{
		`A-<font color="red">B1</font>`:         "A-B1\n<font color=\"red\">",
		"A<!-- > -->B<x-y>1</x-y><td>2":         "AB1\n2\n<!-- > -->",
		`1<a title="a>b">2</a>`:                 "12\n<a title=\"a>b\">",
		"use <SAVE-10> or <jo@a.example>":       "use <SAVE-10> or <jo@a.example>",
		"use <SAVE10>":                          "use \n<SAVE10>",
		"42<sup>1</sup> 4<sup>th</sup>":         "42\n1 4th",
		"٠١٩ ४२ 𝟗 1\ufe0f\u20e3":                "019 42 9 1\ufe0f",
		"a < b":                                 "a < b",
		"<think>x</think>a":                     " a",
		"a<THINKING>x\n</Thinking>b<thought>x":  "a b …",
		"x</think>a</think>b":                   "ab",
		"x</think>a<think>x<think>x</thought>b": "a b",
		"<think>x</think>a</think>b":            " ab",
	} {
		got, unclosed := Reply(content)
		if unclosed {
			got += "…"
		}
		if got != want {
			t.Errorf("Reply(%q) = %q, want %q", content, got, want)
		}
	}
}

func TestViewsKeepOffsets(t *testing.T) {
	views := Views("A<!--x--><q>1<br>2")
	if len(views) != 2 || views[1] != "A"+strings.Repeat(Hidden, 11)+"1\n\n\n\n2" {
		t.Errorf("got %q", views)
	}
	for text, want := range map[string]bool{"A<!-- x > ": true, "A<font c": true, "A<!-- x -->": false, "1 < 2": false} {
		if EndsInMarkup(text) != want {
			t.Errorf("EndsInMarkup(%q) is not %v", text, want)
		}
	}
}
