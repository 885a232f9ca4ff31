package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A fault is what a server says in the body of a failure.
type fault struct {
	// reported is true if the body has an "error" member.
	reported bool
	message  string
	// labels holds the error's type and code, in lower case.
	labels string
	// status is the error's code, where that is an HTTP status.
	status     int
	retryAfter time.Duration
}

// parseFault reads {"error": {...}}, {"error": "..."} and Google's array of the former.
func parseFault(body []byte) fault {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct{ Error any }
	_ = json.Unmarshal(body, &outer) // any other body is its own message
	switch inner := outer.Error.(type) {
	case string:
		return fault{reported: inner != "", message: cmp.Or(inner, string(body))}
	case map[string]any:
		message, _ := inner["message"].(string)
		f := fault{reported: len(inner) > 0, message: cmp.Or(message, string(body))}
		f.labels = strings.ToLower(fmt.Sprintf("%v %v", inner["type"], inner["code"]))
		if code, err := strconv.Atoi(fmt.Sprint(inner["code"])); err == nil && code >= 400 && code < 600 {
			f.status = code
		}
		details, _ := inner["details"].([]any)
		for _, detail := range details {
			fields, _ := detail.(map[string]any)
			if delay, ok := fields["retryDelay"].(string); ok {
				f.retryAfter, _ = time.ParseDuration(delay)
			}
		}
		return f
	}
	return fault{message: string(body)}
}

// Error lets a wire format return a fault that came with status 200.
func (f fault) Error() string { return f.message }
