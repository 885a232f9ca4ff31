package recording

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

const (
	maxLogBytes  = 64 << 20
	maxLineBytes = 8 << 20
	// A larger result is passed over, since every case would hold it.
	maxResultBytes = 64 << 10
)

// A log is all that was recorded.
type log struct {
	chats       []*conversation
	definitions []*jsontree.Node
	// skipped names the tools that are no functions, such as a provider's web search.
	skipped []string
}

// A conversation is one line of the log.
type conversation struct {
	line int
	// said is all that the customer wrote.
	system, said string
	calls        []*call
	// toolCount is how many tools gave an answer.
	toolCount int
}

func (l *log) calls() iter.Seq[*call] {
	return func(yield func(*call) bool) {
		for _, conversation := range l.chats {
			for _, c := range conversation.calls {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func readLog(opts Options) (*log, error) {
	l := &log{}
	if opts.Tools != "" {
		if err := l.readToolsFile(opts.Tools); err != nil {
			return nil, err
		}
	}
	file, err := os.Open(opts.Chats)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size := 0
	for line, err := range textfile.Lines(file, maxLineBytes) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", opts.Chats, err)
		}
		size += len(line.Text)
		if size > maxLogBytes {
			return nil, fmt.Errorf("%s passes the limit of %s; a few dozen chats are enough",
				opts.Chats, textfile.Size(maxLogBytes))
		}
		if err := l.addLine(line, opts.Tools == ""); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", opts.Chats, line.Number, err)
		}
	}
	if len(l.chats) == 0 {
		return nil, fmt.Errorf("%s is empty; %s", opts.Chats, lineAdvice)
	}
	return l, nil
}

const (
	lineAdvice   = `write each conversation on one line, as {"messages": [...], "tools": [...]}`
	recipeAdvice = "docs/recordings.md lists the formats, and has recipes for Pydantic AI and LangChain"
)

func (l *log) addLine(line textfile.Line, withTools bool) error {
	var fields struct{ Messages, Tools, System, Instructions json.RawMessage }
	err := json.Unmarshal(line.Text, &fields)
	_, isNotJSON := errors.AsType[*json.SyntaxError](err)
	switch {
	case line.Text[0] == '[':
		return fmt.Errorf("this starts a list; %s. `jq -c '.[]'` does so for a list of those. %s",
			lineAdvice, recipeAdvice)
	case string(line.Text) == "{":
		return errors.New("this conversation is spread over several lines; put each on one, as `jq -c .` does")
	case isNotJSON:
		return fmt.Errorf("this line is not JSON (%w); %s", err, lineAdvice)
	case err != nil || fields.Messages == nil:
		return fmt.Errorf(`this line has no "messages"; %s. %s`, lineAdvice, recipeAdvice)
	}
	messages, err := chat.ParseHistory(fields.Messages)
	if err != nil {
		return fmt.Errorf("%w. %s", err, recipeAdvice)
	}
	c := newConversation(line.Number, messages)
	// Some APIs keep the prompt apart from the messages.
	c.system = cmp.Or(c.system, stringIn(fields.System), stringIn(fields.Instructions))
	l.chats = append(l.chats, c)
	if !withTools || fields.Tools == nil || string(fields.Tools) == "null" {
		return nil
	}
	return l.addDefinitions(string(fields.Tools))
}

func stringIn(raw json.RawMessage) string {
	var text string
	_ = json.Unmarshal(raw, &text) // anything else is no prompt
	return text
}

func newConversation(line int, messages []chat.Message) *conversation {
	c := &conversation{line: line}
	var system, said []string
	var open []chat.ToolCall // the calls that have had no result yet
	answering := map[string]bool{}
	for _, m := range messages {
		switch m.Role {
		case chat.System:
			system = append(system, m.Content)
		case chat.User:
			said = append(said, m.Content)
		case chat.Assistant:
			if len(m.ToolCalls) > 0 {
				open = slices.Clone(m.ToolCalls)
			}
		case chat.Tool:
			isAnswered := func(made chat.ToolCall) bool { return made.ID == m.ToolCallID || m.ToolCallID == "" }
			i := slices.IndexFunc(open, isAnswered)
			if i < 0 {
				continue
			}
			answered := newCall(c, open[i].Function, m.Content)
			open = slices.Delete(open, i, i+1)
			c.calls = append(c.calls, answered)
			if !answered.failed {
				answering[answered.tool] = true
			}
		}
	}
	c.system = strings.Join(slices.Compact(system), "\n\n")
	c.said = strings.Join(said, "\n")
	c.toolCount = len(answering)
	return c
}
