package service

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
	"strconv"
	"strings"

	"github.com/tmaxmax/go-sse"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

// readDocument reads an answer that is one JSON document, and not a stream.
func (s *service) readDocument(ctx context.Context, r io.Reader) (agent.Reply, error) {
	body, err := s.ReadJSON(ctx, r)
	if err != nil {
		return agent.Reply{}, err
	}
	text, err := textAt(body, s.file.reply)
	reply := agent.Reply{Message: chat.Message{Content: text}, Usage: s.file.usageIn(body)}
	if err != nil {
		missed := fmt.Errorf("%w; check reply in %s against the service's answer: %s",
			err, s.path, s.Secrets.Excerpt(string(body)))
		oddAnswer := errors.Is(err, errNothingThere) || agent.ParseErrorBody(body).Reported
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
	return &agent.Fatal{Err: err}
}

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
func (s *service) readStream(ctx context.Context, body io.Reader) (agent.Reply, error) {
	streamed := &streamedReply{file: s.file, textKinds: map[string]bool{}, examples: map[string]string{}}
	err := s.readEvents(ctx, body, streamed)
	reply := agent.Reply{Message: chat.Message{Content: streamed.text.String()}, Usage: streamed.usage}
	switch {
	case err != nil:
		return reply, err
	case len(streamed.textKinds) > 1:
		// Such a stream may repeat its text, or mix reasoning and a tool's arguments into it.
		return agent.Reply{}, agent.Fatalf("the events %q all have text at %q; set event in %s to the one that the customer sees",
			slices.Sorted(maps.Keys(streamed.textKinds)), s.file.reply, s.path)
	case len(streamed.textKinds) == 0:
		missed := fmt.Errorf("no event has text at %q; check reply and event in %s against the service's events: %s",
			s.file.reply, s.path, s.Secrets.Excerpt(streamed.describe()))
		return reply, s.misfit(missed, len(streamed.examples) == 0)
	}
	s.fitted.Store(true)
	return reply, nil
}

func (s *service) readEvents(ctx context.Context, body io.Reader, streamed *streamedReply) error {
	limited := &io.LimitedReader{R: body, N: maxStream + 1}
	// The standard drops a last event that no blank line follows, but many clients would show it.
	events := io.MultiReader(limited, strings.NewReader("\n\n"))
	for event, err := range sse.Read(events, &sse.ReadConfig{MaxEventSize: agent.MaxReply}) {
		switch {
		case limited.N == 0:
			return errStreamTooLarge
		case errors.Is(err, bufio.ErrTooLong):
			return agent.ErrTooLarge
		case err != nil:
			return s.NetworkError(ctx, err)
		case event.Data == endOfStream:
			return nil
		case !s.file.takesPlainText() && strings.HasPrefix(event.Data, "{") && !json.Valid([]byte(event.Data)):
			return s.NetworkError(ctx, errors.New("an event is cut short"))
		}
		kind := eventKind(event)
		f := agent.ParseErrorBody([]byte(event.Data))
		// In an event of another kind, such as a tool's result, an "error" need not end the reply.
		if slices.Contains(failureKinds, strings.ToLower(kind)) || (f.Reported && kind == unnamedKind) {
			return fmt.Errorf("the service's stream reports an error: %s", s.Secrets.Excerpt(f.Message))
		}
		streamed.add(kind, event.Data)
		if streamed.text.Len() > agent.MaxReply {
			return agent.ErrTooLarge
		}
	}
	return nil
}

// eventKind returns the event's name or, if it has none, the "type" in its data.
func eventKind(event sse.Event) string {
	if event.Type != "" {
		return event.Type
	}
	var data agent.Object
	_ = json.Unmarshal([]byte(event.Data), &data) // other data has no type
	if kind := data.Text("type"); kind != "" {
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

// errNothingThere is of an answer that has the path's shape, as far as it goes.
var errNothingThere = errors.New("the answer has null or an empty list")

// textAt returns the text at a path. Where the path leads to several texts, they are joined.
func textAt(body []byte, path string) (string, error) {
	found, err := valuesAt(body, path)
	if err != nil {
		return "", err
	}
	texts := make([]string, len(found))
	for i, value := range found {
		text, ok := value.(string)
		if !ok {
			return "", fmt.Errorf("the value at %q is not a string", path)
		}
		texts[i] = text
	}
	return strings.Join(texts, "\n"), nil
}

// valuesAt follows a path such as "choices.0.message.content". A negative index
// counts from the end, and "*" takes all the items that have the rest.
func valuesAt(body []byte, path string) ([]any, error) {
	var root any
	if err := json.Unmarshal(body, &root); err != nil {
		return nil, err
	}
	return valuesIn(root, path)
}

func valuesIn(root any, path string) ([]any, error) {
	found := []any{root}
	for _, step := range pathSteps(path) {
		var next []any
		for _, value := range found {
			next = append(next, follow(value, step)...)
		}
		if len(next) == 0 {
			if slices.ContainsFunc(found, func(value any) bool { return isBlankAt(value, step) }) {
				return nil, fmt.Errorf("%w at %q on the path %q", errNothingThere, step, path)
			}
			return nil, fmt.Errorf("there is no %q on the path %q", step, path)
		}
		found = next
	}
	return found, nil
}

func pathSteps(path string) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".[]", r) }
	return strings.FieldsFunc(strings.TrimPrefix(path, "$"), isSeparator)
}

func isBlankAt(value any, step string) bool {
	switch value := value.(type) {
	case map[string]any:
		member, ok := value[step]
		return ok && member == nil
	case []any:
		return len(value) == 0
	}
	return false
}

func follow(value any, step string) []any {
	switch value := value.(type) {
	case map[string]any:
		if member := value[step]; member != nil {
			return []any{member}
		}
	case []any:
		if step == "*" {
			return value
		}
		i, err := strconv.Atoi(step)
		if i < 0 {
			i += len(value)
		}
		if err == nil && i >= 0 && i < len(value) {
			return value[i : i+1]
		}
	}
	return nil
}
