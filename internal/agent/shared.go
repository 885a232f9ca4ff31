package agent

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"
)

// quietGap follows each chat at a shared address. A call in it shows that the
// agent calls tools after it has replied.
const quietGap = 50 * time.Millisecond

// A sharedAddress lets chats take turns at one tool address. A call there
// belongs to whichever chat is open, so none may open while the agent could
// still be working on the last.
type sharedAddress struct {
	launcher    *launcher
	sawLateCall atomic.Bool

	// turn guards the rest.
	turn      chan struct{}
	lastTools string
	abandoned bool
}

func newSharedAddress(l *launcher) *sharedAddress {
	return &sharedAddress{launcher: l, turn: make(chan struct{}, 1)}
}

type turnPlayer func(context.Context, Request) (Reply, error)

func (a *sharedAddress) play(ctx context.Context, req Request, play turnPlayer) (Reply, error) {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
	if a.launcher.command != "" && (a.abandoned || a.lastTools != req.Tools) {
		a.launcher.stop()
		a.abandoned = false
		a.sawLateCall.Store(false)
	}
	if a.abandoned {
		return Reply{}, errAbandoned
	}
	if a.sawLateCall.Load() {
		return Reply{}, errLateCall
	}
	reply, err := play(ctx, req)
	a.lastTools = req.Tools
	a.abandoned = mayStillBeWorking(err)
	if err != nil {
		return reply, err
	}
	time.Sleep(quietGap)
	if a.sawLateCall.Load() {
		return reply, errLateCall
	}
	return reply, nil
}

var (
	errAbandoned = fatalf("the agent may still be working on a chat that it never answered, " +
		"and its calls at the shared tool address would count against the next; " +
		"once it is idle, run the same command again, or set start so that it is restarted")
	errLateCall = fatalf("the agent calls tools after it has replied, " +
		"and at a shared tool address those calls could count against the next chat; have it finish them first")
)

// mayStillBeWorking reports whether a request ended without the service's own answer.
func mayStillBeWorking(err error) bool {
	if answer, ok := errors.AsType[*statusError](err); ok {
		return answer.status == http.StatusBadGateway || answer.status == http.StatusGatewayTimeout
	}
	return errors.Is(err, errConnection) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, context.Canceled)
}
