// Package service plays a user's HTTP service, and serves it the scripted tools that its own loop calls.
package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

// A service is a user's HTTP endpoint. It runs its own tool loop against our
// tool server, so one request plays a whole turn of the customer's.
type service struct {
	*agent.Endpoint
	file     *serviceFile
	path     string
	opts     agent.Options
	launcher *launcher
	// shared is nil unless the agent has one tool address for all chats.
	shared *sharedAddress
	// conversations is nil unless the service issues its own ids.
	conversations *conversations

	warnLate, warnUnshared, warnStray sync.Once
	// misnamed holds the tools whose routes have had a warning.
	misnamed sync.Map
	// fitted is set once an answer has had text at the reply path.
	fitted atomic.Bool

	mu    sync.Mutex
	tools *toolServer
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
	s := &service{Endpoint: agent.NewEndpoint(), file: file, path: path, opts: opts}
	s.Secrets = file.findSecrets()
	s.Address = s.Secrets.ScrubError(file.shownURL(file.url))
	s.KeyAdvice = "check the headers in " + path
	s.AddressAdvice = "check the url in " + path
	if file.conversation.url == "" && strings.Contains(s.Address, idPlaceholder) {
		s.AddressAdvice += ", and add a [conversation] table if the service issues its own ids"
	}
	s.launcher = &launcher{command: file.start, path: path, warn: opts.Warnf, target: target, secrets: s.Secrets}
	if file.shared {
		s.shared = newSharedAddress(s.launcher)
	}
	if file.conversation.url != "" {
		s.conversations = newConversations(s, s.Secrets.ScrubError(file.shownURL(file.conversation.url)))
	}
	return s, nil
}

// Settings has hashes of the templates, in which a secret may have been written out.
func (s *service) Settings() map[string]string {
	digest := func(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, value))) }
	settings := map[string]string{
		"url":            s.Secrets.ScrubError(agent.PublicURL(s.launcher.target)),
		"reply":          s.file.reply,
		"request_sha256": digest(s.file.request),
		"headers_sha256": digest(s.file.headers),
		"start_sha256":   digest(s.file.start),
	}
	if s.file.event != "" {
		settings["event"] = s.file.event
	}
	if s.conversations != nil {
		settings["conversation_sha256"] = digest(s.file.conversation)
	}
	return settings
}

func (s *service) Limits() agent.Limits {
	return agent.Limits{
		OneAtATime:     s.file.shared,
		OneTurn:        !s.file.uses("conversation_id", "messages"),
		KeepsHistory:   s.file.uses("conversation_id"),
		NoSystem:       !s.file.uses("system", "messages"),
		NoInstructions: !s.file.uses("instructions", "system", "messages"),
	}
}

func (s *service) Close() error {
	s.launcher.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools != nil {
		_ = s.tools.Close() // nothing is lost with it
	}
	return s.Endpoint.Close()
}

func (s *service) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	if s.shared != nil {
		return s.shared.play(ctx, req, s.play)
	}
	return s.play(ctx, req)
}

func (s *service) play(ctx context.Context, req agent.Request) (agent.Reply, error) {
	server, err := s.serveTools()
	if err != nil {
		return agent.Reply{}, err
	}
	// The server answers one call at a time, and none after Close, so unseen needs no lock.
	unseen := s.Secrets.UnseenBy(req)
	id := cmp.Or(req.ConversationID, agent.NewConversationID())
	tools := server.Open(id, req.Tools, func(name, arguments string) string {
		name = unseen.Scrub(name)
		arguments = unseen.Scrub(cmp.Or(arguments, "{}"))
		result := req.CallTool(name, arguments)
		unseen = unseen.UnseenIn(result)
		return result
	})
	reply, err := s.ask(ctx, req, tools)
	misuse := tools.Close()
	reply.Message.Role = chat.Assistant
	reply.Message.Content = unseen.Scrub(reply.Message.Content)
	err = cmp.Or(s.explainMisuse(misuse, err), err)
	if s.conversations != nil {
		err = s.conversations.hideIDs(err)
	}
	return reply, err
}

