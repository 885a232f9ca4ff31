package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// ErrUnknown is wrapped by the error for a name that stands for no agent.
var ErrUnknown = errors.New("unknown agent")

// Open returns the agent that a name such as "openai:MODEL" stands for. It
// sends nothing, and starts nothing that outlives Close.
func Open(name string, opts Options) (Agent, error) {
	kind, rest, _ := strings.Cut(name, ":")
	open, known := kinds[kind]
	switch {
	case !known && strings.EqualFold(filepath.Ext(name), ".toml"):
		return openService(name, opts)
	case !known:
		return nil, fmt.Errorf("%w %q; use baseline:NAME, openai:MODEL, anthropic:MODEL, gemini:MODEL, exec:COMMAND or FILE.toml", ErrUnknown, name)
	case strings.TrimSpace(rest) == "":
		return nil, fmt.Errorf("%w %q: the name is incomplete; put the model or the command after %q", ErrUnknown, name, kind+":")
	}
	a, err := open(rest, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a, nil
}

var kinds = map[string]func(string, Options) (Agent, error){
	"openai":    openOpenAI,
	"anthropic": openAnthropic,
	"gemini":    openGemini,
	"exec":      openProgram,
}
