package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"

	"github.com/samber/lo"
)

// Most of a small command's time goes on starting: compiling patterns, reading tables, and touching new memory.
// So these tests hand their commands to resident processes, which run one after another as main does.
// CI starts a process for each, as do all tests of signals, pipes and stdin, and the manual's.

// A genCall is a command line, with what a process would inherit.
type genCall struct {
	Dir       string
	Env, Args []string
}

type outcome struct {
	Stdout, Stderr []byte
	Status         int
}

type resident struct {
	calls    *json.Encoder
	outcomes *json.Decoder
}

// idleResidents has room for more than will ever run at once. Each ends with its input, when the tests do.
var idleResidents = make(chan resident, 1024)

func (in genCall) run() (out outcome, err error) {
	if os.Getenv("CI") != "" {
		return in.runAfresh()
	}
	var r resident
	select {
	case r = <-idleResidents:
	default:
		cmd := exec.Command("gen-resident")
		cmd.Stderr = os.Stderr // for a panic
		r = resident{json.NewEncoder(lo.Must(cmd.StdinPipe())), json.NewDecoder(lo.Must(cmd.StdoutPipe()))}
		if err := cmd.Start(); err != nil {
			return out, err
		}
	}
	if err := errors.Join(r.calls.Encode(in), r.outcomes.Decode(&out)); err != nil {
		return out, fmt.Errorf("gen %q crashed: %w", in.Args, err)
	}
	idleResidents <- r
	return out, nil
}

func (in genCall) runAfresh() (outcome, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("gen", in.Args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = in.Dir, in.Env, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{}, err
	}
	return outcome{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Status: cmd.ProcessState.ExitCode()}, nil
}

// reside is the command "gen-resident".
func reside() {
	calls, outcomes := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdin = lo.Must(os.Open(os.DevNull))
	home := lo.Must(os.Getwd())
	debug.SetGCPercent(300)
	for {
		var in genCall
		if calls.Decode(&in) != nil {
			return
		}
		lo.Must0(os.Chdir(lo.CoalesceOrEmpty(in.Dir, home)))
		os.Clearenv()
		for _, entry := range in.Env {
			name, value, _ := strings.Cut(entry, "=")
			_ = os.Setenv(name, value) // Windows has entries without a name
		}
		_ = os.Setenv("GOGC", "300") // or a build would hold all that is resident to its own limit
		os.Args = append([]string{"gen"}, in.Args...)
		stdout, stderr := capture(&os.Stdout), capture(&os.Stderr)
		status := execute(context.Background())
		lo.Must0(os.Chdir(home))
		lo.Must0(outcomes.Encode(outcome{Stdout: stdout(), Stderr: stderr(), Status: status}))
	}
}

// capture puts a pipe in the file's place, and returns a function that closes it and returns what was written.
func capture(file **os.File) func() []byte {
	reader, writer := lo.Must2(os.Pipe())
	*file = writer
	written := lo.Async(func() []byte {
		defer reader.Close()
		return lo.Must(io.ReadAll(reader))
	})
	return func() []byte {
		writer.Close()
		return <-written
	}
}
