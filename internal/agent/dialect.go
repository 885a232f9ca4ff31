package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const (
	// DefaultMaxTokens leaves room for the reasoning of models that always think.
	DefaultMaxTokens = 16384
	// smallMaxTokens is for a server that refuses the default as too large.
	smallMaxTokens = 4096
)

// A dialect is one way to talk to a server. It never changes: a provider that
// has to adapt takes a new one.
type dialect struct {
	*endpoint
	format    wireFormat
	maxTokens int
	// adaptations says how it differs from the provider's first.
	adaptations []string
}

// explain completes the error of a reply that came with status 200.
func (d *dialect) explain(err error, body []byte) error {
	if f, ok := errors.AsType[fault](err); ok {
		return d.classify(cmp.Or(f.status, http.StatusOK), nil, f)
	}
	if _, ok := errors.AsType[unclearError](err); ok {
		return fmt.Errorf("unclear reply: %s: %s", d.secrets.excerpt(err.Error()), d.secrets.excerpt(string(body)))
	}
	return err
}

func (p *provider) Adaptations() []string { return p.current.Load().adaptations }

// adapt returns the dialect that a refusal asks for, or nil. No change is ever undone, so adapting ends.
func (p *provider) adapt(d *dialect, err error) *dialect {
	refusal, ok := errors.AsType[*statusError](err)
	if !ok || refusal.status/100 != 4 || refusal.status == http.StatusTooManyRequests {
		return nil
	}
	said := strings.ToLower(refusal.message)
	next := *d
	var change string
	switch {
	case d.format.path == completionsPath && containsAny(said, "v1/responses", "responses api"):
		change = "the Responses API"
		next.format = responsesFormat
		next.endpoint = d.movedTo(publicURL(p.base.JoinPath(responsesPath)))
	case d.format.capField == "max_tokens" && strings.Contains(said, "'max_completion_tokens' instead"):
		change = "max_completion_tokens"
		next.format.capField = "max_completion_tokens"
	case d.maxTokens == DefaultMaxTokens && containsAny(said, d.format.capField, "context length"):
		change = fmt.Sprintf("a cap of %d tokens", smallMaxTokens)
		next.maxTokens = smallMaxTokens
	default:
		return nil
	}
	next.adaptations = append(slices.Clip(d.adaptations), change)
	return &next
}
