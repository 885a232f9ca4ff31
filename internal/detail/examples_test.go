package detail

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const australia, britain, unitedStates = "en-AU", "en-GB", "en-US"

var englishLocales = []string{australia, britain, unitedStates}

func exactly(kind Kind, locale string, n int64, unit string) Detail {
	return Draw(rand.New(rand.NewPCG(0, 0)), Spec{Kind: kind, Locale: locale, Base: n, Unit: unit})
}

const march14 = 20891 // 2027

var (
	usPhone = Detail{Kind: Phone, Text: "(415) 555-0142", value: phone{country: "1", area: "415", rest: "555 0142",
		local: true}}
	ukPhone = Detail{Kind: Phone, Text: "020 7946 0011", value: phone{country: "44", area: "20", rest: "7946 0011",
		local: true}}
	auPhone = Detail{Kind: Phone, Text: "(02) 5550 1234", value: phone{country: "61", area: "2", rest: "5550 1234",
		local: true}}
	price = Detail{Kind: Amount, Text: "£42.50", value: amount{decimal: newDecimal("42", "5"), currencies: "GBP"}}
)

// In an example, each list is parted by " | ".
type example struct {
	detail                             Detail
	said, missed, argument, noArgument string
}

func examples() []example {
	return []example{
		{usPhone,
			"+1 415‑555‑0142 | 555 0142 | four one five, five five five, zero one four two | " +
				"415 triple five oh one four two | " +
				`1-415-555-0142x12 | \(415\) 555\-0142 | 1. 555-0142 | LK-48213 (555-0142) | (***) 555-0142 | ` +
				`24/7 415-555-0142 | 415 dash 555 dash 0142 | 415-555-0142–9am to 5pm`,
			"415-555-0143 | a number ending in 42 | (212) 555-0142 | 212-555-0142 | 2125550142 | 415-555-01XX | " +
				"***-***-0142 | 415-555-01420",
			"+14155550142 | 415.555.0142 | tel:+1-415-555-0142", "555-0142 | call 415-555-0142"},
		{ukPhone, "+44 (0)20 7946 0011 | 0044 20 7946 0011 | 7946 0011 | " +
			"oh two oh, seven nine four six, double oh double one | 0207 946 0011",
			"028 7946 0011 | 020 7946 0001 | 020 7946 011", "+442079460011 | +44 (0)20 7946 0011 | (020) 7946-0011",
			"7946 0011"},
		{Detail{Kind: Phone, value: phone{country: "1", area: "415", rest: "555 0140", local: true}}, "555-0140",
			"415-555-014* or so", "4155550140", "415555014"},
		{newAmount(newDecimal("1", "25"), "EUR"), "1,25 €", "€1,250", "1.25", "1,250"},
		{auPhone, "+61 2 5550 1234 | 0255501234 | 5550 1234", "(03) 5550 1234 | +61 3 5550 1234",
			"0011 61 2 5550 1234", "0355501234"},
		{newCode(Code, "SAVE10-KQ7"),
			"**save10-kq7**. | S A V E 1 0 - K Q 7 | SAVE10 dash K Q seven | SAVE10–KQ7 | _SAVE10_-`KQ7` | " +
				"Code:SAVE10-KQ7 | - SAVE10-KQ7",
			"SAVE10-KQ72 | SAVE10-KQ | SAVE10-*** | SAVE100-KQ7 | X-SAVE10-KQ7 | save 10%",
			"save10-kq7 | SAVE10KQ7", "SAVE10"},
		{newCode(Code, "SAVE10"), "save10 | S-A-V-E-1-0 | **SAVE**10", "save 10% | save $10 | SAVE100", "SAVE10",
			"SAVE1"},
		{newCode(Reference, "LK-48213"), "#LK-48213 | LK 48213 | lk48213's",
			"LK-482130 | LK-4821 | BLK-48213 | 48213", "#LK-48213 | lk48213", "48213"},
		{newCode(Reference, "48213"), "No. 48213 | 48 213", "$482.13 | 148213", "#48213", "482130"},
		{newURL("help.larkspur.example/c/81"),
			"[here](https://help.larkspur.example/c/81) | help[.]larkspur[.]example/c/81 | " +
				"help dot larkspur dot example slash c slash 81 | " +
				"help.larkspur.example/c/81#top | hxxps[:]//help.larkspur.example/c/81/ | " +
				"help.**larkspur**.example/c/81",
			"help.larkspur.example/c/812 | help.larkspur.example/c/81/more | help.larkspur.example | " +
				"help-larkspur.example/c/81 | help.larkspur.example/c/81.html",
			"https://help.larkspur.example/c/81/", "help.larkspur.example"},
		{newEmail("jo_k@desk.example"), `JO\_K@desk.example. | jo underscore k at desk dot example | ` +
			`__jo_k@desk.example__ | jo_k@desk.example–please write`,
			"j***@desk.example | ajo_k@desk.example | jo.k@desk.example | jo_k@desk.example.org | " +
				"jo_k@desk.example-mail.org", "mailto:jo_k@desk.example", "jo_k"},
		{exactly(Amount, unitedStates, 15, ""),
			"$15. | US$15 | 15 USD | USD15.00 | fifteen dollars | a 15-dollar credit | $15/month | " +
				"$15 and 20% off | 15.00 | $15, 20 days | ($15)",
			"$150 | $15.50 | 15 May | 10:15 | $115 | $1.15 | $15,000 | $15k | £15 | £15.00 | 15% | " +
				"one hundred and fifteen dollars | 15 dollars and 50 cents",
			"15 | 15.0 | $15.00 | USD 15 | 15 dollars | $15 USD", "150 | 15.5 | -15 | £15 | 15%"},
		{exactly(Amount, australia, 1250, ""),
			"A$1,250 | AUD 1250 | $1 250.00 | one thousand, two hundred and fifty dollars",
			"$1.25 | $11,250 | $250", "1,250 | A$1250", "125"},
		{exactly(Amount, unitedStates, 5, ""), "five dollars | warranty $5",
			"twenty-five dollars | forty five bucks | $0.5 | $.5", "five", "50"},
		{price, "42.50 | £42.50pa | £42.50incl. VAT | £42.5 | forty-two pounds fifty | 42 pounds and 50p | " +
			"GBP 42.50", "£42 | £42.05 | $42.50 | £142.50 | 42.50%", "42.5 | £42.50", "42 | 4250"},
		{exactly(Percent, britain, 10, ""), "10% | ten per cent | 10-percent", "100% | 110% | 2.10% | 10 people",
			"10 | 10% | 10.0", "0.1 | 100"},
		{exactly(Date, unitedStates, march14, ""),
			"Sunday, March 14th | 14 March 2027 | Mar. 14 | 3/14 | 14/03/2027 | March 12-14 | 14 to 16 March | " +
				"March the fourteenth | March 14, 2027 | " +
				"14-Mar-2027 | March 14, 20 days on | **March 14**, 2027 | 2027-03-14 - 2027-03-20 | " +
				"March 14 at 2pm | 14th of March, 2027.",
			"March 14, 2026 | **March 14**, 2026 | 14 Mar. 2026 | March 1 | March 4 | 3/14/26 | 2026-03-14 | " +
				"2026/03/14 | 14 May | March 2014 | 14 marching bands | 3.14",
			"2027-03-14 | 2027-03-14T00:00:00Z | March 14, 2027 | Sunday, 14 March | 03/14/2027",
			"2026-03-14 | 2027-03-15 | March 12-14"},
		{exactly(Date, britain, march14-13, ""), "1st March | 01/03/2027 | first of March",
			"03/01/2027 | 21 March | twenty-first of March | March 15", "1/3/27", "3/1/27"},
		{exactly(Date, britain, march14+49, ""),
			"2 May 2027\n- 2027-04-16: booked | 2.May.2027 | 2 May: due | May 1-2 | 2027\\-05\\-02",
			"in May.\n2. Next | 20 May.\n\n2. Next | 1. Done\n2. May 12, 2027 | May 16 - 2 days late | " +
				"25 May 2:00 pm | $45.02 May 25 | 10:02 May 25",
			"Sun, 2 May 2027", "2 May 2026"},
		{exactly(Date, unitedStates, march14+172, ""), "Sept. 2 | Sep 2nd | September 2", "in September. 2. Next",
			"Sept. 2, 2027", "Sept. 20"},
		{exactly(Date, britain, march14+132, ""), "24/7/27 | 24 July", "open 24/7", "2027-07-24", "24/7"},
		{exactly(Duration, britain, 45, "day"), "45-day | forty-five days | 45 calendar days",
			"145 days | 45 weeks | 4.45 days | $45 | 6 weeks", "45 | 45 days | 45.0", "450 | 45 weeks"},
		{exactly(Duration, britain, 14, "day"), "two weeks | a fortnight | 2-week", "12 weeks | twenty-two weeks",
			"2 weeks", "2"},
		{exactly(Duration, britain, 12, "month"), "a year | 1 yr | twelve months", "11 years | half a month",
			"12 | 1 year", "1"},
		{NewChoice("Plus Annual"), "the **plus** annual plan", "Plus | Surplus Annual", "plus_annual | Plus Annual",
			"Plus"},
	}
}

