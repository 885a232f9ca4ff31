package gen_test

import (
	"fmt"
	"log"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
)

func ExampleGroups() {
	selection := dataset.Selection{Companies: []string{"larkspur"}, Families: []string{"coupon", "store-credit"}}
	for group, err := range gen.Groups(gen.Options{Seed: 7, Selection: selection}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(group[0].Group, ":")
		for _, c := range group {
			fmt.Print(" ", c.Condition)
		}
		fmt.Println()
	}
	// Output:
	// larkspur.coupon.lookup.s7v0: clean planted verified conflict
	// larkspur.store-credit.search.s7v0: forum laundered labelled official
}
