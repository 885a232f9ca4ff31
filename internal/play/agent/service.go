package agent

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

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/agent/toolserver"
)

// A service is a user's JSON endpoint. It runs its own tool loop against our
// tool server, so one request plays a whole chat.
type service struct {
	*endpoint
	file     *serviceFile
	path     string
	opts     Options
	launcher *launcher
	// shared is nil unless the agent has one tool address for all chats.
	shared                 *sharedAddress
	warnLate, warnUnshared sync.Once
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
		if words := strings.Fields(value); len(words) > 0 && (looksSecret(name) || containsAny(name, "auth", "cookie")) {
			s.secrets.add(words[len(words)-1])
		}
	}
	if file.start != "" {
		s.secrets.addEnvironment()
	}
	s.address = s.secrets.scrub(publicURL(target), minSecretInError)
	s.keyAdvice, s.addressAdvice = "check the headers in "+path, "check the url in "+path
	s.launcher = &launcher{command: file.start, path: path, warn: opts.warn, target: target, secrets: s.secrets}
	if file.shared {
		s.shared = newSharedAddress(s.launcher)
	}
	return s, nil
}

// Settings has hashes of the templates, in which a secret may have been written out.
func (s *service) Settings() map[string]string {
	digest := func(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, value))) }
	return map[string]string{
		"url": s.address, "reply": s.file.reply,
		"request_sha256": digest(s.file.request), "headers_sha256": digest(s.file.headers), "start_sha256": digest(s.file.start),
	}
}

func (s *service) Limits() Limits {
	return Limits{OneAtATime: s.file.shared, NoInstructions: !s.file.uses("instructions", "system", "messages")}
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
func (s *service) toolServer() (server *toolserver.Server, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools == nil {
		s.tools, err = toolserver.Listen(toolserver.Options{
			Address: cmp.Or(s.file.listen, "127.0.0.1:0"), Shared: s.file.shared, Late: s.lateCall, Unshared: s.unsharedCall,
		})
	}
	if err != nil {
		return nil, &Fatal{fmt.Errorf("cannot serve the tools: %w; free the port, or change tools.listen in %s", err, s.path)}
	}
	return s.tools, nil
}

func (s *service) lateCall(tool string) {
	if s.shared != nil {
		s.shared.sawLateCall.Store(true)
	}
	s.warnLate.Do(func() {
		s.opts.warn(fmt.Sprintf("the agent called %q after its chat had ended; such calls are refused and not scored, so it has to finish them before it replies", s.secrets.excerpt(tool)))
	})
}

func (s *service) unsharedCall() {
	s.warnUnshared.Do(func() {
		s.opts.warn(fmt.Sprintf("the agent asked for /tools or /mcp with no chat's id, and got a 404; have it use {tools_url} or {mcp_url}, or set listen and shared = true under [tools] in %s", s.path))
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
	var mu sync.Mutex
	unseen := s.secrets.unseenBy(req)
	tools := server.Open(req.Tools, func(name, arguments string) string {
		mu.Lock()
		defer mu.Unlock()
		result := req.CallTool(unseen.scrub(name, minSecretInReply), unseen.scrub(cmp.Or(arguments, "{}"), minSecretInReply))
		unseen = unseen.unseenIn(result)
		return result
	})
	text, err := s.ask(ctx, req, tools)
	if stale := tools.Close(); stale != nil && err == nil {
		err = &Fatal{fmt.Errorf("%w; have it list the tools for each chat, or set start in %s so that it is started again when they change", stale, s.path)}
	}
	if err != nil {
		return Reply{}, err
	}
	mu.Lock()
	defer mu.Unlock()
	return Reply{Message: chat.Message{Role: chat.Assistant, Content: unseen.scrub(text, minSecretInReply)}}, nil
}

func (s *service) ask(ctx context.Context, req Request, tools *toolserver.Chat) (string, error) {
	if err := s.launcher.ensure(ctx); err != nil {
		return "", err
	}
	messages, err := marshal(req.Messages)
	if err != nil {
		return "", err
	}
	v := values{
		"conversation_id": tools.ID, "tools_url": tools.ToolsURL, "mcp_url": tools.MCPURL,
		"instructions": req.Instructions, "messages": string(messages), "tools": req.Tools,
	}
	for _, message := range req.Messages {
		switch message.Role {
		case chat.System:
			v["system"] = message.Content
		case chat.User:
			v["message"] = message.Content
		}
	}
	target, err := s.file.target(v)
	if err != nil {
		return "", err
	}
	header := http.Header{}
	for name, value := range s.file.headers {
		header.Set(name, s.file.fill(value, v))
	}
	body, err := s.post(ctx, target.String(), header, s.file.fillJSON(s.file.request, v))
	if err != nil {
		return "", s.launcher.withLog(err)
	}
	return s.replyIn(body)
}

// replyIn stops the agent if the path is what is wrong, and not this one answer.
func (s *service) replyIn(body []byte) (string, error) {
	text, err := textAt(body, s.file.reply)
	if err == nil {
		s.fitted.Store(true)
		return text, nil
	}
	err = fmt.Errorf("%w; check reply in %s against the service's answer: %s", err, s.path, s.secrets.excerpt(string(body)))
	if s.fitted.Load() || errors.Is(err, errNothingThere) || parseFault(body).reported {
		return "", err
	}
	return "", &Fatal{err}
}
