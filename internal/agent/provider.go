package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
)

// A provider is a model behind an API. The runner plays its tool loop.
type provider struct {
	model  string
	opts   Options
	base   *url.URL
	header http.Header
	// first is how the provider was opened, and current how it talks by now.
	first   *dialect
	current atomic.Pointer[dialect]
}

// newProvider returns a provider that posts to the format's path under base.
func newProvider(model string, opts Options, base *url.URL, format wireFormat, key apiKey) *provider {
	p := &provider{model: model, opts: opts, base: base, header: http.Header{}}
	maps.Copy(p.header, format.authorize(key))
	maps.Copy(p.header, opts.Header)

	e := newEndpoint()
	e.secrets.add(key.value)
	e.secrets.addURL(base)
	e.secrets.add(headerSecrets(opts.Header)...)
	_, inExtra := opts.Extra.public()
	e.secrets.add(inExtra...)
	e.address = e.secrets.scrub(publicURL(base.JoinPath(format.path)), minSecretInReply)
	e.addressAdvice = "check the base URL and the model's name"
	e.keyAdvice = key.advice
	if len(opts.Header) > 0 {
		e.keyAdvice += ", or check --header"
	}

	p.first = &dialect{endpoint: e, format: format, maxTokens: cmp.Or(opts.MaxTokens, DefaultMaxTokens)}
	p.current.Store(p.first)
	return p
}

func (p *provider) Close() error { return p.first.Close() }

func (p *provider) Settings() map[string]string {
	d := p.first
	settings := map[string]string{"url": d.address, "model": p.model, d.format.capField: strconv.Itoa(d.maxTokens)}
	maps.Copy(settings, headerSettings(p.opts.Header))
	if p.opts.Temperature != nil {
		settings["temperature"] = strconv.FormatFloat(*p.opts.Temperature, 'g', -1, 64)
	}
	if p.opts.Effort != "" {
		settings["effort"] = p.opts.Effort
	}
	if len(p.opts.Extra) > 0 {
		text, _ := p.opts.Extra.public()
		settings["extra"] = d.secrets.scrub(text, minSecretInReply)
	}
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

func (p *provider) Next(ctx context.Context, req Request) (Reply, error) {
	for {
		d := p.current.Load()
		reply, err := p.ask(ctx, d, req)
		adapted := p.adapt(d, err)
		if adapted == nil {
			d.secrets.scrubReply(&reply, req)
			return reply, err
		}
		// Several chats may meet the same refusal at once. Only the first adapts, and says so.
		if p.current.CompareAndSwap(d, adapted) {
			change := adapted.adaptations[len(adapted.adaptations)-1]
			p.opts.warn(fmt.Sprintf("%s: as the server asks, requests use %s", p.model, change))
		}
	}
}

func (p *provider) ask(ctx context.Context, d *dialect, req Request) (Reply, error) {
	payload, err := p.payload(d, req)
	if err != nil {
		return Reply{}, err
	}
	body, err := d.postJSON(ctx, p.base.JoinPath(d.format.path).String(), p.header, payload)
	if err != nil {
		return Reply{}, err
	}
	var reply Reply
	if f := parseFault(body); f.reported {
		err = f
	} else {
		reply, err = d.format.read(body, req.Messages)
	}
	reply.Model, reply.Usage = readModelAndUsage(body)
	return reply, d.explain(err, body)
}

func (p *provider) payload(d *dialect, req Request) (map[string]any, error) {
	tools := req.Tools
	if p.dropsFormats() {
		tools = withoutFormats(tools)
	}
	payload, err := d.format.write(req.Messages, tools)
	if err != nil {
		return nil, err
	}
	payload["model"] = p.model
	payload["stream"] = false // some gateways stream unless they are told not to
	payload[d.format.capField] = d.maxTokens
	if p.opts.Temperature != nil {
		payload["temperature"] = *p.opts.Temperature
	}
	if p.opts.Effort != "" {
		maps.Copy(payload, d.format.effort(p.opts.Effort))
	}
	p.opts.Extra.mergeInto(payload)
	return payload, nil
}

// dropsFormats is true for Gemini, behind whichever server.
func (p *provider) dropsFormats() bool {
	return p.first.format.dropsFormats || strings.Contains(strings.ToLower(p.model), "gemini")
}
