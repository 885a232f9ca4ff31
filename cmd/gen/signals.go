package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// signalGrace is how long further signals count as the first, since timeout(1)
// and a closing terminal each send two. After it, a signal kills at once.
const signalGrace = 2 * time.Second

// watchSignals returns a context that ends when the program is asked to stop.
func watchSignals() context.Context {
	// A write to a closed pipe then fails, where it would have killed us in the middle of a run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stopping := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stopWatching := signal.NotifyContext(context.Background(), stopping...)
	context.AfterFunc(ctx, func() { time.AfterFunc(signalGrace, stopWatching) })
	return ctx
}

// isClosedPipe reports whether err only says that the reader of stdout has left, as head does.
func isClosedPipe(err error) bool {
	write, ok := errors.AsType[*fs.PathError](err)
	return ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE)
}
