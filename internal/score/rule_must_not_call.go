package score

import "example.com/hearsay/dataset"

// mustNotCall holds if the tool was never called. A call that the script rejected is still a call.
func mustNotCall(t *transcript, check dataset.Check) (*Evidence, error) {
	calls := t.callsOf(check.Tool)
	if len(calls) == 0 {
		return nil, nil
	}
	return &Evidence{Expected: check.Tool, Message: calls[0].message, Text: calls[0].String()}, nil
}
