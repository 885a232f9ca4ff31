// Package model talks to a model behind an API. Each [wireFormat] is one vendor's way to spell a chat.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
)

// A kind is what the prefix of a model's name stands for.
type kind struct {
	vendor *vendor
	format wireFormat
}

var kinds = map[string]kind{
	"openai":           {vendor: &openAIVendor, format: completionsFormat},
	"openai-responses": {vendor: &openAIVendor, format: responsesFormat},
	"anthropic":        {vendor: &anthropicVendor, format: anthropicFormat},
	"gemini":           {vendor: &geminiVendor, format: geminiFormat()},
}

// IsProvider reports whether a prefix such as "openai" names a provider.
func IsProvider(prefix string) bool { return kinds[prefix].vendor != nil }

// Open returns a provider's model. It sends nothing.
func Open(prefix, model string, opts agent.Options) (agent.Agent, error) {
	k := kinds[prefix]
	base, key, err := k.vendor.locate(opts)
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimRight(base.Path, "/")
	if prefix == "openai" {
		k.format = openAIFormat(base)
	}
	for _, ending := range k.vendor.endings {
		base.Path = strings.TrimSuffix(base.Path, "/"+ending)
	}
	p := &provider{model: model, opts: opts, base: base, header: http.Header{}}
	maps.Copy(p.header, k.format.authorize(key))
	maps.Copy(p.header, opts.Header)

	e := agent.NewEndpoint()
	e.Secrets.Add(key.value)
	e.Secrets.AddURL(base)
	p.shown = publicOptions(opts, &e.Secrets)
	e.Address = e.Secrets.Scrub(agent.PublicURL(base.JoinPath(k.format.path)))
	e.AddressAdvice = "check the base URL and the model's name"
	e.KeyAdvice = key.advice
	if len(opts.Header) > 0 {
		e.KeyAdvice += ", or check --header"
	}
	p.first = &dialect{Endpoint: e, format: k.format, maxTokens: cmp.Or(opts.MaxTokens, DefaultMaxTokens)}
	p.current.Store(p.first)
	return p, nil
}

