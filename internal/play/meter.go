package play

import (
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
)

// meterSaveInterval bounds the spending that a killed process leaves out of run.json.
const meterSaveInterval = 2 * time.Second

var errNoUsage = &agent.Fatal{Err: errors.New(
	"it reports no tokens, so --max-cost could never stop it; have it report its usage, or leave --max-cost out")}

// A Bill is what one agent has used.
type Bill struct {
	// Agent holds the usage of the whole run, and the price.
	runfolder.Agent
	// Median and Slowest are of the time spent in requests, among the chats played just now.
	Median, Slowest time.Duration
}

// A meter counts the tokens of every request into run.json, and holds a run to
// its budget. It is safe for concurrent use.
type meter struct {
	maxCost float64

	mu        sync.Mutex
	folder    *runfolder.Writer
	run       runfolder.Run
	saved     time.Time
	latencies map[string][]time.Duration
	// overBudget is set once the budget has kept a chat from being played.
	overBudget bool
}

func newMeter(folder *runfolder.Writer, maxCost float64) *meter {
	m := &meter{maxCost: maxCost, folder: folder, run: folder.Run, latencies: map[string][]time.Duration{}}
	m.run.Agents = slices.Clone(m.run.Agents)
	return m
}

func addUsage(total *chat.Usage, more chat.Usage) {
	total.InputTokens += more.InputTokens
	total.OutputTokens += more.OutputTokens
}

func (m *meter) spend(name string, usage chat.Usage) {
	if usage == (chat.Usage{}) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	addUsage(&m.run.Agent(name).Usage, usage)
	if time.Since(m.saved) >= meterSaveInterval {
		m.saved = time.Now()
		_ = m.folder.SaveRun(m.run) // the last save reports a fault that lasts
	}
}

// allows reports whether the agent may begin another chat. One without a price costs nothing.
func (m *meter) allows(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.maxCost == 0 || m.run.Agent(name).Price == nil || m.run.Cost() < m.maxCost {
		return true
	}
	m.overBudget = true
	return false
}

// countChat takes in a chat that has ended. Its error stops the agent.
func (m *meter) countChat(name string, played *chat.Chat) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latencies[name] = append(m.latencies[name], time.Duration(played.LatencyMS)*time.Millisecond)
	a := m.run.Agent(name)
	if m.maxCost > 0 && a.Price != nil && played.Error == "" && a.Usage == (chat.Usage{}) {
		return errNoUsage
	}
	return nil
}

// save writes the final counts, and how the agents had to adapt. It is for after the last chat.
func (m *meter) save(agents []NamedAgent) error {
	for _, named := range agents {
		if adaptive, ok := named.Agent.(agent.Adaptive); ok {
			recorded := m.run.Agent(named.Name)
			recorded.Adapted = unique(slices.Concat(recorded.Adapted, adaptive.Adaptations()))
		}
	}
	return m.folder.SaveRun(m.run)
}

func (m *meter) bills() []Bill {
	var bills []Bill
	for _, a := range m.run.Agents {
		times := slices.Sorted(slices.Values(m.latencies[a.Name]))
		if len(times) > 0 && !chat.IsBaseline(a.Name) {
			bills = append(bills, Bill{Agent: a, Median: times[len(times)/2], Slowest: times[len(times)-1]})
		}
	}
	return bills
}
