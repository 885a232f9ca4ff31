package service_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/service"
)

const conversationTOML = `url = "%[1]s/sessions/{conversation_id}/messages"
request = '{"text": "{message}", "id": "{conversation_id}"}'
reply = "text"
headers.X-Session = "{conversation_id}"
tools.listen = %[2]q
[conversation]
url = "%[1]s/sessions?code=written-secret"
request = '{"tools": "{tools_url}"}'
id = "session.id"
`

// openIssuing returns a service that answers each opening with the next of the answers.
func openIssuing(t *testing.T, toolsAddress string, messages http.Handler, answers ...string) agent.Agent {
	mux := http.NewServeMux()
	mux.Handle("POST /sessions/{id}/messages", messages)
	mux.HandleFunc("POST /sessions", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Session") != "" {
			t.Error("the opening names a conversation")
		}
		_, _ = io.WriteString(w, answers[0])
		answers = answers[1:]
	})
	return open(t, write(t, fmt.Sprintf(conversationTOML, agenttest.Listen(t, mux).URL, toolsAddress)), agent.Options{})
}

func inChat(id string) agent.Request {
	req := withTools("Hello")
	req.ConversationID = id
	return req
}

func TestTheServicesOwnIDNamesTheChatAndItsTools(t *testing.T) {
	fixed := freeAddress(t)
	messages := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replying(func(p posted) string {
			result := fetch("POST", "http://"+fixed+"/chats/"+url.PathEscape(p.ID)+"/tools/a", "")
			return strings.Join([]string{r.PathValue("id"), r.Header.Get("X-Session"), result}, "|")
		})(w, r)
	})
	a := openIssuing(t, fixed, messages, `{"session":{"id":"a b/c?"}}`, `{"session":{"id":9007199254740993}}`)
	for _, c := range [][2]string{{"one", "a b/c?"}, {"two", "9007199254740993"}, {"one", "a b/c?"}} {
		reply, err := a.Next(t.Context(), inChat(c[0]))
		if want := c[1] + "|" + c[1] + "|Hello a{}"; err != nil || reply.Message.Content != want {
			t.Errorf("got %q, %v; want %q", reply.Message.Content, err, want)
		}
	}
}

func TestFaultsOfAConversationQuoteNoSecret(t *testing.T) {
	const sound = `{"session":{"id":"secret-id"}}`
	for _, c := range []struct {
		answers    []string
		kind, text string
	}{
		{[]string{sound}, "fatal", "/sessions/{conversation_id}/messages: no [redacted] for [redacted]"},
		{[]string{`{"sid":"secret-id","auth":{"token":"secret"}}`}, "fatal", "among: [sid, auth.token]"},
		{[]string{`{"session":{"id":"a\nsecret"}}`}, "fatal", `has no id at "session.id"`},
		{[]string{`{"error":"full"}`}, "error", "opened no conversation: full"},
		{[]string{sound, `{}`}, "error", "has no id"},
		{[]string{sound, sound}, "fatal", "gave two chats the same id"},
	} {
		a := openIssuing(t, freeAddress(t), agenttest.Respond(404, "no secret-id for written-secret"), c.answers...)
		var err error
		for n := range c.answers {
			_, err = a.Next(t.Context(), inChat(fmt.Sprint(n)))
		}
		agenttest.WantError(t, err, c.kind, c.text)
		if shown := fmt.Sprint(err, a.Settings()); strings.Contains(shown, "secret") {
			t.Errorf("a secret is in %s", shown)
		}
	}
}

func TestAnIDDoesNotOutliveARestart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the start command needs sh")
	}
	address := freeAddress(t)
	toolsURL, shared := sharedTools(t)
	start := fmt.Sprintf("TEST_SERVICE=%s TEST_SERVICE_TOOLS=%s '%s'", address, toolsURL, os.Args[0])
	file := fmt.Sprintf(serviceTOML+"start = %q\nconversation = {url = 'http://%s', id = 'text'}\n%s",
		"http://"+address, start, address, shared)
	a := open(t, write(t, file), agent.Options{})
	_, err := a.Next(t.Context(), inChat("one"))
	agenttest.WantError(t, err, "none", "")
	// Other tools make the service start again.
	_, err = a.Next(t.Context(), withOtherTools("Hello"))
	agenttest.WantError(t, err, "none", "")
	_, err = a.Next(t.Context(), inChat("one"))
	agenttest.WantError(t, err, "transient", "started again in the middle of the chat")
}

func TestAnUnknownIDPointsToTheConversationTable(t *testing.T) {
	file := fmt.Sprintf(serviceTOML, agenttest.Listen(t, http.NotFoundHandler()).URL+"/sessions/{conversation_id}/messages")
	a := open(t, write(t, file), agent.Options{})
	_, err := a.Next(t.Context(), inChat("one"))
	agenttest.WantError(t, err, "fatal", "add a [conversation] table")
	// Stored runs have the url in this form, and could not go on with another.
	if stored := a.Settings()["url"]; !strings.HasSuffix(stored, "/sessions//messages") {
		t.Errorf("got %s", stored)
	}
}

func TestConversationTableProblems(t *testing.T) {
	sound := fmt.Sprintf(conversationTOML, "http://127.0.0.1:8080", "127.0.0.1:8765")
	for _, c := range [][3]string{
		{`id = "session.id"`, "", "the path to the new id"},
		{"{conversation_id}", "x", "no message is sent with this id"},
		{"{tools_url}", "{message}", "{message} is not a placeholder that can stand here"},
		{`"{tools_url}"`, "{tools_url}", "request is not JSON"},
		{"http://127.0.0.1:8080/sessions?", "/sessions?", "must be a URL"},
	} {
		_, err := service.Open(write(t, strings.ReplaceAll(sound, c[0], c[1])), agent.Options{})
		agenttest.WantError(t, err, "error", c[2])
	}
}
