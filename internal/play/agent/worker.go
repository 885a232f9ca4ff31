package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"example.com/hearsay/internal/play/agent/process"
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
	for exited := false; ; {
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

// output holds what a process has written and nobody has read yet.
type output struct {
	changed chan struct{}

	mu   sync.Mutex
	text []byte
}

// Write drops whatever is past the limit, so a runaway program costs no more memory.
func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := maxReply + len("\r\n") - len(o.text)
	o.text = append(o.text, data[:min(len(data), room)]...)
	select {
	case o.changed <- struct{}{}:
	default:
	}
	return len(data), nil
}

// line takes the first line that is not blank, or returns nil if none is whole
// yet. At the end of the output, a line needs no line feed.
func (o *output) line(atEnd bool) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = bytes.TrimLeft(o.text, " \t\r\n")
	line, rest, whole := bytes.Cut(o.text, []byte("\n"))
	if len(bytes.TrimSuffix(line, []byte("\r"))) > maxReply {
		return nil, errTooLarge
	}
	if len(line) == 0 || !whole && !atEnd {
		return nil, nil
	}
	o.text = bytes.Clone(rest)
	return line, nil
}

// rest returns the unread output, without the white space around it.
func (o *output) rest() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(bytes.TrimSpace(o.text))
}
