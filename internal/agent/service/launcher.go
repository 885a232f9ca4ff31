package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"example.com/hearsay/internal/agent"
)

const (
	startPoll = 50 * time.Millisecond
	slowStart = 3 * time.Second
	// Web servers send their 500 first, and log its cause after.
	logDelay = 200 * time.Millisecond
)

// A launcher runs the command that starts a service, in the folder of its file. Without one it does nothing.
type launcher struct {
	*service
	target *url.URL

	mu      sync.Mutex
	running *agent.Process
	starts  int
	// timedOut is kept for the chats that waited their turn behind it.
	timedOut error
}

// ensure returns once the service accepts connections, and starts it if it has to.
// The count of its starts tells one life of the service from the next.
func (l *launcher) ensure(ctx context.Context) (starts int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file.start == "" || l.timedOut != nil {
		return 0, l.timedOut
	}
	if l.running != nil {
		select {
		case <-l.running.Exited:
		default:
			return l.starts, nil
		}
	}
	if l.accepts(ctx) {
		return 0, agent.Fatalf("something already listens on %s; stop it, or take start out of the agent's file",
			l.target.Host)
	}
	p, err := agent.StartProcess(l.file.start, filepath.Dir(l.path), nil)
	if err != nil {
		return 0, agent.Fatalf("cannot run the start command: %w", err)
	}
	if err = l.awaitListening(ctx, p); err == nil {
		l.running = p
		l.starts++
	}
	return l.starts, err
}

// awaitListening fails only once p has ended.
func (l *launcher) awaitListening(ctx context.Context, p *agent.Process) error {
	slow := time.After(l.opts.NoticeAfter(slowStart))
	for !l.accepts(ctx) {
		select {
		case <-slow:
			waiting := fmt.Errorf("waiting up to %s (--timeout) for the start command to listen on %s, "+
				"the address of url in %s", l.opts.Timeout, l.target.Host, l.path)
			l.warnOnce("slow start", "%s", agent.ForTerminal(l.Secrets.WithLog(waiting, p.Log.String())))
		case <-p.Exited:
			ended := agent.Fatalf("the start command ended before it listened on %s (%s)", l.target.Host, p.State)
			return l.Secrets.WithLog(ended, p.Log.String())
		case <-ctx.Done():
			p.Stop(0)
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			l.timedOut = l.Secrets.WithLog(agent.Fatalf("the start command did not listen on %s within %s; "+
				"make the port of url in %s the one that the service listens on, "+
				"or raise --timeout if it is slow to start", l.target.Host, l.opts.Timeout, l.path), p.Log.String())
			return l.timedOut
		case <-time.After(startPoll):
		}
	}
	return nil
}

// withLog adds the end of the service's output to the error of a request.
func (l *launcher) withLog(err error) error {
	l.mu.Lock()
	running := l.running
	l.mu.Unlock()
	if running == nil {
		return err
	}
	time.Sleep(logDelay)
	return l.Secrets.WithLog(err, running.Log.String())
}

func (l *launcher) accepts(ctx context.Context) bool {
	var dialer net.Dialer
	port := cmp.Or(l.target.Port(), l.target.Scheme)
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(l.target.Hostname(), port))
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// stop kills the service, and gives its port a moment to come free.
func (l *launcher) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running == nil {
		return
	}
	l.running.Stop(0)
	l.running = nil
	ctx, cancel := context.WithTimeout(context.Background(), agent.ExitGrace)
	defer cancel()
	for l.accepts(ctx) {
		time.Sleep(startPoll)
	}
}
