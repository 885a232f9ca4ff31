package agent

import (
	"fmt"
	"net/url"
	"strings"
)

// baseURLKeyVariable holds the key of the server that --base-url names.
const baseURLKeyVariable = "HEARSAY_API_KEY"

var openAIVendor = vendor{
	defaultURL:   "https://api.openai.com/v1",
	urlVariable:  "OPENAI_BASE_URL",
	keyVariables: []string{"OPENAI_API_KEY"},
}

// openOpenAI speaks the API that the base URL ends in. If it ends in none, that is
// Responses for OpenAI itself, whose current models take tools nowhere else.
func openOpenAI(model string, opts Options) (Agent, error) {
	base, key, err := locateOpenAI(opts)
	if err != nil {
		return nil, err
	}
	trimPath(base)
	atOpenAI := strings.HasSuffix("."+base.Hostname(), ".api.openai.com")
	format := completionsFormat
	switch {
	case strings.HasSuffix(base.Path, "/"+completionsPath):
		if atOpenAI { // its reasoning models refuse max_tokens, and Ollama reads nothing else
			format.capField = "max_completion_tokens"
		}
	case atOpenAI, strings.HasSuffix(base.Path, "/"+responsesPath):
		format = responsesFormat
	}
	trimPath(base, completionsPath, responsesPath)
	return newProvider(model, opts, base, format, key), nil
}

func openResponses(model string, opts Options) (Agent, error) {
	base, key, err := locateOpenAI(opts)
	if err != nil {
		return nil, err
	}
	trimPath(base, completionsPath, responsesPath)
	return newProvider(model, opts, base, responsesFormat, key), nil
}

func locateOpenAI(opts Options) (*url.URL, apiKey, error) {
	if opts.BaseURL == "" {
		return openAIVendor.locate(opts)
	}
	home, err := openAIVendor.baseURL()
	if err != nil {
		return nil, apiKey{}, err
	}
	base, err := parseURL(opts.BaseURL)
	if err != nil {
		return nil, apiKey{}, fmt.Errorf("--base-url %w, such as http://localhost:11434/v1", err)
	}
	if base.Scheme == home.Scheme && base.Host == home.Host {
		key, err := findKey(baseURLKeyVariable, "OPENAI_API_KEY")
		return base, key, err
	}
	key, err := findKey(baseURLKeyVariable)
	if key.value == "" {
		key.advice += " to this server's key (OPENAI_API_KEY is not sent to a --base-url)"
	}
	return base, key, err
}
