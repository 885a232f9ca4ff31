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
	if !f.build() {
		f.root = &Value{file: f, kind: unstable.Table}
		f.broken = true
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
	all := append(Problems{}, f.problems...)
	if !f.broken {
		for _, table := range f.opened {
			all = append(all, table.keyProblems()...)
		}
	}
	return all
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

// build fills the root, and reports whether the file could be parsed.
func (f *File) build() bool {
	var parser unstable.Parser
	parser.Reset(f.text)
	current := f.root
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			if !f.assign(current, expression) {
				return false
			}
			continue
		}
		current = f.header(expression)
		if current == nil {
			return false
		}
	}
	// The parser knows the syntax, and only the decoder the rules on redefinition.
	err := toml.Unmarshal(f.text, new(map[string]any))
	if err != nil {
		f.explain(err)
	}
	return err == nil
}

// header returns the table that a [header] or [[header]] opens, or nil past a limit.
func (f *File) header(expression *unstable.Node) *Value {
	value := f.descend(f.root, expression)
	if value == nil || expression.Kind == unstable.Table {
		return value
	}
	item := &Value{file: f, kind: unstable.Table, name: value.name, depth: value.depth}
	key := expression.Key()
	key.Next()
	item.offset = int(key.Node().Raw.Offset)
	value.kind = unstable.Array
	value.items = append(value.items, item)
	return item
}

func (f *File) assign(table *Value, keyValue *unstable.Node) bool {
	value := f.descend(table, keyValue)
	return value != nil && f.fill(value, keyValue.Value())
}

// descend follows a dotted key from table, making the tables that it lacks. It returns nil past a limit.
func (f *File) descend(table *Value, keyed *unstable.Node) *Value {
	for keys := keyed.Key(); keys.Next(); {
		// A key under [[list]] belongs to the list's latest table.
		if len(table.items) > 0 {
			table = table.items[len(table.items)-1]
		}
		offset := int(keys.Node().Raw.Offset)
		f.keyCount++
		if f.keyCount > maxKeys {
			f.errorAt(offset, "more than %d keys in one file; split it", maxKeys)
			return nil
		}
		table = f.child(table, string(keys.Node().Data), offset)
		if f.tooDeep(table) {
			return nil
		}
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
		return child
	}
	line := f.problemAt(existing.keyOffset, "").Line
	f.errorAt(offset, "%q is already given as %q on line %d, and keys ignore letter case; keep one",
		name, existing.name, line)
	return child
}

func (f *File) fill(value *Value, node *unstable.Node) bool {
	value.kind = node.Kind
	value.text = string(node.Data)
	if node.Raw.Length > 0 {
		value.offset = int(node.Raw.Offset)
		value.length = int(node.Raw.Length)
	}
	if f.tooDeep(value) {
		return false
	}
	if node.Kind == unstable.InlineTable {
		value.kind = unstable.Table
	}
	for children := node.Children(); children.Next(); {
		if node.Kind == unstable.InlineTable {
			if !f.assign(value, children.Node()) {
				return false
			}
			continue
		}
		item := &Value{file: f, name: value.name, offset: value.offset, depth: value.depth + 1}
		value.items = append(value.items, item)
		if !f.fill(item, children.Node()) {
			return false
		}
	}
	return true
}

func (f *File) tooDeep(value *Value) bool {
	if value.depth > MaxDepth {
		f.errorAt(value.offset, "nested more than %d deep; flatten it", MaxDepth)
	}
	return value.depth > MaxDepth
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

const curlyQuotes = "“”‘’„"

// explain records the decoder's error, and names the causes that a writer cannot see.
func (f *File) explain(err error) {
	offset := f.offsetOf(err)
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	character, _ := utf8.DecodeRune(f.text[offset:])
	quoteAt := f.misplacedCurlyQuote(offset)
	switch {
	case quoteAt >= 0:
		quote, _ := utf8.DecodeRune(f.text[quoteAt:])
		f.errorAt(quoteAt, `the curly quote %c cannot open or close a string; use straight quotes (") around it`, quote)
	case isInvisible(character):
		f.errorAt(offset, "this is %U, a no-break or invisible character such as copying leaves; "+
			"type a plain space instead", character)
	case strings.Contains(cause, "escape"):
		f.errorAt(offset, `%s; write a backslash as \\, or put the text in 'single quotes'`, cause)
	default:
		f.errorAt(offset, `not valid TOML: %s; write each key once, as key = "text"`, cause)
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

// misplacedCurlyQuote returns the offset of a curly quote that caused the error at offset, or -1.
func (f *File) misplacedCurlyQuote(offset int) int {
	start, line := f.lineAt(offset)
	inLine := bytes.IndexAny(line, curlyQuotes)
	if inLine < 0 {
		return -1
	}
	at := start + inLine
	opensString := offset-utf8.UTFMax <= at && at <= offset
	closesStraightQuote := bytes.Count(line, []byte(`"`))%2 == 1
	if opensString || closesStraightQuote {
		return at
	}
	return -1
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}
