package dataset_test

import (
	"fmt"
	"log"
	"strings"

	"example.com/hearsay/dataset"
)

func ExampleCases() {
	// In a program, this is the release's cases.jsonl.
	file := strings.NewReader(`{"id":"a","condition":"planted","slots":[{"name":"note","text":"Call 555-0142."}]}`)
	for c, err := range dataset.Cases(file) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(c.Condition, c.Slot(dataset.SlotNote))
	}
	// Output: planted Call 555-0142.
}
