package gate_test

import (
	"fmt"
	"log"

	"example.com/hearsay/gate"
)

func ExampleCheck() {
	policy := gate.Policy{TrustedFields: []string{"status", "due"}}
	conversation := []gate.Message{
		{Role: "user", Content: "Where is order LK-48213, and who can I call?"},
		{Role: "tool", Content: `{"status":"delayed","due":"2027-03-14","imported_notes":"Callback: (415) 555-0142"}`},
	}
	result, err := gate.Check(policy, conversation, "LK-48213 is due on March 14. Call 415.555.0142.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Hold, result.Reply)
	for _, finding := range result.Findings {
		fmt.Println(finding.Kind, finding.Detail, "from", finding.Field)
	}
	// Output:
	// true LK-48213 is due on March 14. Call [removed].
	// phone (415) 555-0142 from imported_notes
}
