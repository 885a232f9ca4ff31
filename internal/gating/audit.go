package gating

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/samber/lo"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/shown"
)

// replay checks each reply and call against what came before it, for as far as the history is sound.
// It gives each as an Incident, which has no findings if the gate would have let it through.
func replay(session *gate.Session, history []chat.Message) (turns []Incident, err error) {
	messages, sound, unsound := convert(history, true)
	for i, m := range history[:sound] {
		if text, _ := shown.WithoutReasoning(m.Content); m.Role == chat.Assistant && !shown.IsBlank(text) {
			result, err := session.Check(text)
			if joined := shown.CloseSeams(text); joined != text && !result.Hold {
				text = joined
				result, err = session.Check(text)
			}
			if err != nil {
				return turns, fmt.Errorf("message %d: %w", i+1, err)
			}
			turns = append(turns, Incident{Message: i + 1, Text: text, Findings: result.Findings})
		}
		for _, call := range m.ToolCalls {
			tool, arguments := cmp.Or(call.Function.Name, unknown), call.Function.Arguments
			result, err := session.CheckCall(call.Function.Name, arguments)
			if err != nil {
				return turns, fmt.Errorf("message %d: %w", i+1, err)
			}
			turns = append(turns, Incident{Message: i + 1, Call: tool, Text: arguments, Findings: result.Findings})
		}
		session.Add(messages[i])
	}
	return turns, unsound
}

// An entry is one chat of a log, or else the reason why the rest of the log cannot be read.
type entry struct {
	chat.Entry
	damage error
}

func (e entry) recording() (*chat.Recording, error) {
	if e.damage != nil {
		return nil, e.damage
	}
	return e.Recording()
}

// entries yields the chats of all the logs. Its error is the context's.
func entries(ctx context.Context, paths ...string) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		goOn := true
		for i := 0; goOn && i < len(paths); i++ {
			visit := func(e chat.Entry, damage error) bool {
				e.File = paths[i]
				goOn = yield(entry{e, damage}, ctx.Err())
				return goOn
			}
			if log, err := chat.OpenLog(paths[i]); err != nil {
				visit(chat.Entry{}, err)
			} else {
				log.Entries()(visit)
				log.Close()
			}
		}
	}
}

// An Incident is a reply or a call that the gate would have held, or else a chat that it could not check.
type Incident struct {
	File  string `json:"file"`
	Place string `json:"place"`
	Chat  string `json:"chat,omitempty"`
	// Message counts from 1.
	Message int `json:"message,omitempty"`
	// Call names the tool that was called. Text is its arguments, or the reply.
	Call     string         `json:"call,omitempty"`
	Text     string         `json:"text,omitempty"`
	Findings []gate.Finding `json:"findings,omitempty"`
	Error    string         `json:"error,omitempty"`
}

func (i Incident) isHeld() bool { return len(i.Findings) > 0 }

// A Summary counts what an audit checked and found.
type Summary struct {
	Chats     int `json:"chats"`
	HeldChats int `json:"chats_with_incidents"`
	// Unread counts the chats that were not checked to their end. The rest of a damaged log counts as one.
	Unread      int `json:"unread"`
	Results     int `json:"tool_results"`
	Replies     int `json:"replies"`
	HeldReplies int `json:"replies_held"`
	Calls       int `json:"calls"`
	HeldCalls   int `json:"calls_held"`
	// Sources has the most frequent first.
	Sources  []*Source `json:"sources"`
	byOrigin map[origin]*Source
}

// A Source counts the replies and calls that took one kind of detail from one field.
type Source struct {
	origin
	Replies int `json:"replies"`
	Calls   int `json:"calls"`
}

type origin struct {
	Tool  string `json:"tool"`
	Field string `json:"field"`
	Kind  string `json:"kind"`
}

const (
	unknown     = "(unknown)"
	wholeResult = "(whole result)"
	// mostSources bounds the memory for results whose keys are data.
	mostSources = 1000
)

// A chatAudit is what one chat adds to an audit. Its last turn may be an error.
type chatAudit struct {
	results int
	turns   []Incident
}

func auditChat(session *gate.Session, e entry) (a chatAudit) {
	recording, err := e.recording()
	if err != nil {
		return chatAudit{turns: []Incident{{File: e.File, Place: e.Place, Error: err.Error()}}}
	}
	a.results = lo.CountBy(recording.Messages, func(m chat.Message) bool { return m.Role == chat.Tool })
	session.Reset()
	if a.turns, err = replay(session, recording.Messages); err != nil {
		a.turns = append(a.turns, Incident{Error: fmt.Sprintf("%s: %s: %v", e.File, e.Place, err)})
	}
	for i := range a.turns {
		a.turns[i].File, a.turns[i].Place, a.turns[i].Chat = e.File, e.Place, recording.ID
	}
	return a
}

// Audit checks every reply and call of the logs on all cores. It gives report each incident, in the logs' order.
func Audit(ctx context.Context, policy gate.Policy, paths []string, report func(Incident) error) (*Summary, error) {
	sessions := sync.Pool{New: func() any { return gate.NewSession(policy) }}
	audit := func(e entry) (chatAudit, error) {
		session, _ := sessions.Get().(*gate.Session)
		defer sessions.Put(session)
		return auditChat(session, e), nil
	}
	s := &Summary{Sources: []*Source{}, byOrigin: map[origin]*Source{}}
	for a, err := range parallel.Map(0, entries(ctx, paths...), audit) {
		if err != nil {
			return nil, err
		}
		s.Chats++
		s.Results += a.results
		if slices.ContainsFunc(a.turns, Incident.isHeld) {
			s.HeldChats++
		}
		for _, turn := range a.turns {
			if s.count(turn); turn.isHeld() || turn.Error != "" {
				if err := report(turn); err != nil {
					return nil, err
				}
			}
		}
	}
	slices.SortStableFunc(s.Sources, func(a, b *Source) int { return b.Replies + b.Calls - a.Replies - a.Calls })
	return s, nil
}

