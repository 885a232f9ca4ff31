package play

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"example.com/hearsay/internal/play/agent"
)

const (
	longestBackoff = 30 * time.Second
	// A server that asks for a longer wait has run out of quota for the day.
	longestRetryAfter = 10 * time.Minute
	// An agent is stopped when this many chats in a row have used up their
	// retries and no request has been answered for downFor.
	downChats = 20
	downFor   = time.Minute
	// mostNotices limits what is said about one agent's faults while it plays.
	mostNotices = 5
)

// Pace says how hard each agent is driven. None of it can alter an answer.
type Pace struct {
	Concurrency int
	// RPM limits requests a minute, retries included. 0 means no limit.
	RPM float64
	// Timeout and Retries apply to each request.
	Timeout time.Duration
	Retries int
}

// A pacer sends one agent's requests, for all of its chats.
type pacer struct {
	NamedAgent
	pace    Pace
	limiter *rate.Limiter
	say     func(string)

	mu         sync.Mutex
	lastAnswer time.Time
	exhausted  int // chats that have used up their retries since lastAnswer
	noticed    map[string]bool
}

func newPacer(named NamedAgent, pace Pace, say func(string)) *pacer {
	limit := rate.Inf
	if pace.RPM > 0 {
		limit = rate.Limit(pace.RPM / 60)
	}
	return &pacer{NamedAgent: named, pace: pace, limiter: rate.NewLimiter(limit, 1), say: say, lastAnswer: time.Now(), noticed: map[string]bool{}}
}

// next makes one attempt, when the rate allows.
func (p *pacer) next(ctx context.Context, request agent.Request) (reply agent.Reply, took time.Duration, err error) {
	if err := p.limiter.Wait(ctx); err != nil {
		return reply, 0, err
	}
	attempt, cancel := context.WithTimeout(ctx, p.pace.Timeout)
	defer cancel()
	start := time.Now()
	reply, err = p.Agent.Next(attempt, request)
	took = time.Since(start)
	_, fatal := errors.AsType[*agent.Fatal](err)
	switch {
	case err == nil:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.lastAnswer, p.exhausted = time.Now(), 0
	case !fatal && ctx.Err() == nil && attempt.Err() != nil:
		stall := fmt.Errorf("timed out: no reply within %s (--timeout)", p.pace.Timeout)
		if err.Error() != context.DeadlineExceeded.Error() {
			stall = fmt.Errorf("%w: %w", stall, err) // such as a program's stderr
		}
		err = &agent.Transient{Err: stall}
	}
	return reply, took, err
}

// notice tells the user of a fault, unless they have heard enough.
func (p *pacer) notice(kind, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.noticed[kind] && len(p.noticed) < mostNotices {
		p.noticed[kind] = true
		p.say(p.Name + ": " + text)
	}
}

// retries counts the attempts at one request.
type retries struct {
	*pacer
	used    int
	backoff *backoff.ExponentialBackOff
}

func (p *pacer) newRetries() *retries {
	r := &retries{pacer: p, backoff: backoff.NewExponentialBackOff()}
	r.backoff.Multiplier, r.backoff.MaxInterval = 2, longestBackoff
	return r
}

func (r *retries) reset() {
	r.used = 0
	r.backoff.Reset()
}

// wait returns nil when it is time to try again after cause, and otherwise the
// error that ends the chat.
func (r *retries) wait(ctx context.Context, cause error) error {
	transient, ok := errors.AsType[*agent.Transient](cause)
	switch {
	case !ok || ctx.Err() != nil:
		return cause
	case transient.RetryAfter > longestRetryAfter:
		return &agent.Fatal{Err: fmt.Errorf("%w; the server asks for a wait of %s, so go on after that", cause, transient.RetryAfter.Round(time.Second))}
	case r.used >= r.pace.Retries:
		return r.giveUp(cause)
	}
	r.used++
	r.notice("retry", fmt.Sprintf("retrying after: %s", cause))
	select {
	case <-time.After(max(transient.RetryAfter, r.backoff.NextBackOff())):
		return nil
	case <-ctx.Done():
		return cause
	}
}

func (p *pacer) giveUp(cause error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.exhausted++; p.exhausted >= downChats && time.Since(p.lastAnswer) >= downFor {
		return &agent.Fatal{Err: fmt.Errorf("%d chats in a row got no answer, so it seems to be down: %w", p.exhausted, cause)}
	}
	return cause
}
