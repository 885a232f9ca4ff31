// Package program plays a user's command, which answers each line of JSON with one.
package program

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"example.com/hearsay/internal/agent"
)

// slowFirstReply is how long a program that has never answered is waited for in silence.
const slowFirstReply = 10 * time.Second

// A program runs the command. No reply may land in another chat, so each process has
// one request at a time, and gets a second only if its replies repeat the request's id.
type program struct {
	command string
	opts    agent.Options
	secrets agent.Secrets
	// hint is used up by the first line of output, or by the warning that there has been none.
	hint sync.Once

	mu   sync.Mutex
	idle []*worker
}

// Open returns the agent that runs command. It starts nothing yet.
func Open(command string, opts agent.Options) (agent.Agent, error) {
	p := &program{command: command, opts: opts}
	p.secrets.AddEnvironment()
	p.secrets.AddWritten(command)
	return p, nil
}

func (p *program) Settings() map[string]string {
	var inherited agent.Secrets
	inherited.AddEnvironment()
	return map[string]string{"command": agent.Redact(inherited.Scrub(p.command))}
}

func (p *program) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopped sync.WaitGroup
	for _, w := range p.idle {
		stopped.Go(func() { p.retire(w) })
	}
	p.idle = nil
	stopped.Wait()
	return nil
}

// retire stops a process that is between requests.
func (p *program) retire(w *worker) {
	w.Stop(agent.ExitGrace)
	if stray := w.output.rest(); stray != "" {
		p.opts.Warnf("the program wrote %q to stdout after its reply; write logs to stderr",
			p.secrets.Excerpt(stray))
	}
}

func (p *program) takeIdle() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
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
func (p *program) ask(ctx context.Context, w *worker, req agent.Request) (agent.Reply, error) {
	reply, reusable, err := p.exchange(ctx, w, req)
	p.secrets.ScrubReply(&reply, req)
	if err != nil {
		w.Stop(0)
		if !errors.Is(err, errStrayOutput) {
			err = p.secrets.WithLog(err, w.Log())
		}
		if !w.replied && w.notFound() {
			return reply, agent.Fatalf("%w; check the command in --agent", err)
		}
		return reply, err
	}
	if reusable {
		w.replied = true
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
	}
	return reply, nil
}

func (p *program) exchange(ctx context.Context, w *worker, req agent.Request) (reply agent.Reply, reusable bool, err error) {
	id := rand.Text()
	line, err := p.await(ctx, w, agent.Marshal(map[string]any{
		"id":           id,
		"messages":     agent.WireMessages(req.Messages),
		"tools":        json.RawMessage(req.Tools),
		"instructions": req.Instructions,
	}))
	if err != nil {
		return agent.Reply{}, false, err
	}
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	fields := agent.ObjectOf(line)
	switch {
	case !utf8.Valid(line):
		return agent.Reply{}, false, errors.New("the program's output is not UTF-8")
	case fields["content"] == nil && fields["tool_calls"] == nil && fields["error"] == nil:
		return agent.Reply{}, false, p.secrets.WithLog(errStrayOutput, string(line))
	case w.replied && fields.Text("id") != id:
		return agent.Reply{}, false, errors.New(`the program's reply does not repeat this request's "id"`)
	}
	reusable = fields.Text("id") == id
	if !reusable {
		w.Stop(agent.ExitGrace)
	}
	if stray := w.output.rest(); stray != "" {
		return agent.Reply{}, false, p.secrets.WithLog(errStrayOutput, stray)
	}
	if f := agent.ParseErrorBody(line); f.Reported {
		return agent.Reply{}, false, fmt.Errorf("the program reports an error: %s", p.secrets.Excerpt(f.Message))
	}
	reply = agent.Reply{Model: fields.Text("model"), Usage: agent.ReadUsage(fields["usage"])}
	for _, name := range []string{"id", "model", "usage", "error"} {
		delete(fields, name)
	}
	reply.Message, err = agent.ParseAssistant(fields, req.Messages)
	if err != nil {
		return agent.Reply{}, false, fmt.Errorf("the program's reply is not an assistant message: %s",
			p.secrets.Excerpt(err.Error()+": "+string(line)))
	}
	return reply, reusable, nil
}

// await only warns of a program that has never answered. It may be one that hangs on
// this chat alone, and that must not stop the run.
func (p *program) await(ctx context.Context, w *worker, request []byte) ([]byte, error) {
	wait := p.opts.NoticeAfter(slowFirstReply)
	timer := time.AfterFunc(wait, func() {
		p.hint.Do(func() {
			p.opts.Warnf("still waiting for the program's first reply after %s; unless it is just slow, "+
				"check that it reads one line, then writes one and flushes stdout", wait)
		})
	})
	defer timer.Stop()
	line, err := w.answer(ctx, request)
	if err == nil {
		p.hint.Do(func() {}) // it does answer, so it needs no hint
	}
	return line, err
}

var errStrayOutput = errors.New(`stray output; answer each request with one line of JSON that has "content" or ` +
	`"tool_calls", and write logs to stderr`)

// errEndedQuietly is no fault: a program may answer one request and end.
var errEndedQuietly = errors.New("the program ended after its last reply")

// A worker is one process of a program.
type worker struct {
	*agent.Process
	output *output
	// replied is set once it has answered a request, and repeated its id.
	replied bool
}

// notFound waits for the process to end, and reports whether the shell could not run the command.
func (w *worker) notFound() bool {
	code := w.State().ExitCode()
	return code == 126 || code == 127 || code == 9009 // sh, sh, cmd.exe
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
		case exited && w.replied && w.State().Success():
			return nil, errEndedQuietly
		case exited:
			return nil, fmt.Errorf("the program ended without a reply (%s)", w.State())
		}
		select {
		case <-w.output.changed:
		case <-w.Exited():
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
