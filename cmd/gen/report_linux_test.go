package main

import (
	"syscall"
	"testing"
	"time"
)

// Every chat has a case of its own, which is the worst for both time and memory.
func BenchmarkReport(b *testing.B) {
	s := newStageOf(b, "--variants", "10")
	s.gen(0, "run", "release", "--agent", "baseline:credulous", "--out", "run")
	for _, flags := range [][]string{{"--json"}, {"--html", "report.html"}} {
		b.Run(flags[0], func(b *testing.B) {
			var peakKiB float64
			var cpu time.Duration
			for b.Loop() {
				cmd := s.command(append([]string{"report", "run"}, flags...)...)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
				peakKiB = max(peakKiB, float64(usage.Maxrss))
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			chats := float64(b.N * len(s.cases))
			b.ReportMetric(chats/b.Elapsed().Seconds(), "chats/s")
			b.ReportMetric(chats/cpu.Seconds(), "chats/cpu-s")
			b.ReportMetric(peakKiB/1024, "peak-MiB")
		})
	}
}
