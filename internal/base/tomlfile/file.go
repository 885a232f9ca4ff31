// Package tomlfile reads the TOML that people write. Every value remembers its
// place, keys ignore letter case, and all problems are collected in one pass.
package tomlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
)

// The limits of one file. go-toml takes quadratic time in a table's keys.
const (
	MaxBytes = 1 << 20
	maxKeys  = 5000
	MaxDepth = 16
)

// A File is a parsed TOML document, with the problems found in it so far.
type File struct {
	path     string
	text     []byte
	root     *Value
	keyCount int
	broken   bool
	// opened are the tables that have been read, and so may have unknown keys.
	opened   []*Table
	problems Problems
}

// Parse reads text, which is UTF-8 with LF line ends, as textfile gives it.
// A file that cannot be parsed has an empty root, and only that problem.
func Parse(path string, text []byte) *File {
	f := &File{path: path, text: text}
	f.root = &Value{file: f, kind: unstable.Table}
	f.build()
	if f.broken {
		f.root.fields, f.root.keys = nil, nil
	}
	return f
}

// Broken reports whether the file could not be parsed at all.
func (f *File) Broken() bool { return f.broken }

// Root returns the top-level table.
func (f *File) Root() *Table { return f.root.asTable() }

// Problems returns all that is wrong with the file. Call it after reading:
// a key that nobody has asked for by then is unknown.
func (f *File) Problems() Problems {
	if f.broken {
		return slices.Clone(f.problems)
	}
	return slices.Concat(f.problems, lists.FlatMap(f.opened, (*Table).keyProblems))
}

// Err is [File.Problems] as an error, or nil.
func (f *File) Err() error { return f.Problems().Err() }

func (f *File) errorAt(offset int, format string, args ...any) {
	// Finding a line takes a scan, so a file of nothing but mistakes stops being listed.
	if !f.broken && len(f.problems) < 10*mostShown {
		f.problems = append(f.problems, f.problemAt(offset, fmt.Sprintf(format, args...)))
	}
}

func (f *File) problemAt(offset int, message string) Problem {
	start, line := f.lineAt(offset)
	return Problem{
		Path: f.path, Message: message, Source: string(line),
		Line:   bytes.Count(f.text[:start], []byte("\n")) + 1,
		Column: utf8.RuneCount(f.text[start:offset]) + 1,
	}
}

func (f *File) lineAt(offset int) (start int, line []byte) {
	start = bytes.LastIndexByte(f.text[:offset], '\n') + 1
	line, _, _ = bytes.Cut(f.text[start:], []byte("\n"))
	return start, line
}

// giveUp records why the file cannot be parsed. Later problems are not recorded.
func (f *File) giveUp(offset int, format string, args ...any) {
	f.errorAt(offset, format, args...)
	f.broken = true
}

// build fills the root.
func (f *File) build() {
	var parser unstable.Parser
	parser.Reset(f.text)
	current := f.root
	for !f.broken && parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			f.fill(f.descend(current, expression), expression.Value())
		case unstable.Table:
			current = f.descend(f.root, expression)
		case unstable.ArrayTable:
			list := f.descend(f.root, expression)
			offset := int(expression.Child().Raw.Offset)
			current = &Value{file: f, kind: unstable.Table, name: list.name, depth: list.depth, offset: offset}
			list.kind, list.items = unstable.Array, append(list.items, current)
		}
	}
	if f.broken {
		return
	}
	// The parser knows the syntax, and only the decoder the rules on redefinition.
	if err := toml.Unmarshal(f.text, new(map[string]any)); err != nil {
		f.explain(err)
	}
}

// descend follows a dotted key from table, making the tables that it lacks.
func (f *File) descend(table *Value, keyed *unstable.Node) *Value {
	for keys := keyed.Key(); !f.broken && keys.Next(); {
		// A key under [[list]] belongs to the list's latest table.
		table = lo.LastOr(table.items, table)
		offset := int(keys.Node().Raw.Offset)
		if f.keyCount++; f.keyCount > maxKeys {
			f.giveUp(offset, "more than %d keys in one file; split it", maxKeys)
		}
		table = f.child(table, string(keys.Node().Data), offset)
		f.checkDepth(table)
	}
	return table
}