func (s *service) ask(ctx context.Context, req agent.Request, tools *chatTools) (agent.Reply, error) {
	if err := s.launcher.ensure(ctx); err != nil {
		return agent.Reply{}, err
	}
	v := valuesOf(req, tools)
	if s.conversations != nil {
		id, err := s.conversations.idFor(ctx, v, s.launcher.timesStarted())
		if err != nil {
			return agent.Reply{}, s.launcher.withLog(err)
		}
		v["conversation_id"] = id
		if s.file.listen != "" {
			tools.ServeAs(id) // the agent may build its tools' address from the id that it knows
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
	read := s.readDocument
	if isStream(resp) {
		read = s.readStream
	}
	reply, err := read(ctx, resp.Body)
	if errors.Is(err, agent.ErrConnection) {
		err = s.launcher.withLog(err)
	}
	return reply, err
}

// serveTools listens only once a chat needs it, so a dry run takes no port.
func (s *service) serveTools() (*toolServer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools != nil {
		return s.tools, nil
	}
	server, err := listen(toolOptions{
		Address:  cmp.Or(s.file.listen, "127.0.0.1:0"),
		Shared:   s.file.shared,
		Routes:   s.file.routes,
		Late:     s.lateCall,
		Unshared: s.unsharedCall,
		Stray:    s.strayRead,
		Misnamed: s.misnamedCall,
	})
	if err != nil {
		return nil, agent.Fatalf("cannot serve the tools: %w; free the port, or change tools.listen in %s", err, s.path)
	}
	s.tools = server
	return server, nil
}

func (s *service) lateCall(tool string) {
	if s.shared != nil {
		s.shared.sawLateCall.Store(true)
	}
	s.warnLate.Do(func() {
		s.opts.Warnf("the agent called %q after it had replied; such calls are refused and not scored, "+
			"so it has to finish them first", s.Secrets.Excerpt(tool))
	})
}

func (s *service) unsharedCall() {
	s.warnUnshared.Do(func() {
		s.opts.Warnf("the agent asked for its tools with no chat's id, and got a 404; "+
			"have it use {tools_url} or {mcp_url}, or set listen and shared = true under [tools] in %s", s.path)
	})
}

func (s *service) strayRead(request string) {
	s.warnStray.Do(func() {
		s.opts.Warnf("the agent sent %s, and got a 404; if that is a tool, add it to [tools.routes] in %s",
			s.Secrets.Excerpt(request), s.path)
	})
}

func (s *service) misnamedCall(call *MisnamedCall) {
	if _, warned := s.misnamed.LoadOrStore(call.Tool, true); warned {
		return
	}
	fix := `put each {parameter} where the request has it, ` +
		`as in 'GET /search?q={query}' or 'POST /search {"q": "{query}"}'`
	if call.Mended != "" {
		fix = fmt.Sprintf("write %s = '%s'", call.Tool, s.Secrets.Excerpt(call.Mended))
	}
	list := func(names []string) string { return s.Secrets.Excerpt(`"` + strings.Join(names, `", "`) + `"`) }
	s.opts.Warnf("a request for %s gave %s, which the tool does not have, and not %s, which it requires; "+
		"if those are the same values, %s under [tools.routes] in %s, and play into a new --out",
		call.Tool, list(call.Unknown), list(call.Missing), fix, s.path)
}

// explainMisuse words the error of a turn in which the agent did not reach this case's tools.
func (s *service) explainMisuse(misuse, requestError error) error {
	if lost, ok := errors.AsType[*LostCall](misuse); ok {
		return fmt.Errorf("the agent sent %s, which may be a change that cannot be scored: %w; "+
			"see [tools.routes] in %s",
			s.Secrets.Excerpt(lost.Request), lost.Cause, s.path)
	}
	if misuse != nil && requestError == nil {
		return agent.Fatalf("%w; have it list the tools for each chat, "+
			"or set start in %s so that it is started again when they change", misuse, s.path)
	}
	return nil
}

// quietGap follows each chat at a shared address. A call in it shows that the
// agent calls tools after it has replied.
const quietGap = 50 * time.Millisecond

// A sharedAddress lets chats take turns at one tool address. A call there
// belongs to whichever chat is open, so none may open while the agent could
// still be working on the last.
type sharedAddress struct {
	launcher    *launcher
	sawLateCall atomic.Bool

	// turn guards the rest.
	turn      chan struct{}
	lastTools string
	abandoned bool
}

func newSharedAddress(l *launcher) *sharedAddress {
	return &sharedAddress{launcher: l, turn: make(chan struct{}, 1)}
}

type turnPlayer func(context.Context, agent.Request) (agent.Reply, error)

func (a *sharedAddress) play(ctx context.Context, req agent.Request, play turnPlayer) (agent.Reply, error) {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return agent.Reply{}, ctx.Err()
	}
	if a.launcher.command != "" && (a.abandoned || a.lastTools != req.Tools) {
		a.launcher.stop()
		a.abandoned = false
		a.sawLateCall.Store(false)
	}
	if a.abandoned {
		return agent.Reply{}, errAbandoned
	}
	if a.sawLateCall.Load() {
		return agent.Reply{}, errLateCall
	}
	reply, err := play(ctx, req)
	a.lastTools = req.Tools
	a.abandoned = mayStillBeWorking(err)
	if err != nil {
		return reply, err
	}
	time.Sleep(quietGap)
	if a.sawLateCall.Load() {
		return reply, errLateCall
	}
	return reply, nil
}

var (
	errAbandoned = agent.Fatalf("the agent may still be working on a chat that it never answered, " +
		"and its calls at the shared tool address would count against the next; " +
		"once it is idle, run the same command again, or set start so that it is restarted")
	errLateCall = agent.Fatalf("the agent calls tools after it has replied, " +
		"and at a shared tool address those calls could count against the next chat; have it finish them first")
)

// mayStillBeWorking reports whether a request ended without the service's own answer.
func mayStillBeWorking(err error) bool {
	if answer, ok := errors.AsType[*agent.StatusError](err); ok {
		return answer.Status == http.StatusBadGateway || answer.Status == http.StatusGatewayTimeout
	}
	return errors.Is(err, agent.ErrConnection) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, context.Canceled)
}
