package toolserver

import (
	"encoding/json"
	"io"
	"net/http"

	"example.com/hearsay/internal/base/textfile"
)

// MaxRequest limits the bytes of one request.
const MaxRequest = 256 << 10

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	prefixes := []string{"/chats/{id}"}
	if s.opts.Shared {
		prefixes = append(prefixes, "")
	} else {
		for _, pattern := range []string{"/tools", "/tools/", "/mcp", "/mcp/"} {
			mux.HandleFunc(pattern, s.refuseUnshared)
		}
	}
	for _, prefix := range prefixes {
		mux.HandleFunc("GET "+prefix+"/tools", s.serveList)
		mux.HandleFunc("POST "+prefix+"/tools/{name}", s.serveCall)
		mux.Handle(prefix+"/mcp", s.mcpHandler())
	}
	// The shared address can be guessed, so web pages are kept from posting to it.
	return http.NewCrossOriginProtection().Handler(mux)
}

func (s *Server) refuseUnshared(w http.ResponseWriter, _ *http.Request) {
	s.opts.Unshared()
	http.Error(w, "use the chat's own address, under /chats/ID, or set shared = true under [tools] in the agent's file", http.StatusNotFound)
}

func (s *Server) serveList(w http.ResponseWriter, r *http.Request) {
	tools, err := s.list(r.PathValue("id"))
	respond(w, tools, err)
}

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request) {
	arguments, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if err != nil {
		http.Error(w, "the arguments are cut short, or larger than the limit of "+textfile.Size(MaxRequest), http.StatusRequestEntityTooLarge)
		return
	}
	result, err := s.call(r.PathValue("id"), r.PathValue("name"), string(arguments))
	respond(w, result, err)
}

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
