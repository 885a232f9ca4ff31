package agent

import (
	"context"
	"errors"
	"fmt"

	"example.com/hearsay/internal/agent/process"
)

// errEndedQuietly is no fault: a program may answer one request and end.
var errEndedQuietly = errors.New("the program ended after its last reply")

// A worker is one process of a program.
type worker struct {
	*process.Process
	output *output
	// replied is set once it has answered a request, and repeated its id.
	replied bool
}

func startWorker(command string) (w *worker, err error) {
	w = &worker{output: &output{changed: make(chan struct{}, 1)}}
	w.Process, err = process.Start(command, "", w.output)
	return w, err
}

// answer sends a request and returns the next line of output.
func (w *worker) answer(ctx context.Context, request []byte) ([]byte, error) {
	// A program that does not read must not block us. Stop ends the write.
	go func() { _, _ = w.Stdin.Write(request) }()
	exited := false
	for {
		line, err := w.output.line(exited)
		switch {
		case line != nil || err != nil:
			return line, err
		case exited && w.replied && w.Succeeded():
			return nil, errEndedQuietly
		case exited:
			return nil, fmt.Errorf("the program ended without a reply (%s)", w.Status())
		}
		select {
		case <-w.output.changed:
		case <-w.Exited():
			exited = true
		case <-ctx.Done():
			return nil, fmt.Errorf("the program gave no reply; it must read one line, then write one and flush (%w)",
				ctx.Err())
		}
	}
}
