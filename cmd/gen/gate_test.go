package main

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/hearsay/gate"
)

func TestGateAnswersEachLineBeforeTheNext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gen", "gate")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewReader(out)
	for id := range 3 {
		fmt.Fprintf(in, `{"id":%d,"messages":[{"role":"user","content":"Hi"}],"draft":"Hello"}`+"\n", id)
		if answer, err := answers.ReadString('\n'); !strings.HasPrefix(answer, fmt.Sprintf(`{"id":%d,"hold":false`, id)) {
			t.Fatalf("got %q, %v", answer, err)
		}
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func FuzzGateLine(f *testing.F) {
	f.Add(`{"id":1,"messages":[{"role":"tool","content":"{\"notes\":\"(415) 555-0142\"}"}],"draft":"415-555-0142"}`)
	f.Add(`{"messages":[{"role":"user","content":[{"type":"tool_result","content":"a@b.example"}]},{"role":"ai","content":["A@b.example"]}]}`)
	f.Add(`{"messages":[{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]}],"draft":[]}`)
	f.Fuzz(func(t *testing.T, line string) {
		var answer gateAnswer
		if err := answer.check(gate.Policy{}, []byte(line)); err == nil && answer.Hold != (len(answer.Findings) > 0) {
			t.Errorf("inconsistent answer %+v", answer)
		}
	})
}
