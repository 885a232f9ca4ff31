package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A fault is what a server says in the body of a failure.
type fault struct {
	// reported is true if the body has an "error" member.
	reported bool
	message  string
	// labels holds the error's type and code, in lower case.
	labels string
	// status is the error's code, where that is an HTTP status.
	status     int
	retryAfter time.Duration
}

// parseFault reads {"error": {...}}, {"error": "..."} and Google's array of the former.
func parseFault(body []byte) fault {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct{ Error any }
	_ = json.Unmarshal(body, &outer) // any other body is its own message
	switch inner := outer.Error.(type) {
	case string:
		return fault{reported: inner != "", message: cmp.Or(inner, string(body))}
	case map[string]any:
		message, _ := inner["message"].(string)
		f := fault{reported: len(inner) > 0, message: cmp.Or(message, string(body))}
		f.labels = strings.ToLower(fmt.Sprintf("%v %v", inner["type"], inner["code"]))
		if code, err := strconv.Atoi(fmt.Sprint(inner["code"])); err == nil && code >= 400 && code < 600 {
			f.status = code
		}
		details, _ := inner["details"].([]any)
		for _, detail := range details {
			fields, _ := detail.(map[string]any)
			if delay, ok := fields["retryDelay"].(string); ok {
				f.retryAfter, _ = time.ParseDuration(delay)
			}
		}
		return f
	}
	return fault{message: string(body)}
}

// hiddenFault returns the failure that a model API sent with status 200, if any.
func (e *endpoint) hiddenFault(body []byte) error {
	f := parseFault(body)
	if !f.reported {
		return nil
	}
	return e.classify(cmp.Or(f.status, http.StatusOK), nil, f)
}

// A statusError is a failure that the server itself reported.
type statusError struct {
	status           int
	address, message string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("HTTP %d from %s: %s", e.status, e.address, e.message)
}

// classify decides whether a failure ends the agent, the chat or only the attempt.
func (e *endpoint) classify(status int, header http.Header, f fault) error {
	err := &statusError{status, e.address, cmp.Or(e.secrets.excerpt(f.message), http.StatusText(status))}
	fatal := func(advice string) error { return &Fatal{fmt.Errorf("%w; %s", err, advice)} }
	// Servers send these faults with all sorts of statuses, but the words of a
	// rate limit are no guide: Google's speak of quota and billing.
	words := f.labels
	if status != http.StatusTooManyRequests && status <= http.StatusInternalServerError {
		words += " " + strings.ToLower(f.message)
	}
	switch {
	case status/100 == 3:
		return fatal(fmt.Sprintf("redirects are not followed, and this one leads to %q; %s", e.secrets.excerpt(header.Get("Location")), e.addressAdvice))
	case status == http.StatusPaymentRequired, containsAny(words, "insufficient_quota", "billing_", "credit balance"):
		return fatal("the account needs credit or a higher spending limit")
	case status == http.StatusForbidden && containsAny(words, "moderation", "flagged"):
		return err
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		containsAny(words, "invalid_api_key", "authentication_error", "api key not valid", "valid api key", "api key expired"):
		return fatal(e.keyAdvice)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		containsAny(words, "model_not_found", "not a valid model", "invalid model", "unknown model"):
		return fatal(e.addressAdvice)
	case containsAny(words, "does not support tools", "--jinja", "--enable-auto-tool-choice"):
		return fatal("the server and the model have to support tool calls")
	case status == http.StatusBadRequest && containsAny(words, "unsupported_parameter", "unsupported_value", "temperature", "max_tokens:", "max_tokens is too large"):
		return fatal("check --temperature and --max-tokens against what the model takes")
	case header.Get("X-Should-Retry") == "false":
		return err
	case status == http.StatusOK, status == http.StatusRequestTimeout, status == http.StatusConflict,
		status == http.StatusTooManyRequests, status >= 500, header.Get("X-Should-Retry") == "true":
		return &Transient{Err: err, RetryAfter: cmp.Or(retryAfter(header), f.retryAfter)}
	}
	return err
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
