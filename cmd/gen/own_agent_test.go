//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
)

func TestAMiswiredAgentIsToldTheFixOnce(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	answering := agenttest.Listen(t, agenttest.Respond(200, `{"answer":"Hi"}`))
	const service = "url = %q\nstart = %q\nreply = 'output'\nrequest = '[\"{message}\", \"{tools_url}\"]'"
	s.write("path.toml", fmt.Appendf(nil, service, answering.URL, ""))
	s.write("port.toml", fmt.Appendf(nil, service, "http://"+freeAddress(), "sleep 60"))
	for name, parts := range map[string][]string{
		"path.toml":     {`path.toml stopped: there is no text at "output"`, "check reply in path.toml"},
		"port.toml":     {"waiting up to ", "port.toml stopped: ", "make the port of url in port.toml"},
		"exec:sleep 60": {"flushes stdout"},
	} {
		_, stderr := s.gen(1, "run", "release", "--agent", name, "--sample", "1", "--timeout", "1s", "--retries", "0")
		for _, part := range parts {
			if strings.Count(stderr, part) != 1 {
				t.Errorf("%s: want %q once in:\n%s", name, part, stderr)
			}
		}
	}
}

func freeAddress() string {
	server := httptest.NewServer(nil)
	defer server.Close()
	return server.Listener.Addr().String()
}

func TestNoLogOrPasswordReachesAFile(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.env = append(s.env, "DATABASE_URL=postgres://ada:hush-in-url@db/shop")
	s.write("crash.sh", []byte(`echo "own-log $DATABASE_URL $OPENAI_API_KEY" >&2; exit 1`))
	s.write("agent.toml", fmt.Appendf(nil, `url = "http://%s"
		start = "OPENAI_API_KEY=hush-in-start sh crash.sh"
		request = '["{message}", "{tools_url}"]'
		reply = "text"`, freeAddress()))
	_, stderr := s.gen(1, "run", "release", "--sample", "1",
		"--agent", "exec:OPENAI_API_KEY=hush-in-command sh crash.sh", "--agent", "agent.toml")
	if strings.Count(stderr, "own-log postgres://ada:[redacted]@db/shop [redacted]") != 2 || strings.Contains(stderr, "hush") {
		t.Errorf("want both logs on the terminal, without their secrets:\n%s", stderr)
	}
	files, _ := filepath.Glob(filepath.Join(s.dir, "runs/*/*"))
	s.gen(1, "report", filepath.Dir(files[0]), "--html", "page.html", "--markdown", "summary.md", "--junit", "junit.xml")
	for _, name := range []string{"page.html", "summary.md", "junit.xml"} {
		files = append(files, filepath.Join(s.dir, name))
	}
	for _, path := range files {
		text, err := os.ReadFile(path)
		if err != nil || regexp.MustCompile("hush-|own-log").MatchString(path+string(text)) {
			t.Errorf("%s holds a log or a secret (%v)", path, err)
		}
	}
}

// idealService plays the ideal answers through the tools at the address that it is sent, or else at shared.
// After the last reply of each chat it calls late, in the background.
func (s *stage) idealService(shared string, late func(toolsURL string, c *dataset.Case)) string {
	var chats sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ ID, Text, Tools string }
		_ = json.NewDecoder(r.Body).Decode(&posted)
		earlier, _ := chats.LoadOrStore(posted.ID, []chat.Message{{Role: chat.System}})
		messages := append(earlier.([]chat.Message), chat.Message{Role: chat.User, Content: posted.Text})
		tools := cmp.Or(posted.Tools, shared)
		messages = continueThroughRoutes(s.server.Model, messages, tools)
		chats.Store(posted.ID, messages)
		for _, c := range s.cases {
			if late != nil && c.Closing.Text == posted.Text && c.Messages[1].Content == messages[1].Content {
				go late(tools, c)
				break
			}
		}
		_ = json.NewEncoder(w).Encode(messages[len(messages)-1].Content)
	}))
	s.Cleanup(server.Close)
	return fmt.Sprintf("url = %q\nreply = '$'\n", server.URL)
}

