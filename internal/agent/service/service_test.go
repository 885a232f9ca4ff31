package service_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/service"
)

const serviceTOML = `url = "%s"
request = '{"text": "{message}", "id": "{conversation_id}", "tools": "{tools_url}", "mcp": "{mcp_url}"}'
reply = "text"
`

type posted struct{ Text, ID, Tools, MCP string }

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "agent.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func replying(answer func(posted) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var p posted
		_ = json.NewDecoder(r.Body).Decode(&p)
		_ = json.NewEncoder(w).Encode(map[string]string{"text": answer(p)})
	}
}

func openService(t *testing.T, handler http.Handler, more string, opts agent.Options) agent.Agent {
	return open(t, write(t, fmt.Sprintf(serviceTOML, agenttest.Listen(t, handler).URL)+more), opts)
}

// withTools has each call answered with the chat's own words and the call.
func withTools(text string) agent.Request {
	req := agenttest.Request(text)
	req.CallTool = func(name, arguments string) string { return text + " " + name + arguments }
	return req
}

// fetch returns the body, or the status if that is not 200.
func fetch(method, url, body string) string {
	req, _ := http.NewRequest(method, url, strings.NewReader(body))
	return answerTo(req)
}

func answerTo(req *http.Request) string {
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return resp.Status
	}
	text, _ := io.ReadAll(resp.Body)
	return string(text)
}

func callOverMCP(url, name string) string {
	ctx := context.Background()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(ctx, &mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		return err.Error()
	}
	defer session.Close()
	if listed, err := session.ListTools(ctx, nil); err != nil || listed.Tools[0].Name != "get_order" {
		return fmt.Sprint(listed, err)
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: map[string]int{"a": 1}})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestChatsAtOnceSeeOnlyTheirOwnTools(t *testing.T) {
	const chats = 8
	var arrived, done sync.WaitGroup
	arrived.Add(chats)
	fixed := freeAddress(t)
	a := openService(t, replying(func(p posted) string {
		arrived.Done()
		arrived.Wait()
		return strings.Join([]string{
			fetch("GET", p.Tools, ""),
			fetch("POST", p.Tools+"/get_order", "broken"),
			callOverMCP(p.MCP, "unknown"),
			fetch("POST", "http://"+fixed+"/chats/"+p.ID+"/tools/get_order", ""),
			fetch("POST", "http://"+fixed+"/tools/get_order", ""),
		}, "|")
	}), fmt.Sprintf("tools.listen = %q", fixed), agent.Options{})
	for i := range chats {
		done.Go(func() {
			reply, err := a.Next(t.Context(), withTools(fmt.Sprint(i)))
			want := fmt.Sprintf(
				`%s|%[2]d get_orderbroken|%[2]d unknown{"a":1}|%[2]d get_order{}|404 Not Found`,
				agenttest.Tools,
				i,
			)
			if err != nil || reply.Message.Content != want {
				t.Errorf("got %q, %v; want %q", reply.Message.Content, err, want)
			}
		})
	}
	done.Wait()
}

func TestLateCallIsRefusedAndToldToItsOwnChat(t *testing.T) {
	late := make(chan agent.LateCall, 1)
	a := openService(t, replying(func(p posted) string { return p.Tools }), "", agent.Options{})
	req := agenttest.Request("Hello")
	req.Late = func(call agent.LateCall) { late <- call }
	reply, err := a.Next(t.Context(), req)
	_, nextErr := a.Next(t.Context(), agenttest.Request("Another customer"))
	got := fetch("POST", reply.Message.Content+"/refund", `{"a":1}`)
	if err != nil || nextErr != nil || got != "404 Not Found" || len(late) != 1 ||
		<-late != (agent.LateCall{Name: "refund", Arguments: `{"a":1}`}) {
		t.Errorf("got %q, %v, %v", got, err, nextErr)
	}
}

func TestALateCallOverMCPIsRefused(t *testing.T) {
	a := openService(t, replying(func(p posted) string { return p.MCP }), "", agent.Options{})
	reply, err := a.Next(t.Context(), withTools("Hello"))
	if got := callOverMCP(reply.Message.Content, "refund"); err != nil || !strings.Contains(got, "no chat is open") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestArgumentLimit(t *testing.T) {
	a := openService(t, replying(func(p posted) string {
		arguments := strings.Repeat(" ", service.MaxRequest)
		atLimit := fetch("POST", p.Tools+"/a", arguments)
		pastLimit := fetch("POST", p.Tools+"/a", arguments+" ")
		return strings.TrimSpace(atLimit) + "|" + pastLimit
	}), "", agent.Options{})
	reply, err := a.Next(t.Context(), withTools("ok"))
	agenttest.WantError(t, err, "error", "limit of 256 KiB")
	if !strings.HasPrefix(reply.Message.Content, "ok a|413") {
		t.Errorf("got %q, %v", reply.Message.Content, err)
	}
}

func TestTextStaysTextAndSecretsStaySecret(t *testing.T) {
	const text = `", "admin": true, "x": "\ {mcp_url} ${TOKEN} $1` + "\n£"
	t.Setenv("TOKEN", `to"ken-12345`)
	var got struct {
		Text    string
		Admin   bool
		History []struct{ Content string }
		Big     json.Number
	}
	server := agenttest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(&got)
		_ = json.NewEncoder(w).Encode(r.Header.Get("Authorization"))
	}))
	a := open(t, write(t, `url = "`+server.URL+`"
request = '{"text": "Say: {message}", "history": "{messages}", "big": 12345678901234567890, "query": "{ reply }"}'
reply = "$"
[headers]
Authorization = "Bearer ${TOKEN}"
X-Tools = "{tools_url}"`), agent.Options{})
	reply, err := a.Next(t.Context(), agenttest.Request(text))
	if err != nil || got.Text != "Say: "+text || got.Admin || got.History[1].Content != text ||
		got.Big != "12345678901234567890" {
		t.Errorf("the service got %+v, %v", got, err)
	}
	if reply.Message.Content != "Bearer [redacted]" || strings.Contains(fmt.Sprint(a.Settings()), "12345") {
		t.Errorf("reply %q, settings %v", reply.Message.Content, a.Settings())
	}
}

