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

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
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

func (s *service) Close() error {
	s.launcher.stop()
	_ = s.tools.http.Close() // nothing is lost with it
	return s.Endpoint.Close()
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
	if err := s.launcher.ensure(ctx); err != nil {
		return agent.Reply{}, err
	}
	v := valuesOf(req, tools)
	if s.file.conversation.url != "" {
		id, err := s.conversations.idFor(ctx, v, s.launcher.timesStarted())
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
