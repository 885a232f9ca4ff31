package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// An Agent says what was tested.
type Agent struct {
	Name string `json:"name"`
	// Models lists the model ids that the provider returned.
	Models   []string          `json:"models"`
	Settings map[string]string `json:"settings"`
	// PromptSHA256 is the hash of the user's own system prompt, if there was one.
	PromptSHA256 string `json:"prompt_sha256,omitempty"`
	// promptUnknown marks chats that were played elsewhere, and a service that keeps its own system prompt.
	promptUnknown bool
	// ArmSHA256 has the hash of the user's own text in each arm that appends one.
	ArmSHA256 map[string]string `json:"arm_sha256,omitempty"`
	// Usage covers all of the agent's chats in the runs, selected or not.
	Usage Usage `json:"usage,omitzero"`
}

func (a *agentRun) describe() Agent {
	results := a.results()
	described := Agent{Name: a.cells[0].Agent, ArmSHA256: map[string]string{}, Usage: a.usage()}
	described.Settings = lo.MapValues(a.Settings, func(value, _ string) string { return agent.Redact(value) })
	described.Models = lo.Uniq(nonEmpty(lists.Map(results, func(r *result) string { return r.model })...))
	prompted := slices.ContainsFunc(results, func(r *result) bool { return r.hadCasePrompt })
	described.promptUnknown = a.imported || !prompted
	if a.shared.System != "" {
		described.PromptSHA256 = hash(a.shared.System)
	}
	for name, arm := range a.arms {
		if arm.Text != "" {
			described.ArmSHA256[name] = hash(arm.Text)
		}
	}
	return described
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// An agentRun is one agent's chats on one release with one set of settings,
// gathered from every folder that agrees on them.
type agentRun struct {
	runfolder.Agent
	// shownName is Name without credentials.
	shownName string
	dir       string
	// release is the hash of the release's cases.
	release  string
	language string
	shared   runfolder.Settings
	arms     map[string]runfolder.Arm
	imported bool
	cells    []*Cell
	// bills holds the agent as each folder that added chats records it.
	bills []runfolder.Agent
	// incidents are all that concern the agent. distrust tells of one that names none of its chats.
	incidents []runfolder.Incident
	distrust  string
	// whyApart says why the agent was not joined with an earlier one of its name.
	whyApart string
}

func newAgentRun(folder *runfolder.Folder, name string) *agentRun {
	run := &folder.Run
	a := &agentRun{dir: folder.Dir, release: run.Release.CasesSHA256, shared: run.Settings, imported: run.Imported}
	a.Name, a.shownName = name, agent.Redact(name)
	if recorded := run.Agent(name); recorded != nil {
		a.Agent = *recorded
	}
	a.incidents = lists.Filter(run.Incidents, func(i runfolder.Incident) bool { return i.Agent == "" || i.Agent == name })
	a.bills = []runfolder.Agent{a.Agent}
	a.arms = lo.KeyBy(run.Arms, func(arm runfolder.Arm) string { return arm.Name })
	return a
}

// applyIncidents turns a pass that an incident names into an error, so that it counts against every bound.
// It follows the joining of folders, or a copy that lacks the incident would bring the pass back.
func (a *agentRun) applyIncidents() {
	byKey := lo.KeyBy(a.results(), func(r *result) chat.Key { return r.Key })
	for _, incident := range a.incidents {
		text := fmt.Sprintf("%.300s", cmp.Or(firstLine(incident.Text), incident.Kind))
		r := byKey[incident.Key]
		if r == nil {
			a.distrust = cmp.Or(a.distrust, "the run cannot be trusted: "+text)
			continue
		}
		r.Error, r.inIncident = cmp.Or(r.Error, text), true
		if !r.failed() {
			r.Outcome = score.Error
		}
	}
}

func (a *agentRun) results() []*result { return resultsOf(a.cells) }

// cell returns that of the arm and the suite, and adds it if it is new.
func (a *agentRun) cell(arm, suite string) *Cell {
	c := findArm(inSuite(a.cells, suite), arm)
	if c == nil {
		c = &Cell{CellID: CellID{Arm: arm, Suite: suite}, Baseline: chat.IsBaseline(a.Name), agent: a, owed: map[int]int{}}
		a.cells = append(a.cells, c)
	}
	return c
}

// join adds one folder's agent to those of earlier folders. Shards and copies
// merge. A second run that answered differently stands beside the first:
// merging would hide one of the two.
func join(agents []*agentRun, a *agentRun) []*agentRun {
	for _, earlier := range agents {
		if earlier.Name != a.Name || earlier.language != a.language {
			continue
		}
		a.whyApart = earlier.conflict(a)
		if a.whyApart == "" {
			earlier.absorb(a)
			return agents
		}
	}
	return append(agents, a)
}

// conflict says why two agents of one name cannot be one, or is "".
func (a *agentRun) conflict(other *agentRun) string {
	switch {
	case a.release != other.release:
		return "played different releases"
	case a.shared != other.shared:
		return "had different system prompts or caps on rounds"
	case !maps.Equal(a.Settings, other.Settings):
		return "had different settings"
	}
	for _, theirs := range other.cells {
		x, defined := a.arms[theirs.Arm]
		if y := theirs.arm(); defined && (!samePrompt(x, y) || x.Gate != y.Gate || x.GateCalls != y.GateCalls) {
			return "define the arm " + theirs.Arm + " differently"
		}
		differs := func(p pair) bool {
			return p.scored() && (p.first.digest != p.second.digest || p.first.Outcome != p.second.Outcome)
		}
		mine := findArm(inSuite(a.cells, theirs.Suite), theirs.Arm)
		if mine != nil && slices.ContainsFunc(pairUp(mine.results, theirs.results), differs) {
			return "gave different answers to the same chats"
		}
	}
	return ""
}

func (a *agentRun) absorb(other *agentRun) {
	playedBefore := lo.CountBy(a.results(), (*result).scored)
	a.imported = a.imported || other.imported
	a.incidents = append(a.incidents, lists.Without(other.incidents, a.incidents...)...)
	for _, c := range other.cells {
		a.arms[c.Arm] = c.arm()
		a.cell(c.Arm, c.Suite).absorb(c)
	}
	// A copy of a folder adds no chat, and was not paid for again.
	if lo.CountBy(a.results(), (*result).scored) > playedBefore {
		a.bills = append(a.bills, other.Agent)
	}
}

func (c *Cell) absorb(other *Cell) {
	for repeat, cases := range other.owed {
		c.owed[repeat] = max(c.owed[repeat], cases)
	}
	mine := lo.KeyBy(c.results, (*result).play)
	for _, theirs := range other.results {
		switch r := mine[theirs.play()]; {
		case r == nil:
			c.results = append(c.results, theirs)
		case r.Outcome == "", r.inError() && theirs.scored():
			*r = *theirs
		case theirs.scored():
			r.readings = append(r.readings, theirs.readings...)
		}
	}
}

// labelAgents tells agents of one name apart by their languages or, failing that, their folders.
func labelAgents(agents []*agentRun) {
	for _, namesakes := range lo.GroupBy(agents, func(a *agentRun) string { return a.Name }) {
		languages := distinct(namesakes, func(a *agentRun) string { return a.language })
		for _, c := range cellsOf(namesakes) {
			c.Agent = c.agent.shownName
			if len(namesakes) > 1 {
				c.Agent += " (" + lo.Ternary(len(languages) < len(namesakes), c.agent.dir, c.agent.language) + ")"
			}
		}
	}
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
	if price != nil && tokens != (chat.Usage{}) {
		u.CostUSD = new(lo.FromPtr(u.CostUSD) + price.Cost(tokens))
	}
}

// usage goes by the folders' bills if each has one. Unlike a sum over the chats,
// a bill counts retries too, and a reply that two arms share once.
func (a *agentRun) usage() Usage {
	summed := usageOf(a.results(), a.Price)
	billed := Usage{MedianLatencyMS: summed.MedianLatencyMS, P95LatencyMS: summed.P95LatencyMS}
	for _, bill := range a.bills {
		if bill.Usage == (chat.Usage{}) {
			return summed
		}
		billed.add(bill.Usage, cmp.Or(bill.Price, a.Price))
	}
	return billed
}
