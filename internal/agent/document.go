package agent

import (
	"context"
	"errors"
	"fmt"
	"io"

	"example.com/hearsay/internal/chat"
)

// readDocument reads an answer that is one JSON document, and not a stream.
func (s *service) readDocument(ctx context.Context, r io.Reader) (Reply, error) {
	body, err := s.readJSON(ctx, r)
	if err != nil {
		return Reply{}, err
	}
	text, err := textAt(body, s.file.reply)
	reply := Reply{Message: chat.Message{Content: text}, Usage: s.file.usageIn(body)}
	if err != nil {
		missed := fmt.Errorf("%w; check reply in %s against the service's answer: %s",
			err, s.path, s.secrets.excerpt(string(body)))
		oddAnswer := errors.Is(err, errNothingThere) || parseFault(body).reported
		return reply, s.misfit(missed, oddAnswer)
	}
	s.fitted.Store(true)
	return reply, nil
}

// misfit returns the error of an answer without text at the reply path. It stops the agent if the
// path is to blame: no answer has fitted it yet, and nothing is odd about this one.
func (s *service) misfit(err error, oddAnswer bool) error {
	if oddAnswer || s.fitted.Load() {
		return err
	}
	return &Fatal{Err: err}
}
