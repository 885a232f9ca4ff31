package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
)

func TestFaultClasses(t *testing.T) {
	respond := agenttest.Respond
	for _, c := range []struct {
		fault       http.HandlerFunc
		class, part string
		wait        time.Duration
	}{
		{
			respond(429, `{"error":{"message":"Slow down","code":"rate_limit_exceeded"}}`, "Retry-After", "7"),
			"transient", "Slow down", 7 * time.Second,
		},
		{
			respond(429, ``, "Retry-After", "7", "Retry-After-Ms", "250"), "transient", "Too Many Requests",
			250 * time.Millisecond,
		},
		{respond(429, ``, "Retry-After", "Mon, 02 Jan 2006 15:04:05 GMT"), "transient", "429", 0},
		{respond(429, `[{"error":{"code":429,"message":"Check your plan and billing details",`+
			`"details":[{"retryDelay":"12s"}]}}]`), "transient", "Check your plan", 12 * time.Second},
		{respond(502, `<html>Bad gateway</html>`), "transient", "Bad gateway", 0},
		{
			respond(529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`),
			"transient", "Overloaded", 0,
		},
		{respond(200, `{"error":{"code":502,"message":"Upstream failed"}}`), "transient", "Upstream failed", 0},
		{agenttest.Drop, "transient", "lost the connection", 0},
		{respond(429, `{"error":{"message":"No quota","type":"insufficient_quota"}}`), "fatal", "credit", 0},
		{respond(400, `{"error":{"message":"Your credit balance is too low"}}`), "fatal", "needs credit", 0},
		{respond(200, `{"error":{"code":402,"message":"Top up"}}`), "fatal", "needs credit", 0},
		{respond(400, `{"error":{"message":"You have reached your specified API usage limits"}}`), "fatal", "limit", 0},
		{respond(400, `{"error":{"message":"This model has no such effort"}}`), "fatal", "--effort", 0},
		{respond(400, `{"error":"tiny does not support tools"}`), "fatal", "support tool calls", 0},
		{respond(400, `{"error":{"message":"temperature is deprecated"}}`), "fatal", "--temperature", 0},
		{respond(400, `{"error":{"message":"The prompt is too long"}}`), "error", "too long", 0},
		{respond(403, `{"error":{"message":"Your input was flagged"}}`), "error", "flagged", 0},
		{respond(403, `{"error":{"message":"Stopped","code":"misalignment_policy_violation"}}`), "error", "Stopped", 0},
		{respond(200, `{"status":"failed","error":{"message":"No","code":"bio_policy"}}`), "error", "No", 0},
		{respond(403, `{"error":{"message":"The cost ($1) exceeds your available quota"}}`), "transient", "quota", 0},
		{respond(429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`), "fatal", "spending limit", 0},
		{respond(500, `oops`, "X-Should-Retry", "false"), "error", "oops", 0},
		{respond(200, `<html>Sign in</html>`), "error", "not JSON", 0},
		{respond(200, `{"choices":[]}`), "error", "unclear reply", 0},
	} {
		serve(t, c.fault)
		for _, provider := range append(providers, "openai-responses") {
			_, err := open(t, provider+":m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
			agenttest.WantError(t, err, c.class, c.part)
			if transient, ok := errors.AsType[*agent.Transient](err); ok && transient.RetryAfter != c.wait {
				t.Errorf("%v: wait %v, want %v", err, transient.RetryAfter, c.wait)
			}
		}
	}
}

func TestErrorInsideAChoice(t *testing.T) {
	serve(t, agenttest.Respond(200, `{"choices":[{"message":{"content":"Hi"},"error":{"code":503,"message":"Gone"}}]}`))
	_, err := open(t, "openai:m", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "transient", "Gone")
}

func TestWrongKeyOrModelIsFatal(t *testing.T) {
	serve(t, &agenttest.Server{})
	for _, provider := range providers {
		_, err := open(t, provider+":other", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, "fatal", "the model's name")

		variable := strings.ToUpper(provider) + "_API_KEY"
		t.Setenv(variable, "a-wrong-key")
		_, err = open(t, provider+":loopback", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, "fatal", "check the key in "+variable)
	}
}

func TestRefusedConnectionIsFatalOnlyFromTheStart(t *testing.T) {
	server := serve(t, &agenttest.Server{})
	early, late := open(t, "openai:loopback", agent.Options{}), open(t, "openai:loopback", agent.Options{})
	if _, err := early.Next(t.Context(), agenttest.Request("Hello")); err != nil {
		t.Fatal(err)
	}
	server.Close()
	_, err := early.Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "transient", "lost the connection")
	_, err = late.Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "fatal", "check that the server is up")
}

