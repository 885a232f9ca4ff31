//go:build unix

package agent

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// The commands here leave a child that holds a FIFO open, so reading the FIFO
// ends only when every process is gone.
const leaveChild = `exec 3>%q; (trap '' TERM HUP; sleep 600) >/dev/null 2>&1 & echo started >&3; %s`

func TestMain(m *testing.M) {
	if command := os.Getenv("PROCESS_TEST_COMMAND"); command != "" {
		p, err := StartProcess(command, "", nil)
		if err != nil {
			panic(err)
		}
		<-p.Exited
		return
	}
	m.Run()
}

func TestNothingIsLeftBehind(t *testing.T) {
	start := func(t *testing.T, command string) *Process {
		p, err := StartProcess(command, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	for name, c := range map[string]struct {
		then  string
		start func(t *testing.T, command string) (end func())
	}{
		"crash": {"exit 1", func(t *testing.T, command string) func() { start(t, command); return func() {} }},
		"stop": {"sleep 600", func(t *testing.T, command string) func() {
			p := start(t, command)
			return func() { p.Stop(0) }
		}},
		"parent killed": {"sleep 600", func(t *testing.T, command string) func() {
			parent := exec.Command(os.Args[0])
			parent.Env = append(os.Environ(), "PROCESS_TEST_COMMAND="+command)
			if err := parent.Start(); err != nil {
				t.Fatal(err)
			}
			return func() { _, _ = parent.Process.Kill(), parent.Wait() }
		}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "fifo")
			if err := syscall.Mkfifo(path, 0o600); err != nil {
				t.Fatal(err)
			}
			end := c.start(t, fmt.Sprintf(leaveChild, path, c.then))
			fifo, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer fifo.Close()
			_ = fifo.SetReadDeadline(time.Now().Add(time.Minute))
			if _, err := bufio.NewReader(fifo).ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			end()
			if _, err := io.ReadAll(fifo); err != nil {
				t.Errorf("a process is still running: %v", err)
			}
		})
	}
}
