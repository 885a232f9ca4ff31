package agent

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"

	"example.com/hearsay/internal/base/textfile"
)

// maxReply limits the bytes of one reply from any agent, once decompressed.
const maxReply = 4 << 20

var (
	errTooLarge   = fmt.Errorf("the reply is larger than the limit of %s", textfile.Size(maxReply))
	errConnection = errors.New("lost the connection")
)

// An endpoint posts JSON to one server, and classes what goes wrong.
type endpoint struct {
	client  *http.Client
	secrets secrets
	// address, keyAdvice and addressAdvice complete the messages of faults.
	address, keyAdvice, addressAdvice string
	// reached tells a server that is restarting from one that was never there.
	reached *atomic.Bool
}

func newEndpoint() *endpoint {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	client := &http.Client{
		Transport: transport,
		// Following a redirect would take the key, or the case, somewhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &endpoint{client: client, reached: new(atomic.Bool)}
}

// movedTo returns the endpoint for another path of the same server.
func (e *endpoint) movedTo(address string) *endpoint {
	moved := *e
	moved.address = e.secrets.scrub(address, minSecretInReply)
	return &moved
}

func (e *endpoint) Close() error {
	e.client.CloseIdleConnections()
	return nil
}

// postJSON returns the body of a successful reply, which is valid JSON.
func (e *endpoint) postJSON(ctx context.Context, target string, header http.Header, payload any) ([]byte, error) {
	resp, err := e.post(ctx, target, header, payload)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return e.readJSON(ctx, resp.Body)
}

// post returns a successful response, whose body the caller has to close.
func (e *endpoint) post(ctx context.Context, target string, header http.Header, payload any) (*http.Response, error) {
	sent, err := marshal(payload)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(sent))
	if err != nil {
		return nil, e.networkFault(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "hearsay")
	for name, values := range header {
		req.Header[http.CanonicalHeaderKey(name)] = values
	}
	resp, err := e.client.Do(req)
	if err != nil {
		return nil, e.networkFault(ctx, err)
	}
	e.reached.Store(true)
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxReply)) // the status says enough
		return nil, e.classify(resp.StatusCode, resp.Header, parseFault(body))
	}
	return resp, nil
}

func (e *endpoint) readJSON(ctx context.Context, r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxReply+1))
	if err != nil {
		return nil, e.networkFault(ctx, err)
	}
	if len(body) > maxReply {
		return nil, errTooLarge
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !json.Valid(body) {
		return nil, fmt.Errorf("the reply from %s is not JSON: %q", e.address, e.secrets.excerpt(string(body)))
	}
	return body, nil
}

func (e *endpoint) networkFault(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper quotes the whole URL
	}
	cause := e.secrets.excerpt(err.Error())
	if isUnreachable(err) && !e.reached.Load() {
		return fatalf("cannot connect to %s: %s; check that the server is up, and %s",
			e.address, cause, e.addressAdvice)
	}
	return &Transient{Err: fmt.Errorf("%w to %s: %s", errConnection, e.address, cause)}
}

func isUnreachable(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return true
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}
