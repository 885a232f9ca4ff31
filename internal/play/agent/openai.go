package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"example.com/hearsay/internal/chat"
)

// baseURLKeyVariable holds the key of the server that --base-url names.
const baseURLKeyVariable = "HEARSAY_API_KEY"

const completionsPath = "chat/completions"

var openAIVendor = vendor{"https://api.openai.com/v1", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}}

// openAI speaks Chat Completions, to OpenAI or to a compatible server.
type openAI struct {
	*provider
	// OpenAI's reasoning models refuse max_tokens, and Ollama reads nothing
	// else. So newCap is set for OpenAI, and for any server that asks for it.
	newCap atomic.Bool
	// dropFormats is set for Gemini, behind whichever server.
	dropFormats bool
}

func openOpenAI(model string, opts Options) (Agent, error) {
	p, err := openAIProvider(model, opts)
	if err != nil {
		return nil, err
	}
	return newOpenAI(p), nil
}

func openAIProvider(model string, opts Options) (*provider, error) {
	home, err := openAIVendor.baseURL()
	if err != nil {
		return nil, err
	}
	if opts.BaseURL == "" {
		return openAIVendor.open(home, completionsPath, model, opts)
	}
	base, err := parseURL(opts.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("--base-url %w, such as http://localhost:11434/v1", err)
	}
	if base.Scheme == home.Scheme && base.Host == home.Host {
		return newProvider(base, completionsPath, model, opts, baseURLKeyVariable, "OPENAI_API_KEY")
	}
	p, err := newProvider(base, completionsPath, model, opts, baseURLKeyVariable)
	if err == nil && p.key == "" {
		p.keyAdvice += " to this server's key (OPENAI_API_KEY is not sent to a --base-url)"
	}
	return p, err
}

func newOpenAI(p *provider) *openAI {
	if p.key != "" {
		p.header.Set("Authorization", "Bearer "+p.key)
	}
	a := &openAI{provider: p, dropFormats: strings.Contains(strings.ToLower(p.model), "gemini")}
	a.newCap.Store(strings.HasSuffix(p.url.Hostname(), "api.openai.com"))
	return a
}

func (a *openAI) capField() string {
	if a.newCap.Load() {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func (a *openAI) Settings() map[string]string {
	settings := a.settings(a.capField())
	if a.dropFormats {
		settings["tool_formats"] = "left out"
	}
	return settings
}

func (a *openAI) Next(ctx context.Context, req Request) (Reply, error) {
	tools, err := chat.ParseTools(req.Tools)
	if err != nil {
		return Reply{}, err
	}
	fields := map[string]any{"messages": wireMessages(req.Messages)}
	if len(tools) > 0 {
		fields["tools"] = json.RawMessage(req.Tools)
		if a.dropFormats {
			fields["tools"] = withoutFormats(req.Tools)
		}
	}
	field := a.capField()
	body, err := a.send(ctx, field, fields)
	if err != nil && field == "max_tokens" && strings.Contains(err.Error(), "'max_completion_tokens' instead") {
		a.newCap.Store(true)
		body, err = a.send(ctx, a.capField(), fields)
	}
	if err != nil {
		return Reply{}, err
	}
	reply, err := a.read(body, req.Messages)
	a.secrets.scrubReply(&reply, req)
	return reply, err
}

type completion struct {
	Model   string
	Choices []json.RawMessage
	Usage   struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
}

func (a *openAI) read(body []byte, history []chat.Message) (Reply, error) {
	var c completion
	if err := json.Unmarshal(body, &c); err != nil || len(c.Choices) != 1 {
		return Reply{}, a.unclear(errors.New("it is not a chat completion with one choice"), body)
	}
	reply := Reply{Model: c.Model, Usage: chat.Usage{InputTokens: c.Usage.Input, OutputTokens: c.Usage.Output}}
	if err := a.hiddenFault(c.Choices[0]); err != nil {
		return reply, err
	}
	var choice struct {
		Message      json.RawMessage
		FinishReason string `json:"finish_reason"`
	}
	if err := json.Unmarshal(c.Choices[0], &choice); err != nil {
		return reply, a.unclear(err, c.Choices[0])
	}
	message, unclear := parseAssistant(choice.Message, history)
	reply.Message = message
	switch reason := strings.ToLower(choice.FinishReason); reason {
	case "length", "max_tokens", "model_length":
		return reply, errTokenLimit
	case "content_filter":
		return reply, errors.New("the provider's content filter cut the reply off")
	case "tool_calls", "function_call", "tool_use":
		if unclear == nil && len(message.ToolCalls) == 0 {
			unclear = errMissingCall
		}
	case "stop", "", "eos", "eos_token", "end_turn", "stop_sequence":
	default:
		unclear = fmt.Errorf("it ends with finish_reason %q", reason)
	}
	if unclear != nil {
		return reply, a.unclear(unclear, c.Choices[0])
	}
	return reply, nil
}
