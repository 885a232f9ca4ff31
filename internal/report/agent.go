package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
)

// An Agent says what was tested.
type Agent struct {
	Name string `json:"name"`
	// Models lists the model ids that the provider returned.
	Models   []string          `json:"models"`
	Settings map[string]string `json:"settings"`
	// PromptSHA256 is the hash of the user's own system prompt, if there was one.
	PromptSHA256 string `json:"prompt_sha256,omitempty"`
	// ArmSHA256 has the hash of the user's own text in each arm that appends one.
	ArmSHA256 map[string]string `json:"arm_sha256,omitempty"`
	// Usage covers all of the agent's chats in the runs, selected or not.
	Usage Usage `json:"usage,omitzero"`
}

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

func (a *agentRun) describe() Agent {
	results := resultsOf(a.sweeps)
	agent := Agent{Name: a.label, Models: []string{}, Settings: map[string]string{}, ArmSHA256: map[string]string{}}
	maps.Copy(agent.Settings, a.Settings)
	for _, model := range distinct(results, func(r *result) string { return r.model }) {
		if model != "" {
			agent.Models = append(agent.Models, model)
		}
	}
	if a.shared.System != "" {
		agent.PromptSHA256 = hash(a.shared.System)
	}
	for name, arm := range a.arms {
		if arm.Text != "" {
			agent.ArmSHA256[name] = hash(arm.Text)
		}
	}

	// A folder's bill counts retries too, and a reply that two arms share once.
	agent.Usage = usageOf(results, a.Price)
	if !slices.ContainsFunc(a.bills, func(bill runfolder.Agent) bool { return bill.Usage == chat.Usage{} }) {
		agent.Usage = Usage{MedianLatencyMS: agent.Usage.MedianLatencyMS, P95LatencyMS: agent.Usage.P95LatencyMS}
		for _, bill := range a.bills {
			agent.Usage.add(bill.Usage, cmp.Or(bill.Price, a.Price))
		}
	}
	return agent
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
