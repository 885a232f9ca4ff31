// Package service plays a user's HTTP service, and serves it the scripted tools that its own loop calls.
package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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
	file *serviceFile
	path string
	opts agent.Options
	// target is the url without a chat's values.
	target   *url.URL
	tools    *toolServer
	launcher *launcher
	// conversations is unused unless the service issues its own ids.
	conversations *conversations

	// warned holds the topics that have had a warning.
	warned sync.Map
	// hasReplied is set once an answer has had text at the reply path, and marksEnd once a stream has marked its end.
	hasReplied, marksEnd atomic.Bool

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
	target, err := file.fillURL(file.url, values{})
	if err != nil {
		return nil, err
	}
	s := &service{Endpoint: agent.NewEndpoint(), file: file, path: path, opts: opts, target: target}
	s.Secrets = file.findSecrets()
	s.Address = s.shownURL(file.url)
	s.KeyAdvice = "check the headers in " + path
	s.AddressAdvice = "check the url in " + path
	if file.conversation.url == "" && strings.Contains(s.Address, idPlaceholder) {
		s.AddressAdvice += ", and add a [conversation] table if the service issues its own ids"
	}
	s.tools = newToolServer(s)
	s.launcher = &launcher{service: s}
	s.conversations = &conversations{service: s, byChat: map[string]issuedID{}, issued: map[issuedID]bool{}}
	return s, nil
}

// shownURL returns a URL for messages, with its placeholders and without its credentials.
func (s *service) shownURL(text string) string {
	names := values{}
	for _, name := range addressPlaceholders {
		names[name] = "{" + name + "}"
	}
	target, err := s.file.fillURL(text, names)
	if err != nil {
		// A host cannot hold braces. The text was checked to be a URL without them.
		target, _ = s.file.fillURL(text, values{})
	}
	return s.Secrets.ScrubError(agent.PublicURL(target))
}

// Settings has hashes of the templates, in which a secret may have been written out.
func (s *service) Settings() map[string]string {
	digest := func(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, value))) }
	settings := map[string]string{
		"url":            s.Secrets.ScrubError(agent.PublicURL(s.target)),
		"reply":          s.file.reply.text,
		"request_sha256": digest(s.file.request),
		"headers_sha256": digest(s.file.headers),
		"start_sha256":   digest(agent.Redact(s.file.start)),
	}
	if s.file.event != "" {
		settings["event"] = s.file.event
	}
	if opening := s.file.conversation; opening.url != "" {
		settings["conversation_sha256"] = digest(struct{ url, request, id string }{opening.url, opening.request, opening.id.text})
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
	misuse := s.tools.end(tools)
	reply.Message.Role = chat.Assistant
	reply.Message.Content = tools.unseen.Scrub(reply.Message.Content)
	if !errors.Is(misuse, errStaleTools) {
		err = cmp.Or(misuse, err)
	} else if err == nil {
		err = agent.Fatalf("%w; have it list the tools for each chat, "+
			"or set start in %s so that it is started again when they change", misuse, s.path)
	}
	return reply, s.conversations.hideIDs(err)
}

