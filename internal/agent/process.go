package agent

import (
	"cmp"
	"io"
	"os"
	"sync"
	"time"
)

const (
	// ExitGrace is the time that a command has to end once its input is closed.
	ExitGrace = 2 * time.Second
	keptLog   = 16 << 10
	// pipeGrace bounds the wait for a daemon that left the group and still holds a pipe.
	pipeGrace = time.Second
)

// A Process is a running command, with everything that it has started. None of that
// outlives it, or this program, even one that is killed outright.
type Process struct {
	// Stdin is the command's input. Closing it asks the command to end.
	Stdin io.WriteCloser
	// Exited is closed once the command has ended and all of its output is written. State then says how it ended.
	Exited chan struct{}
	State  *os.ProcessState
	// Log is the end of what the command has written to stderr.
	Log tail

	kill func()
}

// StartProcess runs command in the system's shell, in dir. Its output goes to stdout
// or, if that is nil, to the log.
func StartProcess(command, dir string, stdout io.Writer) (*Process, error) {
	p := &Process{Exited: make(chan struct{})}
	cmd := shell(command)
	cmd.Dir = dir
	cmd.WaitDelay = pipeGrace
	cmd.Stderr = &p.Log
	cmd.Stdout = cmp.Or(stdout, cmd.Stderr)
	// Python would otherwise hold a reply in its buffer, and on Windows use a legacy encoding.
	cmd.Env = append([]string{"PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"}, cmd.Environ()...)
	var err error
	if p.Stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	kill, err := startContained(cmd)
	if err != nil {
		return nil, err
	}
	p.kill = sync.OnceFunc(kill)
	go func() {
		_ = cmd.Wait() // the state says how it ended
		p.kill()
		p.State = cmd.ProcessState
		close(p.Exited)
	}()
	return p, nil
}

// Stop closes the command's input, gives it grace to end, and kills what is left.
func (p *Process) Stop(grace time.Duration) {
	p.Stdin.Close()
	select {
	case <-p.Exited:
	case <-time.After(grace):
		p.kill()
		<-p.Exited
	}
}

type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-keptLog):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
