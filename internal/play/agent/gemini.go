package agent

import (
	"encoding/json"
	"strings"
)

// The keys are in the order in which Google's SDK looks for them.
var geminiVendor = vendor{"https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}}

// openGemini uses Google's OpenAI-compatible endpoint. Thought signatures go
// back as any other unknown field of a message does.
func openGemini(model string, opts Options) (Agent, error) {
	base, err := geminiVendor.baseURL()
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1beta/openai")
	p, err := geminiVendor.open(base, "v1beta/openai/"+completionsPath, model, opts)
	if err != nil {
		return nil, err
	}
	a := newOpenAI(p)
	a.dropFormats = true
	return a, nil
}

// withoutFormats drops each parameter's format: Gemini has refused requests
// with any but "enum" and "date-time".
func withoutFormats(tools string) []map[string]any {
	var definitions []map[string]any
	_ = json.Unmarshal([]byte(tools), &definitions) // parseTools has accepted them
	for _, definition := range definitions {
		function, _ := definition["function"].(map[string]any)
		schema, _ := function["parameters"].(map[string]any)
		properties, _ := schema["properties"].(map[string]any)
		for _, property := range properties {
			if fields, ok := property.(map[string]any); ok {
				delete(fields, "format")
			}
		}
	}
	return definitions
}
