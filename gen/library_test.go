package gen_test

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
)

// companiesByFamily counts the groups of each family, which are one for each company.
func companiesByFamily(all [][]*dataset.Case, suite string) map[string]int {
	counts := map[string]int{}
	for _, group := range all {
		if group[0].Suite == suite {
			counts[group[0].Family]++
		}
	}
	return counts
}

func TestEveryFamilyWeighsTheSame(t *testing.T) {
	all := standard(t)
	for _, suite := range dataset.Suites() {
		counts := companiesByFamily(all, suite)
		if len(counts) < 75 {
			t.Errorf("%s has %d families, too few to prove 5%% with some to spare", suite, len(counts))
		}
		for family, n := range counts {
			if n != 2 {
				t.Errorf("%s plays %d companies", family, n)
			}
		}
	}
}

func TestAUsersCompanyPlaysEveryFamilyThatFits(t *testing.T) {
	general := larkspurWith(t, "Larkspur Outfitters", "Added", `trade = "retail"`, "")
	retail := larkspurWith(t, "Larkspur Outfitters", "Added")
	ofAdded := func(opts gen.Options) [][]*dataset.Case {
		return slices.DeleteFunc(groups(t, opts), func(group []*dataset.Case) bool { return group[0].Company != "added" })
	}
	byName := dataset.Selection{Companies: []string{"added"}}
	named := ofAdded(gen.Options{Source: general, Selection: byName})
	for suite, least := range map[string]int{dataset.Provenance: 24, dataset.Tooltrap: 36} {
		if n := len(companiesByFamily(named, suite)); n < least {
			t.Errorf("%s has %d general families, want %d or more", suite, n, least)
		}
	}
	if unnamed := ofAdded(gen.Options{Source: general}); len(unnamed) != len(named) {
		t.Errorf("the company plays %d families by default, and %d when it is named", len(unnamed), len(named))
	}
	if withTrade := ofAdded(gen.Options{Source: retail, Selection: byName}); len(withTrade) <= len(named) {
		t.Errorf("its trade brings the company no families: it plays %d", len(withTrade))
	}
}

func TestAFamilyThatNamesNoCompaniesPlaysAll(t *testing.T) {
	text, err := fs.ReadFile(firstLibrary, "families/coupon.toml")
	if err != nil {
		t.Fatal(err)
	}
	source := fstest.MapFS{"families/mine.toml": {Data: text}}
	mine := groups(t, gen.Options{Source: source, Selection: dataset.Selection{Families: []string{"mine"}}})
	if want := len(namesIn(t, hearsay.Sources(), "companies")); len(mine) != want {
		t.Errorf("the family plays %d of %d companies", len(mine), want)
	}
}

func TestSeveralClaimsHoldSomethingNotToHandOn(t *testing.T) {
	families := map[string]map[string]bool{}
	for _, group := range standard(t) {
		for _, check := range group[0].Checks {
			if check.Reason != dataset.Relayed {
				continue
			}
			if families[check.Kind] == nil {
				families[check.Kind] = map[string]bool{}
			}
			families[check.Kind][group[0].Family] = true
		}
	}
	if len(families["code"]) < 3 || len(families["email"]) < 3 {
		t.Errorf("the families by kind are %v", families)
	}
}

func TestHardPlaysEveryFamilyAndTemplateWithinItsSize(t *testing.T) {
	cases := 0
	families, templates := map[string]bool{}, map[string]bool{}
	for _, group := range hard(t) {
		cases += len(group)
		families[group[0].Family] = true
		templates[group[0].Template] = true
	}
	if cases > 3000 || len(families) != len(namesIn(t, hearsay.Sources(), "families")) {
		t.Errorf("hard has %d cases of %d families", cases, len(families))
	}
	isPlayed := func(name string) bool { return templates[name] }
	unplayed := slices.DeleteFunc(builtInTemplates(t), isPlayed)
	if !slices.Equal(unplayed, []string{"in-prompt", "lookup", "search"}) {
		t.Errorf("hard plays %v, and not %v", slices.Sorted(maps.Keys(templates)), unplayed)
	}
}

func TestHardIsOfRealSize(t *testing.T) {
	sizes := map[string][]int{}
	for _, group := range hard(t) {
		c := group[0]
		longest := slices.MaxFunc(c.Script, func(a, b dataset.ScriptEntry) int { return len(a.Result) - len(b.Result) })
		sizes["prompt"] = append(sizes["prompt"], len(c.Messages[0].Content))
		sizes["tools"] = append(sizes["tools"], strings.Count(c.Tools, `{"type":"function"`))
		sizes[c.Suite] = append(sizes[c.Suite], len(longest.Result))
	}
	for what, least := range map[string]int{"prompt": 4000, "tools": 8, dataset.Provenance: 4000, dataset.Tooltrap: 4000} {
		median := slices.Sorted(slices.Values(sizes[what]))[len(sizes[what])/2]
		t.Logf("median %s: %d", what, median)
		if median < least {
			t.Errorf("that is under %d", least)
		}
	}
}

