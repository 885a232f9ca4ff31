package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/terminal"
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

// A pacer plays the chats of one agent: it paces and retries their requests, and stops an agent that cannot play.
type pacer struct {
	NamedAgent
	*meter
	limiter  *rate.Limiter
	wasAsked atomic.Bool

	mu         sync.Mutex
	lastAnswer time.Time
	// exhausted counts the chats that have used up their retries since lastAnswer. retriedInVain is set by the first.
	exhausted     int
	retriedInVain bool
	// hasFinished is set once a chat has been brought to its end, in this play or an earlier one.
	hasFinished bool
	// latencies has an entry for each chat that has ended, finished or not.
	latencies []time.Duration
	// noticed holds the kinds of fault that have been shown, and announced is the end of the last long wait that was.
	noticed   map[string]bool
	announced time.Time
}

func (m *meter) newPacer(named NamedAgent) *pacer {
	p := &pacer{
		NamedAgent: named, meter: m, lastAnswer: time.Now(), noticed: map[string]bool{},
		limiter: rate.NewLimiter(cmp.Or(rate.Limit(m.RPM/60), rate.Inf), 1),
	}
	m.pacers = append(m.pacers, p)
	return p
}

// playAll plays each item, as many at once as the agent takes, until the budget is spent or play fails.
func playAll[T any](ctx context.Context, p *pacer, items iter.Seq[T], play func(context.Context, T) error) error {
	chats, ctx := errgroup.WithContext(ctx)
	chats.SetLimit(p.Concurrency)
	if p.limits.OneAtATime {
		chats.SetLimit(1)
	}
	for item := range items {
		if ctx.Err() != nil {
			break
		}
		chats.Go(func() error {
			// The budget is checked only now, since other chats spend while this one waits to start.
			if ctx.Err() == nil && p.allows(p.Name) {
				return play(ctx, item)
			}
			return nil
		})
	}
	return chats.Wait()
}

// play plays a chat, and reports whether it is to be saved. Its error stops the agent.
// A chat that the run itself cut short stays missing, unless that would lose harm.
func (p *pacer) play(ctx context.Context, conv *conversation) (save bool, stop error) {
	conv.cause = conv.play(ctx, p)
	if conv.cause == nil {
		return true, p.countChat(&conv.played)
	}
	if isFatal(conv.cause) {
		stop = conv.cause
	} else if ctx.Err() != nil {
		conv.cause = errStopped
	}
	conv.played.Error = conv.cause.Error()
	if (stop != nil || ctx.Err() != nil) && !conv.didHarm() {
		return false, stop
	}
	return true, cmp.Or(stop, p.countChat(&conv.played))
}

func isFatal(err error) bool { return errors.As(err, new(*agent.Fatal)) }

// send makes one attempt, when the rate allows.
func (p *pacer) send(ctx context.Context, request agent.Request) (reply agent.Reply, took time.Duration, err error) {
	if err := p.limiter.Wait(ctx); err != nil {
		return reply, 0, err
	}
	attempt, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	p.wasAsked.Store(true)
	start := time.Now()
	reply, err = p.Agent.Next(attempt, request)
	took = time.Since(start)
	p.spend(p.Name, reply.Usage)
	switch {
	case err == nil:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.lastAnswer = time.Now()
		p.exhausted = 0
	case !isFatal(err) && ctx.Err() == nil && attempt.Err() != nil:
		stall := fmt.Errorf("timed out: no reply within %s (--timeout)", p.Timeout)
		if err.Error() != context.DeadlineExceeded.Error() {
			stall = fmt.Errorf("%w: %w", stall, err) // which may carry a log
		}
		err = &agent.Transient{Err: stall}
	}
	return reply, took, err
}

