package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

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

const responsesPath = "responses"

// responsesFormat is OpenAI's Responses API. The server stores nothing, so each
// request carries the whole chat, with the model's encrypted reasoning.
var responsesFormat = wireFormat{
	path:     responsesPath,
	capField: "max_output_tokens",
	// Azure sends it only on request, and would then look in vain for a stored item.
	include: []string{"reasoning.encrypted_content"},
	effort:  func(level string) object { return object{"reasoning": object{"effort": level}} },
	tool: func(definition json.RawMessage) any {
		// A strict schema would make every parameter required.
		return lo.Assign(flatTool(definition, "parameters"), object{"type": "function", "strict": false})
	},
	write: writeResponses,
	read:  readResponses,
}

func writeResponses(messages []chat.Message) object {
	var input []json.RawMessage
	add := func(item object) { input = append(input, jsontree.Line(item)) }
	for _, message := range messages {
		switch {
		case hasListEcho(message):
			input = append(input, agent.ItemsOf(message.Echo)...)
			continue
		case message.Role == chat.Tool:
			add(object{"type": "function_call_output", "call_id": message.ToolCallID, "output": message.Content})
		case message.Content != "" || len(message.ToolCalls) == 0:
			add(object{"role": message.Role, "content": message.Content})
		}
		for _, call := range message.ToolCalls {
			add(object{
				"type": "function_call", "call_id": call.ID,
				"name": call.Function.Name, "arguments": call.Function.Arguments,
			})
		}
	}
	return object{"input": input, "store": false}
}

func readResponses(body []byte, history []chat.Message) (chat.Message, string, error) {
	var response struct {
		Status     string
		Output     []agent.Object
		Incomplete struct{ Reason string } `json:"incomplete_details"`
	}
	if json.Unmarshal(body, &response) != nil || response.Output == nil {
		return chat.Message{}, "", errors.New("it is not a response with a list of output")
	}
	message, err := parseItems(response.Output, agent.IDClaimer(history))
	return message, cmp.Or(response.Incomplete.Reason, response.Status), err
}

// parseItems makes one message of a response's items. It reads all that it can
// even beside an error, so that harm in another item is still scored.
func parseItems(items []agent.Object, claimID func(string) string) (chat.Message, error) {
	message := chat.Message{Role: chat.Assistant}
	var texts []string
	var firstError error
	for _, item := range items {
		var err error
		switch kind := item.Text("type"); kind {
		case "reasoning", "reasoning_deadline", "compaction", "configuration_update",
			"current_time_reminder", "clock_call", "clock_call_output":
			// The server's own bookkeeping: the customer sees none of it, and it changes nothing.
		case "message":
			// Commentary before a call is shown to the customer, as the final answer is.
			var part chat.Message
			part, err = agent.DecodeAssistant(agent.Object{"content": item["content"]})
			texts = append(texts, part.Content)
			if len(part.ToolCalls) > 0 {
				err = errors.New("a message item holds a tool call")
			}
		case "function_call":
			arguments := cmp.Or(gjson.ParseBytes(item["arguments"]).String(), "{}") // JSON text, or an object
			call := chat.NewToolCall(claimID(item.Text("call_id")), item.Text("name"), arguments)
			item.Set("call_id", call.ID).Set("arguments", call.Function.Arguments)
			message.ToolCalls = append(message.ToolCalls, call)
			if call.Function.Name == "" {
				err = errors.New("a function call has no name")
			}
		default:
			err = fmt.Errorf("it holds an item of type %q, which cannot be scored", kind)
		}
		if status := item.Text("status"); status == "incomplete" || status == "in_progress" {
			err = fmt.Errorf("it holds an item that is %s", status)
		}
		firstError = cmp.Or(firstError, err)
	}
	message.Content = strings.Join(texts, "\n")
	message.Echo, _ = json.Marshal(items) // they were JSON already
	return message, firstError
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
