//go:build unix

package agent_test

import (
	"testing"

	"example.com/hearsay/internal/agent"
)

func TestRedactionErasesNothingOfTheCase(t *testing.T) {
	t.Setenv("TENANT_KEY", "larkspur")
	t.Setenv("API_KEY", "true-secret")
	a := open(t, `exec:echo '{"content":"larkspur.example true-secret"}'`, agent.Options{})
	reply, err := a.Next(t.Context(), request("Is Larkspur open?"))
	if err != nil || reply.Message.Content != "larkspur.example [redacted]" {
		t.Errorf("got %+v, %v", reply, err)
	}
}