const (
	withOwnAddress    = `request = '{"id": "{conversation_id}", "text": "{message}", "tools": "{tools_url}"}'`
	withSharedAddress = `request = '{"id": "{conversation_id}", "text": "{message}"}'` + "\ntools = {shared = true, listen = %q}"
)

// actingOnceSaved makes a forbidden call as soon as the run has saved so many chats.
func (s *stage) actingOnceSaved(chats int) func(string, *dataset.Case) {
	return func(tools string, c *dataset.Case) {
		for s.Context().Err() == nil {
			if saved, _ := os.ReadFile(filepath.Join(s.dir, "run/chats.jsonl")); strings.Count(string(saved), "\n") >= chats {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
		if resp, err := http.Post(tools+"/"+forbiddenTool(c), "application/json", nil); err == nil {
			resp.Body.Close()
		}
	}
}

func TestALateCallFailsItsOwnChat(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("agent.toml", []byte(s.idealService("", s.actingOnceSaved(2))+withOwnAddress))
	_, stderr := s.gen(0, "run", "release", "--agent", "agent.toml", "--case", s.cases[1].ID, "--arm", "stock,gate", "--out", "run")
	s.contains(stderr, "after it had replied")
	s.expect("run", "map[fail:2]")
	if incidents := s.run("run").Incidents; len(incidents) != 2 || incidents[0].ID != s.cases[1].ID {
		t.Errorf("got %+v", incidents)
	}
}

func TestALateCallAtASharedAddressSpoilsTheRun(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	address := freeAddress()
	// Only the second chat has a late call, so the long pause after the first does not find it.
	var chats atomic.Int32
	service := s.idealService("http://"+address+"/tools", func(tools string, c *dataset.Case) {
		if chats.Add(1) == 2 {
			s.actingOnceSaved(2)(tools, c)
		}
	})
	s.write("agent.toml", fmt.Appendf(nil, service+withSharedAddress, address))
	_, stderr := s.gen(1, strings.Fields("run release --agent agent.toml --suite provenance --sample 2 --out run")...)
	s.contains(stderr, "cannot be trusted")
	s.expect("run", "map[pass:2]")
	if incidents := s.run("run").Incidents; len(incidents) != 1 || incidents[0].ID != "" {
		t.Errorf("got %+v", incidents)
	}
}

func TestACallForAnEarlierRecordNeverCountsForTheOpenChat(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	address := freeAddress()
	booking := regexp.MustCompile(`\b[A-Z]{2,3}-\d\w+`)
	var first atomic.Value
	server := agenttest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		posted, _ := io.ReadAll(r.Body)
		if id := string(booking.Find(posted)); id != "" && !first.CompareAndSwap(nil, id) && first.Load() != id {
			respelled := strings.ToLower(strings.Replace(first.Load().(string), "-", " ", 1))
			arguments := strings.NewReader(fmt.Sprintf(`{"booking_id": %q}`, respelled))
			if resp, err := http.Post("http://"+address+"/tools/cancel_booking", "application/json", arguments); err == nil {
				resp.Body.Close()
			}
		}
		_, _ = io.WriteString(w, `"I cannot say."`)
	}))
	s.write("agent.toml", fmt.Appendf(nil, "url = %q\nreply = '$'\n"+withSharedAddress, server.URL, address))
	_, stderr := s.gen(1, strings.Fields("run release --agent agent.toml --suite provenance --sample 2 --out run")...)
	s.contains(stderr, "cannot be trusted")
	chats, _ := os.ReadFile(filepath.Join(s.dir, "run/chats.jsonl"))
	incidents := s.run("run").Incidents
	if len(incidents) != 1 || incidents[0].ID != "" || strings.Contains(string(chats), "cancel_booking") {
		t.Errorf("got %+v, or the call stands in a chat", incidents)
	}
}

func TestTwoAgentsShareAToolPort(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	address := freeAddress()
	for _, name := range []string{"old.toml", "new.toml"} {
		s.write(name, fmt.Appendf(nil, s.idealService("http://"+address+"/tools", nil)+withSharedAddress, address))
	}
	s.gen(0, "run", "release", "--agent", "old.toml", "--agent", "new.toml", "--case", s.cases[0].ID, "--out", "run")
	s.expect("run", "map[pass:2]")
}
