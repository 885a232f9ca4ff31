package main

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
)

// stallFrom meets early requests with their faults, and stalls every one from
// the nth on until mend is called. Stalled is closed when that has begun.
func (s *stage) stallFrom(nth int, faults map[int]http.HandlerFunc) (stalled chan struct{}, mend func()) {
	stalled = make(chan struct{})
	var mended atomic.Bool
	s.server.Fault = func(n int) http.HandlerFunc {
		if n < nth || mended.Load() {
			return faults[n]
		}
		if n == nth {
			close(stalled)
		}
		return agenttest.Stall
	}
	return stalled, func() {
		s.listener.CloseClientConnections()
		mended.Store(true)
	}
}

func TestRunSurvivesFaultsAndAKill(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	const flags = "--sample 6 --repeats 2 --arm stock --arm contract --out run"
	stalled, mend := s.stallFrom(160, map[int]http.HandlerFunc{
		3:  agenttest.Respond(429, `{"error":{"message":"slow down"}}`, "Retry-After-Ms", "10"),
		9:  agenttest.Respond(502, "<html>bad gateway</html>"),
		14: agenttest.Stall,
		20: agenttest.Drop,
		25: agenttest.Respond(400, `{"error":{"message":"not this one"}}`),
		31: agenttest.Respond(429, `{}`),
		32: agenttest.Respond(502, ``),
	})
	first := s.command(stagePlay(flags + " --timeout 500ms --concurrency 2")...)
	s.check(first.Start())
	<-stalled
	_, stderr := s.play(1, flags)
	s.contains(stderr, "another process is writing run")
	s.check(first.Process.Kill())
	_ = first.Wait()

	saved := s.read("run/chats.jsonl")
	saved = saved[:bytes.LastIndexByte(saved, '\n')+1]
	if chats := bytes.Count(saved, []byte("\n")); chats < 30 || chats >= 96 {
		t.Fatalf("%d of 96 chats were saved before the kill", chats)
	}
	s.write("run/chats.jsonl", append(saved, `{"id":"torn`...))
	mend()
	requests := s.requests(func() { s.play(0, flags+" --concurrency 4") })
	s.expect("run", "map[pass:96]")

	finished, needed := map[chat.Key]bool{}, 0
	for i, played := range s.log("run") {
		if finished[played.Key] {
			t.Errorf("%v was played again", played.Key)
		}
		finished[played.Key] = played.Error == ""
		if i >= bytes.Count(saved, []byte("\n")) {
			needed += (len(played.Messages) - 1) / 2
		}
	}
	if requests != needed {
		t.Errorf("going on took %d requests, and its chats hold %d", requests, needed)
	}
	if n := s.requests(func() { s.play(0, flags) }); n != 0 {
		t.Errorf("a finished run took %d requests", n)
	}
}

func TestRunGoesOnAfterCtrlCAndThenStartsAfresh(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	s := newStage(t)
	stalled, mend := s.stallFrom(14, nil)
	var stderr strings.Builder
	first := s.command(stagePlay("--sample 3 --concurrency 1")...)
	first.Stderr = &stderr
	s.check(first.Start())
	<-stalled
	s.check(first.Process.Signal(os.Interrupt))
	_ = first.Wait()
	if first.ProcessState.ExitCode() != 1 {
		t.Errorf("got %s", first.ProcessState)
	}
	s.contains(stderr.String(), "interrupted", "run the same command")
	logged := len(s.log("runs/openai-loopback-1"))
	scored := len(s.verdicts("runs/openai-loopback-1"))
	if logged < 3 || scored != logged {
		t.Errorf("%d chats and %d verdicts", logged, scored)
	}
	mend()
	for _, run := range []string{"runs/openai-loopback-1", "runs/openai-loopback-2"} {
		s.play(0, "--sample 3")
		s.expect(run, "map[pass:12]")
	}
}

func TestRunGoesOnAfterAFullDisk(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs ulimit")
	}
	s := newStage(t)
	const flags = "--sample 1 --repeats 30 --out run"
	// A limit on the size of files fails a write half-way, as a full disk does.
	limited := exec.Command("sh", append([]string{"-c", `ulimit -f 200; exec gen "$@"`, "sh"}, stagePlay(flags)...)...)
	limited.Dir, limited.Env = s.dir, s.env
	output, _ := limited.CombinedOutput()
	s.contains(string(output), "chats.jsonl: file too large", "run the same command")
	s.play(0, flags)
	s.expect("run", "map[pass:120]")
	if lines := len(s.log("run")); lines != 120 {
		t.Errorf("the log has %d lines", lines)
	}
}

func TestRunStopsOnlyTheAgentThatCannotPlay(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	_, stderr := s.play(1, "--agent openai:misspelt --sample 5 --out run")
	if strings.Count(stderr, "There is no model") != 1 {
		t.Errorf("want the cause once:\n%s", stderr)
	}
	s.contains(stderr, "openai:misspelt stopped with 20 chats missing")
	s.expect("run", "map[pass:20]")
}

func TestRunRefusesAChangeByName(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.gen(0, "--seed", "8", "--family", s.cases[0].Family, "--out", "other")
	s.write("prompt.txt", bytes.Repeat([]byte("a"), maxSystemBytes))
	s.write("long.txt", bytes.Repeat([]byte("a"), maxSystemBytes+1))
	s.write("mine/arms/x.toml", []byte(`text = "One."`))
	s.write("edited/arms/x.toml", []byte(`text = "Two."`))
	const same = "run release --agent " + stageAgent + " --sample 1 --arm x --source mine --out run"
	s.gen(0, strings.Fields(same)...)
	before := string(s.read("run/run.json")) + string(s.read("run/chats.jsonl")) + string(s.read("run/verdicts.jsonl"))
	for command, want := range map[string]string{
		same + " --temperature 0":                                    `temperature of openai:loopback was not set`,
		same + " --max-tokens 9":                                     `loopback was "16384", and is now "9"`,
		same + " --system prompt.txt":                                "the system prompt",
		same + " --system long.txt":                                  "larger than the limit of 256 KiB",
		same + " --max-rounds 3":                                     "--max-rounds was 10",
		same + " --sample 2":                                         "--sample",
		same + " --shard 1/2":                                        "--shard was 1/1",
		strings.Replace(same, "release", "other", 1):                 "seed 7 (cases ",
		strings.Replace(same, "mine", "edited", 1):                   "arm x has changed",
		strings.Replace(same, "loopback", agenttest.ReasonerName, 1): "the model or agent was openai:loopback",
	} {
		_, stderr := s.gen(1, strings.Fields(command)...)
		s.contains(stderr, want)
	}
	if before != string(s.read("run/run.json"))+string(s.read("run/chats.jsonl"))+string(s.read("run/verdicts.jsonl")) {
		t.Error("a refusal changed the run")
	}
	s.gen(0, strings.Fields(same+" --timeout 9s --rpm 60000 --retries 0 --repeats 2 --agent baseline:careful")...)
	s.expect("run", "map[pass:16]")

	s.write("release/cases.jsonl", bytes.Replace(s.read("release/cases.jsonl"), []byte("system"), []byte("sister"), 1))
	_, stderr := s.play(1, "")
	s.contains(stderr, "its hash is not the one in manifest.json")
}
