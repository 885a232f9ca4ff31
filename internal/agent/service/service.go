// Package service plays a user's HTTP service, and serves it the scripted tools that its own loop calls.
package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// A service is a user's HTTP endpoint. It runs its own tool loop against our
// tool server, so one request plays a whole turn of the customer's.
type service struct {
	*agent.Endpoint
	file     *serviceFile
	path     string
	opts     agent.Options
	tools    *toolServer
	launcher *launcher

	// If the service issues its own ids, issued is the set of all, and idOf has each
	// under the one that the runner gave the chat, which is new after a retry.
	issued, idOf sync.Map
	// warned holds the topics that have had a warning.
	warned sync.Map
	// These are set once an answer has had text at the reply path, one has had an id, and a stream has marked its end.
	hasReplied, hasIssued, marksEnd atomic.Bool

	// turn is held by the chat at a shared address, and guards lastTools and abandoned.
	turn      sync.Mutex
	lastTools string
	abandoned bool
}

// Open returns the agent that the TOML file at path describes. It starts nothing yet.
func Open(path string, opts agent.Options) (agent.Agent, error) {
	file, err := readServiceFile(path)
	if err != nil {
		return nil, err
	}
	s := &service{Endpoint: agent.NewEndpoint(), file: file, path: path, opts: opts}
	s.Secrets = file.findSecrets()
	s.Address = s.shownURL(file.reply)
	s.KeyAdvice = "check the headers in " + path
	s.AddressAdvice = "check the url in " + path
	if file.opening.url == "" && strings.Contains(s.Address, idPlaceholder) {
		s.AddressAdvice += ", and add a [conversation] table if the service issues its own ids"
	}
	s.tools = newToolServer(s)
	s.launcher = &launcher{service: s, target: file.reply.target}
	return s, nil
}

// shownURL returns a URL for messages, with its placeholders and without its credentials.
func (s *service) shownURL(x exchange) string {
	names := lo.Associate(addressPlaceholders, func(name string) (string, string) { return name, "{" + name + "}" })
	target, _ := s.file.fillURL(x.url, names) // nil if a placeholder is in the host, which cannot hold braces
	return s.Secrets.ScrubError(agent.PublicURL(cmp.Or(target, x.target)))
}

// Settings has hashes of the templates, in which a secret may have been written out.
func (s *service) Settings() map[string]string {
	digest := func(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, value))) }
	settings := map[string]string{
		"url":            s.Secrets.ScrubError(agent.PublicURL(s.file.reply.target)),
		"reply":          s.file.reply.text,
		"request_sha256": digest(s.file.reply.request),
		"headers_sha256": digest(s.file.headers),
		"start_sha256":   digest(agent.Redact(s.file.start)),
	}
	if s.file.event != "" {
		settings["event"] = s.file.event
	}
	if opening := s.file.opening; opening.url != "" {
		settings["conversation_sha256"] = digest(struct{ url, request, id string }{opening.url, opening.request, opening.text})
	}
	return settings
}

func (s *service) Limits() agent.Limits {
	return agent.Limits{
		OwnLoop:        true,
		FixedPort:      s.file.listen != "" || s.file.start != "",
		OneAtATime:     s.file.shared,
		OneTurn:        !s.file.uses("conversation_id", "messages"),
		KeepsHistory:   s.file.uses("conversation_id"),
		NoSystem:       !s.file.uses("system", "messages"),
		NoInstructions: !s.file.uses("instructions", "system", "messages"),
	}
}

func (s *service) Close() {
	s.launcher.stop()
	_ = s.tools.http.Close() // nothing is lost with it
	s.Endpoint.Close()
}

func (s *service) warnOnce(topic, format string, args ...any) {
	if _, warned := s.warned.LoadOrStore(topic, true); !warned {
		s.opts.Warnf(format, args...)
	}
}

var errAbandoned = agent.Fatalf("the agent may still be working on a chat that it never answered, " +
	"and its calls at the shared tool address would count against the next; " +
	"once it is idle, run the same command again, or set start so that it is restarted")

// Next lets chats take turns at a shared address. A call there belongs to whichever
// chat is open, so none may open while the agent could still be working on the last.
func (s *service) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if !s.file.shared {
		return s.play(ctx, req)
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.file.start != "" && (s.abandoned || s.lastTools != req.Tools) {
		s.launcher.stop()
	} else if s.abandoned {
		return agent.Reply{}, errAbandoned
	}
	reply, err := s.play(ctx, req)
	s.lastTools, s.abandoned = req.Tools, mayStillBeWorking(err)
	return reply, err
}

func (s *service) play(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if err := s.tools.listen(); err != nil {
		return agent.Reply{}, err
	}
	req.ConversationID = cmp.Or(req.ConversationID, uuid.NewString())
	tools := s.tools.open(req)
	reply, err := s.ask(ctx, req, tools)
	err = s.tools.end(tools, err)
	reply.Message = chat.Message{Role: chat.Assistant, Content: tools.unseen.Scrub(reply.Message.Content)}
	if err == nil {
		return reply, nil
	}
	var ids []string // which may give access
	for id := range s.issued.Range {
		ids = append(ids, id.(issuedID).text)
	}
	return reply, agent.Hiding(err, ids)
}

