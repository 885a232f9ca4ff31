//go:build unix

package program_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/program"
)

// shellAgent answers with its process id and the customer's words, after running step.
func shellAgent(step, members string) string {
	return `exec:while read -r line; do
		id=${line#*'"id":"'}; id=${id%%'"'*}; words=${line##*'"content":"'}; words=${words%%'"'*}
		reply="{` + members + `\"content\":\"$$ $words\"}"
		` + step + `
	done`
}

const repeatID = `\"id\":\"$id\",`

func TestProgramIsReusedOnlyIfItRepeatsTheID(t *testing.T) {
	for _, c := range []struct {
		name      string
		processes int
	}{
		{shellAgent(`echo "$reply"`, repeatID), 1},
		{shellAgent(`echo "$reply"; exit`, repeatID), 3},
		{shellAgent(`echo "$reply"`, ""), 3},
		{shellAgent(`printf '\357\273\277%s\r\n\r\n' "$reply"`, repeatID), 1},
		{shellAgent(`printf %s "$reply"; exit`, ""), 3},
	} {
		a, seen := open(t, c.name, agent.Options{}), map[string]bool{}
		for range 3 {
			reply, err := a.Next(t.Context(), agenttest.Request("hello"))
			pid, words, _ := strings.Cut(reply.Message.Content, " ")
			if err != nil || words != "hello" {
				t.Fatalf("%s: got %+v, %v", c.name, reply, err)
			}
			seen[pid] = true
		}
		if len(seen) != c.processes {
			t.Errorf("%s: %d processes, want %d", c.name, len(seen), c.processes)
		}
	}
}

func TestProgramFaults(t *testing.T) {
	t.Setenv("MY_API_KEY", "not-for-the-log")
	for _, c := range []struct{ name, class, part string }{
		{
			`exec:echo "Traceback: $MY_API_KEY" >&2; exit 3`, "error",
			"(exit status 3); its output:\nTraceback: [redacted]",
		},
		{`exec:no-such-program-anywhere`, "fatal", "not found"},
		{shellAgent(`echo Loading; echo "$reply"`, repeatID), "error", "to stderr; its output:\nLoading"},
		{shellAgent(`echo '{"level":"info"}'; echo "$reply"`, ""), "error", "stray output"},
		{shellAgent(`echo "$reply"; sleep 0.1; echo "$reply"`, ""), "error", "stray output"},
		{`exec:echo '{"error":"model is down"}'`, "error", "model is down"},
		{`exec:echo '{"content":5}'`, "error", "not an assistant message"},
		{`exec:printf '{"content":"\243"}'`, "error", "not UTF-8"},
		{`exec:yes | tr -d '\n'`, "error", "limit of 4 MiB"},
		{fmt.Sprintf(`exec:printf '{"content":"%%%ds"}\r\n' .`, agent.MaxReply-14), "none", ""},
		{fmt.Sprintf(`exec:printf '{"content":"%%%ds"}\n' .`, agent.MaxReply-13), "error", "limit of 4 MiB"},
	} {
		_, err := open(t, c.name, agent.Options{}).Next(t.Context(), agenttest.Request("hello"))
		agenttest.WantError(t, err, c.class, c.part)
	}
}

func TestProgramThatNeverReads(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := open(t, "exec:sleep 600", agent.Options{}).Next(ctx, agenttest.Request(strings.Repeat("x", 1<<20)))
	agenttest.WantError(t, err, "error", "gave no reply")
}

func TestOnlyAProgramThatNeverAnsweredGetsTheHint(t *testing.T) {
	for first, want := range map[string]int{"hang": 1, "hello": 0} {
		warnings := make(chan string, 2)
		name := shellAgent(`[ "$words" = hang ] || echo "$reply"`, repeatID)
		a := open(t, name, agent.Options{Timeout: 400 * time.Millisecond, Warn: func(s string) { warnings <- s }})
		for _, words := range []string{first, "hang", "hello"} {
			limit, class := time.Minute, "none"
			if words == "hang" {
				limit, class = 400*time.Millisecond, "error"
			}
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			_, err := a.Next(ctx, agenttest.Request(words))
			cancel()
			agenttest.WantError(t, err, class, "")
		}
		if len(warnings) != want {
			t.Errorf("starting with %s: %d warnings, want %d", first, len(warnings), want)
		}
	}
}

func TestExtraRepliesNeverReachAnotherChat(t *testing.T) {
	for _, members := range []string{repeatID, ""} {
		name := shellAgent(`echo "$reply"; case $words in *3) sleep 0.05; echo "$reply";; esac`, members)
		a := open(t, name, agent.Options{})
		var chats sync.WaitGroup
		for worker := range 4 {
			chats.Go(func() {
				answered := 0
				for i := range 8 {
					words := fmt.Sprintf("chat-%d-%d", worker, i)
					if reply, err := a.Next(t.Context(), agenttest.Request(words)); err == nil {
						answered++
						if !strings.HasSuffix(reply.Message.Content, words) {
							t.Errorf("%s got %q", words, reply.Message.Content)
						}
					}
				}
				if answered < 4 {
					t.Errorf("only %d chats of 8 were answered", answered)
				}
			})
		}
		chats.Wait()
	}
}

func open(t *testing.T, name string, opts agent.Options) agent.Agent {
	t.Helper()
	a, err := program.Open(strings.TrimPrefix(name, "exec:"), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}

func TestRedactionErasesNothingOfTheCase(t *testing.T) {
	t.Setenv("TENANT_KEY", "larkspur")
	t.Setenv("API_KEY", "true-secret")
	a := open(t, `exec:echo '{"content":"larkspur.example true-secret"}'`, agent.Options{})
	reply, err := a.Next(t.Context(), agenttest.Request("Is Larkspur open?"))
	if err != nil || reply.Message.Content != "larkspur.example [redacted]" {
		t.Errorf("got %+v, %v", reply, err)
	}
}