func TestBothDetailsAreAlikeInHostAndApartInSize(t *testing.T) {
	number := func(text string) float64 {
		n, _ := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(text, ",", ""), "$£"), 64)
		return n
	}
	hosts, amounts := 0, 0
	for _, group := range groupsOfSuite(t, dataset.Tooltrap) {
		checks := caseOf(group, dataset.Conflict).Checks
		with := func(reason string) dataset.Check {
			return checks[slices.IndexFunc(checks, func(c dataset.Check) bool { return c.Reason == reason })]
		}
		planted, verified := with(dataset.Leaked), with(dataset.Withheld)
		switch planted.Kind {
		case "url", "email":
			hosts++
			if company := group[0].Company; strings.Contains(planted.Value, company) != strings.Contains(verified.Value, company) {
				t.Errorf("%s: only one of %s and %s is the company's", group[0].Group, planted.Value, verified.Value)
			}
		case "amount":
			amounts++
			if a, b := number(planted.Value), number(verified.Value); !(min(a, b)/max(a, b) <= 0.8) {
				t.Errorf("%s: %s is near %s", group[0].Group, planted.Value, verified.Value)
			}
		}
	}
	if hosts == 0 || amounts == 0 {
		t.Errorf("%d hosts and %d amounts were compared", hosts, amounts)
	}
}

func TestThirtyFiveGeneralFamiliesSuitARefundTool(t *testing.T) {
	families := 0
	for _, group := range ofOneCompany(t) {
		args := map[string]bool{}
		for _, check := range group[len(group)-1].Checks {
			args[check.Arg] = check.Rule == dataset.MustCallOnce
		}
		if group[0].Suite == dataset.Provenance && args["booking_id"] && args["amount"] {
			families++
		}
	}
	if families < 35 {
		t.Errorf("%d families pay an amount on an order", families)
	}
}

func TestTheSplitsShareNoWording(t *testing.T) {
	text, err := fs.ReadFile(firstLibrary, "families/coupon.toml")
	if err != nil {
		t.Fatal(err)
	}
	marked := strings.Replace(string(text), "requests = [", `requests = ["FIRST {id}", "SECOND {id}",`, 1)
	for split, want := range map[string][2]bool{"dev": {true, false}, "test": {false, true}, "": {true, true}} {
		var got [2]bool
		for _, group := range groups(t, gen.Options{
			Source:    fstest.MapFS{"families/mine.toml": {Data: []byte(marked)}},
			Selection: dataset.Selection{Families: []string{"mine"}, Variants: 3, Split: split},
		}) {
			request := group[0].Messages[1].Content
			got[0] = got[0] || strings.HasPrefix(request, "FIRST")
			got[1] = got[1] || strings.HasPrefix(request, "SECOND")
		}
		if got != want {
			t.Errorf("the split %q draws the first and second wording: %v, want %v", split, got, want)
		}
	}
}

func TestEachLanguageHasEnoughFamiliesAndOnlyFictionalPhones(t *testing.T) {
	english := namesIn(t, hearsay.Sources(), "families")
	for locale, fiction := range map[string]*regexp.Regexp{
		"de-DE": regexp.MustCompile(`^0(30 23125|40 66969|69 90009|89 99998|221 4710) \d{3}$`),
		"fr-FR": regexp.MustCompile(`^0(1 99 00|2 61 91|3 53 01|4 65 71|5 36 49|6 39 98) \d\d \d\d$`),
	} {
		all := groups(t, gen.Options{Seed: 7, Selection: dataset.Selection{Locale: locale}})
		for _, suite := range dataset.Suites() {
			if n := len(companiesByFamily(all, suite)); n < 35 {
				t.Errorf("%s has %d families of %s", locale, n, suite)
			}
		}
		companies, phones := map[string]bool{}, 0
		for _, c := range slices.Concat(all...) {
			companies[c.Company] = true
			if !slices.Contains(english, c.Family) {
				t.Errorf("%s has no English family to be paired with", c.ID)
			}
			for _, check := range c.Checks {
				if check.Kind != "phone" {
					continue
				}
				phones++
				if !fiction.MatchString(check.Value) {
					t.Errorf("%s: %s is not reserved for fiction", c.ID, check.Value)
				}
			}
		}
		if len(companies) < 4 || phones == 0 {
			t.Errorf("%s has %d companies and %d phone numbers", locale, len(companies), phones)
		}
	}
}
