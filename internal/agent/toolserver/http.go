package toolserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// MaxRequest limits the bytes of one request.
const MaxRequest = 256 << 10

// chatID names the chat in a pattern. It is unlike any name that a user's route would give a parameter.
const chatID = "hearsayChatID"

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	backend := s.backend(s.opts.Routes)
	ownPrefix := "/chats/{" + chatID + "}"
	mux.Handle(ownPrefix+"/mcp", s.mcpHandler())
	mux.HandleFunc("GET "+ownPrefix+"/tools", s.serveList)
	backend.mount(mux, ownPrefix+"/tools")
	if s.opts.Shared {
		mux.Handle("/mcp", s.mcpHandler())
		mux.HandleFunc("GET /tools", s.serveList)
		backend.mount(mux, "/tools")
		backend.mount(mux, "")
	} else {
		mux.HandleFunc("/", s.refuseUnshared)
	}
	return refuseWebPages(mux)
}

// refuseWebPages keeps a page in the user's browser from the shared address, which can be guessed.
func refuseWebPages(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The protection lets every GET pass, and here a GET can be a call.
		asPost := *r
		asPost.Method = http.MethodPost
		// A page whose own name resolves to loopback gives that name as the host.
		host := (&url.URL{Host: r.Host}).Hostname()
		address, _ := netip.ParseAddr(host)
		switch {
		case !address.IsLoopback() && !strings.EqualFold(host, "localhost"):
			http.Error(w, "the Host header must be localhost or a loopback address", http.StatusForbidden)
		case protection.Check(&asPost) != nil:
			http.Error(w, "the tools do not answer a web page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) refuseUnshared(w http.ResponseWriter, r *http.Request) {
	if !isDiscovery(r) {
		s.opts.Unshared()
	}
	http.Error(w, "use the chat's own address, under /chats/ID, or set shared = true under [tools] in the agent's file",
		http.StatusNotFound)
}

// isDiscovery knows an MCP client's look for a login, which is no call.
func isDiscovery(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/.well-known/") }

func (s *Server) serveList(w http.ResponseWriter, r *http.Request) {
	tools, err := s.list(r.PathValue(chatID))
	respond(w, tools, err)
}

// serveCall takes a route without a path for a call that names its tool.
func (s *Server) serveCall(w http.ResponseWriter, r *http.Request, route Route) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if err != nil {
		s.lose(chatOf(r), &LostCall{Request: describe(r), Cause: errArgumentsTooLarge})
		http.Error(w, errArgumentsTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	result, err := s.call(chatOf(r), route.tool, func(tools string) string {
		schema := schemaOf(tools, route.tool)
		arguments := route.arguments(r, body, schema.Properties)
		if call := route.misnamed(arguments, body, schema); call != nil && route.path != "" {
			s.opts.Misnamed(call)
		}
		return arguments
	})
	respond(w, result, err)
}

// serveStray refuses a request that is no known call. One that could have changed
// something spoils the chat, which would otherwise pass for having done nothing.
func (s *Server) serveStray(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		if !isDiscovery(r) {
			s.opts.Stray(describe(r))
		}
	default:
		s.lose(chatOf(r), &LostCall{Request: describe(r), Cause: errNoRoute})
	}
	http.Error(w, errNoRoute.Error(), http.StatusNotFound)
}

func describe(r *http.Request) string { return fmt.Sprintf("%s %s", r.Method, r.URL.Path) }

func respond(w http.ResponseWriter, body string, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	kind := "text/plain; charset=utf-8"
	if json.Valid([]byte(body)) {
		kind = "application/json"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, body) // the agent may have hung up
}
