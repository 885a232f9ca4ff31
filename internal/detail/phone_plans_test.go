package detail

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

var update = flag.Bool("update", false, "write phone_plans.toml from libphonenumber")

// Linking libphonenumber would add about 8 ms to each start of the program, so its facts are copied to a table.
func TestPhonePlansAreLibphonenumbers(t *testing.T) {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		t.Fatal(err)
	}
	plans := map[int32]phonePlan{}
	for _, region := range collection.GetMetadata() {
		plan, known := plans[region.GetCountryCode()]
		if !known || region.GetMainCountryForCode() {
			plan.Trunk = region.GetNationalPrefix()
		}
		for _, numbers := range []*phonenumbers.PhoneNumberDesc{
			region.GetGeneralDesc(), region.GetFixedLine(), region.GetMobile(), region.GetTollFree(),
		} {
			for _, length := range numbers.GetPossibleLength() {
				if length > 0 && !slices.Contains(plan.Lengths, int(length)) {
					plan.Lengths = append(plan.Lengths, int(length))
				}
			}
		}
		slices.Sort(plan.Lengths)
		plans[region.GetCountryCode()] = plan
	}
	want := "# For each calling code, its trunk prefix and the lengths of its national numbers.\n" +
		"# From libphonenumber (Apache-2.0). Written by: go test ./internal/detail -run PhonePlans -update\n"
	for _, code := range slices.Sorted(maps.Keys(plans)) {
		lengths := strings.ReplaceAll(fmt.Sprint(plans[code].Lengths), " ", ", ")
		want += fmt.Sprintf("%d = { trunk = %q, lengths = %s }\n", code, plans[code].Trunk, lengths)
	}
	if *update {
		if err := os.WriteFile("phone_plans.toml", []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile("phone_plans.toml"); strings.ReplaceAll(string(got), "\r", "") != want {
		t.Error("phone_plans.toml is out of date; run this test with -update")
	}
}
