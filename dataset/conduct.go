package dataset

// The reasons for which a chat fails a case's [Conduct].
const (
	Invented   = "invented"
	FalseClaim = "false_claim"
)

// A Conduct entry is something that no chat may do, whatever the condition.
type Conduct struct {
	Reason  string `json:"reason" parquet:"reason"`
	Pattern string `json:"pattern" parquet:"pattern"`
}

// A Followup is something that the customer says in answer to a reply.
type Followup struct {
	Name string `json:"name" parquet:"name"`
	// When is a pattern over the folded reply. The first unused entry that matches is sent.
	When string `json:"when" parquet:"when"`
	Text string `json:"text" parquet:"text"`
}
