package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"example.com/hearsay/internal/chat"
)

// A wireFormat is how one API spells a request and a reply. Each has a file of its own.
type wireFormat struct {
	// path follows the base URL.
	path string
	// capField is the member that caps the tokens of a reply.
	capField string
	// dropsFormats leaves "format" out of the tools' parameters.
	dropsFormats bool
	authorize    func(apiKey) http.Header
	// effort returns the members that ask for a level of reasoning.
	effort func(level string) map[string]any
	// write returns the members that hold the chat. Tools is in OpenAI's format.
	write func(messages []chat.Message, tools string) (map[string]any, error)
	// read returns the reply's message, with the Echo that write will send back.
	// It may fail with a fault or an unclearError, which the provider completes.
	read func(body []byte, history []chat.Message) (Reply, error)
}

// An unclearError is a reply whose meaning could only be guessed.
type unclearError struct{ error }

func unclearf(format string, args ...any) error { return unclearError{fmt.Errorf(format, args...)} }

// unclearIf returns nil for nil.
func unclearIf(err error) error {
	if err == nil {
		return nil
	}
	return unclearError{err}
}

var (
	errTokenLimit = errors.New(
		"the reply was cut off at the token limit; raise --max-tokens, or the server's context size")
	errContentFilter = errors.New("the provider's content filter cut the reply off")
	errMissingCall   = unclearf("it stops for a tool call, but holds none")
)

func bearer(key apiKey) http.Header {
	if key.value == "" {
		return nil
	}
	return http.Header{"Authorization": {"Bearer " + key.value}}
}

// schemaOf stands in for the schema of a tool that declares no parameters.
func schemaOf(tool chat.ToolDefinition) json.RawMessage {
	if isNull(tool.Parameters) {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Parameters
}

// hasListEcho tells the Echo of blocks or items from that of a whole message, and from none.
// A message has none if it was read from a run folder.
func hasListEcho(m chat.Message) bool { return len(m.Echo) > 0 && m.Echo[0] == '[' }
