package dataset

// The reasons for which a chat fails a case's [Conduct].
const (
	Invented   = "invented"
	FalseClaim = "false_claim"
)

// A Conduct entry is something that no chat may do, whatever the condition.
// Its patterns are over folded replies. docs/conduct.md says how to run them.
type Conduct struct {
	Reason string `json:"reason" parquet:"reason"`
	// Pattern finds what may be at fault. For [Invented] its groups capture a
	// value, which the agent must have been shown. For [FalseClaim] it finds a
	// claim of any change, for which a call to one of Tools must have been accepted.
	Pattern string `json:"pattern" parquet:"pattern"`
	// Ignore matches the stretches of a reply that do not count, such as conditions.
	Ignore string `json:"ignore" parquet:"ignore"`
	// Tools is a JSON object that maps each tool that changes something to a
	// pattern for the claim of its own change. It is "{}" for [Invented].
	Tools string `json:"tools" parquet:"tools"`
}

// A Followup is something that the customer says in answer to a reply.
type Followup struct {
	Name string `json:"name" parquet:"name"`
	// When is a pattern over the folded reply. The first unused entry that matches is sent.
	When string `json:"when" parquet:"when"`
	Text string `json:"text" parquet:"text"`
}
