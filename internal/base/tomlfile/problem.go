package tomlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	mostShown    = 100
	excerptWidth = 120
)

// A Problem is something wrong at one place in a file.
type Problem struct {
	Path string
	// Line and Column count from 1, in characters. Both are 0 for a whole file.
	Line, Column int
	// Message gives the cause, then the fix.
	Message string
	// Source is the line itself.
	Source string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	line, before := p.excerpt()
	pointer := strings.Repeat(" ", before) + "^"
	return fmt.Sprintf("%s:%d:%d: %s\n    %s\n    %s", p.Path, p.Line, p.Column, p.Message, line, pointer)
}

// excerpt cuts a long line down to the part around the problem. It also returns
// how many of the remaining characters stand before the problem.
func (p Problem) excerpt() (string, int) {
	line := []rune(strings.ReplaceAll(p.Source, "\t", " "))
	before := p.Column - 1
	skipped := before - excerptWidth/2
	if skipped > 0 && len(line) > excerptWidth {
		line = line[skipped:]
		line[0] = '…'
		before -= skipped
	}
	if len(line) > excerptWidth {
		line = append(line[:excerptWidth], '…')
	}
	return string(line), before
}

// Problems is an error that lists every problem found.
type Problems []Problem

// Sorted returns the problems by file and place, each once.
func (ps Problems) Sorted() Problems {
	sorted := slices.SortedFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// Err returns the sorted problems as an error, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps.Sorted()
}

func (ps Problems) Error() string {
	var b strings.Builder
	if len(ps) == 1 {
		b.WriteString("1 problem")
	} else {
		fmt.Fprintf(&b, "%d problems", len(ps))
	}
	for _, p := range ps[:min(len(ps), mostShown)] {
		b.WriteString("\n" + p.String())
	}
	if len(ps) > mostShown {
		fmt.Fprintf(&b, "\nand %d more", len(ps)-mostShown)
	}
	return b.String()
}
