package service_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
)

// TestMain doubles as a service that lists its tools once, as it starts.
func TestMain(m *testing.M) {
	if address := os.Getenv("TEST_SERVICE"); address != "" {
		listed := fetch("GET", os.Getenv("TEST_SERVICE_TOOLS"), "")
		panic(http.ListenAndServe(address, replying(func(p posted) string {
			if p.Text == "crash" {
				panic("the reason for the crash")
			}
			return fmt.Sprint(os.Getpid(), " ", listed)
		})))
	}
	m.Run()
}

func sharedTools(t *testing.T) (url, toml string) {
	address := freeAddress(t)
	return "http://" + address + "/tools", fmt.Sprintf("[tools]\nlisten = %q\nshared = true\n", address)
}

func withOtherTools(text string) agent.Request {
	req := withTools(text)
	req.Tools = strings.ReplaceAll(agenttest.Tools, "order", "booking")
	return req
}

func TestChatsTakeTurnsAtASharedAddress(t *testing.T) {
	url, toml := sharedTools(t)
	handler := replying(func(posted) string { return callOverMCP(strings.TrimSuffix(url, "tools")+"mcp", "x") })
	a := openService(t, handler, toml, agent.Options{})
	var chats sync.WaitGroup
	for i := range 4 {
		chats.Go(func() {
			reply, err := a.Next(t.Context(), withTools(fmt.Sprint(i)))
			if err != nil || reply.Message.Content != fmt.Sprint(i, ` x{"a":1}`) {
				t.Errorf("chat %d got %q, %v", i, reply.Message.Content, err)
			}
		})
	}
	chats.Wait()

}

func TestACallBetweenChatsAtASharedAddressCountsForNeither(t *testing.T) {
	url, toml := sharedTools(t)
	refund := func(posted) string { return fetch("POST", url+"/refund", `{"order":"fw-204817"}`) }
	a := openService(t, replying(refund), toml, agent.Options{})
	late := make(chan agent.LateCall, 2)
	req := withTools("Refund FW-204817")
	req.Late = func(call agent.LateCall) { late <- call }
	if reply, err := a.Next(t.Context(), req); err != nil || !strings.Contains(reply.Message.Content, "refund{") {
		t.Errorf("got %q, %v", reply.Message.Content, err)
	}
	if got := refund(posted{}); !strings.Contains(got, "404") || len(late) != 1 || (<-late).Unplaced == "" {
		t.Errorf("got %q; want the call refused, and reported as unplaced", got)
	}
}

func TestStaleToolListStopsTheAgent(t *testing.T) {
	url, toml := sharedTools(t)
	list := sync.OnceValue(func() string { return fetch("GET", url, "") })
	a := openService(t, replying(func(posted) string { return list() }), toml, agent.Options{})
	for range 2 {
		_, err := a.Next(t.Context(), withTools("same"))
		agenttest.WantError(t, err, "none", "")
	}
	_, err := a.Next(t.Context(), withOtherTools("other"))
	agenttest.WantError(t, err, "fatal", "list of tools that is not this case's")
}

func TestNoChatFollowsAnAbandonedOne(t *testing.T) {
	_, toml := sharedTools(t)
	ctx, cancel := context.WithCancel(t.Context())
	handler := replying(func(posted) string { cancel(); <-t.Context().Done(); return "" })
	a := openService(t, handler, toml, agent.Options{})
	_, err := a.Next(ctx, withTools("first"))
	agenttest.WantError(t, err, "error", "canceled")
	_, err = a.Next(t.Context(), withTools("second"))
	agenttest.WantError(t, err, "fatal", "may still be working")
}

func TestServiceIsStartedAgainWhenTheToolsChange(t *testing.T) {
	url, toml := sharedTools(t)
	address := freeAddress(t)
	t.Setenv("TEST_SERVICE", address)
	t.Setenv("TEST_SERVICE_TOOLS", url)
	file := fmt.Sprintf(serviceTOML+"start = '\"%s\"'\n%s", "http://"+address, os.Args[0], toml)
	a := open(t, write(t, file), agent.Options{})
	started := map[string]bool{}
	for _, req := range []agent.Request{withTools("a"), withTools("b"), withOtherTools("c")} {
		reply, err := a.Next(t.Context(), req)
		pid, listed, _ := strings.Cut(reply.Message.Content, " ")
		started[pid] = true
		if err != nil || listed != req.Tools {
			t.Errorf("the service listed %s, %v; want %s", listed, err, req.Tools)
		}
	}
	if len(started) != 2 {
		t.Errorf("the service was started %d times, want 2", len(started))
	}
	_, err := a.Next(t.Context(), withOtherTools("crash"))
	agenttest.WantError(t, err, "transient", "its output:")
}

// Two versions of a service have the same url, and the one that started first would answer for both.
func TestAServiceThatIsStartedTakesItsTurn(t *testing.T) {
	for keys, want := range map[string]bool{"": false, "start = 'echo'": true} {
		if got := openService(t, http.NotFoundHandler(), keys, agent.Options{}).(agent.Limited).Limits().FixedPort; got != want {
			t.Errorf("%q: got %v", keys, got)
		}
	}
}

func TestStartThatFails(t *testing.T) {
	file := fmt.Sprintf(serviceTOML+"start = 'echo no such module'", "http://"+freeAddress(t))
	a := open(t, write(t, file), agent.Options{})
	_, err := a.Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "fatal", "no such module")

	a = openService(t, http.NotFoundHandler(), "start = 'echo'", agent.Options{})
	_, err = a.Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "fatal", "already listens")
}

func TestStartThatNeverListens(t *testing.T) {
	opts := agent.Options{Timeout: 300 * time.Millisecond}
	a := open(t, write(t, fmt.Sprintf(serviceTOML+"start = 'sleep 60'", "http://"+freeAddress(t))), opts)
	ctx, cancel := context.WithTimeout(t.Context(), opts.Timeout)
	defer cancel()
	for range 2 {
		_, err := a.Next(ctx, agenttest.Request("Hello"))
		agenttest.WantError(t, err, "fatal", "00ms; make the port of url")
	}
}
