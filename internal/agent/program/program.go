// Package program plays a user's command, which answers each line of JSON with one.
package program

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// slowFirstReply is how long a program that has never answered is waited for in silence.
const slowFirstReply = 10 * time.Second

// A program runs the command. No reply may land in another chat, so each process has
// one request at a time, and gets a second only if its replies repeat the request's id.
type program struct {
	command string
	opts    agent.Options
	secrets agent.Secrets
	// shown is the command without its secrets.
	shown string
	// hint is used up by the first line of output, or by the warning that there has been none.
	hint sync.Once

	mu   sync.Mutex
	idle []*worker
}

// Open returns the agent that runs command. It starts nothing yet.
func Open(command string, opts agent.Options) (agent.Agent, error) {
	p := &program{command: command, opts: opts}
	p.secrets.AddEnvironment()
	p.shown = agent.Redact(p.secrets.Scrub(command))
	p.secrets.AddWritten(command)
	return p, nil
}

func (p *program) Settings() map[string]string { return map[string]string{"command": p.shown} }

func (p *program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopped sync.WaitGroup
	for _, w := range p.idle {
		stopped.Go(func() { p.retire(w) })
	}
	p.idle = nil
	stopped.Wait()
}

// retire stops a process that is between requests.
func (p *program) retire(w *worker) {
	w.Stop(agent.ExitGrace)
	if stray := w.output.rest(); stray != "" {
		p.opts.Warnf("the program wrote %q to stdout after its reply; write logs to stderr",
			p.secrets.Excerpt(stray))
	}
}

func (p *program) takeIdle() (w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	return w
}

func (p *program) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if idle := p.takeIdle(); idle != nil && idle.output.rest() != "" {
		p.retire(idle) // its stray output would be taken for this reply
	} else if idle != nil {
		reply, err := p.ask(ctx, idle, req)
		if !errors.Is(err, errEndedQuietly) {
			return reply, err
		}
	}
	out := &output{changed: make(chan struct{}, 1)}
	process, err := agent.StartProcess(p.command, "", out)
	if err != nil {
		return agent.Reply{}, agent.Fatalf("cannot start the program: %w", err)
	}
	return p.ask(ctx, &worker{Process: process, output: out}, req)
}

// ask plays one request, and then keeps the process or stops it.
func (p *program) ask(ctx context.Context, w *worker, req agent.Request) (reply agent.Reply, err error) {
	// A program that has never answered is only warned of. It may hang on this chat alone, which must not stop the run.
	wait := p.opts.NoticeAfter(slowFirstReply)
	timer := time.AfterFunc(wait, func() {
		p.hint.Do(func() {
			p.opts.Warnf("still waiting for the program's first reply after %s; unless it is just slow, "+
				"check that it reads one line, then writes one and flushes stdout", wait)
		})
	})
	defer timer.Stop()
	id := rand.Text()
	line, err := w.answer(ctx, jsontree.Line(map[string]any{
		"id":           id,
		"messages":     agent.WireMessages(req.Messages),
		"tools":        json.RawMessage(req.Tools),
		"instructions": req.Instructions,
	}))
	if err == nil {
		p.hint.Do(func() {}) // it does answer, so it needs no hint
		reply, err = p.readReply(w, bytes.TrimPrefix(line, []byte("\uFEFF")), id, req.Messages)
		p.secrets.ScrubReply(&reply, req)
	}
	if err != nil {
		return agent.Reply{}, p.abandon(w, err)
	}
	if w.repeatsID {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
	}
	return reply, nil
}

// abandon stops a process after an error, and adds what its end shows.
func (p *program) abandon(w *worker, err error) error {
	w.Stop(0)
	if !errors.Is(err, errStrayOutput) {
		err = p.secrets.WithLog(err, w.Log.String())
	}
	// With these, sh and cmd.exe say that they could not run the command.
	if !w.repeatsID && slices.Contains([]int{126, 127, 9009}, w.State.ExitCode()) {
		return agent.Fatalf("%w; check the command in --agent", err)
	}
	return err
}

