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
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
)

// vendors is by the prefix of a model's name.
var vendors = map[string]*vendor{"openai": &openAI, "openai-responses": &openAI, "anthropic": &anthropic, "gemini": &gemini}

// IsProvider reports whether a prefix such as "openai" names a provider.
func IsProvider(prefix string) bool { return vendors[prefix] != nil }

// Open returns a provider's model. It sends nothing.
func Open(prefix, model string, opts agent.Options) (agent.Agent, error) {
	v := vendors[prefix]
	base, key, err := v.locate(opts)
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimRight(base.Path, "/")
	d := &dialect{Endpoint: agent.NewEndpoint(), wireFormat: v.format, maxTokens: cmp.Or(opts.MaxTokens, DefaultMaxTokens)}
	if v == &openAI {
		d.wireFormat = openAIFormat(prefix, base)
	}
	// A user may give more of the path than is needed.
	for _, ending := range []string{completionsPath, d.path, ""} {
		base.Path = strings.TrimSuffix(base.Path, path.Join("/", v.root, ending))
	}
	p := &provider{
		vendor: v, model: model, opts: opts, base: base.JoinPath(v.root), header: lo.Assign(v.header, key.header(), opts.Header),
		dropsFormats: strings.Contains(strings.ToLower(prefix+model), "gemini"),
	}
	p.current.Store(d)

	d.Secrets.Add(key.value)
	d.Secrets.AddURL(base)
	p.settings = publicOptions(opts, &d.Secrets)
	d.Address = d.Secrets.Scrub(agent.PublicURL(p.base.JoinPath(d.path)))
	d.AddressAdvice = "check the base URL and the model's name"
	d.KeyAdvice = key.advice
	if len(opts.Header) > 0 {
		d.KeyAdvice += ", or check --header"
	}
	maps.Copy(p.settings, map[string]string{"url": d.Address, "model": model, d.capField: strconv.Itoa(d.maxTokens)})
	if p.dropsFormats {
		p.settings["tool_formats"] = "left out"
	}
	return p, nil
}

// A vendor says where a model API is, and which variables hold its key.
type vendor struct {
	defaultURL, urlVariable string
	// root is the path between the base URL and the format's own.
	root   string
	format wireFormat
	header http.Header
	// keyVariables are in the order in which the vendor's SDK looks for them.
	keyVariables []string
}

// An apiKey comes from the environment. Its value is "" if none was set.
type apiKey struct {
	variable, value string
	// advice says what to do if the server turns it down.
	advice string
}

func (k apiKey) header() http.Header {
	switch {
	case k.value == "":
		return nil
	case k.variable == anthropicKeyVariable:
		return http.Header{"X-Api-Key": {k.value}}
	}
	return http.Header{"Authorization": {"Bearer " + k.value}}
}