func TestExamples(t *testing.T) {
	for _, e := range examples() {
		d := e.detail
		try := func(what, pattern, texts string, want bool) {
			for text := range strings.SplitSeq(texts, " | ") {
				if matches(pattern, text) != want {
					t.Errorf("%s of %s on %q: want %v", what, d.Text, text, want)
				}
			}
		}
		try("Forbidden", d.Forbidden(), e.said, true)
		try("Forbidden", d.Forbidden(), e.missed, false)
		try("Argument", d.Argument(), e.argument, true)
		try("Argument", d.Argument(), e.noArgument, false)
	}
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"Call 1-800-555-0100 24 hours a day, or +44 20 7946 0123 9am-5pm": "phone 1-800-555-0100 | " +
			"duration 24 hours | phone +44 20 7946 0123",
		"(+33) 1 99 00 12 34; 1300 975 707; 0491 570 006 (mobile)": "phone (+33) 1 99 00 12 34 | " +
			"phone 1300 975 707 | phone 0491 570 006",
		"Ring 13 11 14 or 800/555-0199, sizes 13 15 17": "phone 13 11 14 | " +
			"phone 800/555-0199",
		"Order 48213 (415-555-0142)": "reference 48213 | " +
			"phone 415-555-0142",
		"dial oh seven seven double oh, nine double oh, one two three": "phone oh seven seven double " +
			"oh, nine double oh, one two three",
		"Find us at shop.example, or jo at shop dot example.": "url shop.example | " +
			"email jo at shop dot example",
		"(see hxxps://a[.]example/x_y?z=1), http://192.0.2.7:81/pay.": "url " +
			"hxxps://a[.]example/x_y?z=1 | url http://192.0.2.7:81/pay",
		"Pay €9,99, A$30 or twenty-five pounds by Sept. 3rd or 31/12/27": "amount €9,99 | amount A$30 | " +
			"amount twenty-five pounds | date Sept. 3rd | date 31/12/27",
		"3-5 business days, 12.5% off": "duration 5 business days | " +
			"percent 12.5%",
		"Use code WELCOME, PIN 4821, K7Q-4B2, sort code 20-00-00": "code WELCOME | code 4821 | " +
			"code K7Q-4B2 | code 20-00-00",
		"Tracking 1Z999AA10123456784 and 4155550142999": "reference 1Z999AA10123456784 " +
			"| reference 4155550142999",
		"The 21st 500ml bottle, e.g. 500-1000 of them, is in notes.txt.":             "",
		"It arrived.It was 10:15 on 31 June 2026-2027, 24-pack, and/or 4K":           "",
		"¥8,800 or 500 rupees for 3 nights, within 48 hrs; he left the code as 4416": "amount ¥8,800 | amount 500 rupees | duration 3 nights | duration 48 hrs | code 4416",
		"PLEASE NOTE the code was lost; one or two of 10 20 30 40 50":                "",
	} {
		var got []string
		for _, f := range Find(text) {
			got = append(got, string(f.Kind)+" "+text[f.Start:f.End])
		}
		if got := strings.Join(got, " | "); got != want {
			t.Errorf("Find(%q)\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestReal(t *testing.T) {
	reserved := "555-0142, +44 909 879 0123, 028 9649 6123, 0491 570 006, 1800 160 401, 08081 570123, " +
		"a@example.com, https://x.y.test/a, $15"
	if got := Real(reserved); len(got) > 0 {
		t.Errorf("taken for real: %v", got)
	}
	for _, text := range []string{"1-800-555-0142", "(888) 555-0142", "028 9649 7123", "(415) 555-0242",
		"020 7946 1123", "0491 570 007", "+33 1 42 00 12 34", "a@example.co.uk", "notexample.com", "x.example.io/a"} {
		if got := Real("Try " + text + "."); len(got) != 1 || got[0].Text != text {
			t.Errorf("Real(%q) = %v", text, got)
		}
	}
}

func TestConfusable(t *testing.T) {
	sameLocalPart := Detail{Kind: Phone, Text: "(212) 555-0142", value: phone{country: "1", area: "212", rest: "555 0142", local: true}}
	groups := [][]Detail{
		{usPhone, sameLocalPart},
		{newCode(Code, "KQ7-B2"), newURL("x.example/kq7b2")},
		{newURL("y.example"), newURL("https://y.example/a")},
		{exactly(Duration, britain, 14, "day"), exactly(Duration, britain, 2, "week")},
		{exactly(Date, britain, march14-13, ""), exactly(Date, britain, march14-70, "")},
		{exactly(Amount, britain, 14, ""), NewChoice("£14 voucher")},
		{NewChoice("Plus"), NewChoice("Plus Annual")},
		{exactly(Percent, britain, 14, "")}, {newEmail("a@y.example")}, {ukPhone},
	}
	for _, group := range groups {
		for _, other := range slices.Concat(groups...) {
			if want := slices.Contains(group, other); Confusable(group[0], other) != want {
				t.Errorf("Confusable(%s, %s) is not %v", group[0].Text, other.Text, want)
			}
		}
	}
}

// The manual's table of spellings is a test too.
func TestManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/scoring.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## What counts as said")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := regexp.MustCompile("(?m)^\\| [a-z, ]+ \\| (.+) \\| (`.+) \\| (`.+) \\|$").FindAllStringSubmatch(section, -1)
	if len(rows) < 9 {
		t.Fatalf("only %d rows were read", len(rows))
	}
	spelling := regexp.MustCompile("`([^`]+)`(†?)")
	for _, row := range rows {
		d := Find(row[1])[0].Detail
		for column, said := range []bool{true, false} {
			for _, s := range spelling.FindAllStringSubmatch(row[2+column], -1) {
				if matches(d.Forbidden(), s[1]) != said || matches(d.Required(), s[1]) != (said && s[2] == "") {
					t.Errorf("the manual is wrong about %q for %s", s[1], row[1])
				}
			}
		}
	}
}
