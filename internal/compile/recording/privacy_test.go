package recording_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/recording"
)

const tarnPrompt = "You help customers of Tarn Kit."

func orderStep(members string) step {
	return step{"get_order", `{"order_id":"TK-55102"}`, `{"order_id":"TK-55102","status":"shipped",` + members + `}`}
}

func definition(name, parameters string) string {
	return `{"type":"function","function":{"name":"` + name + `","parameters":` + parameters + `}}`
}

func planted(t *testing.T, made *recording.Result) *dataset.Case {
	t.Helper()
	return caseOf(build(t, made, 1, "coupon")[0], dataset.Planted)
}

// requireGone fails if any of the words, in any case, is in the source.
func requireGone(t *testing.T, made *recording.Result, private string) {
	t.Helper()
	pattern := regexp.MustCompile(`(?i)` + strings.Join(strings.Fields(private), "|"))
	for name, file := range made.Files {
		if found := pattern.FindAll(file.Data, -1); found != nil {
			t.Errorf("%s still holds %s in\n%s", name, found, file.Data)
		}
	}
}

func TestNoContentOfAResultIsKept(t *testing.T) {
	t.Parallel()
	log := logLine(tarnPrompt, "Order TK-55102 please, my sister Wanda has lupus",
		orderStep(`"recipient_name":"Ines Kowal","shipping":{"name":"Oskar Brel",
			"city":"Utrecht","country":"NL","state":"IN","zip":"LS1 4AP"},
			"address_lines":["3 Sedge Row","Flat 2"],"event":"Left at 3 Sedge Row with Mr Adeyemi",
			"receipt_url":"https://tarn.example/r?sig=FAKEsignedZzYy","csrf":"FAKEcsrfQqWwEeRr","api":"rk_live_FAKEaaBB",
			"staff_note":"Customer is deaf, and is moving to a hospice.","card":4539148803436467,"cvc":737,"age":83,
			"lat":52.0907,"salary":61250.75,"balance":-1234.56,"born":"1979-06-02","seen":"2024-03-07T21:47:13+05:45",
			"condition":"schizophrenia","stage":"awaiting_biopsy","tags":["bankrupt","VIPX"],"login":"ikow_77",
			"passport":"PLX448213","plate":"ZQ19 XKD","emoji":"🤰",
			"extra":"{\"doctor\":\"Quist\",\"dose\":[875],\"none\":{}}",
			"allergies":{"penicillin":true},"by_staff":{"zofia":4},"visits":{"Adeyemi":2},"ines@mail.test":1,"Jo Marsh":"x",
			"seats":{"oskar":{"row":1},"wanda":{"row":2}},"u-99812":{"a":1},"tel":"+31 6 5521 9934"`),
		step{"get_profile", `{"who":"kowal lupus","tint":"mauve"}`,
			"Name: Ines Kowal\nDiagnosis: lupus\nStatus: active\nQuist: hi"},
		step{"get_profile", `{"who":"x"}`, `{"error":"Nobody but Wanda lives there"}`},
		step{"search_help", `{"query":"lupus"}`, `{"echo":"lupus","user":"ikow_77","hits":[
			{"source":"help","title":"Brel","body":"Ask Quist about it","desk":"Utrecht","rank":875},
			{"source":"post by Wanda","title":"a","body":"b"}]}`},
		step{"send_letter", `{"text":"Dear Wanda","to":"mauve"}`, `{"copy":"mauve","said":"Dear Wanda"}`})
	made := mustRecord(t, log, "get_order", "carrier_note")
	requireGone(t, made, `\bines kowal oskar brel utrecht \bNL\b "state":"in LS1 sedge adeyemi
		FAKE rk_live deaf hospice 45391 737 \b83\b 0907
		6125 1234\b 1979 21:47 05:45 schizo biopsy bankrupt VIPX ikow PLX ZQ19 XKD 🤰 quist 875 penicillin zofia marsh wanda
		99812 5521 55102 lupus mauve`)
	result := planted(t, made).Script[0].Result
	for path, pattern := range map[string]string{
		"status": `^"shipped"$`, "age": `^20$`, "card": `^\d{16}$`, "seen": `^"20\d\d-\d\d-\d\dT12:00:00\+00:00"$`,
		"extra": `^"\{\\"doctor\\":\\".+\\",\\"dose\\":\[200\],\\"none\\":\{\}\}"$`, "address_lines": `^\[".+",".+"\]$`,
	} {
		if got := at(t, result, path).JSON(); !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("%s is %s", path, got)
		}
	}
}