// child returns the table's field of that name, and adds it if it is new.
func (f *File) child(table *Value, name string, offset int) *Value {
	key := strings.ToLower(name)
	existing := table.fields[key]
	if existing != nil && existing.name == name {
		return existing
	}
	child := &Value{
		file: f, kind: unstable.Table, name: name,
		keyOffset: offset, offset: offset, depth: table.depth + 1,
	}
	if existing == nil {
		table.set(key, child)
	} else {
		f.errorAt(offset, "%q is already given as %q on line %d, and keys ignore letter case; keep one",
			name, existing.name, f.problemAt(existing.keyOffset, "").Line)
	}
	return child
}

func (f *File) fill(value *Value, node *unstable.Node) {
	value.kind = node.Kind
	value.text = string(node.Data)
	if node.Raw.Length > 0 {
		value.offset = int(node.Raw.Offset)
		value.length = int(node.Raw.Length)
	}
	f.checkDepth(value)
	if node.Kind == unstable.InlineTable {
		value.kind = unstable.Table
	}
	for children := node.Children(); !f.broken && children.Next(); {
		if value.kind == unstable.Table {
			f.fill(f.descend(value, children.Node()), children.Node().Value())
			continue
		}
		item := &Value{file: f, name: value.name, offset: value.offset, depth: value.depth + 1}
		value.items = append(value.items, item)
		f.fill(item, children.Node())
	}
}

func (f *File) checkDepth(value *Value) {
	if value.depth > MaxDepth {
		f.giveUp(value.offset, "nested more than %d deep; flatten it", MaxDepth)
	}
}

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

// String cuts a long line down to the part around the problem.
func (p Problem) String() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	line, before := []rune(strings.ReplaceAll(p.Source, "\t", " ")), p.Column-1
	if skipped := before - excerptWidth/2; skipped > 0 && len(line) > excerptWidth {
		line, before = line[skipped:], before-skipped
		line[0] = '…'
	}
	if len(line) > excerptWidth {
		line = append(line[:excerptWidth], '…')
	}
	return fmt.Sprintf("%s:%d:%d: %s\n    %s\n    %*s", p.Path, p.Line, p.Column, p.Message, string(line), before+1, "^")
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
	lines := []string{fmt.Sprintf("%d problems", len(ps))}
	if len(ps) == 1 {
		lines[0] = "1 problem"
	}
	lines = append(lines, lists.Map(ps[:min(len(ps), mostShown)], Problem.String)...)
	if len(ps) > mostShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-mostShown))
	}
	return strings.Join(lines, "\n")
}

const curlyQuotes = "“”‘’„"

// explain records the decoder's error, and names the causes that a writer cannot see.
func (f *File) explain(err error) {
	offset := f.offsetOf(err)
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	character, _ := utf8.DecodeRune(f.text[offset:])
	start, line := f.lineAt(offset)
	quoteAt := start + bytes.IndexAny(line, curlyQuotes)
	opensString := offset-utf8.UTFMax <= quoteAt && quoteAt <= offset
	closesStraightQuote := bytes.Count(line, []byte(`"`))%2 == 1
	switch {
	case quoteAt >= start && (opensString || closesStraightQuote):
		quote, _ := utf8.DecodeRune(f.text[quoteAt:])
		f.giveUp(quoteAt, `the curly quote %c cannot open or close a string; use straight quotes (") around it`, quote)
	case character >= utf8.RuneSelf && unicode.In(character, unicode.White_Space, unicode.Cf):
		f.giveUp(offset, "this is %U, a no-break or invisible character such as copying leaves; "+
			"type a plain space instead", character)
	case strings.Contains(cause, "escape"):
		f.giveUp(offset, `%s; write a backslash as \\, or put the text in 'single quotes'`, cause)
	default:
		f.giveUp(offset, `not valid TOML: %s; write each key once, as key = "text"`, cause)
	}
}

// offsetOf returns the byte at which the decoder stopped, or 0.
func (f *File) offsetOf(err error) int {
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return 0
	}
	line, column := decodeErr.Position()
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(f.text[offset:], '\n') + 1
	}
	return min(offset+column-1, len(f.text))
}
