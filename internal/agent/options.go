package agent

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Options are the settings that a run gives to all of its agents.
type Options struct {
	BaseURL   string
	MaxTokens int
	// Temperature is nil unless the user gave one.
	Temperature *float64
	// Effort is the level of reasoning, in the vendor's own word.
	Effort string
	// Header and Extra are added to every request to a model.
	Header http.Header
	Extra  Extra
	// Warn, if set, is told of trouble that belongs to no chat. It may be
	// called from any goroutine.
	Warn func(message string)
}

func (o Options) warn(message string) {
	if o.Warn != nil {
		o.Warn(message)
	}
}

// Check refuses options that none of the named agents would use, or that would reach the wrong server.
func (o Options) Check(names []string) error {
	vendors := map[*vendor]bool{}
	for _, name := range names {
		prefix, _, _ := strings.Cut(name, ":")
		if v := kinds[prefix].vendor; v != nil {
			vendors[v] = true
		}
	}
	forOneVendor := len(o.Header) > 0 || len(o.Extra) > 0
	switch {
	case o.BaseURL != "" && !vendors[&openAIVendor]:
		return fmt.Errorf("--base-url is only for openai: and openai-responses: agents; "+
			"to move another provider, set %s or %s", anthropicVendor.urlVariable, geminiVendor.urlVariable)
	case len(vendors) == 0 && (forOneVendor || o.Effort != ""):
		return errors.New("--effort, --header and --extra are only for a model, such as openai:MODEL; " +
			"a service takes its headers from its file")
	case len(vendors) > 1 && forOneVendor:
		return errors.New("--header and --extra would go to several vendors, with any key that they hold; " +
			"play each vendor with a command of its own")
	}
	return nil
}
