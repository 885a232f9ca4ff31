package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A statusError is a failure that the server itself reported.
type statusError struct {
	status           int
	address, message string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("HTTP %d from %s: %s", e.status, e.address, e.message)
}

// The words by which servers name the faults that every chat would meet.
var (
	noCreditWords = []string{"insufficient_quota", "billing_", "credit balance", "api usage limits"}
	wrongKeyWords = []string{
		"invalid_api_key", "authentication_error", "api key not valid", "valid api key", "api key expired",
	}
	wrongModelWords   = []string{"model_not_found", "not a valid model", "invalid model", "unknown model"}
	noToolsWords      = []string{"does not support tools", "--jinja", "--enable-auto-tool-choice"}
	wrongSettingWords = []string{
		"unsupported_parameter", "unsupported_value", "unknown_parameter", "extra inputs are not permitted",
		"temperature", "effort", "max_tokens:", "max_tokens is too large",
	}
)

// classify decides whether a failure ends the agent, the chat or only the attempt.
func (e *endpoint) classify(status int, header http.Header, f fault) error {
	message := cmp.Or(e.secrets.excerpt(f.message), http.StatusText(status))
	err := &statusError{status: status, address: e.address, message: message}
	if advice := e.lastingFault(status, header, f); advice != "" {
		return fatalf("%w; %s", err, advice)
	}
	if mayPass(status, header) {
		return &Transient{Err: err, RetryAfter: cmp.Or(retryAfter(header), f.retryAfter)}
	}
	return err
}

// lastingFault returns what to do about a fault that every chat would meet, and "" for any other.
func (e *endpoint) lastingFault(status int, header http.Header, f fault) string {
	// Servers send these faults with all sorts of statuses, but the words of a
	// rate limit are no guide: Google's speak of quota and billing.
	words := f.labels
	if status != http.StatusTooManyRequests && status <= http.StatusInternalServerError {
		words += " " + strings.ToLower(f.message)
	}
	switch {
	case status/100 == 3:
		return fmt.Sprintf("redirects are not followed, and this one leads to %q; %s",
			e.secrets.excerpt(header.Get("Location")), e.addressAdvice)
	case status == http.StatusPaymentRequired, containsAny(words, noCreditWords...):
		return "the account needs credit or a higher spending limit"
	case status == http.StatusForbidden && containsAny(words, "moderation", "flagged"):
		return ""
	case status == http.StatusUnauthorized, status == http.StatusForbidden, containsAny(words, wrongKeyWords...):
		return e.keyAdvice
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		containsAny(words, wrongModelWords...):
		return e.addressAdvice
	case containsAny(words, noToolsWords...):
		return "the server and the model have to support tool calls"
	case status == http.StatusBadRequest && containsAny(words, wrongSettingWords...):
		return "check --temperature, --max-tokens, --effort and --extra against what the model takes"
	}
	return ""
}

// mayPass follows the vendors' SDKs in what is worth sending again.
func mayPass(status int, header http.Header) bool {
	switch header.Get("X-Should-Retry") {
	case "true":
		return true
	case "false":
		return false
	}
	return status == http.StatusOK || status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func retryAfter(header http.Header) time.Duration {
	wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms")
	if err != nil {
		wait, err = time.ParseDuration(header.Get("Retry-After") + "s")
	}
	if date, notDate := http.ParseTime(header.Get("Retry-After")); err != nil && notDate == nil {
		wait = time.Until(date)
	}
	return max(wait, 0)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
