package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/hearsay/internal/agent/toolserver"
	"example.com/hearsay/internal/chat"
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
	shared *sharedAddress
	// conversations is nil unless the service issues its own ids.
	conversations *conversations

	warnLate, warnUnshared, warnStray sync.Once
	// misnamed holds the tools whose routes have had a warning.
	misnamed sync.Map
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
	target, err := file.fillURL(file.url, values{})
	if err != nil {
		return nil, err
	}
	s := &service{endpoint: newEndpoint(), file: file, path: path, opts: opts}
	s.secrets = file.secrets()
	s.address = s.secrets.scrub(file.shownURL(file.url), minSecretInError)
	s.keyAdvice = "check the headers in " + path
	s.addressAdvice = "check the url in " + path
	if file.conversation.url == "" && strings.Contains(s.address, idPlaceholder) {
		s.addressAdvice += ", and add a [conversation] table if the service issues its own ids"
	}
	s.launcher = &launcher{command: file.start, path: path, warn: opts.warn, target: target, secrets: s.secrets}
	if file.shared {
		s.shared = newSharedAddress(s.launcher)
	}
	if file.conversation.url != "" {
		s.conversations = newConversations(s, s.secrets.scrub(file.shownURL(file.conversation.url), minSecretInError))
	}
	return s, nil
}

// Settings has hashes of the templates, in which a secret may have been written out.
func (s *service) Settings() map[string]string {
	digest := func(value any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, value))) }
	settings := map[string]string{
		"url":            s.secrets.scrub(publicURL(s.launcher.target), minSecretInError),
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
	err = cmp.Or(s.explainMisuse(misuse, err), err)
	if s.conversations != nil {
		err = s.conversations.hideIDs(err)
	}
	return reply, err
}

func (s *service) ask(ctx context.Context, req Request, tools *toolserver.Chat) (Reply, error) {
	if err := s.launcher.ensure(ctx); err != nil {
		return Reply{}, err
	}
	v := valuesOf(req, tools)
	if s.conversations != nil {
		id, err := s.conversations.idFor(ctx, v, s.launcher.timesStarted())
		if err != nil {
			return Reply{}, s.launcher.withLog(err)
		}
		v["conversation_id"] = id
		if s.file.listen != "" {
			tools.ServeAs(id) // the agent may build its tools' address from the id that it knows
		}
	}
	target, err := s.file.fillURL(s.file.url, v)
	if err != nil {
		return Reply{}, err
	}
	resp, err := s.post(ctx, target.String(), s.file.header(v), s.file.fillJSON(s.file.request, v))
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
