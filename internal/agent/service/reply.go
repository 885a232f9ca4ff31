package service

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"regexp"
	"strings"

	"github.com/tmaxmax/go-sse"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

const (
	// maxStream is far more than the limit of a reply, since each word comes in an envelope of its own.
	maxStream = 64 << 20
	// endOfStream is the last event's data in OpenAI's streams, and in the many that copy them.
	endOfStream = "[DONE]"
	// unnamedKind is the standard's name for an event without one.
	unnamedKind = "message"
	// mostKindsShown limits the events that an error quotes.
	mostKindsShown = 6
)

// The kinds of event, as OpenAI, Anthropic, AG-UI, Vercel's AI SDK and home-made services name them.
var (
	// A stream that opens with a startKind has to close with an endKind.
	startKind = regexp.MustCompile(`(?i)^(?:(?:message|run|stream)[._-]?)?start(?:ed)?$|^response\.`)
	endKind   = regexp.MustCompile(`(?i)^(?:(?:message|run|stream|response|workflow|chat)[._-]?)?` +
		`(?:done|end|stop|final|finish|complet)(?:e|ed)?$`)
	failureKind = regexp.MustCompile(`(?i)(?:^|[._-])(?:error|exception|failed|abort(?:ed)?|cancell?ed|incomplete|timeout)$`)
	// A tool may fail without ending the reply.
	toolKind = regexp.MustCompile(`(?i)tool|call`)
)

var (
	reasonKey = regexp.MustCompile(`(?i)^(?:finish|stop|done)_?reason$`)
	cutReason = regexp.MustCompile(`(?i)length|tokens|context_window|content.filter|safety|refusal|error`)
	// midSentence matches a text of several words that has no end.
	midSentence = regexp.MustCompile(`\S+\s+\S+\s+\S*[\pL,] ?$`)

	errStreamTooLarge = fmt.Errorf("the stream is larger than the limit of %s", textfile.Size(maxStream))
	errStreamCut      = errors.New("the stream broke off before its end; a whole one can show that with data: [DONE]")
)

// readReply returns what had come even beside an error: the customer has seen it.
func (s *service) readReply(ctx context.Context, resp *http.Response) (agent.Reply, error) {
	if mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); mediaType == "text/event-stream" {
		return s.readStream(ctx, resp)
	}
	body, err := s.ReadJSON(ctx, resp.Body)
	if err != nil {
		return agent.Reply{}, err
	}
	answer, err := jsontree.Parse(string(body))
	if err != nil {
		return agent.Reply{}, fmt.Errorf("the answer from %s cannot be read: %s", s.Address, s.Secrets.Excerpt(err.Error()))
	}
	text, found := textAt(answer, s.file.reply.steps)
	reply := agent.Reply{Message: chat.Message{Content: text}, Usage: s.file.usageIn(answer)}
	failure := agent.ParseErrorBody(body)
	if !found {
		missed := fmt.Errorf("there is no text at %q; check reply in %s against the service's answer: %s",
			s.file.reply.text, s.path, s.Secrets.Excerpt(string(body)))
		return reply, missing(missed, s.hasReplied.Load() || failure.Reported || isBlankAlong(answer, s.file.reply.steps))
	}
	s.hasReplied.Store(true)
	if failure.Reported {
		return reply, fmt.Errorf("the service reports an error: %s", s.Secrets.Excerpt(failure.Message))
	}
	return reply, s.cutShort(finishReason(answer))
}

// missing returns the error of an answer that lacks what is wanted. It stops the agent unless the path
// is excused: an earlier answer has had something there, or something is odd about this one.
func missing(err error, isExcused bool) error {
	if isExcused {
		return err
	}
	return agent.Fatalf("%w", err)
}

// textAt joins the texts at a path. It finds none if there is anything but text and null.
func textAt(root *jsontree.Node, path jsontree.Path) (text string, found bool) {
	var texts []string
	for _, node := range root.Select(path) {
		if node.Kind == jsontree.String {
			texts = append(texts, node.Text)
		} else if node.JSON() != "null" {
			return "", false
		}
	}
	return strings.Join(texts, "\n"), texts != nil
}

// isBlankAlong reports whether the answer has the path's shape as far as a null or an empty list.
func isBlankAlong(root *jsontree.Node, path jsontree.Path) bool {
	for steps := range len(path) + 1 {
		for _, node := range root.Select(path[:steps]) {
			if (node.Kind == jsontree.Literal && node.Text == "null") || (node.Kind == jsontree.Array && len(node.Items) == 0) {
				return true
			}
		}
	}
	return false
}

// usageIn adds up the token counts at the usage path of an answer or an event.
func (f *serviceFile) usageIn(root *jsontree.Node) (total chat.Usage) {
	for _, counts := range root.Select(f.usage.steps) {
		total.Add(agent.ReadUsage([]byte(counts.JSON())))
	}
	return total
}

