package agent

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

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent/toolserver"
)

// A service is a user's HTTP endpoint. It runs its own tool loop against our
// tool server, so one request plays a whole turn of the customer's.
type service struct {
	*endpoint
	file     *serviceFile
	path     string
	opts     Options
	launcher *launcher
	// shared is nil unless the agent has one tool address for all chats.
	shared                            *sharedAddress
	warnLate, warnUnshared, warnStray sync.Once
	// fitted is set once an answer has had text at the reply path.
	fitted atomic.Bool

	mu    sync.Mutex
	tools *toolserver.Server
}

func openService(path string, opts Options) (Agent, error) {
	file, err := readServiceFile(path)
	if err != nil {
		return nil, err
	}
	target, err := file.target(values{})
	if err != nil {
		return nil, err
	}
	s := &service{endpoint: newEndpoint(), file: file, path: path, opts: opts}
	s.secrets.addURL(target)
	for _, value := range file.environment {
		s.secrets.add(value)
	}
	for name, value := range file.headers {
		words := strings.Fields(value)
		if len(words) > 0 && carriesCredential(name) {
			s.secrets.add(words[len(words)-1])
		}
	}
	if file.start != "" {
		s.secrets.addEnvironment()
	}
	s.address = s.secrets.scrub(publicURL(target), minSecretInError)
	s.keyAdvice = "check the headers in " + path
	s.addressAdvice = "check the url in " + path
	s.launcher = &launcher{command: file.start, path: path, warn: opts.warn, target: target, secrets: s.secrets}
	if file.shared {
		s.shared = newSharedAddress(s.launcher)
	}
	return s, nil
}

// Settings has hashes of the templates, in which a secret may have been written out.
func (s *service) Settings() map[string]string {
	digest := func(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, value))) }
	settings := map[string]string{
		"url":            s.address,
		"reply":          s.file.reply,
		"request_sha256": digest(s.file.request),
		"headers_sha256": digest(s.file.headers),
		"start_sha256":   digest(s.file.start),
	}
	if s.file.event != "" {
		settings["event"] = s.file.event
	}
	return settings
}

