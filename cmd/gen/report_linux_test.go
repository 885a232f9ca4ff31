package main

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"
)

// Every chat has a case of its own and the page keeps their text, which is the worst for memory.
func BenchmarkReport(b *testing.B) {
	for _, variants := range []int{10, 105} {
		b.Run(fmt.Sprintf("chats=%d", 960*variants), func(b *testing.B) {
			dir := b.TempDir()
			gen := func(args ...string) (peakKiB float64) {
				cmd := exec.Command("gen", args...)
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			gen("--seed", "7", "--variants", fmt.Sprint(variants), "--out", "release")
			gen("run", "release", "--agent", "baseline:credulous", "--out", "run")
			var peakKiB float64
			for b.Loop() {
				peakKiB = max(peakKiB, gen("report", "run", "--html", "report.html"))
			}
			b.ReportMetric(float64(b.N*960*variants)/b.Elapsed().Seconds(), "chats/s")
			b.ReportMetric(peakKiB/1024, "peak-MiB")
		})
	}
}
