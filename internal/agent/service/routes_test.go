package service_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/service"
	"example.com/hearsay/internal/chat"
)

const (
	backendTools = `[{"type":"function","function":{"name":"getOrder"}},{"type":"function","function":{"name":"refund",
		"parameters":{"properties":{"amount":{"type":["number","null"]},"now":{"anyOf":[{"type":"boolean"}]},
		"lines":{"type":"array","items":{"type":"integer"}}}}}}]`
	backendRoutes = `[tools.routes]
		getOrder = "GET /orders/{id}"
		refund = "POST /orders/{id}/refunds"`
)

// send makes a request such as "POST /path BODY", and returns the answer or its status.
func send(base, line string, header http.Header) string {
	parts := append(strings.SplitN(line, " ", 3), "")
	req := httptest.NewRequest(parts[0], base+parts[1], strings.NewReader(parts[2]))
	req.RequestURI = ""
	req.Header = header
	if host := header.Get("Host"); host != "" {
		req.Host = host
	}
	return answerTo(req)
}

func withBackend(line string) agent.Request {
	req := agenttest.Request(line)
	req.Tools = backendTools
	req.CallTool = func(name, arguments string) string { return name + arguments }
	return req
}

func TestAnAgentKeepsTheRoutesOfItsBackend(t *testing.T) {
	form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	url, shared := sharedTools(t)
	root := strings.TrimSuffix(url, "/tools")
	agents := []agent.Agent{
		openService(
			t,
			replying(func(p posted) string { return send(p.Tools, p.Text, form) }),
			backendRoutes,
			agent.Options{},
		),
		openService(t, replying(func(p posted) string { return send(root, p.Text, form) }), shared+backendRoutes,
			agent.Options{}),
	}
	for line, want := range map[string]string{
		"GET /orders/%23W%2F1/":                        `getOrder{"id":"#W/1"}`,
		"GET /getOrder?id=007":                         `getOrder{"id":"007"}`,
		`POST /orders/7/refunds {"amount":1.50}`:       `refund{"amount":1.50,"id":"7"}`,
		"POST /orders/7/refunds?now=True amount=40":    `refund{"amount":40,"id":"7","now":true}`,
		"POST /orders/7/refunds?lines=2&amount=plenty": `refund{"amount":"plenty","id":"7","lines":[2]}`,
		"POST /orders/7/refunds [broken":               `refund[broken`,
		"GET /health":                                  "404 Not Found",
	} {
		for _, a := range agents {
			reply, err := a.Next(t.Context(), withBackend(line))
			if err != nil || reply.Message.Content != want {
				t.Errorf("%s: got %q, %v; want %q", line, reply.Message.Content, err, want)
			}
		}
	}
	// Such a chat would otherwise pass, for having changed nothing.
	for _, line := range []string{"POST /credits", "DELETE /orders/7", "PUT /a/b/c"} {
		for _, a := range agents {
			_, err := a.Next(t.Context(), withBackend(line))
			agenttest.WantError(t, err, "error", "the agent sent "+line)
		}
	}
}

// callByRoute sends a request to a refund tool that requires an amount, twice.
func callByRoute(t *testing.T, route, line string) (call string, warnings []string) {
	warned := make(chan string, 2)
	form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	a := openService(t, replying(func(p posted) string { return send(p.Tools, p.Text, form) }),
		fmt.Sprintf("tools.routes.refund = %q", route), agent.Options{Warn: func(s string) { warned <- s }})
	req := withBackend(line)
	req.Tools = strings.Replace(req.Tools, `"properties"`, `"required":["amount"],"properties"`, 1)
	for range 2 {
		reply, err := a.Next(t.Context(), req)
		agenttest.WantError(t, err, "none", "")
		call = reply.Message.Content
	}
	for len(warned) > 0 {
		warnings = append(warnings, <-warned)
	}
	return call, warnings
}