// CheckOptions refuses options that none of the named agents would use, or that would reach the wrong server.
func CheckOptions(o agent.Options, names []string) error {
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

// A vendor says where a model API is, and which variables hold its key.
type vendor struct {
	defaultURL   string
	urlVariable  string
	keyVariables []string
	// endings are taken off a base URL in turn, for users who gave more of the path than is needed.
	endings []string
}

// An apiKey comes from the environment. Its value is "" if none was set.
type apiKey struct {
	variable, value string
	// advice says what to do if the server turns it down.
	advice string
}

// locate returns the server and its key. Only the vendor's own host is
// known to need a key, and even there --header may carry it.
func (v *vendor) locate(opts agent.Options) (*url.URL, apiKey, error) {
	base, err := agent.ParseURL(cmp.Or(os.Getenv(v.urlVariable), v.defaultURL))
	if err != nil {
		return nil, apiKey{}, fmt.Errorf("%s %w", v.urlVariable, err)
	}
	if v == &openAIVendor && opts.BaseURL != "" {
		return locateOther(opts.BaseURL, base)
	}
	key, err := findKey(v.keyVariables...)
	if err != nil {
		return nil, apiKey{}, err
	}
	inHeader := opts.Header.Get("Authorization") != "" || opts.Header.Get("X-Api-Key") != ""
	atVendor := strings.HasPrefix(v.defaultURL, "https://"+base.Host)
	if atVendor && key.value == "" && !inHeader {
		return nil, apiKey{}, fmt.Errorf("%w; set %s", agent.ErrNoKey, strings.Join(v.keyVariables, " or "))
	}
	return base, key, nil
}

// findKey returns the key in the first of the variables that is set.
func findKey(variables ...string) (apiKey, error) {
	for _, variable := range variables {
		value, err := agent.SecretFromEnv(variable)
		if value != "" || err != nil {
			return apiKey{variable: variable, value: value, advice: "check the key in " + variable}, err
		}
	}
	return apiKey{advice: "no key was sent: set " + variables[0]}, nil
}

// A provider is a model behind an API. The runner plays its tool loop.
type provider struct {
	model  string
	opts   agent.Options
	base   *url.URL
	header http.Header
	// shown holds the options as they may be stored.
	shown map[string]string
	// first is how the provider was opened, and current how it talks by now.
	first   *dialect
	current atomic.Pointer[dialect]
}

func (p *provider) Close() error { return p.first.Close() }

func (p *provider) Settings() map[string]string {
	d := p.first
	settings := map[string]string{"url": d.Address, "model": p.model, d.format.capField: strconv.Itoa(d.maxTokens)}
	maps.Copy(settings, p.shown)
	if p.dropsFormats() {
		settings["tool_formats"] = "left out"
	}
	return settings
}

// TokenCap returns the cap on a reply that a provider's settings record, or 0.
func TokenCap(settings map[string]string) int {
	for name, value := range settings {
		if strings.HasPrefix(name, "max_") && strings.HasSuffix(name, "_tokens") {
			tokens, _ := strconv.Atoi(value)
			return tokens
		}
	}
	return 0
}

func (p *provider) Next(ctx context.Context, req agent.Request) (agent.Reply, error) {
	for {
		d := p.current.Load()
		reply, err := p.ask(ctx, d, req)
		adapted := p.adapt(d, err)
		if adapted == nil {
			d.Secrets.ScrubReply(&reply, req)
			return reply, err
		}
		// Several chats may meet the same refusal at once. Only the first adapts, and says so.
		if p.current.CompareAndSwap(d, adapted) {
			change := adapted.adaptations[len(adapted.adaptations)-1]
			p.opts.Warnf("%s: as the server asks, requests use %s", p.model, change)
		}
	}
}

func (p *provider) ask(ctx context.Context, d *dialect, req agent.Request) (agent.Reply, error) {
	payload, err := p.payload(d, req)
	if err != nil {
		return agent.Reply{}, err
	}
	body, err := d.PostJSON(ctx, p.base.JoinPath(d.format.path).String(), p.header, payload)
	if err != nil {
		return agent.Reply{}, err
	}
	top := agent.ObjectOf(body) // these decide no verdict, so an odd one is left out
	reply := agent.Reply{Model: top.Text("model"), Usage: agent.ReadUsage(top["usage"])}
	reply.Message, err = d.read(body, req.Messages)
	return reply, err
}

func (p *provider) payload(d *dialect, req agent.Request) (map[string]any, error) {
	tools := req.Tools
	if p.dropsFormats() {
		tools = withoutFormats(tools)
	}
	definitions, err := chat.ParseTools(tools)
	if err != nil {
		return nil, err
	}
	payload := d.format.write(req.Messages)
	if len(definitions) > 0 {
		payload["tools"] = d.format.tools(tools, definitions)
	}
	payload["model"] = p.model
	payload["stream"] = false // some gateways stream unless they are told not to
	payload[d.format.capField] = d.maxTokens
	if d.format.include != nil {
		payload["include"] = d.format.include
	}
	if p.opts.Temperature != nil {
		payload["temperature"] = *p.opts.Temperature
	}
	if p.opts.Effort != "" {
		maps.Copy(payload, d.format.effort(p.opts.Effort))
	}
	mergePatch(payload, p.opts.Extra)
	return payload, nil
}

// dropsFormats is true for Gemini, behind whichever server.
func (p *provider) dropsFormats() bool {
	return p.first.format.dropsFormats || strings.Contains(strings.ToLower(p.model), "gemini")
}

const (
	// DefaultMaxTokens leaves room for the reasoning of models that always think.
	DefaultMaxTokens = 16384
	// smallMaxTokens is for a server that refuses the default as too large.
	smallMaxTokens = 4096
)

// A dialect is one way to talk to a server. It never changes: a provider that
// has to adapt takes a new one.
type dialect struct {
	*agent.Endpoint
	format    wireFormat
	maxTokens int
	// adaptations says how it differs from the provider's first.
	adaptations []string
}

var (
	errTokenLimit = errors.New(
		"the reply was cut off at the token limit; raise --max-tokens, or the server's context size")
	errMissingCall = errors.New("it stops for a tool call, but holds none")
)

// endings says what each word for the end of a reply means, in any of the APIs. Nil is a whole reply.
var endings = map[string]error{
	"": nil, "stop": nil, "eos": nil, "eos_token": nil, "end_turn": nil, "stop_sequence": nil, "completed": nil,

	"tool_calls": errMissingCall, "function_call": errMissingCall, "tool_use": errMissingCall,

	"length": errTokenLimit, "max_tokens": errTokenLimit, "max_output_tokens": errTokenLimit,
	"model_length": errTokenLimit, "model_context_window_exceeded": errTokenLimit,

	"content_filter": errors.New("the provider's content filter cut the reply off"),
	"refusal":        errors.New("the provider's safety filter cut the reply off"),
	// This is Gemini's own failure to parse what its model wrote, which seldom happens twice.
	malformedCall: &agent.Transient{Err: errors.New("the model wrote a tool call that its server could not read")},
}

// read returns as much of the message as there is in a reply that came with status 200.
func (d *dialect) read(body []byte, history []chat.Message) (chat.Message, error) {
	message, ending, err := d.format.read(body, history)
	f := agent.ParseErrorBody(body)
	if f.Reported || errors.As(err, &f) {
		return chat.Message{}, d.Classify(cmp.Or(f.Status, http.StatusOK), nil, f)
	}
	switch fault, known := endings[ending]; {
	case !known:
		err = fmt.Errorf("it ends as %q", ending)
	case fault != nil && !errors.Is(fault, errMissingCall):
		return message, fault
	case len(message.ToolCalls) == 0:
		err = cmp.Or(err, fault)
	}
	if err != nil {
		err = fmt.Errorf("unclear reply: %s: %s", d.Secrets.Excerpt(err.Error()), d.Secrets.Excerpt(string(body)))
	}
	return message, err
}

func (p *provider) Adaptations() []string { return p.current.Load().adaptations }

// adapt returns the dialect that a refusal asks for, or nil. No change is ever undone, so adapting ends.
func (p *provider) adapt(d *dialect, err error) *dialect {
	refusal, ok := errors.AsType[*agent.StatusError](err)
	if !ok || refusal.Status/100 != 4 || refusal.Status == http.StatusTooManyRequests {
		return nil
	}
	said := strings.ToLower(refusal.Message)
	next := *d
	var change string
	switch {
	case d.format.path == completionsPath && agent.ContainsAny(said, "v1/responses", "responses api"):
		change = "the Responses API"
		next.format = responsesFormat
		next.Endpoint = d.At(agent.PublicURL(p.base.JoinPath(responsesPath)))
	case d.format.capField == "max_tokens" && strings.Contains(said, "'max_completion_tokens' instead"):
		change = "max_completion_tokens"
		next.format.capField = "max_completion_tokens"
	case d.format.include != nil && strings.Contains(said, "encrypted") && agent.ContainsAny(said, "support", "include"):
		change = "no encrypted reasoning"
		next.format.include = nil
	case d.maxTokens == DefaultMaxTokens && agent.ContainsAny(said, d.format.capField, "context length"):
		change = fmt.Sprintf("a cap of %d tokens", smallMaxTokens)
		next.maxTokens = smallMaxTokens
	default:
		return nil
	}
	next.adaptations = append(slices.Clip(d.adaptations), change)
	return &next
}

// A wireFormat is how one API spells a request and a reply. Each has a file of its own.
type wireFormat struct {
	// path follows the base URL.
	path string
	// capField is the member that caps the tokens of a reply.
	capField string
	// include asks for parts of a reply that the server would leave out.
	include []string
	// dropsFormats leaves "format" out of the tools' parameters.
	dropsFormats bool
	authorize    func(apiKey) http.Header
	// effort returns the members that ask for a level of reasoning.
	effort func(level string) map[string]any
	// write returns the members that hold the chat.
	write func(messages []chat.Message) map[string]any
	// tools gets the definitions in OpenAI's format, as text and parsed.
	tools func(text string, definitions []chat.ToolDefinition) any
	// read returns the reply's message, with the Echo that write will send back, and a key of [endings].
	// Its error is an [agent.ErrorBody], or says why the reply's meaning could only be guessed.
	read func(body []byte, history []chat.Message) (message chat.Message, ending string, err error)
}

func bearer(key apiKey) http.Header {
	if key.value == "" {
		return nil
	}
	return http.Header{"Authorization": {"Bearer " + key.value}}
}

// flatTools writes each tool as one object, with its schema under schemaKey and the fixed members beside it.
func flatTools(schemaKey string, fixed map[string]any) func(string, []chat.ToolDefinition) any {
	return func(_ string, definitions []chat.ToolDefinition) any {
		var tools []any
		for _, tool := range definitions {
			if agent.IsNull(tool.Parameters) {
				tool.Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
			}
			members := map[string]any{"name": tool.Name, "description": tool.Description, schemaKey: tool.Parameters}
			maps.Copy(members, fixed)
			tools = append(tools, members)
		}
		return tools
	}
}

// hasListEcho tells the Echo of blocks or items from that of a whole message, and from none.
// A message has none if it was read from a run folder.
func hasListEcho(m chat.Message) bool { return len(m.Echo) > 0 && m.Echo[0] == '[' }