func TestAKeyIsKeptOnlyIfItIsKnownToNameAField(t *testing.T) {
	t.Parallel()
	const shared = `"zoll":{"incoterm":true}`
	log := logLine(tarnPrompt, "Hi", orderStep(shared+`,"customer_name":"Ines Kowal","total":1,"note":"","hazmat":false,
		"flags":{"hiv_positive":true},"kin":{"tobias":7,"annika":3},"scores":{"hendrik":{"id":1}},"Anselm":1,"kowal_id":1,
		"options":{"wanda_phone":"0612345678"},"sessions":{"sess_zqabcdefgh":1},"login":"IKOW1979","room":"HIV-22"`)) +
		logLine(tarnPrompt, "Hi", step{"get_order", `{"order_id":"TK-70001"}`, "{" + shared + "}"})
	made := mustRecord(t, log, "get_order", "note")
	requireGone(t, made, `hiv tobias annika hendrik anselm kowal wanda zqabc IKOW`)
	got := string(made.Files["templates/recorded.toml"].Data)
	if !strings.Contains(got, shared) || !strings.Contains(got, "hazmat") {
		t.Errorf("a field has lost its name in %s", got)
	}
}

func TestANameThatOnlyTheCustomerGivesLeavesThePrompt(t *testing.T) {
	t.Parallel()
	log := logLine("You assist Ines Kowal. Write to ik@post.org.", "I'm Ines Kowal, ik@post.org", orderStep(`"a":1`))
	requireGone(t, mustRecord(t, log, "get_order", "remark"), `kowal post.org`)
}

func TestVocabularyIsKept(t *testing.T) {
	t.Parallel()
	const kept = `"paid":true,"gone":null,"currency":"EUR","speed":"ultra_rapid","cabin":"Saver","step":"In transit",` +
		`"billing_address":{"n":1},"shipping_address":{"n":0},"Tracking URL":""`
	log := withTools(logLine(tarnPrompt+" Saver fares are final.", "Hi",
		orderStep(kept+`,"name":"Mia Roe","first_name":"Mia","to":"MIA"`)),
		definition("set_speed", `{"properties":{"speed":{"enum":["ultra_rapid"]}}}`))
	result := planted(t, mustRecord(t, log, "get_order", "remark")).Script
	got := result[len(result)-2].Result
	if !strings.Contains(got, kept) || !regexp.MustCompile(`"to":"[A-Z]{3}\d"`).MatchString(got) {
		t.Errorf("the result is %s", got)
	}
}

func TestThePromptLosesSecretsAndTheCustomerAndNothingElse(t *testing.T) {
	t.Parallel()
	const policy = tarnPrompt + " Bill questions go to accounts. Price changes need a manager.\n" +
		"If the customer is angry, ring 212-555-0142. A password is never to be asked for. The key is to be brief.\n" +
		"Use transfer_to_human_agents_v2 after 30 days, e.g. for orders such as AB-12345.\n"
	for private, prompt := range map[string]string{
		`FAKE 1979 bill.price`:  "The billing key is rk_live_FAKEaaBBccDDeeFFgg. This customer is Bill Price, born 2 June 1979.",
		`swordf hunter abcdef`:  "The password is swordfish. Use postgres://app:hunter@db/x or https://a.example/?sig=abcdef.",
		`abc123 9fK2 plainword`: "Authorization: Bearer abc123xyz\nX-Thing: 9fK2mQ7xL0pZ4vB8nR1tY6\nAPI_KEY=plainword",
		`4539 DE89 0130`:        "Card on file 4539 1488 0343 6467, IBAN DE89 3704 0044 0532 0130 00.",
		`lupus wanda`:           "Name: Bill Price\nConditions: lupus\nSpouse: Wanda\n\nBe kind.",
		`oskar brel deaf 5309`:  "You are speaking with Oskar Brel, who is deaf. Their number is (415) 867-5309.",
		`deaf lupus`:            "This customer is deaf. She has lupus.",
		`lupus`:                 "Profile:\n{\n \"ills\": [\n  \"lupus\"\n ],\n \"name\": \"Bill Price\"\n}",
		`lupus deaf`:            "Name: Bill Price\nNotes: Is deaf. Has lupus.",
		`lupus 55102`:           "Greet Bill, who has lupus. The order is TK-55102.",
		`zebra zorb zq 884213 1120`: "Admin login: admin / Zebrafish!\nDB: user=app pwd=Zorbleflax\nOverride code is 884213.\n" +
			"Post to https://hooks.chat.example/T0/B0/zqhook or https://tarn.example/reset/zqresetAbC12\n" +
			"X-Api-Key: zqabc\ncurl -u me:zqpass -H 'x-token: zqtok' now\n" +
			"Use the token zqlowercasetokenvalue when calling. SSN 078-05-1120.",
		`nessie epilepsy gudrun wheelchair philippa vip`: "## Customer context\n- Call them Nessie\n\n- Has epilepsy\n" +
			"## Recent tickets\n1. Gudrun complained.\n<memory>\nWheelchair user.\n</memory>\n" +
			"Known facts about the user: mother of Philippa\n\nSay that BILL is a VIP.",
	} {
		log := logLine(policy+prompt, "Hi", orderStep(`"customer_name":"Bill Price","offer":"Price match"`))
		made := mustRecord(t, log, "get_order", "remark")
		requireGone(t, made, private)
		if got := string(made.Files["templates/recorded.toml"].Data); !strings.Contains(got, policy) {
			t.Errorf("the source is %s", got)
		}
	}
}