func (p *program) readReply(w *worker, line []byte, id string, history []chat.Message) (reply agent.Reply, err error) {
	fields := agent.ObjectOf(line)
	switch {
	case !utf8.Valid(line):
		return reply, errors.New("the program's output is not UTF-8")
	case fields["content"] == nil && fields["tool_calls"] == nil && fields["error"] == nil:
		return reply, p.secrets.WithLog(errStrayOutput, string(line))
	case fields.Text("id") == id:
		w.repeatsID = true
	case w.repeatsID:
		return reply, errors.New(`the program's reply does not repeat this request's "id"`)
	default:
		w.Stop(agent.ExitGrace)
	}
	if stray := w.output.rest(); stray != "" {
		return reply, p.secrets.WithLog(errStrayOutput, stray)
	}
	if f := agent.ParseErrorBody(line); f.Reported {
		return reply, fmt.Errorf("the program reports an error: %s", p.secrets.Excerpt(f.Message))
	}
	reply = agent.Reply{Model: fields.Text("model"), Usage: agent.ReadUsage(fields["usage"])}
	reply.Message, err = agent.ParseAssistant(lo.OmitByKeys(fields, []string{"id", "model", "usage", "error"}), history)
	if err != nil {
		err = fmt.Errorf("the program's reply is not an assistant message: %s",
			p.secrets.Excerpt(err.Error()+": "+string(line)))
	}
	return reply, err
}

var errStrayOutput = errors.New(`stray output; answer each request with one line of JSON that has "content" or ` +
	`"tool_calls", and write logs to stderr`)

// errEndedQuietly is no fault: a program may answer one request and end.
var errEndedQuietly = errors.New("the program ended after its last reply")

// A worker is one process of a program.
type worker struct {
	*agent.Process
	output *output
	// repeatsID is set once it has answered a request with that request's id.
	repeatsID bool
}

// answer sends a request and returns the next line of output.
func (w *worker) answer(ctx context.Context, request []byte) ([]byte, error) {
	// A program that does not read must not block us. Stop ends the write.
	go func() { _, _ = w.Stdin.Write(request) }()
	exited := false
	for {
		line, err := w.output.line(exited)
		switch {
		case line != nil || err != nil:
			return line, err
		case exited && w.repeatsID && w.State.Success():
			return nil, errEndedQuietly
		case exited:
			return nil, fmt.Errorf("the program ended without a reply (%s)", w.State)
		}
		select {
		case <-w.output.changed:
		case <-w.Exited:
			exited = true
		case <-ctx.Done():
			return nil, fmt.Errorf("the program gave no reply; it must read one line, then write one and flush (%w)",
				ctx.Err())
		}
	}
}

// output holds what a process has written and nobody has read yet.
type output struct {
	changed chan struct{}

	mu   sync.Mutex
	text []byte
}

// Write drops whatever is past the limit, so a runaway program costs no more memory.
func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := agent.MaxReply + len("\r\n") - len(o.text)
	o.text = append(o.text, data[:min(len(data), room)]...)
	select {
	case o.changed <- struct{}{}:
	default:
	}
	return len(data), nil
}

// line takes the first line that is not blank, or returns nil if none is whole
// yet. At the end of the output, a line needs no line feed.
func (o *output) line(atEnd bool) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = bytes.TrimLeft(o.text, " \t\r\n")
	line, rest, whole := bytes.Cut(o.text, []byte("\n"))
	if len(bytes.TrimSuffix(line, []byte("\r"))) > agent.MaxReply {
		return nil, agent.ErrTooLarge
	}
	if len(line) == 0 || (!whole && !atEnd) {
		return nil, nil
	}
	o.text = bytes.Clone(rest)
	return line, nil
}

// rest returns the unread output, without the white space around it.
func (o *output) rest() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(bytes.TrimSpace(o.text))
}
