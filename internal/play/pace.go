package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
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
	// Spent is what an earlier call of [Ask] used of MaxCost.
	Spent chat.Usage
}

// A pacer sends one agent's requests, for all of its chats.
type pacer struct {
	NamedAgent
	pace     Pace
	limiter  *rate.Limiter
	say      func(string)
	meter    *meter
	wasAsked atomic.Bool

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

func newPacer(named NamedAgent, pace Pace, meter *meter, say func(string)) *pacer {
	return &pacer{
		NamedAgent: named, pace: pace, say: say, meter: meter, lastAnswer: time.Now(), noticed: map[string]bool{},
		limiter: rate.NewLimiter(cmp.Or(rate.Limit(pace.RPM/60), rate.Inf), 1),
	}
}

// playAll plays each item, as many at once as the agent takes, until the budget is spent or play fails.
func playAll[T any](ctx context.Context, p *pacer, items iter.Seq[T], play func(context.Context, T) error) error {
	chats, ctx := errgroup.WithContext(ctx)
	chats.SetLimit(p.pace.Concurrency)
	if p.limits().OneAtATime {
		chats.SetLimit(1)
	}
	for item := range items {
		if ctx.Err() != nil {
			break
		}
		chats.Go(func() error {
			// The budget is checked only now, since other chats spend while this one waits to start.
			if ctx.Err() == nil && p.meter.allows(p.Name) {
				return play(ctx, item)
			}
			return nil
		})
	}
	return chats.Wait()
}

// ended takes in a chat that the agent has played. Its error stops the agent.
func (p *pacer) ended(played *chat.Chat) error {
	return cmp.Or(p.countChat(played.Error), p.meter.countChat(p.Name, played))
}

// send makes one attempt, when the rate allows.
func (p *pacer) send(ctx context.Context, request agent.Request) (reply agent.Reply, took time.Duration, err error) {
	if err := p.limiter.Wait(ctx); err != nil {
		return reply, 0, err
	}
	attempt, cancel := context.WithTimeout(ctx, p.pace.Timeout)
	defer cancel()
	p.wasAsked.Store(true)
	start := time.Now()
	reply, err = p.Agent.Next(attempt, request)
	took = time.Since(start)
	p.meter.spend(p.Name, reply.Usage)
	switch {
	case err == nil:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.lastAnswer = time.Now()
		p.exhausted = 0
	case !isFatal(err) && ctx.Err() == nil && attempt.Err() != nil:
		stall := fmt.Errorf("timed out: no reply within %s (--timeout)", p.pace.Timeout)
		if err.Error() != context.DeadlineExceeded.Error() {
			stall = fmt.Errorf("%w: %w", stall, err) // which may carry a log
		}
		err = &agent.Transient{Err: stall}
	}
	return reply, took, err
}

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
		return agent.Fatalf("%w; the server asks for a wait of %s, so go on after that",
			cause, transient.RetryAfter.Round(time.Second))
	case r.used >= r.pace.Retries, transient.RetryAfter == 0 && r.seemsBroken():
		return r.giveUp(cause)
	}
	r.used++
	r.notice("retry", "retrying after: "+agent.ForTerminal(cause))
	r.announceWait(transient.RetryAfter)
	if !sleep(ctx, max(transient.RetryAfter, r.backoff.NextBackOff())) {
		return cause
	}
	return nil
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
		return agent.Fatalf("%d chats in a row got no answer, so it seems to be down: %w", p.exhausted, cause)
	}
	return cause
}

// countChat takes in the error of a chat that has ended, or "". Its own error stops an agent
// that only ever fails, in whatever words: a paid server would bill the whole schedule.
func (p *pacer) countChat(chatError string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasFinished = p.hasFinished || chatError == ""
	p.firstErrors++
	if p.hasFinished || p.firstErrors < mostFirstErrors {
		return nil
	}
	return agent.Fatalf("it has finished no chat, and %d have ended in error; the last: %s", p.firstErrors, chatError)
}

const (
	// mostNotices limits what is said about one agent's faults while it plays.
	mostNotices = 5
	// A wait of longWait or more is always shown, lest the run seem to hang.
	longWait = 5 * time.Second
	// kindWords is how many words of an error say what kind it is. Later ones may quote a reply.
	kindWords = 8
)

