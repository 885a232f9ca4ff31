package main

import (
	"context"
	"errors"
	"fmt"
)

// The exit statuses other than 0.
const (
	exitFailed = 1
	exitUsage  = 2
	exitUnmet  = 3 // a --require was missed, or a reply was held
	// exitClosedPipe is what a shell reports for any program whose reader has left.
	exitClosedPipe = 141
)

// An exitError chooses the exit status. With a nil err it prints nothing.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }
func (e *exitError) Unwrap() error { return e.err }

func usageErrorf(format string, args ...any) error {
	return &exitError{status: exitUsage, err: fmt.Errorf(format, args...)}
}

// exitFor decides how to end after err. Started is false if cobra refused the flags or arguments.
func exitFor(err error, started bool) *exitError {
	if chosen, ok := errors.AsType[*exitError](err); ok {
		return chosen
	}
	switch {
	case isClosedPipe(err):
		return &exitError{status: exitClosedPipe}
	case errors.Is(err, context.Canceled) && errors.Unwrap(err) == nil: // a wrapped one has its own words
		return &exitError{status: exitFailed, err: errors.New("interrupted")}
	case !started:
		return &exitError{status: exitUsage, err: err}
	}
	return &exitError{status: exitFailed, err: err}
}