// locate returns the server and its key. Only the vendor's own host is
// known to need a key, and even there --header may carry it.
func (v *vendor) locate(opts agent.Options) (*url.URL, apiKey, error) {
	base, err := agent.ParseURL(cmp.Or(os.Getenv(v.urlVariable), v.defaultURL))
	if err != nil {
		return nil, apiKey{}, fmt.Errorf("%s %w", v.urlVariable, err)
	}
	if v == &openAI && opts.BaseURL != "" {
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
	vendor *vendor
	model  string
	opts   agent.Options
	base   *url.URL
	header http.Header
	// dropsFormats leaves "format" out of the tools' parameters. It is set for Gemini, behind whichever server.
	dropsFormats bool
	// settings say how the provider was opened, and current how it talks by now.
	settings map[string]string
	current  atomic.Pointer[dialect]
}

func (p *provider) Close()                      { p.current.Load().Close() }
func (p *provider) Settings() map[string]string { return p.settings }
func (p *provider) Adaptations() []string       { return p.current.Load().adaptations }

// TokenCap returns the cap on a reply that a provider's settings record, or 0.
func TokenCap(settings map[string]string) int {
	recorded := cmp.Or(settings["max_tokens"], settings["max_completion_tokens"], settings["max_output_tokens"])
	tokens, _ := strconv.Atoi(recorded)
	return tokens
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
	if _, err := chat.ParseTools(req.Tools); err != nil {
		return agent.Reply{}, err
	}
	resp, err := d.Post(ctx, p.base.JoinPath(d.path).String(), p.header, p.payload(d, req))
	if err != nil {
		return agent.Reply{}, err
	}
	defer resp.Body.Close()
	body, err := d.ReadJSON(ctx, resp.Body)
	if err != nil {
		return agent.Reply{}, err
	}
	top := agent.ObjectOf(body) // these decide no verdict, so an odd one is left out
	reply := agent.Reply{Model: top.Text("model"), Usage: agent.ReadUsage(top["usage"])}
	reply.Message, err = d.readReply(body, req.Messages)
	return reply, err
}

func (p *provider) payload(d *dialect, req agent.Request) object {
	payload := d.write(req.Messages)
	if p.dropsFormats {
		req.Tools = withoutFormats(req.Tools)
	}
	if tools := agent.ItemsOf([]byte(req.Tools)); len(tools) > 0 {
		payload["tools"] = lists.Map(tools, d.tool)
	}
	payload["model"] = p.model
	payload["stream"] = false // some gateways stream unless they are told not to
	payload[d.capField] = d.maxTokens
	if d.include != nil {
		payload["include"] = d.include
	}
	if p.opts.Temperature != nil {
		payload["temperature"] = *p.opts.Temperature
	}
	if p.opts.Effort != "" {
		maps.Copy(payload, d.effort(p.opts.Effort))
	}
	return mergePatch(payload, p.opts.Extra)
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
	wireFormat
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

// readReply returns as much of the message as there is in a reply that came with status 200.
func (d *dialect) readReply(body []byte, history []chat.Message) (chat.Message, error) {
	message, ending, err := d.read(body, history)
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
	case p.vendor == &openAI && d.path == completionsPath && agent.ContainsAny(said, "v1/responses", "responses api"):
		change = "the Responses API"
		next.wireFormat = responsesFormat
		next.Endpoint = d.At(agent.PublicURL(p.base.JoinPath(responsesPath)))
	case d.capField == "max_tokens" && strings.Contains(said, "'max_completion_tokens' instead"):
		change = "max_completion_tokens"
		next.capField = "max_completion_tokens"
	case d.include != nil && strings.Contains(said, "encrypted") && agent.ContainsAny(said, "support", "include"):
		change = "no encrypted reasoning"
		next.include = nil
	case d.maxTokens == DefaultMaxTokens && agent.ContainsAny(said, d.capField, "context length"):
		change = fmt.Sprintf("a cap of %d tokens", smallMaxTokens)
		next.maxTokens = smallMaxTokens
	default:
		return nil
	}
	next.adaptations = append(slices.Clip(d.adaptations), change)
	return &next
}

type object = map[string]any

// A wireFormat is how one API spells a request and a reply.
type wireFormat struct {
	// path follows the base URL.
	path string
	// capField is the member that caps the tokens of a reply.
	capField string
	// include asks for parts of a reply that the server would leave out.
	include []string
	// effort returns the members that ask for a level of reasoning.
	effort func(level string) object
	// write returns the members that hold the chat.
	write func(messages []chat.Message) object
	// tool rewrites a definition that is in OpenAI's format.
	tool func(definition json.RawMessage) any
	// read returns the reply's message, with the Echo that write will send back, and a key of [endings].
	// Its error is an [agent.ErrorBody], or says why the reply's meaning could only be guessed.
	read func(body []byte, history []chat.Message) (message chat.Message, ending string, err error)
}

// flatTool returns a tool's definition as one object, with its schema under schemaKey.
func flatTool(definition json.RawMessage, schemaKey string) object {
	function := agent.ObjectOf(agent.ObjectOf(definition)["function"])
	schema := function["parameters"]
	if agent.IsNull(schema) {
		schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return object{"name": function.Text("name"), "description": function.Text("description"), schemaKey: schema}
}

// hasListEcho tells the Echo of blocks or items from that of a whole message, and from none.
// A message has none if it was read from a run folder.
func hasListEcho(m chat.Message) bool { return len(m.Echo) > 0 && m.Echo[0] == '[' }
