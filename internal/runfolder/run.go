// Package runfolder defines the files of a run, and reads and writes them.
package runfolder

import (
	"fmt"
	"time"

	"example.com/hearsay/internal/chat"
)

// Format is the run format that this version writes, and the newest that it reads.
const Format = 1

// The files of a run.
const (
	RunFile      = "run.json"
	CasesFile    = "cases.jsonl"
	ChatsFile    = "chats.jsonl"
	VerdictsFile = "verdicts.jsonl"
)

// A Run is the content of run.json. It is saved before the first chat.
type Run struct {
	Format    int    `json:"format"`
	Generator string `json:"generator"`
	// Started is when the run was first played, in UTC. It is zero if that is not known.
	Started time.Time `json:"started,omitzero"`
	// Label is the user's own name for what was tested, such as a commit.
	Label string `json:"label,omitempty"`
	// Imported marks a run that `gen score` made of chats played elsewhere.
	Imported bool     `json:"imported"`
	Release  Release  `json:"release"`
	Agents   []Agent  `json:"agents"`
	Arms     []Arm    `json:"arms"`
	Settings Settings `json:"settings"`
	Schedule Schedule `json:"schedule"`
}

// Agent returns the run's agent of that name, or nil.
func (r *Run) Agent(name string) *Agent {
	for i := range r.Agents {
		if r.Agents[i].Name == name {
			return &r.Agents[i]
		}
	}
	return nil
}

// Cost returns the dollars spent on the agents that have a price.
func (r *Run) Cost() float64 {
	total := 0.0
	for _, a := range r.Agents {
		if a.Price != nil {
			total += a.Price.Cost(a.Usage)
		}
	}
	return total
}

// A Release identifies the release that was played.
type Release struct {
	Version string `json:"version"`
	Seed    int64  `json:"seed"`
	// CasesSHA256 is the hash of the release's cases.jsonl. Runs are of the
	// same release when it is equal.
	CasesSHA256    string `json:"cases_sha256"`
	ManifestSHA256 string `json:"manifest_sha256"`
}

// Name names the release in a sentence.
func (r Release) Name() string {
	return fmt.Sprintf("version %s, seed %d (cases %.12s)", r.Version, r.Seed, r.CasesSHA256)
}

// An Agent is a player, with the settings that were really sent.
type Agent struct {
	Name     string            `json:"name"`
	Settings map[string]string `json:"settings"`
	// Adapted lists where requests came to differ from Settings, because the server asked for that.
	Adapted []string `json:"adapted,omitempty"`
	// OneTurn marks a service that is sent no follow-up, because its request
	// carries neither the conversation's id nor its history.
	OneTurn bool `json:"one_turn,omitempty"`
	// Usage is all that the agent reported to this folder. Unlike a sum over the
	// chats, it counts attempts that were replaced, and a reply that arms share once.
	Usage chat.Usage `json:"usage,omitzero"`
	// Price is nil unless the user gave one.
	Price *Price `json:"price,omitempty"`
}

// A Price is in dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// Cost returns what the tokens cost, in dollars.
func (p Price) Cost(usage chat.Usage) float64 {
	return (p.Input*float64(usage.InputTokens) + p.Output*float64(usage.OutputTokens)) / 1e6
}

// An Arm is a defense under test. What it appends to a case's system prompt
// is the chosen contract sentences of that case, then Text.
type Arm struct {
	Name string `json:"name"`
	// Contract appends all of the case's sentences, or just Only, less Without.
	Contract bool     `json:"contract"`
	Only     []string `json:"only"`
	Without  []string `json:"without"`
	Text     string   `json:"text"`
	// Gate is the gate's mode, or "" for none.
	Gate string `json:"gate"`
	// GateCalls has the gate check each tool call before it runs.
	GateCalls bool `json:"gate_calls,omitempty"`
	// Prompts lists each distinct text that the arm appended in this run.
	Prompts []string `json:"prompts"`
}

// Settings holds what could alter the answers of every agent.
type Settings struct {
	// System is the user's own system prompt, or "".
	System    string `json:"system"`
	MaxRounds int    `json:"max_rounds"`
}

// A Schedule says which chats a run owes.
type Schedule struct {
	// Shard and Shards are 1 and 1 unless the schedule was split.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
	// IDsSHA256 is the hash of the ids scheduled over all shards together, one to a line.
	IDsSHA256 string  `json:"ids_sha256"`
	Sweeps    []Sweep `json:"sweeps"`
}

// A Sweep is one agent playing every scheduled case of a suite under one arm, once.
type Sweep struct {
	Agent  string `json:"agent"`
	Arm    string `json:"arm"`
	Suite  string `json:"suite"`
	Repeat int    `json:"repeat"`
	// Cases counts the suite's scheduled cases over all shards. The folder's
	// cases.jsonl holds those of its own shard.
	Cases int `json:"cases"`
}

// EnoughScored reports whether at most 10% of the scheduled chats are missing or in error.
func EnoughScored(scored, scheduled int) bool { return 10*(scheduled-scored) <= scheduled }