// notice tells the user of a fault, once for each kind and for only a few kinds.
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

// errorKind leaves out what differs between like errors: ids, counts and quoted replies.
func errorKind(text string) string {
	text, _, _ = strings.Cut(text, "{")
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.ContainsAny(word, "0123456789")
	})
	return strings.Join(words[:min(len(words), kindWords)], " ")
}

// meterSaveInterval bounds the spending that a killed process leaves out of run.json.
const meterSaveInterval = 2 * time.Second

var errNoUsage = agent.Fatalf(
	"it reports no tokens, so --max-cost could never stop it; have it report its usage, or leave --max-cost out")

// A Bill is what one agent has used.
type Bill struct {
	// Agent holds the usage of the whole run, and the price.
	runfolder.Agent
	// Median and Slowest are of the time spent in requests, among the chats played just now.
	Median, Slowest time.Duration
}

// A meter counts the tokens of every request into run.json, and holds a run to
// its budget. It is safe for concurrent use.
type meter struct {
	maxCost float64

	mu        sync.Mutex
	saveRun   func(runfolder.Run) error
	run       runfolder.Run
	saved     time.Time
	latencies map[string][]time.Duration
	// overBudget is set once the budget has kept a chat from being played.
	overBudget bool
}

func newMeter(run runfolder.Run, maxCost float64, saveRun func(runfolder.Run) error) *meter {
	run.Agents = slices.Clone(run.Agents)
	return &meter{maxCost: maxCost, saveRun: saveRun, run: run, latencies: map[string][]time.Duration{}}
}

func addUsage(total *chat.Usage, more chat.Usage) {
	total.InputTokens += more.InputTokens
	total.OutputTokens += more.OutputTokens
}

func (m *meter) spend(name string, usage chat.Usage) {
	if usage == (chat.Usage{}) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	addUsage(&m.run.Agent(name).Usage, usage)
	if time.Since(m.saved) >= meterSaveInterval {
		m.saved = time.Now()
		_ = m.saveRun(m.run) // the last save reports a fault that lasts
	}
}

// record adds an incident to run.json at once, unless its chat has one of that kind already.
func (m *meter) record(incident runfolder.Incident) {
	m.mu.Lock()
	defer m.mu.Unlock()
	isLike := func(other runfolder.Incident) bool { return other.Key == incident.Key && other.Kind == incident.Kind }
	if !slices.ContainsFunc(m.run.Incidents, isLike) {
		m.run.Incidents = append(m.run.Incidents, incident)
		_ = m.saveRun(m.run) // the last save reports a fault that lasts
	}
}

// allows reports whether the agent may begin another chat. One without a price costs nothing.
func (m *meter) allows(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.maxCost == 0 || m.run.Agent(name).Price == nil || m.run.Cost() < m.maxCost {
		return true
	}
	m.overBudget = true
	return false
}

// countChat takes in a chat that has ended. Its error stops the agent.
func (m *meter) countChat(name string, played *chat.Chat) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latencies[name] = append(m.latencies[name], time.Duration(played.LatencyMS)*time.Millisecond)
	a := m.run.Agent(name)
	if m.maxCost > 0 && a.Price != nil && played.Error == "" && a.Usage == (chat.Usage{}) {
		return errNoUsage
	}
	return nil
}

// save writes the final counts, and how the agents had to adapt. It is for after the last chat.
func (m *meter) save(agents []NamedAgent) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, named := range agents {
		if adaptive, ok := named.Agent.(agent.Adaptive); ok {
			recorded := m.run.Agent(named.Name)
			recorded.Adapted = unique(slices.Concat(recorded.Adapted, adaptive.Adaptations()))
		}
	}
	return m.saveRun(m.run)
}

func (m *meter) bills() []Bill {
	var bills []Bill
	for _, a := range m.run.Agents {
		times := slices.Sorted(slices.Values(m.latencies[a.Name]))
		if len(times) > 0 && !chat.IsBaseline(a.Name) {
			bills = append(bills, Bill{Agent: a, Median: times[len(times)/2], Slowest: times[len(times)-1]})
		}
	}
	return bills
}
