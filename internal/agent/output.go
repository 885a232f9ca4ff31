package agent

import (
	"bytes"
	"sync"
)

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
	if len(line) == 0 || (!whole && !atEnd) {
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
