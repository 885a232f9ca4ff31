package play

import "fmt"

// A UsageError is a mistake on the command line, and not in a release or an agent.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }
