package agent

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/hearsay/internal/agent/toolserver"
)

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
		Misnamed: s.misnamedCall,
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

func (s *service) misnamedCall(call *toolserver.MisnamedCall) {
	if _, warned := s.misnamed.LoadOrStore(call.Tool, true); warned {
		return
	}
	fix := `put each {parameter} where the request has it, ` +
		`as in 'GET /search?q={query}' or 'POST /search {"q": "{query}"}'`
	if call.Mended != "" {
		fix = fmt.Sprintf("write %s = '%s'", call.Tool, s.secrets.excerpt(call.Mended))
	}
	list := func(names []string) string { return s.secrets.excerpt(`"` + strings.Join(names, `", "`) + `"`) }
	s.opts.warn(fmt.Sprintf("a request for %s gave %s, which the tool does not have, and not %s, which it requires; "+
		"if those are the same values, %s under [tools.routes] in %s, and play into a new --out",
		call.Tool, list(call.Unknown), list(call.Missing), fix, s.path))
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
