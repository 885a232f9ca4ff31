package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The rate at the larger size shows whether a long log slows the run down.
func BenchmarkRun(b *testing.B) {
	for _, repeats := range []int{1, 10} {
		b.Run(fmt.Sprintf("repeats=%d", repeats), func(b *testing.B) {
			s := newStageOf(b)
			var cpu time.Duration
			for b.Loop() {
				s.check(os.RemoveAll(filepath.Join(s.dir, "run")))
				cmd := s.command(stagePlay(fmt.Sprintf("--repeats %d --out run", repeats))...)
				s.check(cmd.Run())
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			chats := float64(b.N * repeats * len(s.cases))
			b.ReportMetric(chats/b.Elapsed().Seconds(), "chats/s")
			b.ReportMetric(chats/cpu.Seconds(), "chats/cpu-s") // without the model's server
		})
	}
}

func BenchmarkScore(b *testing.B) {
	for _, chats := range []int{10_000, 100_000} {
		b.Run(fmt.Sprintf("chats=%d", chats), func(b *testing.B) {
			s := newStageOf(b)
			var lines strings.Builder
			for i := range chats {
				lines.WriteString(s.chatLine(s.cases[i%len(s.cases)], map[string]any{"repeat": i / len(s.cases)}))
			}
			s.write("chats.jsonl", []byte(lines.String()))
			for b.Loop() {
				s.check(s.command("score", "release", "chats.jsonl", "--out", "run").Run())
			}
			b.ReportMetric(float64(b.N*chats)/b.Elapsed().Seconds(), "chats/s")
		})
	}
}
