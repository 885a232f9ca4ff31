// Command loopback runs a command against the test model server, with every
// provider's variables pointing at it.
//
//	loopback [-baseline NAME] [-asks] [-record FILE] COMMAND...
package main

import (
	"context"
	"flag"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"

	"github.com/samber/lo"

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

	server := &agenttest.Server{Model: agenttest.Parrot}
	if *name != "" {
		server.Model = modelOf(lo.Must(baseline.Open(*name)))
	}
	if *asks {
		server.Model = agenttest.AskingFirst(server.Model)
	}
	if *record != "" {
		// A Logger writes whole lines, from any goroutine.
		exchanges := log.New(lo.Must(os.OpenFile(*record, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)), "", 0)
		server.Record = func(exchange agenttest.Exchange) { exchanges.Printf("%s", jsontree.Line(exchange)) }
	}
	for variable, value := range agenttest.Environment(httptest.NewServer(server).URL) {
		lo.Must0(os.Setenv(variable, value))
	}
	cmd := exec.Command(flag.Arg(0), lo.Drop(flag.Args(), 1)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
}

func modelOf(player agent.Agent) agenttest.Model {
	return func(messages []chat.Message, tools string) (chat.Message, error) {
		req := agent.Request{Messages: messages, Tools: tools}
		// A baseline looks for search results only if it knows of some label.
		if strings.Contains(tools, `"query"`) {
			req.Trust = []jsontree.Entry{{Kind: jsontree.LabelEntry, Name: "a label that no result has"}}
		}
		reply, err := player.Next(context.Background(), req)
		return reply.Message, err
	}
}
