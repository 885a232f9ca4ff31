package play

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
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
	// exhausted counts the chats that have used up their retries since lastAnswer.
	exhausted int
	// hasFinished is set once a chat has been finished. Until then, firstErrors counts the others.
	hasFinished bool
	firstErrors int
	// retriedInVain is set once a chat has used up its retries.
	retriedInVain bool
	// noticed holds the kinds of fault that have been shown.
	noticed map[string]bool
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
	}
}

// send makes one attempt, when the rate allows.
func (p *pacer) send(ctx context.Context, request agent.Request) (reply agent.Reply, took time.Duration, err error) {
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
