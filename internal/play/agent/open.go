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

// Check refuses options that none of the named agents would use, or that would reach the wrong server.
func (o Options) Check(names []string) error {
	vendors := map[*vendor]bool{}
	for _, name := range names {
		prefix, _, _ := strings.Cut(name, ":")
		if v := kinds[prefix].vendor; v != nil {
			vendors[v] = true
		}
	}
	forOneVendor := len(o.Header) > 0 || len(o.Extra) > 0
	switch {
	case o.BaseURL != "" && !vendors[&openAIVendor]:
		return fmt.Errorf("--base-url is only for openai: and openai-responses: agents; "+
			"to move another provider, set %s or %s", anthropicVendor.urlVariable, geminiVendor.urlVariable)
	case len(vendors) == 0 && (forOneVendor || o.Effort != ""):
		return errors.New("--effort, --header and --extra are only for a model, such as openai:MODEL; " +
			"a service takes its headers from its file")
	case len(vendors) > 1 && forOneVendor:
		return errors.New("--header and --extra would go to several vendors, with any key that they hold; " +
			"play each vendor with a command of its own")
	}
	return nil
}
