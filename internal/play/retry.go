package play

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"example.com/hearsay/internal/agent"
)

const (
	longestBackoff = 30 * time.Second
	// A server that asks for a longer wait has run out of quota for the day.
	longestRetryAfter = 10 * time.Minute
	// An agent is stopped when this many chats in a row have used up their
	// retries and no request has been answered for downFor.
	downChats = 20
	downFor   = time.Minute
	// firstDownChats takes the place of downChats until a chat has been finished.
	// It is more than a group, whose chats may share a fault.
	firstDownChats = 5
	// An agent that has never finished a chat is stopped after this many errors.
	mostFirstErrors = 20
)

// retries counts the attempts at one request.
type retries struct {
	*pacer
	used    int
	backoff *backoff.ExponentialBackOff
}

func (p *pacer) newRetries() *retries {
	r := &retries{pacer: p, backoff: backoff.NewExponentialBackOff()}
	r.backoff.Multiplier = 2
	r.backoff.MaxInterval = longestBackoff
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
		return &agent.Fatal{Err: fmt.Errorf("%w; the server asks for a wait of %s, so go on after that",
			cause, transient.RetryAfter.Round(time.Second))}
	case r.used >= r.pace.Retries, transient.RetryAfter == 0 && r.seemsBroken():
		return r.giveUp(cause)
	}
	r.used++
	r.notice("retry", fmt.Sprintf("retrying after: %s", cause))
	r.announceWait(transient.RetryAfter)
	select {
	case <-time.After(max(transient.RetryAfter, r.backoff.NextBackOff())):
		return nil
	case <-ctx.Done():
		return cause
	}
}

// seemsBroken reports whether retries have failed an agent that has yet to finish a chat. Its other
// chats then get one attempt each, which is enough to tell a fault of one case from a fault of all.
func (p *pacer) seemsBroken() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.retriedInVain && !p.hasFinished
}

// giveUp returns the error of a chat that is out of retries. It stops an agent that seems to be down.
func (p *pacer) giveUp(cause error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exhausted++
	p.retriedInVain = true
	limit := downChats
	if !p.hasFinished {
		limit = firstDownChats
	}
	if p.exhausted >= limit && time.Since(p.lastAnswer) >= downFor {
		return &agent.Fatal{Err: fmt.Errorf("%d chats in a row got no answer, so it seems to be down: %w",
			p.exhausted, cause)}
	}
	return cause
}

// countChat takes in the error of a chat that has ended, or "". Its own error stops an agent
// that only ever fails, in whatever words: a paid server would bill the whole schedule.
func (p *pacer) countChat(chatError string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if chatError == "" {
		p.hasFinished = true
	}
	if p.hasFinished {
		return nil
	}
	p.firstErrors++
	if p.firstErrors < mostFirstErrors {
		return nil
	}
	return &agent.Fatal{Err: fmt.Errorf("it has finished no chat, and %d have ended in error; the last: %s",
		p.firstErrors, chatError)}
}