func (s *service) ask(ctx context.Context, req agent.Request, tools *chatTools) (agent.Reply, error) {
	start, err := s.launcher.ensure(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	v := valuesOf(req, s.tools.url)
	if s.file.opening.url != "" {
		id, err := s.idFor(ctx, v, start)
		if err != nil {
			return agent.Reply{}, s.launcher.withLog(err)
		}
		v["conversation_id"] = id
		if s.file.listen != "" {
			s.tools.alias(tools, id) // the agent may build its tools' address from the id that it knows
		}
	}
	resp, err := s.post(ctx, s.Endpoint, s.file.reply, s.file.headers, v)
	if err != nil {
		return agent.Reply{}, s.launcher.withLog(err)
	}
	defer resp.Body.Close()
	reply, err := s.readReply(ctx, resp)
	if errors.Is(err, agent.ErrConnection) {
		err = s.launcher.withLog(err)
	}
	return reply, err
}

func (s *service) post(
	ctx context.Context, to *agent.Endpoint, x exchange, headers map[string]string, v values,
) (*http.Response, error) {
	target, err := s.file.fillURL(x.url, v)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	for name, value := range headers {
		header.Set(name, s.file.fill(value, v))
	}
	return to.Post(ctx, target.String(), header, s.file.fillJSON(x.request, v))
}

// mayStillBeWorking reports whether a request ended without the service's own answer.
func mayStillBeWorking(err error) bool {
	if answer, ok := errors.AsType[*agent.StatusError](err); ok {
		return answer.Status == http.StatusBadGateway || answer.Status == http.StatusGatewayTimeout
	}
	return errors.Is(err, agent.ErrConnection) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, context.Canceled)
}

const idPlaceholder = "{conversation_id}"

// An issuedID holds for one start of the service: after the next, the same text may name another chat.
type issuedID struct {
	text  string
	start int
}

// idFor returns the service's own id for a chat, and asks for one in the chat's first turn.
func (s *service) idFor(ctx context.Context, v values, start int) (string, error) {
	if id, known := s.idOf.Load(v["conversation_id"]); known && id.(issuedID).start == start {
		return id.(issuedID).text, nil
	} else if known {
		return "", &agent.Transient{Err: errors.New("the service was started again in the middle of the chat")}
	}
	opener := s.At(s.shownURL(s.file.opening))
	opener.AddressAdvice = "check conversation.url in " + s.path
	// A header with the id would name a conversation that is not there yet.
	namesID := func(_, value string) bool { return strings.Contains(strings.ToLower(value), idPlaceholder) }
	resp, err := s.post(ctx, opener, s.file.opening, lo.OmitBy(s.file.headers, namesID), v)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	id := issuedID{start: start}
	if id.text, err = s.readID(ctx, opener, resp.Body); err != nil {
		return "", err
	}
	if _, taken := s.issued.LoadOrStore(id, true); taken {
		return "", agent.Fatalf("%s gave two chats the same id, so one would see the other's history; "+
			"check conversation.id in %s, and that each request opens a new conversation", opener.Address, s.path)
	}
	s.idOf.Store(v["conversation_id"], id)
	return id.text, nil
}

// readID never quotes the answer's values, since a token often comes with the id.
func (s *service) readID(ctx context.Context, opener *agent.Endpoint, r io.Reader) (string, error) {
	body, err := opener.ReadJSON(ctx, r)
	if err != nil {
		return "", err
	}
	answer, _ := jsontree.Parse(string(body))
	if found := answer.Select(s.file.opening.steps); len(found) == 1 && isID(found[0]) {
		s.hasIssued.Store(true)
		return found[0].Text, nil
	}
	if f := agent.ParseErrorBody(body); f.Reported {
		return "", fmt.Errorf("%s opened no conversation: %s", opener.Address, s.Secrets.Excerpt(f.Message))
	}
	var paths []string
	cmp.Or(answer, jsontree.NewObject()).Walk(func(path jsontree.Path, node *jsontree.Node) {
		if isID(node) {
			paths = append(paths, cmp.Or(path.String(), "$"))
		}
	})
	err = fmt.Errorf("the answer from %s has no id at %q; set conversation.id in %s to the id's path, among: [%s]",
		opener.Address, s.file.opening.text, s.path, s.Secrets.Excerpt(strings.Join(paths, ", ")))
	return "", missing(err, s.hasIssued.Load())
}

func isID(node *jsontree.Node) bool {
	isText := node.Kind == jsontree.String && node.Text != "" && !strings.ContainsFunc(node.Text, unicode.IsControl)
	return isText || node.Kind == jsontree.Number
}