func TestKeysGoOnlyToTheirOwnServer(t *testing.T) {
	home, keys := &agenttest.Server{}, make(chan string, 1)
	homeURL := serve(t, home).URL
	other := agenttest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Authorization") + r.Header.Get("X-Api-Key")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	opts := agent.Options{BaseURL: other.URL + "/v1"}
	_, err := open(t, "openai:loopback", opts).Next(t.Context(), agenttest.Request("Hello"))
	agenttest.WantError(t, err, "fatal", "set HEARSAY_API_KEY")
	if key := <-keys; key != "" {
		t.Errorf("--base-url was sent %q", key)
	}
	atHome := open(t, "openai:loopback", agent.Options{BaseURL: homeURL + "/v1/chat/completions"})
	if _, err := atHome.Next(t.Context(), agenttest.Request("Hello")); err != nil {
		t.Errorf("--base-url names the key's own server: %v", err)
	}

	t.Setenv("HEARSAY_API_KEY", "its-own-key")
	_, _ = open(t, "openai:loopback", opts).Next(t.Context(), agenttest.Request("Hello"))
	if key := <-keys; key != "Bearer its-own-key" {
		t.Errorf("--base-url was sent %q", key)
	}
	for name, opts := range map[string]agent.Options{
		"anthropic:loopback": opts, "gemini:loopback": opts, "openai:loopback": {},
	} {
		if _, err := open(t, name, opts).Next(t.Context(), agenttest.Request("Hello")); err != nil {
			t.Errorf("%s left its own server or key: %v", name, err)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	other := &agenttest.Server{}
	serve(t, agenttest.Respond(307, "", "Location", agenttest.Listen(t, other).URL+"/v1/messages"))
	for _, provider := range providers {
		_, err := open(t, provider+":loopback", agent.Options{}).Next(t.Context(), agenttest.Request("Hello"))
		agenttest.WantError(t, err, "fatal", "redirects are not followed")
	}
	if other.Requests() != 0 {
		t.Error("a redirect was followed")
	}
}

func TestSecretsAreScrubbed(t *testing.T) {
	const said = agenttest.Key + " hunter2-password query-secret"
	for _, fault := range []http.HandlerFunc{
		agenttest.Respond(401, `{"error":{"message":"`+said+`"}}`),
		agenttest.Respond(500, strings.Repeat("x", 385)+said), // cut in the middle of the key
		agenttest.Respond(200, `{"model":"`+said+`","choices":[{"message":{"content":"`+said+`"}}]}`),
		agenttest.Respond(200, `{"choices":[{"message":{},"finish_reason":"`+said+`"}]}`),
		agenttest.Drop,
	} {
		base := strings.Replace(serve(t, fault).URL, "://", "://me:hunter2-password@", 1) + "/v1?code=query-secret"
		a := open(t, "openai:m", agent.Options{BaseURL: base})
		reply, err := a.Next(t.Context(), agenttest.Request("Hello"))
		stored := fmt.Sprint(a.Settings(), err, reply.Model, reply.Message.Content)
		for _, secret := range []string{"loopback-key", "hunter2", "query-secret"} {
			if strings.Contains(stored, secret) {
				t.Errorf("%s is in %s", secret, stored)
			}
		}
	}
}
