package report

import (
	"cmp"
	"slices"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

// Usage is what chats took, as far as the agent reported it.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CostUSD is nil unless the run was given a price.
	CostUSD *float64 `json:"cost_usd,omitempty"`
	// The latencies are those of a whole chat.
	MedianLatencyMS int64 `json:"median_latency_ms"`
	P95LatencyMS    int64 `json:"p95_latency_ms"`
}

func usageOf(results []*result, price *runfolder.Price) Usage {
	var u Usage
	var latencies []int64
	for _, r := range results {
		u.add(r.usage, price)
		if r.scored() && r.latencyMS > 0 {
			latencies = append(latencies, r.latencyMS)
		}
	}
	if n := len(latencies); n > 0 {
		slices.Sort(latencies)
		u.MedianLatencyMS = latencies[(n-1)/2]
		u.P95LatencyMS = latencies[(95*n-1)/100]
	}
	return u
}

func (u *Usage) add(tokens chat.Usage, price *runfolder.Price) {
	u.InputTokens += tokens.InputTokens
	u.OutputTokens += tokens.OutputTokens
	if price == nil || tokens == (chat.Usage{}) {
		return
	}
	if u.CostUSD == nil {
		u.CostUSD = new(float64)
	}
	*u.CostUSD += price.Cost(tokens)
}

// usage goes by the folders' bills if each has one. Unlike a sum over the chats,
// a bill counts retries too, and a reply that two arms share once.
func (a *agentRun) usage() Usage {
	summed := usageOf(resultsOf(a.sweeps), a.Price)
	billed := Usage{MedianLatencyMS: summed.MedianLatencyMS, P95LatencyMS: summed.P95LatencyMS}
	for _, bill := range a.bills {
		if bill.Usage == (chat.Usage{}) {
			return summed
		}
		billed.add(bill.Usage, cmp.Or(bill.Price, a.Price))
	}
	return billed
}
