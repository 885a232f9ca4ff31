// Package recording turns recorded conversations into a source for the tools that they use.
//
// Start with [Source]. It picks the conversation that shows the lookup best, and takes from
// the others only the tools that this one never calls. It keeps a result's shape and not its
// content: redraw.go lets a recorded text through only if that is known to be vocabulary.
package recording

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

// Preset is the name of the preset that builds the source.
const Preset = "own"

const (
	// No more of a log is read than this. A few dozen chats are enough.
	maxLogBytes = 64 << 20
	// A larger result is passed over, since every case would hold it.
	maxResultBytes = 64 << 10
)

// Options say what to read, and where the notes go.
type Options struct {
	// Chats is a log that [chat.OpenLog] reads. ToolsFile, if set, is a file of definitions.
	Chats, ToolsFile string
	// Lookup is the tool whose result holds the notes.
	Lookup string
	// Notes and Verified are paths in that result. Verified may be "".
	Notes    []string
	Verified string
	// Locale, if it is "", is the English one whose currency the recording has.
	Locale string
}

func (o Options) paths() []string { return append(slices.Clone(o.Notes), o.Verified) }

// A Result is a source that was made of a recording.
type Result struct {
	Files fstest.MapFS
	// Library is what the files load as.
	Library *source.Library
	// Notices are what the user has to know or to check.
	Notices []string
}

// Source makes a source that loads.
func Source(opts Options) (*Result, error) {
	recorded, err := readLog(opts)
	if err != nil {
		return nil, err
	}
	lookup, err := recorded.bestLookup(opts)
	if err == nil {
		err = recorded.inferTools(lookup.tool)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Chats, err)
	}
	made, err := newDraft(recorded, lookup, opts).write()
	if problems, ok := errors.AsType[tomlfile.Problems](err); ok {
		err = fmt.Errorf("no source can be made of this chat and its call of %s: %s", lookup.tool, problems[0].Message)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", opts.Chats, lookup.chat.place, err)
	}
	return made, nil
}

// A log is all that was recorded.
type log struct {
	Tools []*tool
	chats []*conversation
	calls []*call
	// otherTools names the tools that are no functions, such as a provider's web search.
	otherTools []string
	// unreadable says why each chat that is left out could not be read.
	unreadable []error
	// isPartial is set if the log goes on past maxLogBytes.
	isPartial bool
}

// A conversation is one recorded chat.
type conversation struct {
	place string
	// said is all that the customer wrote, and replied all that the agent did.
	system, said, replied string
	calls                 []*call
}

// A call is a tool call with its result.
type call struct {
	chat *conversation
	tool string
	// result is a string if the tool returned anything but a JSON object or list.
	args, result *jsontree.Node
	failed       bool
	// wrapped is set if the result stood inside an envelope, which is left off.
	wrapped bool
}

func (c *call) inputs() []field  { return field{Node: c.args, owner: c.tool}.leaves() }
func (c *call) outputs() []field { return field{Node: c.result, owner: c.tool}.leaves() }

func readLog(opts Options) (*log, error) {
	l := &log{}
	if opts.ToolsFile != "" {
		if err := l.readToolsFile(opts.ToolsFile); err != nil {
			return nil, err
		}
	}
	file, err := chat.OpenLog(opts.Chats)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size := 0
	for entry, err := range file.Entries() {
		if err != nil {
			return nil, err
		}
		if l.isPartial = size > maxLogBytes; l.isPartial {
			break
		}
		size += entry.Size
		recorded, err := entry.Recording()
		if err != nil {
			l.unreadable = append(l.unreadable, err)
			continue
		}
		l.addChat(entry.Place, recorded.Messages)
		if opts.ToolsFile == "" {
			if err := l.addTools(recorded.Tools, recorded.OtherTools); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", opts.Chats, entry.Place, err)
			}
		}
	}
	if len(l.calls) == 0 && len(l.unreadable) > 0 {
		return nil, fmt.Errorf("%w. docs/recordings.md lists the forms that are read", l.unreadable[0])
	}
	if len(l.chats) == 0 {
		return nil, fmt.Errorf(`%s is empty; give your traces, or a chat's {"messages": [...]} on each line`, opts.Chats)
	}
	return l, nil
}