// finishReason returns the last reason for a model's stopping that stands anywhere in the tree, or "".
func finishReason(root *jsontree.Node) (reason string) {
	if root == nil {
		return ""
	}
	root.Walk(func(path jsontree.Path, node *jsontree.Node) {
		if last := len(path) - 1; last >= 0 && node.Kind == jsontree.String {
			if reasonKey.MatchString(path[last].Key) || (last > 0 && path[last-1].Key == "incomplete_details") {
				reason = node.Text
			}
		}
	})
	return reason
}

func (s *service) cutShort(reason string) error {
	if !cutReason.MatchString(reason) {
		return nil
	}
	return fmt.Errorf("the service's reply was cut off, for the reason %q", s.Secrets.Excerpt(reason))
}

// A stream gathers a service's reply from its server-sent events.
type stream struct {
	*service
	text  strings.Builder
	usage chat.Usage
	// textKinds holds the kinds of event that had text at the reply path.
	textKinds map[string]bool
	// examples holds the data of the last event of each kind.
	examples map[string]string
	// needsEnd is set once the events show a protocol that marks its end, and ended if no text has followed a mark.
	needsEnd, ended bool
	// failure is an error that no text has followed.
	failure error
}

func (s *service) readStream(ctx context.Context, resp *http.Response) (agent.Reply, error) {
	r := &stream{service: s, textKinds: map[string]bool{}, examples: map[string]string{}}
	err := r.read(ctx, resp.Body)
	reply := agent.Reply{Message: chat.Message{Content: r.text.String()}, Usage: r.usage}
	// Without a length or chunks, a lost connection looks like the end.
	unframed := resp.ProtoMajor == 1 && resp.ContentLength < 0 && resp.TransferEncoding == nil
	needsEnd := r.needsEnd || s.marksEnd.Load() || (unframed && midSentence.MatchString(r.text.String()))
	switch {
	case err != nil || (r.failure != nil && (r.text.Len() > 0 || s.hasReplied.Load())):
		return reply, cmp.Or(err, r.failure)
	case len(r.textKinds) > 1:
		// Such a stream may repeat its text, or mix reasoning and a tool's arguments into it.
		return agent.Reply{}, agent.Fatalf("the events %q all have text at %q; set event in %s to the one that the customer sees",
			lists.Keys(r.textKinds), s.file.reply.text, s.path)
	case needsEnd && !r.ended:
		return reply, s.NetworkError(ctx, errStreamCut)
	case len(r.textKinds) == 0:
		events := lists.Map(lists.Keys(r.examples), func(kind string) string { return kind + ": " + r.examples[kind] })
		missed := fmt.Errorf("no event has text at %q; check reply and event in %s against the service's events: %s",
			s.file.reply.text, s.path, s.Secrets.Excerpt(strings.Join(events, "; ")))
		return reply, missing(missed, s.hasReplied.Load() || len(events) == 0)
	}
	s.hasReplied.Store(true)
	s.marksEnd.CompareAndSwap(false, r.ended)
	return reply, nil
}

func (r *stream) read(ctx context.Context, body io.Reader) error {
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
			return r.NetworkError(ctx, err)
		case event.Data == endOfStream:
			r.ended = true
			return nil
		case len(r.file.reply.steps) > 0 && strings.HasPrefix(event.Data, "{") && !json.Valid([]byte(event.Data)):
			return r.NetworkError(ctx, errors.New("an event is cut short"))
		}
		if err := r.add(event); err != nil {
			return err
		}
	}
	return nil
}

func (r *stream) add(event sse.Event) error {
	data, _ := jsontree.Parse(event.Data) // nil for plain text
	kind, _ := textAt(data, jsontree.Path{{Key: "type"}})
	kind = cmp.Or(event.Type, kind, unnamedKind)
	if _, known := r.examples[kind]; known || len(r.examples) < mostKindsShown {
		r.examples[kind] = event.Data
	}
	// Counts in a stream are running totals, and input and output may come in different events.
	usage := r.file.usageIn(data)
	r.usage.InputTokens = max(r.usage.InputTokens, usage.InputTokens)
	r.usage.OutputTokens = max(r.usage.OutputTokens, usage.OutputTokens)

	failed := failureKind.MatchString(kind)
	if body := agent.ParseErrorBody([]byte(event.Data)); failed || body.Reported {
		r.failure = fmt.Errorf("the service's stream reports an error: %s", r.Secrets.Excerpt(body.Message))
		if kind == unnamedKind || (failed && !toolKind.MatchString(kind)) {
			return r.failure
		}
		return nil
	}
	text, found := textAt(data, r.file.reply.steps)
	if !found && len(r.file.reply.steps) == 0 {
		text = event.Data // "40" is text too
	}
	if text != "" && (kind == r.file.event || r.file.event == "") {
		r.textKinds[kind] = true
		r.text.WriteString(text)
		r.ended, r.failure = false, nil
	}
	if r.text.Len() > agent.MaxReply {
		return agent.ErrTooLarge
	}
	reason := finishReason(data)
	done := data.Get("done")
	r.needsEnd = r.needsEnd || startKind.MatchString(kind) || data.Get("choices") != nil || done != nil
	r.ended = r.ended || endKind.MatchString(kind) || (done != nil && done.JSON() == "true") ||
		(reason != "" && !toolKind.MatchString(reason))
	return r.cutShort(reason)
}
