package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Forms lists the names that [Open] takes.
const Forms = "openai:MODEL, openai-responses:MODEL, anthropic:MODEL, gemini:MODEL, exec:COMMAND or FILE.toml"

// ErrUnknown is wrapped by the error for a name that stands for no agent.
var ErrUnknown = errors.New("unknown agent")

// A kind is what the start of an agent's name stands for.
type kind struct {
	open func(rest string, opts Options) (Agent, error)
	// vendor is nil for an agent that is not a model.
	vendor *vendor
}

var kinds = map[string]kind{
	"openai":           {open: openOpenAI, vendor: &openAIVendor},
	"openai-responses": {open: openResponses, vendor: &openAIVendor},
	"anthropic":        {open: openAnthropic, vendor: &anthropicVendor},
	"gemini":           {open: openGemini, vendor: &geminiVendor},
	"exec":             {open: openProgram},
}

// Open returns the agent that a name such as "openai:MODEL" stands for. It
// sends nothing, and starts nothing that outlives Close.
func Open(name string, opts Options) (Agent, error) {
	prefix, rest, _ := strings.Cut(name, ":")
	k, known := kinds[prefix]
	switch {
	case !known && strings.EqualFold(filepath.Ext(name), ".toml"):
		return openService(name, opts)
	case !known:
		return nil, fmt.Errorf("%w %q; use baseline:NAME, %s", ErrUnknown, name, Forms)
	case strings.TrimSpace(rest) == "":
		return nil, fmt.Errorf("%w %q: the name is incomplete; put the model or the command after %q",
			ErrUnknown, name, prefix+":")
	}
	a, err := k.open(rest, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a, nil
}
