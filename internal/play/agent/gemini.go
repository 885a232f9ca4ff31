package agent

import "encoding/json"

const geminiPrefix = "v1beta/openai"

// The keys are in the order in which Google's SDK looks for them.
var geminiVendor = vendor{
	defaultURL:   "https://generativelanguage.googleapis.com",
	urlVariable:  "GOOGLE_GEMINI_BASE_URL",
	keyVariables: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"},
}

// openGemini uses Google's OpenAI-compatible endpoint. Thought signatures go
// back as any other unknown field of a message does.
func openGemini(model string, opts Options) (Agent, error) {
	base, key, err := geminiVendor.locate(opts)
	if err != nil {
		return nil, err
	}
	trimPath(base, completionsPath, geminiPrefix)
	format := completionsFormat
	format.path = geminiPrefix + "/" + completionsPath
	format.dropsFormats = true
	return newProvider(model, opts, base, format, key), nil
}

// withoutFormats drops each parameter's format: Gemini has refused requests
// with any but "enum" and "date-time".
func withoutFormats(tools string) string {
	var definitions []map[string]any
	if json.Unmarshal([]byte(tools), &definitions) != nil {
		return tools // for the wire format to refuse
	}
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
	text, _ := marshal(definitions)
	return string(text)
}