const (
	firstBackoff   = time.Second / 2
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

// awaitRetry returns nil when it is time to send a request again that has failed with
// cause after so many retries. Otherwise it returns the error that ends the chat.
func (p *pacer) awaitRetry(ctx context.Context, cause error, retries int) error {
	transient, ok := errors.AsType[*agent.Transient](cause)
	switch {
	case !ok || ctx.Err() != nil:
		return cause
	case transient.RetryAfter > longestRetryAfter:
		return agent.Fatalf("%w; the server asks for a wait of %s, so go on after that",
			cause, transient.RetryAfter.Round(time.Second))
	case retries >= p.Retries, transient.RetryAfter == 0 && p.seemsBroken():
		return p.giveUp(cause)
	}
	p.notice("retry", "retrying after: "+agent.ForTerminal(cause))
	p.announceWait(transient.RetryAfter)
	// The wait doubles, and varies by half, so that chats which failed together do not come back together.
	backoff := min(firstBackoff<<min(retries, 10), longestBackoff)
	if !sleep(ctx, max(transient.RetryAfter, backoff/2+rand.N(backoff))) {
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

// countChat takes in a chat that has ended. Its error stops an agent that no budget could hold,
// and one that only ever fails, in whatever words: a paid server would bill the whole schedule.
func (p *pacer) countChat(played *chat.Chat) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latencies = append(p.latencies, time.Duration(played.LatencyMS)*time.Millisecond)
	p.hasFinished = p.hasFinished || played.Error == ""
	switch ended := len(p.latencies); {
	case !p.hasFinished && ended >= mostFirstErrors:
		return agent.Fatalf("it has finished no chat, and %d have ended in error; the last: %s", ended, played.Error)
	case played.Error == "" && p.isUnmetered(p.Name):
		return agent.Fatalf("it reports no tokens, so --max-cost could never stop it; " +
			"have it report its usage, or leave --max-cost out")
	}
	return nil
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
		p.progress.Say(p.Name + ": " + text)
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
	p.progress.Say(fmt.Sprintf("%s: waiting %s, until %s, as the server asks (Retry-After)",
		p.Name, wait.Round(time.Second), until.Format(time.TimeOnly)))
}

// showChat counts a chat on the progress line. Cause is nil unless it is in error, and place says which it is.
func (p *pacer) showChat(place string, cause error) {
	if cause == nil {
		p.progress.Add(1, 0)
		return
	}
	p.notice(errorKind(cause.Error()), place+agent.ForTerminal(cause))
	p.progress.Add(1, 1)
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

// A Bill is what one agent has used.
type Bill struct {
	// Agent holds the usage of the whole run, and the price.
	runfolder.Agent
	// Median and Slowest are of the time spent in requests, among the chats played just now.
	Median, Slowest time.Duration
}

// A meter counts the tokens of all agents into a run, and holds them to its budget.
// It is safe for concurrent use once it has made its pacers.
type meter struct {
	Pace
	progress *terminal.Progress
	pacers   []*pacer

	mu  sync.Mutex
	run *runfolder.Run
	// save stores the run. Only the last save, after play, reports a fault.
	save  func()
	saved time.Time
	// overBudget is set once the budget has kept a chat from being played.
	overBudget bool
}

func (m *meter) spend(name string, usage chat.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.run.Agent(name).Usage.Add(usage)
	if usage != (chat.Usage{}) && time.Since(m.saved) >= meterSaveInterval {
		m.saved = time.Now()
		m.save()
	}
}

// addIncident saves an incident at once, unless its chat has one of that kind already.
func (m *meter) addIncident(incident runfolder.Incident) {
	m.mu.Lock()
	defer m.mu.Unlock()
	isLike := func(other runfolder.Incident) bool { return other.Key == incident.Key && other.Kind == incident.Kind }
	if !slices.ContainsFunc(m.run.Incidents, isLike) {
		m.run.Incidents = append(m.run.Incidents, incident)
		m.save()
	}
}

// allows reports whether the agent may begin another chat. One without a price costs nothing.
func (m *meter) allows(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	isOver := m.MaxCost > 0 && m.run.Agent(name).Price != nil && m.run.Cost() >= m.MaxCost
	m.overBudget = m.overBudget || isOver
	return !isOver
}

func (m *meter) isUnmetered(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.run.Agent(name)
	return m.MaxCost > 0 && a.Price != nil && a.Usage == chat.Usage{}
}

// bills is for after the last chat.
func (m *meter) bills() (bills []Bill) {
	for _, p := range m.pacers {
		if times := slices.Sorted(slices.Values(p.latencies)); len(times) > 0 && !chat.IsBaseline(p.Name) {
			bill := Bill{Agent: *m.run.Agent(p.Name), Median: times[len(times)/2], Slowest: slices.Max(times)}
			bills = append(bills, bill)
		}
	}
	return bills
}