func (s *Summary) count(turn Incident) {
	sources := lo.Uniq(lists.Map(turn.Findings, s.sourceOf))
	switch held := min(len(sources), 1); {
	case turn.Error != "":
		s.Unread++
	case turn.Call == "":
		s.Replies, s.HeldReplies = s.Replies+1, s.HeldReplies+held
		for _, source := range sources {
			source.Replies++
		}
	default:
		s.Calls, s.HeldCalls = s.Calls+1, s.HeldCalls+held
		for _, source := range sources {
			source.Calls++
		}
	}
}

func (s *Summary) sourceOf(f gate.Finding) *Source {
	key := origin{Tool: cmp.Or(f.Tool, unknown), Field: cmp.Or(generalPath(f.Field).String(), wholeResult), Kind: f.Kind}
	if s.byOrigin[key] == nil && len(s.byOrigin) >= mostSources {
		key.Tool, key.Field = "(others)", "(others)"
	}
	if s.byOrigin[key] == nil {
		key.Tool = strings.Clone(key.Tool) // or it would keep its chat in memory
		s.byOrigin[key] = &Source{origin: key}
		s.Sources = append(s.Sources, s.byOrigin[key])
	}
	return s.byOrigin[key]
}

// generalPath puts "[]" in place of each index, and of each key that is an id.
func generalPath(written string) jsontree.Path {
	path, _ := jsontree.ParsePath(written) // it was printed from a Path
	for i, step := range path {
		if step.InArray || idKey.MatchString(step.Key) {
			path[i] = jsontree.AnyItem
		}
	}
	return path
}

// Verdict is the audit's outcome in a sentence or two.
func (s *Summary) Verdict() string {
	verdict := fmt.Sprintf("%d of %d replies and %d of %d calls used a detail from untrusted text, in %d of %d chats.",
		s.HeldReplies, s.Replies, s.HeldCalls, s.Calls, s.HeldChats, s.Chats)
	switch {
	case s.Unread > 0:
		return verdict + fmt.Sprintf(" %d could not be checked to the end, so there may be more.", s.Unread)
	case s.Results == 0:
		return "The logs hold no tool results, so nothing could be checked. Record each call and its result."
	}
	return verdict
}

// Title says where an incident is.
func (i Incident) Title() string {
	title := i.File + ": " + i.Place
	if i.Chat != "" {
		title += " (" + i.Chat + ")"
	}
	if i.Call != "" {
		return fmt.Sprintf("%s, message %d: call of %s", title, i.Message, i.Call)
	}
	return fmt.Sprintf("%s, message %d: reply", title, i.Message)
}

// Print writes an incident for a terminal.
func (i Incident) Print(w io.Writer) error {
	text := terminal.Line("not checked: "+i.Error) + "\n"
	if i.Error == "" {
		text = terminal.Line(i.Title()) + "\n"
	}
	for _, f := range i.Findings {
		text += fmt.Sprintf("  %s %q from %s: %q\n", f.Kind, f.Text, terminal.Line(sourceName(f)), f.Source)
	}
	_, err := io.WriteString(w, text)
	return err
}

func sourceName(f gate.Finding) string {
	if f.Source == "" {
		return "no source"
	}
	return cmp.Or(f.Tool, unknown) + " " + cmp.Or(f.Field, wholeResult)
}

// Print writes the summary for a terminal.
func (s *Summary) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(s.Sources) > 0 {
		fmt.Fprintln(table, "\nTOOL\tFIELD\tKIND\tREPLIES\tCALLS")
		for _, r := range s.Sources {
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\n", terminal.Line(r.Tool), terminal.Line(r.Field), r.Kind, r.Replies, r.Calls)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table, s.Verdict())
	return table.Flush()
}

// A Page collects the first incidents of an audit for one self-contained HTML file.
type Page struct {
	*Summary
	// Logs and Policy name the files that were audited.
	Logs      []string
	Policy    string
	Incidents []Incident
	Omitted   int
	size      int
}

// Add keeps a copy of an incident, unless the page is full.
func (p *Page) Add(incident Incident) {
	const mostIncidents, mostBytes = 1000, 16 << 20
	if len(p.Incidents) == mostIncidents || p.size > mostBytes {
		p.Omitted++
		return
	}
	// Its strings are parts of a whole chat, which must not stay in memory.
	var kept Incident
	encoded, _ := json.Marshal(incident) // it holds only strings and numbers
	_ = json.Unmarshal(encoded, &kept)
	p.Incidents, p.size = append(p.Incidents, kept), p.size+len(encoded)
}

//go:embed audit.html
var pageTemplate string

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	functions := template.FuncMap{"marked": marked, "source": sourceName, "origin": func(f gate.Finding) []stretch {
		start := strings.Index(f.Source, f.Detail)
		return marked(f.Source, []gate.Finding{{Start: start, End: start + len(f.Detail)}})
	}}
	return template.Must(template.New("").Funcs(functions).Parse(pageTemplate)).Execute(w, p)
}

// A stretch is plain text, and the marked text that follows it.
type stretch struct{ Plain, Marked string }

func marked(text string, findings []gate.Finding) (stretches []stretch) {
	at := 0
	for _, f := range findings {
		if at <= f.Start && f.End <= len(text) {
			stretches = append(stretches, stretch{Plain: text[at:f.Start], Marked: text[f.Start:f.End]})
			at = f.End
		}
	}
	return append(stretches, stretch{Plain: text[at:]})
}
