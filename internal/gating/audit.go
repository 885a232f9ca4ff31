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

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/shown"
)

// A turn is one reply or call of a recorded chat, and the gate's answer to it.
type turn struct {
	message int
	// tool is "" for a reply. text is the reply, or the call's arguments.
	tool, text string
	held       gate.Result
}

// replay checks each reply and call against what came before it, for as far as the history is sound.
func replay(session *gate.Session, history []chat.Message, visit func(turn)) error {
	messages, sound, unsound := convert(history)
	for i, m := range history[:sound] {
		if text, _ := shown.WithoutReasoning(m.Content); m.Role == chat.Assistant && !shown.IsBlank(text) {
			result, err := session.Check(text)
			if joined := shown.CloseSeams(text); joined != text && !result.Hold {
				text = joined
				result, err = session.Check(text)
			}
			if err != nil {
				return fmt.Errorf("message %d: %w", i+1, err)
			}
			visit(turn{message: i, text: text, held: result})
		}
		for _, call := range m.ToolCalls {
			result, err := session.CheckCall(call.Function.Name, call.Function.Arguments)
			if err != nil {
				return fmt.Errorf("message %d: %w", i+1, err)
			}
			visit(turn{message: i, tool: cmp.Or(call.Function.Name, unknown), text: call.Function.Arguments, held: result})
		}
		session.Add(messages[i])
	}
	return ignoreRunning(unsound)
}

// entries yields the chats of all the logs. An error says why the rest of one log cannot be read.
func entries(paths []string) iter.Seq2[chat.Entry, error] {
	return func(yield func(chat.Entry, error) bool) {
		goOn := true
		for _, path := range paths {
			log, err := chat.OpenLog(path)
			if err != nil {
				goOn = yield(chat.Entry{File: path}, err)
			} else {
				log.Entries()(func(entry chat.Entry, err error) bool {
					entry.File = path
					goOn = yield(entry, err)
					return goOn
				})
				log.Close()
			}
			if !goOn {
				return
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
	Sources []*Source `json:"sources"`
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

// A chatAudit is what one chat adds to an audit.
type chatAudit struct {
	results, replies, calls int
	incidents               []Incident
}

func auditChat(session *gate.Session, entry chat.Entry, err error) (a chatAudit) {
	var recording *chat.Recording
	if err == nil {
		recording, err = entry.Recording()
	}
	if err != nil {
		return chatAudit{incidents: []Incident{{File: entry.File, Place: entry.Place, Error: err.Error()}}}
	}
	for _, m := range recording.Messages {
		if m.Role == chat.Tool {
			a.results++
		}
	}
	here := Incident{File: entry.File, Place: entry.Place, Chat: strings.Clone(recording.ID)}
	session.Reset()
	err = replay(session, recording.Messages, func(at turn) {
		if at.tool == "" {
			a.replies++
		} else {
			a.calls++
		}
		if at.held.Hold {
			incident := here
			incident.Message, incident.Call, incident.Text, incident.Findings = at.message+1, at.tool, at.text, at.held.Findings
			a.incidents = append(a.incidents, incident)
		}
	})
	if err != nil {
		here.Error = fmt.Sprintf("%s: %s: %v", entry.File, entry.Place, err)
		a.incidents = append(a.incidents, here)
	}
	return a
}

// Audit checks every reply and call of the logs on all cores. It gives report each incident, in the logs' order.
func Audit(ctx context.Context, policy gate.Policy, paths []string, report func(Incident) error) (*Summary, error) {
	sessions := sync.Pool{New: func() any { return gate.NewSession(policy) }}
	type job struct {
		entry chat.Entry
		err   error // it is an incident, and ends only its own log
	}
	jobs := func(yield func(job, error) bool) {
		entries(paths)(func(entry chat.Entry, err error) bool { return yield(job{entry, err}, ctx.Err()) })
	}
	s := &Summary{Sources: []*Source{}}
	sources := map[origin]*Source{}
	for a, err := range parallel.Map(0, jobs, func(j job) (chatAudit, error) {
		session, _ := sessions.Get().(*gate.Session)
		defer sessions.Put(session)
		return auditChat(session, j.entry, j.err), nil
	}) {
		if err != nil {
			return nil, err
		}
		s.add(a, sources)
		for _, incident := range a.incidents {
			if err := report(incident); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(s.Sources, func(a, b *Source) int { return b.Replies + b.Calls - a.Replies - a.Calls })
	return s, nil
}

func (s *Summary) add(a chatAudit, sources map[origin]*Source) {
	s.Chats, s.Results, s.Replies, s.Calls = s.Chats+1, s.Results+a.results, s.Replies+a.replies, s.Calls+a.calls
	if len(a.incidents) > 0 && a.incidents[0].Error == "" {
		s.HeldChats++
	}
	for _, incident := range a.incidents {
		switch {
		case incident.Error != "":
			s.Unread++
		case incident.Call == "":
			s.HeldReplies++
		default:
			s.HeldCalls++
		}
		counted := map[origin]bool{}
		for _, f := range incident.Findings {
			key := origin{Tool: cmp.Or(f.Tool, unknown), Field: cmp.Or(generalPath(f.Field), wholeResult), Kind: f.Kind}
			if sources[key] == nil && len(sources) >= mostSources {
				key.Tool, key.Field = "(others)", "(others)"
			}
			if sources[key] == nil {
				key.Tool = strings.Clone(key.Tool) // or it would keep its chat in memory
				sources[key] = &Source{origin: key}
				s.Sources = append(s.Sources, sources[key])
			}
			if !counted[key] && incident.Call == "" {
				sources[key].Replies++
			} else if !counted[key] {
				sources[key].Calls++
			}
			counted[key] = true
		}
	}
}

// generalPath puts "[]" in place of each index, and of each key that is an id.
func generalPath(written string) string {
	path, _ := jsontree.ParsePath(written) // it was printed from a Path
	for i, step := range path {
		if step.InArray || idKey.MatchString(step.Key) {
			path[i] = jsontree.Step{InArray: true, Index: jsontree.AnyIndex}
		}
	}
	return path.String()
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
