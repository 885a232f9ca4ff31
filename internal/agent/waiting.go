package agent

import (
	"context"
	"time"
)

// timeAllowed recovers the runner's time-out from a request that has just begun. It is 0 if there is none.
func timeAllowed(ctx context.Context) time.Duration {
	const step = 100 * time.Millisecond
	deadline, ok := ctx.Deadline()
	if !ok {
		return 0
	}
	return (max(time.Until(deadline), 0) + step).Truncate(step)
}

// noticeAfter is when to say what is being waited for: early enough to precede the time-out.
func noticeAfter(usual, allowed time.Duration) time.Duration {
	if allowed == 0 {
		return usual
	}
	return min(usual, allowed/2)
}
