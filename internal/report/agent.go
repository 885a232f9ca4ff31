package report

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// An Agent says what was tested.
type Agent struct {
	Name string `json:"name"`
	// Models lists the model ids that the provider returned.
	Models   []string          `json:"models"`
	Settings map[string]string `json:"settings"`
	// PromptSHA256 is the hash of the user's own system prompt, if there was one.
	PromptSHA256 string `json:"prompt_sha256,omitempty"`
	// PromptUnknown marks chats that were played elsewhere, and a service that was sent no system prompt.
	PromptUnknown bool `json:"-"`
	// ArmSHA256 has the hash of the user's own text in each arm that appends one.
	ArmSHA256 map[string]string `json:"arm_sha256,omitempty"`
	// Usage covers all of the agent's chats in the runs, selected or not.
	Usage Usage `json:"usage,omitzero"`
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
	prompted := slices.ContainsFunc(results, func(r *result) bool { return r.hadSystemPrompt })
	agent.PromptUnknown = a.imported || !prompted
	if a.shared.System != "" {
		agent.PromptSHA256 = hash(a.shared.System)
	}
	for name, arm := range a.arms {
		if arm.Text != "" {
			agent.ArmSHA256[name] = hash(arm.Text)
		}
	}

	agent.Usage = a.usage()
	return agent
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
