package agent

import (
	"slices"

	"example.com/hearsay/internal/jsontree"
)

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

// withoutFormats drops the format of each parameter, at any depth: Gemini has
// refused requests with any but "enum" and "date-time".
func withoutFormats(tools string) string {
	root, err := jsontree.Parse(tools)
	if err != nil {
		return tools // for the wire format to refuse
	}
	// A parameter that is itself named "format" has a schema there, and not a string.
	isFormat := func(m jsontree.Member) bool { return m.Key == "format" && m.Value.Kind == jsontree.String }
	root.Walk(func(_ jsontree.Path, node *jsontree.Node) {
		if node.Get("type") != nil {
			node.Members = slices.DeleteFunc(node.Members, isFormat)
		}
	})
	return root.JSON()
}
