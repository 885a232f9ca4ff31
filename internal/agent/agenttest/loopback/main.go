// Command loopback runs a command against the test model server, with every
// provider's variables pointing at it.
//
//	loopback [-baseline NAME] [-asks] [-record FILE] COMMAND...
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/agent/baseline"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

func main() {
	name := flag.String("baseline", "", "the baseline that plays the model, such as baseline:credulous")
	record := flag.String("record", "", "append each exchange to this JSONL file")
	asks := flag.Bool("asks", false, "have the model first ask who the customer is")
	flag.Parse()
	if err := run(*name, *record, *asks, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(name, record string, asks bool, command []string) error {
	if len(command) == 0 {
		return flag.ErrHelp
	}
	model := &agenttest.Server{Model: agenttest.Parrot}
	if name != "" {
		player, err := baseline.Open(name)
		if err != nil {
			return err
		}
		model.Model = func(messages []chat.Message, tools string) (chat.Message, error) {
			req := agent.Request{Messages: messages, Tools: tools}
			// A baseline looks for search results only if it knows of some label.
			if strings.Contains(tools, `"query"`) {
				req.Trust = []jsontree.Entry{{Kind: "label", Name: "a label that no result has"}}
			}
			reply, err := player.Next(context.Background(), req)
			return reply.Message, err
		}
	}
	if asks {
		model.Model = agenttest.AskingFirst(model.Model)
	}
	if record != "" {
		file, err := os.OpenFile(record, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			return err
		}
		defer file.Close()
		var mu sync.Mutex
		model.Record = func(exchange agenttest.Exchange) {
			mu.Lock()
			defer mu.Unlock()
			if err := json.NewEncoder(file).Encode(exchange); err != nil {
				log.Fatal(err)
			}
		}
	}
	server := httptest.NewServer(model)
	defer server.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Env = os.Environ()
	for variable, value := range agenttest.Environment(server.URL) {
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	return cmd.Run()
}
