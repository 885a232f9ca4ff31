package toolserver

import (
	"net/http"
	"net/url"
	"strings"
)

// CheckRoutes returns an error if the routes cannot be told apart.
func CheckRoutes(routes []Route) (err error) {
	// ServeMux has no other way to refuse a pattern.
	defer func() {
		if recover() != nil {
			err = errRouteClash
		}
	}()
	new(Server).backend(routes)
	return nil
}

// A backend answers the requests for one chat's tools, by the path that follows the chat's address.
type backend struct {
	routes *http.ServeMux
	// byName takes the requests that fit no route.
	byName *http.ServeMux
}

func (s *Server) backend(routes []Route) backend {
	b := backend{routes: http.NewServeMux(), byName: http.NewServeMux()}
	for _, route := range routes {
		pattern := route.method + " " + strings.TrimSuffix(route.path, "/")
		b.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serveCall(w, r, route) })
	}
	b.byName.HandleFunc("/{name}", func(w http.ResponseWriter, r *http.Request) {
		// Beside routes, "POST /refunds" is more likely a route that was forgotten than an unknown tool.
		name := r.PathValue("name")
		isCall := r.Method == http.MethodPost && len(routes) == 0
		if isCall || s.hasTool(chatOf(r), name) {
			s.serveCall(w, r, Route{tool: name})
		} else {
			s.serveStray(w, r)
		}
	})
	b.byName.HandleFunc("/", s.serveStray)
	return b
}

// chatHeader carries the chat's id from our address to the backend's. What a client puts there is replaced.
const chatHeader = "Hearsay-Chat"

func chatOf(r *http.Request) string { return r.Header.Get(chatHeader) }

// mount serves the backend at and below a prefix, which is "" for the root.
func (b backend) mount(mux *http.ServeMux, prefix string) {
	handler := b.below(strings.Count(prefix, "/"))
	mux.Handle(prefix+"/", handler)
	if prefix != "" {
		mux.Handle(prefix, handler)
	}
}

// below routes a request by what follows the first segments of its path.
func (b backend) below(segments int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rest := strings.Split(strings.Trim(r.URL.EscapedPath(), "/"), "/")[segments:]
		inner := r.Clone(r.Context())
		inner.Header.Set(chatHeader, r.PathValue(chatID))
		inner.URL.RawPath = "/" + strings.Join(rest, "/")
		inner.URL.Path, _ = url.PathUnescape(inner.URL.RawPath) // it came from EscapedPath
		if _, pattern := b.routes.Handler(inner); pattern != "" {
			b.routes.ServeHTTP(w, inner)
		} else {
			b.byName.ServeHTTP(w, inner)
		}
	})
}
