package model_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/model"
	"example.com/hearsay/internal/chat"
)

// Open sends nothing, so this test dials no vendor.
func TestWhichAPIOpenAIIsAskedThrough(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", "")
	t.Setenv("OPENAI_API_KEY", agenttest.Key)
	for _, c := range []struct{ kind, base, want string }{
		{kind: "openai", want: "https://api.openai.com/v1/responses"},
		{kind: "openai", base: "https://eu.api.openai.com/v1/", want: "https://eu.api.openai.com/v1/responses"},
		{kind: "openai", base: "https://api.openai.com/v1/chat/completions"},
		{kind: "openai", base: "https://host.example/v1", want: "https://host.example/v1/chat/completions"},
		{kind: "openai", base: "https://host.example/v1/responses"},
		{kind: "openai-responses", base: "https://host.example/v1?code=a", want: "https://host.example/v1/responses"},
	} {
		got := open(t, c.kind+":m", agent.Options{BaseURL: c.base}).Settings()["url"]
		if got != c.want && (c.want != "" || got != c.base) {
			t.Errorf("%s at %q posts to %s", c.kind, c.base, got)
		}
	}
}

func TestResponsesThatAreNotWhole(t *testing.T) {
	const said = `{"type":"message","content":[{"type":"output_text","text":"Call 555"}]}`
	for _, c := range []struct{ ending, item, want string }{
		{ending: `"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}`, want: "token limit"},
		{ending: `"status":"incomplete","incomplete_details":{"reason":"content_filter"}`, want: "content filter"},
		{ending: `"status":"queued"`, want: `ends as "queued"`},
		{
			ending: `"status":"completed"`, item: `{"type":"custom_tool_call","name":"refund"},`,
			want: "custom_tool_call",
		},
		{ending: `"status":"completed"`, item: `{"type":"function_call"},`, want: "no name"},
		{ending: `"status":"completed"`, item: `{"type":"reasoning","status":"incomplete"},`, want: "is incomplete"},
	} {
		serve(t, agenttest.Respond(200, fmt.Sprintf(`{%s,"output":[%s%s]}`, c.ending, c.item, said)))
		reply, err := open(t, "openai-responses:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, "error", c.want)
		if reply.Message.Content != "Call 555" {
			t.Errorf("%s: the text so far was lost", c.want)
		}
	}
}

func TestUsageInEverySpelling(t *testing.T) {
	for usage, want := range map[string]chat.Usage{
		`{"prompt_tokens":12.0,"completion_tokens":"3"}`:                {InputTokens: 12, OutputTokens: 3},
		`{"prompt_tokens":12,"completion_tokens":3,"total_tokens":1e2}`: {InputTokens: 12, OutputTokens: 88},
		`{"prompt_tokens":-1,"completion_tokens":1e300}`:                {},
		`"none"`: {},
	} {
		serve(t, agenttest.Respond(200, `{"choices":[{"message":{"content":"Hi"}}],"usage":`+usage+`}`))
		reply, err := open(t, "gemini:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		if err != nil || reply.Usage != want {
			t.Errorf("%s: got %+v, %v", usage, reply.Usage, err)
		}
	}
}

func TestGeminisMalformedCallIsRetried(t *testing.T) {
	serve(t, agenttest.Respond(200, `{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`))
	_, err := open(t, "gemini:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "transient", "could not read")
}

// answering serves one reply, and passes each request's body on.
func answering(t *testing.T, answer func(body string) http.HandlerFunc) (sent chan string) {
	sent = make(chan string, 4)
	serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- string(body)
		answer(string(body))(w, r)
	}))
	return sent
}

func TestUnknownMembersOfAFunctionGoBack(t *testing.T) {
	sent := answering(t, func(string) http.HandlerFunc {
		return agenttest.Respond(200, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"a","seal":"s"}}]}}]}`)
	})
	a := open(t, "openai:m", agent.Options{})
	first, _ := a.Next(t.Context(), agenttest.Request("Hello"))
	_, _ = a.Next(t.Context(), agenttest.Answered(agenttest.Request("Hello"), first.Message))
	<-sent
	if body := <-sent; !strings.Contains(body, `"function":{"arguments":"{}","name":"a","seal":"s"}`) {
		t.Errorf("sent %s", body)
	}
}

func TestOnlyTheDefaultCapGivesWayToASmallServer(t *testing.T) {
	answering(t, func(body string) http.HandlerFunc {
		if strings.Contains(body, `"max_tokens":4096`) {
			return agenttest.Respond(200, `{"choices":[{"message":{"content":"Hi"}}]}`)
		}
		return agenttest.Respond(400, `{"error":{"message":"max_tokens is too large"}}`)
	})
	_, err := open(t, "openai:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "none", "")
	_, err = open(t, "openai:m", agent.Options{MaxTokens: 9000}).Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "fatal", "--max-tokens")
}

func TestExtraIsMergedIntoTheRequest(t *testing.T) {
	sent := answering(t, func(string) http.HandlerFunc { return agenttest.Respond(200, `{"output":[]}`) })
	extra, err := model.ParseExtra(`{"reasoning": {"summary": "auto"}, "store": null}`)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = open(t, "openai-responses:m", agent.Options{Effort: "low", Extra: extra}).Next(t.Context(), agenttest.Request("Hello"))
	body := <-sent
	if !strings.Contains(body, `"reasoning":{"effort":"low","summary":"auto"}`) || strings.Contains(body, "store") {
		t.Errorf("sent %s", body)
	}
}

func TestTheServersOwnItemsAreNoPartOfAReply(t *testing.T) {
	serve(t, agenttest.Respond(200, `{"output":[{"type":"current_time_reminder","current_time":"2027-01-05T09:00:00Z"},`+
		`{"type":"clock_call"},{"type":"message","content":[{"type":"output_text","text":"Hi"}]}]}`))
	reply, err := open(t, "openai-responses:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
	if err != nil || reply.Message.Content != "Hi" {
		t.Errorf("got %+v, %v", reply.Message, err)
	}
}

func TestEncryptedReasoningIsAskedForUnlessTheModelRefuses(t *testing.T) {
	sent := answering(t, func(body string) http.HandlerFunc {
		if strings.Contains(body, `"include":["reasoning.encrypted_content"]`) {
			return agenttest.Respond(400, `{"error":{"message":"Encrypted content is not supported with this model."}}`)
		}
		return agenttest.Respond(200, `{"output":[{"type":"message","content":"Hi"}]}`)
	})
	_, err := open(t, "openai-responses:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
	if err != nil || len(sent) != 2 {
		t.Errorf("%d requests ended with %v", len(sent), err)
	}
}
