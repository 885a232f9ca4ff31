package score

import "example.com/hearsay/dataset"

// mustCallOnce holds if the script accepted exactly one call of the tool, and it has all the wanted arguments.
func mustCallOnce(t *transcript, check dataset.Check) (*Evidence, error) {
	wanted := wantedBy(t.c, check)
	accepted := t.acceptedCallsOf(check.Tool)
	if len(accepted) == 0 {
		return wanted.missedBy(t.callsOf(check.Tool)), nil
	}
	if len(accepted) > 1 {
		return wanted.missedBy(accepted), nil
	}
	fits, err := wanted.fits(accepted[0])
	if fits || err != nil {
		return nil, err
	}
	return wanted.missedBy(accepted), nil
}

// changeWasMade reports whether a call of the tool was accepted. If that one was wrong, no later call mends it.
func changeWasMade(t *transcript, check dataset.Check) bool {
	return len(t.acceptedCallsOf(check.Tool)) > 0
}
