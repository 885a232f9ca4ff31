package fold

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Pattern is a regular expression that is quick to turn down a text. Nearly every text
// lacks some word that a match needs, and looking for words is far cheaper than matching.
type Pattern struct {
	*regexp.Regexp
	needs need
}

func newPattern(text string) (*Pattern, error) {
	re, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &Pattern{Regexp: re, needs: needOf(tree)}, nil
}

// MatchString gives the same answer as the regular expression's own.
func (p *Pattern) MatchString(folded string) bool {
	return p.needs.isMetBy(folded) && p.Regexp.MatchString(folded)
}

// A need is what a text must hold before it can match. Every text meets the zero need.
// For `i (have|had) \w+ed` it is all of "i ", "ed", and one of "have" and "had".
type need struct {
	word  string
	allOf []need
	oneOf []need
}

func needOf(tree *syntax.Regexp) need {
	switch tree.Op {
	case syntax.OpLiteral:
		// These two match bytes other than their own.
		if tree.Flags&syntax.FoldCase != 0 || slices.Contains(tree.Rune, utf8.RuneError) {
			return need{}
		}
		return need{word: string(tree.Rune)}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return need{allOf: needsOf(tree.Sub)}
	case syntax.OpAlternate:
		return need{oneOf: needsOf(tree.Sub)}
	default:
		return need{}
	}
}

func needsOf(trees []*syntax.Regexp) []need {
	needs := make([]need, len(trees))
	for i, tree := range trees {
		needs[i] = needOf(tree)
	}
	return needs
}

func (n *need) isMetBy(text string) bool {
	if n.word != "" {
		return strings.Contains(text, n.word)
	}
	for i := range n.allOf {
		if !n.allOf[i].isMetBy(text) {
			return false
		}
	}
	for i := range n.oneOf {
		if n.oneOf[i].isMetBy(text) {
			return true
		}
	}
	return len(n.oneOf) == 0
}