func (s *service) ask(ctx context.Context, req agent.Request, tools *chatTools) (agent.Reply, error) {
	start, err := s.launcher.ensure(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	v := valuesOf(req, s.tools.url)
	if s.file.conversation.url != "" {
		id, err := s.conversations.idFor(ctx, v, start)
		if err != nil {
			return agent.Reply{}, s.launcher.withLog(err)
		}
		v["conversation_id"] = id
		if s.file.listen != "" {
			s.tools.alias(tools, id) // the agent may build its tools' address from the id that it knows
		}
	}
	target, err := s.file.fillURL(s.file.url, v)
	if err != nil {
		return agent.Reply{}, err
	}
	resp, err := s.Post(ctx, target.String(), s.file.header(v), s.file.fillJSON(s.file.request, v))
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

// mayStillBeWorking reports whether a request ended without the service's own answer.
func mayStillBeWorking(err error) bool {
	if answer, ok := errors.AsType[*agent.StatusError](err); ok {
		return answer.Status == http.StatusBadGateway || answer.Status == http.StatusGatewayTimeout
	}
	return errors.Is(err, agent.ErrConnection) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, context.Canceled)
}

const idPlaceholder = "{conversation_id}"

var errRestarted = &agent.Transient{Err: errors.New("the service was started again in the middle of the chat")}

// conversations opens each chat at a service that issues its own ids.
type conversations struct {
	*service

	mu sync.Mutex
	// byChat is keyed by the id that the runner gave the chat, which is new after a retry.
	byChat map[string]issuedID
	issued map[issuedID]bool
}

// An issuedID holds for one start of the service: after the next, the same text may name another chat.
type issuedID struct {
	text  string
	start int
}

// idFor returns the service's id for a chat, and asks for one in the chat's first turn.
func (c *conversations) idFor(ctx context.Context, v values, start int) (string, error) {
	chatID := v["conversation_id"]
	c.mu.Lock()
	id, known := c.byChat[chatID]
	c.mu.Unlock()
	if known && id.start != start {
		return "", errRestarted
	}
	if known {
		return id.text, nil
	}
	opener := c.At(c.shownURL(c.file.conversation.url))
	opener.AddressAdvice = "check conversation.url in " + c.path
	text, err := c.open(ctx, opener, v)
	if err != nil {
		return "", err
	}
	id = issuedID{text: text, start: start}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.issued[id] {
		return "", agent.Fatalf("%s gave two chats the same id, so one would see the other's history; "+
			"check conversation.id in %s, and that each request opens a new conversation", opener.Address, c.path)
	}
	c.issued[id] = true
	c.byChat[chatID] = id
	return text, nil
}

func (c *conversations) open(ctx context.Context, opener *agent.Endpoint, v values) (string, error) {
	opening := c.file.conversation
	target, err := c.file.fillURL(opening.url, v)
	if err != nil {
		return "", err
	}
	header := c.file.header(v)
	for name, value := range c.file.headers {
		if strings.Contains(strings.ToLower(value), idPlaceholder) {
			header.Del(name) // it would name a conversation that is not there yet
		}
	}
	body, err := opener.PostJSON(ctx, target.String(), header, c.file.fillJSON(opening.request, v))
	if err != nil {
		return "", err
	}
	return c.idIn(body, opener.Address)
}

// idIn never quotes the answer's values, since a token often comes with the id.
func (c *conversations) idIn(body []byte, address string) (string, error) {
	answer, _ := jsontree.Parse(string(body))
	if found := answer.Select(c.file.conversation.id.steps); len(found) == 1 && isID(found[0]) {
		return found[0].Text, nil
	}
	if f := agent.ParseErrorBody(body); f.Reported {
		return "", fmt.Errorf("%s opened no conversation: %s", address, c.Secrets.Excerpt(f.Message))
	}
	var paths []string
	if answer != nil {
		answer.Walk(func(path jsontree.Path, node *jsontree.Node) {
			if isID(node) {
				paths = append(paths, cmp.Or(path.String(), "$"))
			}
		})
	}
	err := fmt.Errorf("the answer from %s has no id at %q; set conversation.id in %s to the id's path, among: [%s]",
		address, c.file.conversation.id, c.path, c.Secrets.Excerpt(strings.Join(paths, ", ")))
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.issued) == 0 {
		return "", agent.Fatalf("%w", err)
	}
	return "", err
}

func isID(node *jsontree.Node) bool {
	isText := node.Kind == jsontree.String && node.Text != "" && !strings.ContainsFunc(node.Text, unicode.IsControl)
	return isText || node.Kind == jsontree.Number
}

// hideIDs redacts the ids in an error, for they may give access.
func (c *conversations) hideIDs(err error) error {
	if err == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var ids agent.Secrets
	ids.Add(lo.MapToSlice(c.issued, func(id issuedID, _ bool) string { return id.text })...)
	return &rewordedError{cause: err, text: ids.Scrub(err.Error())}
}

// A rewordedError keeps the class of its cause, such as [Fatal].
type rewordedError struct {
	cause error
	text  string
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.cause }
