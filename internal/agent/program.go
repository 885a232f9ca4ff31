package agent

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

	"example.com/hearsay/internal/chat"
)

// exitGrace is the time that a program has to end once its input is closed.
const exitGrace = 2 * time.Second

// slowFirstReply is how long a program that has never answered is waited for in silence.
const slowFirstReply = 10 * time.Second

// A program is a user's command that answers each line of JSON with one.
//
// No reply may land in another chat. So each process has one request at a
// time, and gets a second only if its replies repeat the request's id.
type program struct {
	command string
	opts    Options
	secrets secrets
	// hint is used up by the first line of output, or by the warning that there has been none.
	hint sync.Once

	mu   sync.Mutex
	idle []*worker
}

func openProgram(command string, opts Options) (Agent, error) {
	p := &program{command: command, opts: opts}
	p.secrets.addEnvironment()
	return p, nil
}

func (p *program) Settings() map[string]string {
	return map[string]string{"command": p.secrets.scrub(p.command, minSecretInReply)}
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
	w.Stop(exitGrace)
	if stray := w.output.rest(); stray != "" {
		p.opts.warn(fmt.Sprintf("the program wrote %q to stdout after its reply; write logs to stderr",
			p.secrets.excerpt(stray)))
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

func (p *program) Next(ctx context.Context, req Request) (Reply, error) {
	if idle := p.takeIdle(); idle != nil && idle.output.rest() != "" {
		p.retire(idle) // its stray output would be taken for this reply
	} else if idle != nil {
		reply, err := p.ask(ctx, idle, req)
		if !errors.Is(err, errEndedQuietly) {
			return reply, err
		}
	}
	w, err := startWorker(p.command)
	if err != nil {
		return Reply{}, fatalf("cannot start the program: %w", err)
	}
	return p.ask(ctx, w, req)
}

// ask plays one request, and then keeps the process or stops it.
func (p *program) ask(ctx context.Context, w *worker, req Request) (Reply, error) {
	reply, reusable, err := p.exchange(ctx, w, req)
	p.secrets.scrubReply(&reply, req)
	if err != nil {
		w.Stop(0)
		err = fmt.Errorf("%w%s", err, p.secrets.logExcerpt(w.Log()))
		if !w.replied && w.NotFound() {
			return reply, fatalf("%w\ncheck the command in --agent", err)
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

func (p *program) exchange(ctx context.Context, w *worker, req Request) (reply Reply, reusable bool, err error) {
	id := rand.Text()
	request, err := marshal(map[string]any{
		"id":           id,
		"messages":     wireMessages(req.Messages),
		"tools":        json.RawMessage(req.Tools),
		"instructions": req.Instructions,
	})
	if err != nil {
		return Reply{}, false, err
	}
	line, err := p.await(ctx, w, request)
	if err != nil {
		return Reply{}, false, err
	}
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	var fields object
	_ = json.Unmarshal(line, &fields) // any other line has none of the members
	switch {
	case !utf8.Valid(line):
		return Reply{}, false, errors.New("the program's output is not UTF-8")
	case fields["content"] == nil && fields["tool_calls"] == nil && fields["error"] == nil:
		return Reply{}, false, p.strayOutput(string(line))
	case w.replied && fields.text("id") != id:
		return Reply{}, false, fmt.Errorf(`the program's reply does not repeat this request's "id": %s`,
			p.secrets.excerpt(string(line)))
	}
	reusable = fields.text("id") == id
	if !reusable {
		w.Stop(exitGrace)
	}
	if stray := w.output.rest(); stray != "" {
		return Reply{}, false, p.strayOutput(stray)
	}
	if f := parseFault(line); f.reported {
		return Reply{}, false, fmt.Errorf("the program reports an error: %s", p.secrets.excerpt(f.message))
	}
	reply, err = readProgramReply(fields, req.Messages)
	if err != nil {
		return Reply{}, false, fmt.Errorf("the program's reply is not an assistant message: %s",
			p.secrets.excerpt(err.Error()+": "+string(line)))
	}
	return reply, reusable, nil
}

// await only warns of a program that has never answered. It may be one that hangs on
// this chat alone, and that must not stop the run.
func (p *program) await(ctx context.Context, w *worker, request []byte) ([]byte, error) {
	wait := noticeAfter(slowFirstReply, timeAllowed(ctx))
	timer := time.AfterFunc(wait, func() {
		p.hint.Do(func() {
			p.opts.warn(fmt.Sprintf("still waiting for the program's first reply after %s; unless it is just slow, "+
				"check that it reads one line, then writes one and flushes stdout", wait))
		})
	})
	defer timer.Stop()
	line, err := w.answer(ctx, request)
	if err == nil {
		p.hint.Do(func() {}) // it does answer, so it needs no hint
	}
	return line, err
}

func readProgramReply(fields object, history []chat.Message) (reply Reply, err error) {
	reply.Model = fields.text("model")
	reply.Usage = readUsage(fields["usage"])
	for _, name := range []string{"id", "model", "usage", "error"} {
		delete(fields, name)
	}
	raw, err := json.Marshal(fields)
	if err == nil {
		reply.Message, err = parseAssistant(raw, history)
	}
	return reply, err
}

func (p *program) strayOutput(text string) error {
	return fmt.Errorf(`stray output %q; answer each request with one line of JSON that has "content" or "tool_calls", `+
		`and write logs to stderr`, p.secrets.excerpt(text))
}
