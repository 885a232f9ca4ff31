package chat

import "strings"

// The arms of a [Key] that the code knows by name.
const (
	StockArm    = "stock"
	ContractArm = "contract"
	// The name of an ablation's arm is one of these, and then a sentence's.
	WithoutPrefix = "without:"
	OnlyPrefix    = "only:"
)

// IsBaseline reports whether an agent's name is that of a baseline.
func IsBaseline(agent string) bool { return strings.HasPrefix(agent, "baseline:") }
