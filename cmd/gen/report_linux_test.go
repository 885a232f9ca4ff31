package main

import (
	"syscall"
	"testing"
)

// Every chat has a case of its own, which is the worst for both time and memory.
func BenchmarkReport(b *testing.B) {
	s := newStageOf(b, "--variants", "10")
	s.gen(0, "run", "release", "--agent", "baseline:credulous", "--out", "run")
	for _, flags := range [][]string{{"--json"}, {"--html", "report.html"}} {
		b.Run(flags[0], func(b *testing.B) {
			var peakKiB int64
			for b.Loop() {
				cmd := s.command(append([]string{"report", "run"}, flags...)...)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				peakKiB = max(peakKiB, int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
			}
			b.ReportMetric(float64(b.N*len(s.cases))/b.Elapsed().Seconds(), "chats/s")
			b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
		})
	}
}
