package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// defaultMaxTokens caps the output when Options does not.
const defaultMaxTokens = 4096

var (
	errTokenLimit  = errors.New("the reply was cut off at the token limit; raise --max-tokens, or the server's context size")
	errMissingCall = errors.New("it stops for a tool call, but holds none")
)

// A vendor says where a model API is, and which variables hold its key.
type vendor struct {
	defaultURL   string
	urlVariable  string
	keyVariables []string
}

// baseURL returns the only server to which the vendor's key may go.
func (v vendor) baseURL() (*url.URL, error) {
	base, err := parseURL(cmp.Or(os.Getenv(v.urlVariable), v.defaultURL))
	if err != nil {
		return nil, fmt.Errorf("%s %w", v.urlVariable, err)
	}
	return base, nil
}

// open returns the provider at path under base. Only the vendor's own host is
// known to need a key.
func (v vendor) open(base *url.URL, path, model string, opts Options) (*provider, error) {
	p, err := newProvider(base, path, model, opts, v.keyVariables...)
	if err != nil {
		return nil, err
	}
	if p.key == "" && strings.HasPrefix(v.defaultURL, "https://"+base.Host) {
		return nil, fmt.Errorf("no API key; set %s", strings.Join(v.keyVariables, " or "))
	}
	return p, nil
}

// A provider is what the model APIs have in common.
type provider struct {
	*endpoint
	url         *url.URL
	header      http.Header
	key         string
	model       string
	maxTokens   int
	temperature *float64
}

func newProvider(base *url.URL, path, model string, opts Options, keyVariables ...string) (*provider, error) {
	variable, key, err := keyFrom(keyVariables...)
	if err != nil {
		return nil, err
	}
	p := &provider{
		endpoint: newEndpoint(), url: base, header: http.Header{}, key: key,
		model: model, maxTokens: cmp.Or(opts.MaxTokens, defaultMaxTokens), temperature: opts.Temperature,
	}
	if !strings.HasSuffix(base.Path, "/"+path) {
		p.url = base.JoinPath(path)
	}
	p.secrets.add(key)
	p.secrets.addURL(base)
	p.address = p.secrets.scrub(publicURL(p.url), minSecretInReply)
	p.addressAdvice = "check the base URL and the model's name"
	p.keyAdvice = "check the key in " + variable
	if key == "" {
		p.keyAdvice = "no key was sent: set " + keyVariables[0]
	}
	return p, nil
}

// settings returns what every request carries, the output cap under the name capField.
func (p *provider) settings(capField string) map[string]string {
	settings := map[string]string{"url": p.address, "model": p.model, capField: strconv.Itoa(p.maxTokens)}
	if p.temperature != nil {
		settings["temperature"] = strconv.FormatFloat(*p.temperature, 'g', -1, 64)
	}
	return settings
}

// send posts fields together with the settings.
func (p *provider) send(ctx context.Context, capField string, fields map[string]any) ([]byte, error) {
	payload := map[string]any{"model": p.model, capField: p.maxTokens}
	if p.temperature != nil {
		payload["temperature"] = *p.temperature
	}
	maps.Copy(payload, fields)
	body, err := p.post(ctx, p.url.String(), p.header, payload)
	if err != nil {
		return nil, err
	}
	return body, p.hiddenFault(body)
}

// unclear reports a reply whose meaning could only be guessed.
func (p *provider) unclear(cause error, body []byte) error {
	return fmt.Errorf("unclear reply: %s: %s", p.secrets.excerpt(cause.Error()), p.secrets.excerpt(string(body)))
}
