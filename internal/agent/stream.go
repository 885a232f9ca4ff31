package agent

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/tmaxmax/go-sse"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

const (
	// maxStream is far more than maxReply, since each word comes in an envelope of its own.
	maxStream = 64 << 20
	// endOfStream is the last event's data in OpenAI's streams, and in the many that copy them.
	endOfStream = "[DONE]"
	// unnamedKind is the standard's name for an event without one.
	unnamedKind = "message"
	// mostKindsShown limits the events that an error quotes.
	mostKindsShown = 6
)

// failureKinds are the events that end a stream without a whole reply.
var failureKinds = []string{"error", "run_error", "response.failed", "response.incomplete"}

var errStreamTooLarge = fmt.Errorf("the stream is larger than the limit of %s", textfile.Size(maxStream))

func isStream(resp *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return mediaType == "text/event-stream"
}

// A streamedReply gathers a service's reply from its server-sent events.
type streamedReply struct {
	file  *serviceFile
	text  strings.Builder
	usage chat.Usage
	// textKinds holds the kinds of event that had text at the reply path.
	textKinds map[string]bool
	// examples holds the data of the last event of each kind.
	examples map[string]string
}

// readStream returns what had come even beside an error: the customer has seen it.
func (s *service) readStream(ctx context.Context, body io.Reader) (Reply, error) {
	streamed := &streamedReply{file: s.file, textKinds: map[string]bool{}, examples: map[string]string{}}
	err := s.readEvents(ctx, body, streamed)
	reply := Reply{Message: chat.Message{Content: streamed.text.String()}, Usage: streamed.usage}
	switch {
	case err != nil:
		return reply, err
	case len(streamed.textKinds) > 1:
		// Such a stream may repeat its text, or mix reasoning and a tool's arguments into it.
		return Reply{}, fatalf("the events %q all have text at %q; set event in %s to the one that the customer sees",
			slices.Sorted(maps.Keys(streamed.textKinds)), s.file.reply, s.path)
	case len(streamed.textKinds) == 0:
		missed := fmt.Errorf("no event has text at %q; check reply and event in %s against the service's events: %s",
			s.file.reply, s.path, s.secrets.excerpt(streamed.describe()))
		return reply, s.misfit(missed, len(streamed.examples) == 0)
	}
	s.fitted.Store(true)
	return reply, nil
}

func (s *service) readEvents(ctx context.Context, body io.Reader, streamed *streamedReply) error {
	limited := &io.LimitedReader{R: body, N: maxStream + 1}
	// The standard drops a last event that no blank line follows, but many clients would show it.
	events := io.MultiReader(limited, strings.NewReader("\n\n"))
	for event, err := range sse.Read(events, &sse.ReadConfig{MaxEventSize: maxReply}) {
		switch {
		case limited.N == 0:
			return errStreamTooLarge
		case errors.Is(err, bufio.ErrTooLong):
			return errTooLarge
		case err != nil:
			return s.networkFault(ctx, err)
		case event.Data == endOfStream:
			return nil
		case !s.file.takesPlainText() && strings.HasPrefix(event.Data, "{") && !json.Valid([]byte(event.Data)):
			return s.networkFault(ctx, errors.New("an event is cut short"))
		}
		kind := eventKind(event)
		f := parseFault([]byte(event.Data))
		// In an event of another kind, such as a tool's result, an "error" need not end the reply.
		if slices.Contains(failureKinds, strings.ToLower(kind)) || (f.reported && kind == unnamedKind) {
			return fmt.Errorf("the service's stream reports an error: %s", s.secrets.excerpt(f.message))
		}
		streamed.add(kind, event.Data)
		if streamed.text.Len() > maxReply {
			return errTooLarge
		}
	}
	return nil
}

// eventKind returns the event's name or, if it has none, the "type" in its data.
func eventKind(event sse.Event) string {
	if event.Type != "" {
		return event.Type
	}
	var data object
	_ = json.Unmarshal([]byte(event.Data), &data) // other data has no type
	if kind := data.text("type"); kind != "" {
		return kind
	}
	return unnamedKind
}

func (r *streamedReply) add(kind, data string) {
	if _, known := r.examples[kind]; known || len(r.examples) < mostKindsShown {
		r.examples[kind] = data
	}
	// Counts in a stream are running totals, and input and output may come in different events.
	usage := r.file.usageIn([]byte(data))
	r.usage.InputTokens = max(r.usage.InputTokens, usage.InputTokens)
	r.usage.OutputTokens = max(r.usage.OutputTokens, usage.OutputTokens)

	if r.file.event != "" && kind != r.file.event {
		return
	}
	text, err := textAt([]byte(data), r.file.reply)
	if err != nil && r.file.takesPlainText() {
		text = data // "40" is text too
		err = nil
	}
	if err == nil && text != "" {
		r.textKinds[kind] = true
		r.text.WriteString(text)
	}
}

func (r *streamedReply) describe() string {
	var events []string
	for _, kind := range slices.Sorted(maps.Keys(r.examples)) {
		events = append(events, kind+": "+r.examples[kind])
	}
	return strings.Join(events, "; ")
}
