// Package toolserver serves the scripted tools of chats on loopback, as plain
// HTTP and over MCP, to an agent that runs its own tool loop.
//
//	GET  /chats/ID/tools       the definitions, in OpenAI's format
//	POST /chats/ID/tools/NAME  a call, with the arguments as its body
//	     /chats/ID/mcp         MCP, over streamable HTTP
//
// A shared server also answers without /chats/ID, for the one chat that is open.
package toolserver

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

// errStaleTools means that the agent played a chat with the tools of another.
var errStaleTools = errors.New("the agent kept a list of tools that is not this case's")

var errNoChat = errors.New("no chat is open at this address")

// Options configure a [Server].
type Options struct {
	// Address is the host:port to listen on.
	Address string
	// Shared adds the addresses without an id. Only one chat may then be open at a time.
	Shared bool
	// Late is told of each call that was refused because its chat had ended.
	Late func(tool string)
	// Unshared is told of each request without an id, unless Shared is set.
	Unshared func()
}

// A Server serves the tools of the chats that are open.
type Server struct {
	opts Options
	url  string
	http *http.Server

	mu sync.Mutex
	// chats is by id, with nil for one that has ended. "" is the shared address.
	chats map[string]*Chat
	// listed is what the shared address last listed, or nil if it never has.
	listed *string
}

// Listen starts a server.
func Listen(opts Options) (*Server, error) {
	listener, err := net.Listen("tcp", opts.Address)
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts, url: "http://" + listener.Addr().String(), chats: map[string]*Chat{}}
	s.http = &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // until Close
	return s, nil
}

// Close stops the server.
func (s *Server) Close() error { return s.http.Close() }

// A Chat is the tools of one chat, until it is closed.
type Chat struct {
	// ID is a random UUID. Knowing it is what gives access to the tools.
	ID               string
	ToolsURL, MCPURL string

	server *Server
	tools  string
	answer func(name, arguments string) string
	stale  bool
}

// Open serves tools, a JSON array of definitions in OpenAI's format, and has
// answer answer every call, of unknown tools too.
func (s *Server) Open(tools string, answer func(name, arguments string) string) *Chat {
	id := newUUID()
	base := s.url + "/chats/" + id
	c := &Chat{ID: id, ToolsURL: base + "/tools", MCPURL: base + "/mcp", server: s, tools: tools, answer: answer}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chats[id] = c
	if s.opts.Shared {
		s.chats[""] = c
	}
	return c
}

// Close ends the chat, so that no more calls are answered. It fails if the agent kept the tools of another chat.
func (c *Chat) Close() error {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chats[c.ID] = nil
	if s.chats[""] == c {
		s.chats[""] = nil
	}
	if c.stale || s.listedOtherThan(c) {
		return errStaleTools
	}
	return nil
}

func (s *Server) listedOtherThan(c *Chat) bool { return s.listed != nil && *s.listed != c.tools }

func (s *Server) list(id string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chats[id]
	switch {
	case id == "" && c == nil:
		// An agent that connects between chats has to be able to start.
		s.listed = new("[]")
		return "[]", nil
	case c == nil:
		return "", errNoChat
	case id == "":
		s.listed = &c.tools
	}
	return c.tools, nil
}

// call holds the lock while it answers, so that Close never overtakes a call.
func (s *Server) call(id, name, arguments string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, known := s.chats[id]
	if c == nil {
		if known {
			s.opts.Late(name)
		}
		return "", errNoChat
	}
	c.stale = c.stale || s.listedOtherThan(c)
	return c.answer(name, arguments), nil
}

// newUUID returns a version 4 UUID, the form of id that most services accept.
func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
