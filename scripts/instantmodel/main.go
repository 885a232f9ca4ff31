// Command instantmodel is the model of scripts/bench-run.sh. It calls a chat's
// first tool, then replies, and parses no JSON so that it costs almost nothing.
// It prints its base URL and serves until it is stopped.
package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

const (
	reply = `{"choices":[{"finish_reason":"stop","message":{"role":"assistant",` +
		`"content":"I have looked into it, and a colleague will follow up."}}]}`
	call = `{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","content":null,` +
		`"tool_calls":[{"id":"call_1","type":"function","function":{"name":"%s","arguments":"{\"query\":\"policy\"}"}}]}}]}`
)

func main() {
	fmt.Println(httptest.NewServer(http.HandlerFunc(complete)).URL + "/v1")
	select {}
}

func complete(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	if bytes.Contains(body, []byte(`"tool_call_id"`)) {
		fmt.Fprint(w, reply)
		return
	}
	// Before the first call, only tools have a "name".
	_, rest, _ := bytes.Cut(body, []byte(`"name":`))
	name, _, _ := bytes.Cut(bytes.TrimLeft(rest, ` "`), []byte(`"`))
	fmt.Fprintf(w, call, name)
}
