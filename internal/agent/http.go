package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/jsontree"
)

// MaxReply limits the bytes of one reply from any agent, once decompressed.
const MaxReply = 4 << 20

var (
	ErrTooLarge   = fmt.Errorf("the reply is larger than the limit of %s", textfile.Size(MaxReply))
	ErrConnection = errors.New("lost the connection")
)

// An Endpoint posts JSON to one server, and classes what goes wrong.
type Endpoint struct {
	client  *http.Client
	Secrets Secrets
	// Address, KeyAdvice and AddressAdvice complete the messages of faults.
	Address, KeyAdvice, AddressAdvice string
	// reached tells a server that is restarting from one that was never there.
	reached *atomic.Bool
}

func NewEndpoint() *Endpoint {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	client := &http.Client{
		Transport: transport,
		// Following a redirect would take the key, or the case, somewhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Endpoint{client: client, reached: new(atomic.Bool)}
}

// At returns the endpoint for another path of the same server.
func (e *Endpoint) At(address string) *Endpoint {
	moved := *e
	moved.Address = e.Secrets.Scrub(address)
	return &moved
}

func (e *Endpoint) Close() { e.client.CloseIdleConnections() }

// Post returns a successful response, whose body the caller has to close.
func (e *Endpoint) Post(ctx context.Context, target string, header http.Header, payload any) (*http.Response, error) {
	var sent bytes.Buffer
	if err := jsontree.NewEncoder(&sent).Encode(payload); err != nil {
		return nil, fmt.Errorf("cannot write the request to %s: %w", e.Address, err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target, &sent)
	if err != nil {
		return nil, e.NetworkError(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "hearsay")
	maps.Copy(req.Header, header)
	resp, err := e.client.Do(req)
	if err != nil {
		return nil, e.NetworkError(ctx, err)
	}
	e.reached.Store(true)
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(resp.Body, MaxReply)) // the status says enough
		return nil, e.Classify(resp.StatusCode, resp.Header, ParseErrorBody(body))
	}
	return resp, nil
}

// ReadJSON returns a body that is valid JSON.
func (e *Endpoint) ReadJSON(ctx context.Context, r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, MaxReply+1))
	if err != nil {
		return nil, e.NetworkError(ctx, err)
	}
	if len(body) > MaxReply {
		return nil, ErrTooLarge
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !json.Valid(body) {
		return nil, fmt.Errorf("the reply from %s is not JSON: %q", e.Address, e.Secrets.Excerpt(string(body)))
	}
	return body, nil
}

func (e *Endpoint) NetworkError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper quotes the whole URL
	}
	cause := e.Secrets.Excerpt(err.Error())
	if isUnreachable(err) && !e.reached.Load() {
		return Fatalf("cannot connect to %s: %s; check that the server is up, and %s",
			e.Address, cause, e.AddressAdvice)
	}
	return &Transient{Err: fmt.Errorf("%w to %s: %s", ErrConnection, e.Address, cause)}
}

func isUnreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect") ||
		errors.As(err, new(*tls.CertificateVerificationError)) || errors.Is(err, http.ErrSchemeMismatch)
}

// ParseURL never quotes its input, which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("must be a URL that starts with http:// or https://")
	}
	return u, nil
}

// PublicURL leaves out the parts of a URL in which credentials travel.
func PublicURL(u *url.URL) string {
	return u.Scheme + "://" + u.Host + "/" + strings.TrimPrefix(u.Path, "/")
}

// HeaderName matches a valid name of an HTTP header.
var HeaderName = regexp.MustCompile(`^[A-Za-z0-9!#$%&'*+.^_|~-]+$`)

// An ErrorBody is what a server says in the body of a failure.
type ErrorBody struct {
	// Reported is true if the body has an "error" member.
	Reported bool
	Message  string
	// labels holds the error's type and code, in lower case.
	labels string
	// Status is the error's code, where that is an HTTP status.
	Status     int
	retryAfter time.Duration
}

