package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// baseURLKeyVariable holds the key of the server that --base-url names.
const baseURLKeyVariable = "HEARSAY_API_KEY"

var openAI = vendor{
	defaultURL: "https://api.openai.com/v1", urlVariable: "OPENAI_BASE_URL", keyVariables: []string{"OPENAI_API_KEY"},
}

// openAIFormat is the API that the prefix names, or that the base URL ends in. Otherwise it is
// Responses for OpenAI itself, whose current models take tools nowhere else.
func openAIFormat(prefix string, base *url.URL) wireFormat {
	atOpenAI := strings.HasSuffix("."+base.Hostname(), ".api.openai.com")
	format := completionsFormat
	switch {
	case prefix == "openai" && strings.HasSuffix(base.Path, "/"+completionsPath):
		if atOpenAI { // its reasoning models refuse max_tokens, and Ollama reads nothing else
			format.capField = "max_completion_tokens"
		}
	case prefix != "openai", atOpenAI, strings.HasSuffix(base.Path, "/"+responsesPath):
		format = responsesFormat
	}
	return format
}

// locateOther returns the server of --base-url and its key. OpenAI's key may go only to its home.
func locateOther(baseURL string, home *url.URL) (*url.URL, apiKey, error) {
	base, err := agent.ParseURL(baseURL)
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

const completionsPath = "chat/completions"

// completionsFormat is OpenAI's Chat Completions, which most other servers speak too.
var completionsFormat = wireFormat{
	path:     completionsPath,
	capField: "max_tokens",
	effort:   func(level string) object { return object{"reasoning_effort": level} },
	tool:     func(definition json.RawMessage) any { return definition },
	write:    func(messages []chat.Message) object { return object{"messages": agent.WireMessages(messages)} },
	read:     readCompletions,
}

const malformedCall = "malformed_function_call"

func readCompletions(body []byte, history []chat.Message) (chat.Message, string, error) {
	var completion struct{ Choices []json.RawMessage }
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) != 1 {
		return chat.Message{}, "", errors.New("it is not a chat completion with one choice")
	}
	if f := agent.ParseErrorBody(completion.Choices[0]); f.Reported {
		return chat.Message{}, "", f
	}
	var choice struct {
		Message      agent.Object
		FinishReason string `json:"finish_reason"`
	}
	if err := json.Unmarshal(completion.Choices[0], &choice); err != nil {
		return chat.Message{}, "", err
	}
	message, err := agent.ParseAssistant(choice.Message, history)
	ending := strings.ToLower(choice.FinishReason)
	if strings.Contains(ending, malformedCall) {
		ending = malformedCall
	}
	return message, ending, err
}

// gemini is Google's OpenAI-compatible endpoint. Thought signatures go back as any other unknown field of a message does.
var gemini = vendor{
	defaultURL:   "https://generativelanguage.googleapis.com",
	urlVariable:  "GOOGLE_GEMINI_BASE_URL",
	root:         "v1beta/openai",
	format:       completionsFormat,
	keyVariables: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"},
}

// withoutFormats drops the format of each parameter, at any depth: Gemini has
// refused requests with any but "enum" and "date-time".
func withoutFormats(tools string) string {
	root, err := jsontree.Parse(tools)
	if err != nil {
		return tools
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
