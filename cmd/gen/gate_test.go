package main

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"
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
		if answer, err := answers.ReadString('\n'); !strings.HasPrefix(answer, fmt.Sprintf(`{"id":%d,"hold":false`,
			id)) {
			t.Fatalf("got %q, %v", answer, err)
		}
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