// ParseErrorBody reads {"error": {...}}, {"error": "..."} and Google's array of the former.
func ParseErrorBody(body []byte) ErrorBody {
	if list := ItemsOf(body); len(list) > 0 {
		body = list[0]
	}
	var outer struct{ Error json.RawMessage }
	_ = json.Unmarshal(body, &outer) // any other body is its own message
	inner := gjson.ParseBytes(outer.Error)
	f := ErrorBody{
		Reported: inner.Str != "" || len(inner.Map()) > 0,
		Message:  cmp.Or(inner.Str, inner.Get("message").Str, string(body)),
		labels:   strings.ToLower(inner.Get("[type,code,details.error_code]").Raw),
	}
	if code := int(inner.Get("code").Int()); code >= 400 && code < 600 {
		f.Status = code
	}
	f.retryAfter, _ = time.ParseDuration(inner.Get("details.#.retryDelay|0").Str)
	return f
}

// Error lets a wire format return a fault that came with status 200.
func (f ErrorBody) Error() string { return f.Message }

// A StatusError is a failure that the server itself reported.
type StatusError struct {
	Status           int
	Address, Message string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d from %s: %s", e.Status, e.Address, e.Message)
}

// The words by which servers name the faults that every chat would meet.
var (
	noCreditWords = []string{"insufficient_quota", "billing_", "credit balance", "api usage limits", "spend_limit"}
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

// refusedChatLabels are the codes of a refusal that is about one chat, and final, whatever its status.
var refusedChatLabels = []string{"_policy", "invalid_prompt", "data_residency_mismatch"}

// reservedQuotaWords are Kaggle's. Its proxy reserves quota for each open request, and frees it as they end.
const reservedQuotaWords = "exceeds your available quota"

// Classify decides whether a failure ends the agent, the chat or only the attempt.
func (e *Endpoint) Classify(status int, header http.Header, f ErrorBody) error {
	message := cmp.Or(e.Secrets.Excerpt(f.Message), http.StatusText(status))
	err := &StatusError{Status: status, Address: e.Address, Message: message}
	switch {
	case ContainsAny(f.labels, refusedChatLabels...),
		status == http.StatusForbidden && ContainsAny(strings.ToLower(f.labels+f.Message), "moderation", "flagged"):
		return err
	case status == http.StatusForbidden && strings.Contains(f.Message, reservedQuotaWords):
		return &Transient{Err: err, RetryAfter: retryAfter(header)}
	}
	if advice := e.fatalAdvice(status, header, f); advice != "" {
		return Fatalf("%w; %s", err, advice)
	}
	if isRetryable(status, header) {
		return &Transient{Err: err, RetryAfter: cmp.Or(retryAfter(header), f.retryAfter)}
	}
	return err
}

// fatalAdvice returns what to do about a fault that every chat would meet, and "" for any other.
func (e *Endpoint) fatalAdvice(status int, header http.Header, f ErrorBody) string {
	// Servers send these faults with all sorts of statuses, but the words of a
	// rate limit are no guide: Google's speak of quota and billing.
	words := f.labels
	if status != http.StatusTooManyRequests && status <= http.StatusInternalServerError {
		words += " " + strings.ToLower(f.Message)
	}
	switch {
	case status/100 == 3:
		return fmt.Sprintf("redirects are not followed, and this one leads to %q; %s",
			e.Secrets.Excerpt(header.Get("Location")), e.AddressAdvice)
	case status == http.StatusPaymentRequired, ContainsAny(words, noCreditWords...):
		return "the account needs credit or a higher spending limit"
	case status == http.StatusUnauthorized, status == http.StatusForbidden, ContainsAny(words, wrongKeyWords...):
		return e.KeyAdvice
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		ContainsAny(words, wrongModelWords...):
		return e.AddressAdvice
	case ContainsAny(words, noToolsWords...):
		return "the server and the model have to support tool calls"
	case status == http.StatusBadRequest && ContainsAny(words, wrongSettingWords...):
		return "check --temperature, --max-tokens, --effort and --extra against what the model takes"
	}
	return ""
}

// isRetryable follows the vendors' SDKs in what is worth sending again.
func isRetryable(status int, header http.Header) bool {
	if told := header.Get("X-Should-Retry"); told == "true" || told == "false" {
		return told == "true"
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

func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
