package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"example.com/hearsay/internal/chat"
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
	// An agent that has never finished a chat is stopped after this many errors of one kind.
	likeErrors = 20
	// kindWords is how many words of an error say what kind it is. Later ones may quote a reply.
	kindWords = 8
	// A wait of longWait or more is always shown, lest the run seem to hang.
	longWait = 5 * time.Second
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
	// MaxCost is the dollars after which a run begins no more chats. 0 means no limit.
	MaxCost float64
}

// A pacer sends one agent's requests, for all of its chats.
type pacer struct {
	NamedAgent
	pace    Pace
	limiter *rate.Limiter
	say     func(string)
	// spend is told the usage of every request.
	spend func(chat.Usage)

	mu         sync.Mutex
	lastAnswer time.Time
	exhausted  int // chats that have used up their retries since lastAnswer
	noticed    map[string]bool
	// usable is set once a chat has been finished. Until then, errors counts them by kind.
	usable bool
	errors map[string]int
	// announced is the end of the last long wait that was shown.
	announced time.Time
}

func newPacer(named NamedAgent, pace Pace, say func(string)) *pacer {
	limit := rate.Inf
	if pace.RPM > 0 {
		limit = rate.Limit(pace.RPM / 60)
	}
	return &pacer{
		NamedAgent: named,
		pace:       pace,
		limiter:    rate.NewLimiter(limit, 1),
		say:        say,
		spend:      func(chat.Usage) {},
		lastAnswer: time.Now(),
		noticed:    map[string]bool{},
		errors:     map[string]int{},
	}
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
	p.spend(reply.Usage)
	switch {
	case err == nil:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.lastAnswer = time.Now()
		p.exhausted = 0
	case !isFatal(err) && ctx.Err() == nil && attempt.Err() != nil:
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

// announceWait shows a long wait that the server asked for, once for all the chats that meet it together.
func (p *pacer) announceWait(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	until := time.Now().Add(wait)
	if wait < longWait || until.Sub(p.announced) < longWait {
		return
	}
	p.announced = until
	p.say(fmt.Sprintf("%s: waiting %s, until %s, as the server asks (Retry-After)",
		p.Name, wait.Round(time.Second), until.Format(time.TimeOnly)))
}

// countChat takes in the error of a chat that has ended, or "". Its own error stops
// an agent that only ever fails in one way: a paid server would bill the whole schedule.
func (p *pacer) countChat(chatError string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.usable = p.usable || chatError == ""
	if p.usable {
		return nil
	}
	kind := errorKind(chatError)
	p.errors[kind]++
	if p.errors[kind] < likeErrors {
		return nil
	}
	return &agent.Fatal{Err: fmt.Errorf("it has finished no chat, and %d have ended like this: %s",
		likeErrors, chatError)}
}

// errorKind leaves out what differs between like errors: ids, counts and quoted replies.
func errorKind(text string) string {
	text, _, _ = strings.Cut(text, "{")
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.ContainsAny(word, "0123456789")
	})
	return strings.Join(words[:min(len(words), kindWords)], " ")
}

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
	case r.used >= r.pace.Retries:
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

func (p *pacer) giveUp(cause error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exhausted++
	if p.exhausted >= downChats && time.Since(p.lastAnswer) >= downFor {
		return &agent.Fatal{Err: fmt.Errorf("%d chats in a row got no answer, so it seems to be down: %w",
			p.exhausted, cause)}
	}
	return cause
}