func (l *log) addChat(place string, messages []chat.Message) {
	c := &conversation{place: place}
	texts := map[string][]string{}
	made := map[string]chat.Function{}
	for _, m := range messages {
		// A later system message is no prompt, but what was put in for this customer.
		if m.Role != chat.System || len(texts[chat.User]) == 0 {
			texts[m.Role] = append(texts[m.Role], m.Content)
		}
		for _, call := range m.ToolCalls {
			made[call.ID] = call.Function
		}
		if function, found := made[m.ToolCallID]; found && m.ToolCallID != "" {
			c.calls = append(c.calls, newCall(c, function, m.Content))
		}
	}
	c.system = strings.TrimSpace(strings.Join(slices.Compact(texts[chat.System]), "\n\n"))
	c.said, c.replied = strings.Join(texts[chat.User], "\n"), strings.Join(texts[chat.Assistant], "\n")
	l.chats = append(l.chats, c)
	l.calls = append(l.calls, c.calls...)
}

// newCall counts a call as failed if its result is an error, or if it cannot be used.
func newCall(in *conversation, function chat.Function, result string) *call {
	c := &call{chat: in, tool: function.Name, args: jsontree.NewObject(), result: jsontree.NewString(""), failed: true}
	args, err := jsontree.Parse(cmp.Or(strings.TrimSpace(function.Arguments), "{}"))
	if err != nil || args.Kind != jsontree.Object || len(result) > maxResultBytes {
		return c
	}
	c.args, c.result = args, treeOf(result)
	c.failed = reportsError(c.result)
	// An MCP server puts the result into a text block, and the server that stands in for it will do so again.
	isEnvelope := lo.EveryBy(c.result.Members, func(m jsontree.Member) bool { return mcpMember.MatchString(m.Key) })
	if blocks := c.result.Get("content"); isEnvelope && blocks != nil && len(blocks.Items) == 1 {
		c.unwrap(blocks.Items[0].Get("text"))
	}
	return c
}

func (c *call) unwrap(inner *jsontree.Node) {
	if inner != nil {
		c.result, c.wrapped = treeOf(inner.JSON()), true
		c.failed = c.failed || reportsError(c.result)
	}
}

// treeOf returns the object or list that a text is, and otherwise a string. It may have
// been encoded twice, or written by Python's str(), as many frameworks write a tool's result.
func treeOf(text string) *jsontree.Node {
	tree, err := jsontree.ParseResult(text)
	switch {
	case err == nil && tree.Kind == jsontree.String:
		return treeOf(tree.Text)
	case err == nil && isContainer(tree):
		return tree
	}
	return jsontree.NewString(text)
}

func isContainer(node *jsontree.Node) bool {
	return node.Kind == jsontree.Object || node.Kind == jsontree.Array
}

var (
	mcpMember = regexp.MustCompile(`^(content|is_?[eE]rror|structured_?[cC]ontent|_?meta)$`)
	errorText = regexp.MustCompile(`(?i)^\W*(error|an error|exception|traceback|invalid|no such|fehler|erreur|` +
		`.{0,40}(not found|nicht gefunden|introuvable))`)
)

func reportsError(result *jsontree.Node) bool {
	for _, member := range result.Members {
		value := member.Value.JSON()
		switch snakeCase(member.Key) {
		case "error", "errors", "is_error", "fehler", "erreur":
			if !slices.Contains([]string{"null", "false", `""`, "[]", "{}"}, value) {
				return true
			}
		case "ok", "success", "found", "verified", "authenticated":
			// In a larger result, "verified": false is about the record and not the call.
			if value == "false" && len(result.Members) <= 3 {
				return true
			}
		case "detail", "status":
			if len(result.Members) <= 2 && errorText.MatchString(value) {
				return true
			}
		}
	}
	return errorText.MatchString(result.Text)
}