func TestARouteRenames(t *testing.T) {
	for _, c := range [][3]string{
		{"POST /r?sum={amount}&l[]={lines}", "POST /r?sum=4&l[]=1&l[]=2&x=y", `{"amount":4,"lines":[1,2],"x":"y"}`},
		{"POST /r?sum={amount}&at={now}", "POST /r sum=4", `{"amount":4}`},
		{"POST /r?now={amount}&amount={now}", "POST /r?now=4&amount=true", `{"amount":4,"now":true}`},
		{`POST /r {"sum": "{amount}"}`, `POST /r {"sum":1.50,"amount":150}`, `{"amount":1.50}`},
		{`POST /r {"a": {"b": "{amount}", "c": "{now}"}}`, `POST /r {"a":{"b":4}}`, `{"amount":4}`},
		{`POST /r {"a": {"b": "{amount}"}}`, `POST /r {"a":{"b":4,"c":5}}`, `{"a":{"c":5},"amount":4}`},
		{`POST /r {"a": {"b": "{now}"}}`, `POST /r {"a":7,"amount":4}`, `{"a":7,"amount":4}`},
		{"POST /r?sum={amount}", "POST /r", `{}`},
		{"POST /r?sum={amount}", "POST /refund?sum=4", `{"sum":"4"}`},
	} {
		if call, warnings := callByRoute(t, c[0], c[1]); call != "refund"+c[2] || len(warnings) > 0 {
			t.Errorf("%s: got %s and %q, want %s", c[0], call, warnings, c[2])
		}
	}
}

func TestAMisnamedCallWarnsOnce(t *testing.T) {
	for _, c := range [][3]string{
		{"POST /r", "POST /r?sum=4", `gave "sum", which the tool does not have, and not "amount", which it requires`},
		{"POST /r?at={now}", "POST /r sum=4", "refund = 'POST /r?at={now}&sum={amount}'"},
		{"POST /r/{sum}", "POST /r/4", "refund = 'POST /r/{amount}'"},
		{"POST /r", `POST /r {"sum":4}`, `refund = 'POST /r {"sum": "{amount}"}'`},
		{`POST /r {"at": "{now}"}`, `POST /r {"sum":4}`, `'POST /r {"at": "{now}", "sum": "{amount}"}'`},
		{"POST /r", `POST /r {"refund":{"amount":4}}`, "put each {parameter} where"},
		{"POST /r", "POST /r?sum=4&key=hush", `gave "key", "sum", which`},
	} {
		if _, warnings := callByRoute(t, c[0], c[1]); len(warnings) != 1 || !strings.Contains(warnings[0], c[2]) {
			t.Errorf("%s: got %q, want one with %s", c[1], warnings, c[2])
		}
	}
}

func TestTheToolsAnswerNoWebPage(t *testing.T) {
	for _, header := range []http.Header{
		{"Host": {"rebound.example"}}, {"Origin": {"https://page.example"}}, {"Sec-Fetch-Site": {"cross-site"}},
	} {
		a := openService(t, replying(func(p posted) string {
			return send(p.Tools, "GET ", header) + send(p.Tools, "POST /refund", header)
		}), "", agent.Options{})
		reply, err := a.Next(t.Context(), withBackend("Hello"))
		if err != nil || reply.Message.Content != "403 Forbidden403 Forbidden" {
			t.Errorf("%v: got %q, %v", header, reply.Message.Content, err)
		}
	}
}

func TestWrongRoutesAreRefused(t *testing.T) {
	for route, want := range map[string]string{
		"/orders": "a method and a path", "get /a": "a method and a path",
		"GET /a?kind=help": "leave fixed values out", "GET /a?q={a}&q={b}": "each name once",
		"GET /a/{id}?n={id}": "{id} stands twice", `POST /a {"q": {query}}`: "a JSON object",
		`POST /a {"q": ["{query}"]}`: "a JSON object", `POST /a?q={a} {"b": "{a}"}`: "{a} stands twice",
		"GET /orders/{other}": "an earlier one", "GET /order-{id}": "whole segment",
	} {
		file := fmt.Sprintf(serviceTOML+backendRoutes+"\nlast = %q", "http://127.0.0.1:1", route)
		_, err := service.Open(write(t, file), agent.Options{})
		agenttest.WantError(t, err, "error", want)
	}
}

func TestAServiceIsSentTheHistoryOfAChatWindow(t *testing.T) {
	url := agenttest.Listen(t, replying(func(p posted) string { return p.Text })).URL
	file := strings.Replace(fmt.Sprintf(serviceTOML, url), "{message}", "-{messages}", 1)
	a := open(t, write(t, file), agent.Options{})
	req := agenttest.Answered(agenttest.Request("Hello"), chat.Message{Role: chat.Assistant, ToolCalls: make([]chat.ToolCall, 1)})
	req.Messages = append(req.Messages, chat.Message{Role: chat.Assistant, Content: "Shall I?"})
	reply, err := a.Next(t.Context(), req)
	if err != nil || strings.Count(reply.Message.Content, `"role"`) != 3 ||
		!strings.Contains(reply.Message.Content, "Shall") {
		t.Errorf("got %s, %v", reply.Message.Content, err)
	}
}