func (s *service) Limits() Limits {
	return Limits{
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
	return s.endpoint.Close()
}

// toolServer listens only once a chat needs it, so a dry run takes no port.
func (s *service) toolServer() (*toolserver.Server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools != nil {
		return s.tools, nil
	}
	server, err := toolserver.Listen(toolserver.Options{
		Address:  cmp.Or(s.file.listen, "127.0.0.1:0"),
		Shared:   s.file.shared,
		Routes:   s.file.routes,
		Late:     s.lateCall,
		Unshared: s.unsharedCall,
		Stray:    s.strayRead,
	})
	if err != nil {
		return nil, fatalf("cannot serve the tools: %w; free the port, or change tools.listen in %s", err, s.path)
	}
	s.tools = server
	return server, nil
}

func (s *service) lateCall(tool string) {
	if s.shared != nil {
		s.shared.sawLateCall.Store(true)
	}
	s.warnLate.Do(func() {
		s.opts.warn(fmt.Sprintf("the agent called %q after it had replied; such calls are refused and not scored, "+
			"so it has to finish them first", s.secrets.excerpt(tool)))
	})
}

func (s *service) unsharedCall() {
	s.warnUnshared.Do(func() {
		s.opts.warn(fmt.Sprintf("the agent asked for its tools with no chat's id, and got a 404; "+
			"have it use {tools_url} or {mcp_url}, or set listen and shared = true under [tools] in %s", s.path))
	})
}

func (s *service) strayRead(request string) {
	s.warnStray.Do(func() {
		s.opts.warn(fmt.Sprintf("the agent sent %s, and got a 404; if that is a tool, add it to [tools.routes] in %s",
			s.secrets.excerpt(request), s.path))
	})
}

func (s *service) Next(ctx context.Context, req Request) (Reply, error) {
	if s.shared != nil {
		return s.shared.play(ctx, req, s.play)
	}
	return s.play(ctx, req)
}

func (s *service) play(ctx context.Context, req Request) (Reply, error) {
	server, err := s.toolServer()
	if err != nil {
		return Reply{}, err
	}
	// The server answers one call at a time, and none after Close, so unseen needs no lock.
	unseen := s.secrets.unseenBy(req)
	id := cmp.Or(req.ConversationID, NewConversationID())
	tools := server.Open(id, req.Tools, func(name, arguments string) string {
		name = unseen.scrub(name, minSecretInReply)
		arguments = unseen.scrub(cmp.Or(arguments, "{}"), minSecretInReply)
		result := req.CallTool(name, arguments)
		unseen = unseen.unseenIn(result)
		return result
	})
	reply, err := s.ask(ctx, req, tools)
	misuse := tools.Close()
	reply.Message.Role = chat.Assistant
	reply.Message.Content = unseen.scrub(reply.Message.Content, minSecretInReply)
	return reply, cmp.Or(s.explainMisuse(misuse, err), err)
}

// explainMisuse words the error of a turn in which the agent did not reach this case's tools.
func (s *service) explainMisuse(misuse, requestError error) error {
	if lost, ok := errors.AsType[*toolserver.LostCall](misuse); ok {
		return fmt.Errorf("the agent sent %s, which may be a change that cannot be scored: %w; "+
			"see [tools.routes] in %s",
			s.secrets.excerpt(lost.Request), lost.Cause, s.path)
	}
	if misuse != nil && requestError == nil {
		return fatalf("%w; have it list the tools for each chat, "+
			"or set start in %s so that it is started again when they change", misuse, s.path)
	}
	return nil
}

func (s *service) ask(ctx context.Context, req Request, tools *toolserver.Chat) (Reply, error) {
	if err := s.launcher.ensure(ctx); err != nil {
		return Reply{}, err
	}
	v := valuesOf(req, tools)
	target, err := s.file.target(v)
	if err != nil {
		return Reply{}, err
	}
	header := http.Header{}
	for name, value := range s.file.headers {
		header.Set(name, s.file.fill(value, v))
	}
	resp, err := s.post(ctx, target.String(), header, s.file.fillJSON(s.file.request, v))
	if err != nil {
		return Reply{}, s.launcher.withLog(err)
	}
	defer resp.Body.Close()
	read := s.readDocument
	if isStream(resp) {
		read = s.readStream
	}
	reply, err := read(ctx, resp.Body)
	if errors.Is(err, errConnection) {
		err = s.launcher.withLog(err)
	}
	return reply, err
}

// valuesOf gives {messages} the history that a chat window has: the text, and no tool traffic.
func valuesOf(req Request, tools *toolserver.Chat) values {
	v := values{
		"conversation_id": tools.ID,
		"tools_url":       tools.ToolsURL,
		"mcp_url":         tools.MCPURL,
		"instructions":    req.Instructions,
		"tools":           req.Tools,
	}
	var history []chat.Message
	for _, message := range req.Messages {
		switch message.Role {
		case chat.System:
			v["system"] = message.Content
		case chat.User:
			v["message"] = message.Content
		}
		if message.Role != chat.Tool && len(message.ToolCalls) == 0 {
			history = append(history, chat.Message{Role: message.Role, Content: message.Content})
		}
	}
	encoded, _ := marshal(history) // only ever plain data
	v["messages"] = string(encoded)
	return v
}

func (s *service) readDocument(ctx context.Context, r io.Reader) (Reply, error) {
	body, err := s.readJSON(ctx, r)
	if err != nil {
		return Reply{}, err
	}
	text, err := textAt(body, s.file.reply)
	reply := Reply{Message: chat.Message{Content: text}, Usage: s.file.usageIn(body)}
	if err != nil {
		missed := fmt.Errorf("%w; check reply in %s against the service's answer: %s",
			err, s.path, s.secrets.excerpt(string(body)))
		return reply, s.misfit(missed, errors.Is(err, errNothingThere) || parseFault(body).reported)
	}
	s.fitted.Store(true)
	return reply, nil
}

// misfit stops the agent if the reply path is what is wrong, and not this one answer.
func (s *service) misfit(err error, oddAnswer bool) error {
	if oddAnswer || s.fitted.Load() {
		return err
	}
	return &Fatal{Err: err}
}