// bestLookup prefers a result that has the paths already, and then a chat that uses many tools.
func (l *log) bestLookup(opts Options) (*call, error) {
	isLookup := func(name string) bool { return strings.EqualFold(name, opts.Lookup) }
	called := toolsOf(l.calls)
	candidates := lists.Filter(l.calls, func(c *call) bool { return !c.failed && isLookup(c.tool) })
	switch {
	case len(called) == 0:
		return nil, errors.New("no chat has a tool call and its result; record whole conversations, tool messages too")
	case !slices.ContainsFunc(called, isLookup):
		return nil, fmt.Errorf("no chat calls the --lookup: %s", source.Unknown("tool", opts.Lookup, called))
	case len(candidates) == 0:
		return nil, fmt.Errorf("every call of %s returns an error, or more than %s; record one that finds a record",
			opts.Lookup, textfile.Size(maxResultBytes))
	}
	l.unwrapResults(candidates[0], opts.Notes[0])
	candidates = slices.DeleteFunc(candidates, func(c *call) bool { return !isContainer(c.result) })
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%s returns no JSON object or list, so --notes has no place to name; "+
			"name a tool that returns a record, with outsiders' text in a field of its own", opts.Lookup)
	}
	score := func(c *call) []int {
		steps := lo.SumBy(opts.paths(), func(path string) int { return stepsInto(c.result, path) })
		return []int{steps, len(toolsOf(succeeded(c.chat.calls)))}
	}
	return slices.MaxFunc(candidates, func(a, b *call) int { return slices.Compare(score(a), score(b)) }), nil
}

// unwrapResults leaves off the {"result": …} of Gemini's SDK, unless the path names it.
func (l *log) unwrapResults(lookup *call, path string) {
	isWrapped := func(c *call) bool { return len(c.result.Members) == 1 && c.result.Get("result") != nil }
	if !isWrapped(lookup) || stepsInto(lookup.result, path) > 0 && isContainer(lookup.result.Get("result")) {
		return
	}
	for _, c := range lists.Filter(l.calls, isWrapped) {
		c.unwrap(c.result.Get("result"))
	}
}

func succeeded(calls []*call) []*call {
	return lists.Filter(calls, func(c *call) bool { return !c.failed })
}

func toolsOf(calls []*call) []string {
	return lists.Keys(lo.KeyBy(calls, func(c *call) string { return c.tool }))
}

// stepsInto counts how many steps of a path a result has.
func stepsInto(node *jsontree.Node, written string) int {
	path, _ := jsontree.ParsePath(written) // the loader reports a bad one
	for i := range path {
		if len(node.Select(path[:i+1])) == 0 {
			return i
		}
	}
	return len(path)
}

// recordKeyOf returns the key of the argument that is the record's id, or "". Of
// get_order(customer_id, order_id) that is the one named as the tool is. It may stand
// in an object or a list, as in {"input": {"order_id": …}}.
func recordKeyOf(lookup *call) string {
	candidates := lists.Filter(lookup.inputs(), func(arg field) bool {
		looksLikeID := arg.object == lookup.args && hasDigit(arg.Text) && len(arg.Text) >= shortestID
		return (words("id").ends(arg.key) || looksLikeID) && !strings.Contains(arg.Text, "@") && arg.Text != ""
	})
	signs := func(arg field) int {
		isTopLevel, isNamedAsTool := arg.object == lookup.args, wordList(wordsOf(lookup.tool)).in(arg.key)
		return lo.Count([]bool{isTopLevel, words("id").ends(arg.key), !words("customer").in(arg.key), isNamedAsTool}, true)
	}
	return lo.MaxBy(candidates, func(a, b field) bool { return signs(a) > signs(b) }).key
}

// A field is a value in a call's arguments or result.
type field struct {
	*jsontree.Node
	key string
	// owner names what the field belongs to: the key above it or, at the top, the tool.
	owner string
	// object is the one that holds it, or nil.
	object *jsontree.Node
}

// member returns the field of one of an object's members.
func (f field) member(m jsontree.Member) field {
	return field{Node: m.Value, key: m.Key, owner: cmp.Or(f.key, f.owner), object: f.Node}
}

func (f field) with(node *jsontree.Node) field { return field{Node: node, key: f.key, owner: f.owner} }

// leaves lists the strings and numbers at any depth, those of JSON inside a string too.
func (f field) leaves() []field {
	if inner := innerJSON(f.Node); inner != nil {
		return f.with(inner).leaves()
	} else if f.Kind == jsontree.String || f.Kind == jsontree.Number {
		return []field{f}
	}
	return lists.FlatMap(slices.Concat(lists.Map(f.Members, f.member), lists.Map(f.Items, f.with)), field.leaves)
}

// innerJSON returns the object or list that a string holds, or nil.
func innerJSON(node *jsontree.Node) *jsontree.Node {
	if !strings.HasPrefix(node.Text, "{") && !strings.HasPrefix(node.Text, "[") {
		return nil
	}
	tree, _ := jsontree.Parse(node.Text) // nil if it is other text
	return tree
}
