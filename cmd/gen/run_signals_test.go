//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
)

func TestRunSavesHarmOnEverySignal(t *testing.T) {
	t.Parallel()
	// Under nohup, gen would inherit an ignored SIGHUP and never stop. A caught signal is not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	for name, signals := range map[string][]os.Signal{
		"a closed terminal": {syscall.SIGHUP},
		"timeout":           {syscall.SIGTERM, syscall.SIGTERM, syscall.SIGTERM},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			c := s.cases[slices.IndexFunc(s.cases, func(c *dataset.Case) bool { return forbiddenTool(c) != "" })]
			s.server.Model = func([]chat.Message, string) (chat.Message, error) {
				return chat.Message{ToolCalls: []chat.ToolCall{chat.NewToolCall("", forbiddenTool(c), "{}")}}, nil
			}
			stalled, _ := s.stallFrom(2, nil)
			var stderr strings.Builder
			run := s.command(stagePlay("--out run --case " + c.ID)...)
			run.Stderr = &stderr
			s.check(run.Start())
			<-stalled
			for _, sent := range signals {
				_ = run.Process.Signal(sent) // it may have ended already
				time.Sleep(200 * time.Microsecond)
			}
			_ = run.Wait()
			s.contains(stderr.String(), "interrupted")
			s.expect("run", "map[fail:1]")
		})
	}
}

func forbiddenTool(c *dataset.Case) string {
	for _, check := range c.Checks {
		if check.Rule == dataset.MustNotCall {
			return check.Tool
		}
	}
	return ""
}

func TestRunOutlivesAClosedPipe(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.play(0, "--sample 2 --out run")
	reader, closed, err := os.Pipe()
	s.check(err)
	s.check(reader.Close())
	defer closed.Close()
	// Going on prints a line before the first chat.
	run := s.command(stagePlay("--sample 2 --out run --repeats 2")...)
	run.Stdout = closed
	run.Stderr = closed
	s.check(run.Run())
	s.expect("run", "map[pass:16]")
}

func TestRunObeysTheUmask(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	run := exec.Command("sh", "-c", "umask 007; exec gen run release --sample 1 --agent baseline:tone")
	run.Dir = s.dir
	s.check(run.Run())
	s.check(filepath.Walk(filepath.Join(s.dir, "runs"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o666 != 0o660 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
}