func TestReplyPaths(t *testing.T) {
	const body = `{"out":[{"text":"a"},{"image":1},{"text":"b"}],"none":null}`
	url := agenttest.Listen(t, agenttest.Respond(200, body)).URL
	for path, want := range map[string]string{
		"out.0.text": "a", "$.out[-1].text": "b", "out.*.text": "a\nb",
		"out": "", "none": "", "out.3.text": "", "Out": "",
	} {
		file := strings.Replace(fmt.Sprintf(serviceTOML, url), `reply = "text"`, fmt.Sprintf("reply = %q", path), 1)
		a := open(t, write(t, file), agent.Options{})
		reply, err := a.Next(t.Context(), agenttest.Request("Hello"))
		if path == "none" {
			agenttest.WantError(t, err, "error", body)
		} else if want == "" {
			agenttest.WantError(t, err, "fatal", body)
		} else if reply.Message.Content != want {
			t.Errorf("%s: got %q, %v", path, reply.Message.Content, err)
		}
	}
}

func TestOneOddAnswerDoesNotStopTheAgent(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var p posted
		_ = json.NewDecoder(r.Body).Decode(&p)
		_, _ = io.WriteString(w, p.Text)
	})
	a := openService(t, echo, "", agent.Options{})
	for _, c := range [][2]string{
		{`{"text":null}`, "error"}, {`{"error":"busy"}`, "error"}, {`{"text":"Hi"}`, "none"},
		{`{"other":"Hi"}`, "error"},
	} {
		_, err := a.Next(t.Context(), agenttest.Request(c[0]))
		agenttest.WantError(t, err, c[1], "")
	}
}

func TestAddressWithoutAnIDWarnsOnce(t *testing.T) {
	for _, path := range []string{"/tools", "/tools/get_order", "/mcp"} {
		warnings, fixed := make(chan string, 2), freeAddress(t)
		a := openService(t, replying(func(posted) string {
			return fetch("GET", "http://"+fixed+path, "") + fetch("POST", "http://"+fixed+path, "{}")
		}), fmt.Sprintf("tools.listen = %q", fixed), agent.Options{Warn: func(s string) { warnings <- s }})
		reply, err := a.Next(t.Context(), withTools("Hello"))
		if err != nil || strings.Count(reply.Message.Content, "404") != 2 || len(warnings) != 1 ||
			!strings.Contains(<-warnings, "shared = true") {
			t.Errorf("%s: got %q, %v, and not one warning that names the setting", path, reply.Message.Content, err)
		}
	}
}

func TestServiceFileProblems(t *testing.T) {
	sound := fmt.Sprintf(serviceTOML, "http://127.0.0.1:8080")
	for _, c := range [][3]string{
		{
			"{message}", "{mesage}",
			`agent.toml:2:22: {mesage} is not a placeholder that can stand here; did you mean "message"?`,
		},
		{"{message}", "{{message}}", "double braces"},
		{`"{message}"`, "{message}", "request is not JSON"},
		{"{message}", "hello", "never sends the customer's words"},
		{"_url}", "_url", "never told where its tools are"},
		{"8080", "8080/{message}", "not a placeholder that can stand here"},
		{"8080", "8080/${NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE is not set"},
		{"http://", "ftp://me:hunter2@", "ftp://me:*******@"},
		{"reply =", "replies =", "reply"},
		{"reply =", "tools.listen = '0.0.0.0:8765'\nreply =", "loopback"},
		{"reply =", "tools.shared = true\nreply =", "listen"},
		{"reply =", "headers.X = \"a\\nb\"\nreply =", "line break"},
	} {
		_, err := service.Open(write(t, strings.ReplaceAll(sound, c[0], c[1])), agent.Options{})
		agenttest.WantError(t, err, "error", c[2])
	}
}

func open(t *testing.T, name string, opts agent.Options) agent.Agent {
	t.Helper()
	a, err := service.Open(name, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}