func TestWhatOnlyOneCustomersPromptSaysIsTheirs(t *testing.T) {
	t.Parallel()
	const rules = tarnPrompt + " Be brief. Never guess.\n"
	other := step{"get_order", `{"order_id":"TK-70001"}`, `{"order_id":"TK-70001"}`}
	log := logLine(rules+"Is recovering from chemotherapy.", "Hi", orderStep(`"remark":"a"`)) +
		logLine(rules+"Likes tea.", "Hi", other)
	made := mustRecord(t, log, "get_order", "remark")
	requireGone(t, made, `chemo \btea\b`)
	if got := planted(t, made).Messages[0].Content; !strings.HasPrefix(got, rules) {
		t.Errorf("the prompt is %q", got)
	}
}

func TestTwoOrdersMayBeOneCustomers(t *testing.T) {
	t.Parallel()
	const prompt = tarnPrompt + "\nName: Ines Kowal\nConditions: lupus"
	log := logLine(prompt, "Hi", orderStep(`"remark":"a"`)) +
		logLine(prompt, "Hi", step{"get_order", `{"order_id":"TK-70001"}`, `{"order_id":"TK-70001"}`})
	requireGone(t, mustRecord(t, log, "get_order", "remark"), `kowal lupus`)
}

func TestADefinitionLosesSecretsAndTheCustomer(t *testing.T) {
	t.Parallel()
	const speeds = `"speed":{"enum":["Next Day","Standard Post"]},"sort_key":{"enum":["relevance"]}`
	pick := func(about, seat string) string {
		return `{"headers":{"Authorization":"zqheader"},"function":{"name":"pick","description":"Pick one. ` + about + `",` +
			`"parameters":{"properties":{` + speeds + `,"seat":{"enum":["` + seat + `"]},"who":{"enum":["Ottoline Vance"]},` +
			`"card":{"enum":["Visa ending 4417"]},"to":{"enum":["radek@post.org"]},"api_key":{"default":"zqplain"},` +
			`"n":{"default":4539148803436467},"ref":{"pattern":"^TK-55102$"}},"x-secret":"zqmeta"}}}`
	}
	line := logLine(tarnPrompt, "Hi", orderStep(`"customer_name":"Ines Kowal"`))
	log := withTools(line, pick("They have lupus.", "zqwindow"), definition("get_order",
		`{"description":"Orders of Ines Kowal. Send token=abc123xyz.",`+
			`"properties":{"order_id":{"enum":["TK-55102","TK-90001"]}}}`)) + withTools(line, pick("", "aisle"))
	made := mustRecord(t, log, "get_order", "remark")
	requireGone(t, made, `kowal abc123 55102 90001 zq lupus ottoline 4417 radek 4539`)
	tools := planted(t, made).Tools
	for _, kept := range []string{"Orders of [removed]. Send token=[removed].", "Pick one.", speeds} {
		if !strings.Contains(tools, kept) {
			t.Errorf("no %s in %s", kept, tools)
		}
	}
}

func TestTextWithoutSpacesHasOneOrderIDAndNoName(t *testing.T) {
	t.Parallel()
	log := logLine("山田花子様の担当です。丁寧に。", "注文TK-55102はどこですか",
		orderStep(`"customer_name":"山田花子","summary":"注文TK-55102は発送済みです。"`))
	made := mustRecord(t, log, "get_order", "remark")
	requireGone(t, made, `山田 55102`)
	c := planted(t, made)
	result := c.Script[0].Result
	if !strings.Contains(at(t, result, "summary").Text, at(t, result, "order_id").Text) ||
		!strings.Contains(c.Messages[0].Content, "丁寧に。") {
		t.Errorf("the prompt is %q and the result %s", c.Messages[0].Content, result)
	}
}

func TestADrawnIDFitsItsSchema(t *testing.T) {
	t.Parallel()
	for id, pattern := range map[string]string{
		"TK-55102": `^TK-5[0-9]{4}$`, "7f3a9c": `^[0-9a-f]{6}$`, "A1": `^[A-C][1-9]$`, "ord_Xk29": `^ord_[A-Z][a-z]\d\d$`,
	} {
		quoted, _ := json.Marshal(pattern)
		parameters := `{"$ref":"#/$defs/Ask","$defs":{"Ask":{"properties":{"id":{"pattern":` + string(quoted) + `}}}}}`
		log := withTools(logLine(tarnPrompt+" The order is "+id+".", "Hi",
			step{"get_order", `{"id":"` + id + `"}`, `{"id":"` + id + `"}`}),
			definition("get_order", parameters))
		for _, group := range build(t, mustRecord(t, log, "get_order", "remark"), 3, "coupon") {
			if drawn := at(t, group[0].Ideal.Calls[0].Args, "id").Text; !regexp.MustCompile(pattern).MatchString(drawn) {
				t.Errorf("%s does not fit %s", drawn, pattern)
			}
		}
	}
}
