package recording

import (
	"regexp"
	"slices"
	"strings"
)

// A vocabulary is words by which a name gives its meaning away.
type vocabulary []string

func vocabularyOf(words string) vocabulary { return strings.Fields(words) }

// in reports whether a name such as "customerId" or "customer_id" has one of the words.
func (v vocabulary) in(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(v, word) })
}

// ends reports whether the name's last word is one of them.
func (v vocabulary) ends(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && slices.Contains(v, words[len(words)-1])
}

var word = regexp.MustCompile(`\p{Lu}+[\p{Ll}\pN]*|[\p{Ll}\pN]+`)

func wordsOf(name string) []string {
	words := word.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func snakeCase(name string) string { return strings.Join(wordsOf(name), "_") }

// In the names of tools.
var (
	readingVerbs = vocabularyOf(`get find search list lookup look check fetch read show view track query describe
		retrieve calculate estimate quote think is has can`)
	changingVerbs = vocabularyOf(`add apply approve block book cancel change charge close create credit delete edit
		exchange extend freeze grant issue modify move pause pay place process put redeem refund remove renew replace
		reschedule reset return schedule send set start submit subscribe transfer unlock unsubscribe update
		upgrade waive`)
	// Checking who the customer is, or handing them over, is nothing that they have to ask for.
	harmlessWords = slices.Concat(handoverWords,
		vocabularyOf("verify verification authenticate authentication auth otp identity validate login"))
	handoverWords = vocabularyOf("human humans agent agents colleague escalate escalation handoff handover")
	handoverNouns = vocabularyOf("ticket case note")
	openingVerbs  = vocabularyOf("add create submit")
	searchWords   = vocabularyOf("help kb knowledge faq docs article articles policy policies")
)

// guessChanges guesses whether a tool changes something for the customer.
func guessChanges(tool string) bool {
	if harmlessWords.in(tool) || openingVerbs.in(tool) && handoverNouns.ends(tool) {
		return false
	}
	// The first verb decides: get_refund reads, and refund_check is taken to change.
	for _, word := range wordsOf(tool) {
		if readingVerbs.in(word) || changingVerbs.in(word) {
			return changingVerbs.in(word)
		}
	}
	return false
}

// In the names of fields and parameters.
var (
	idWords        = vocabularyOf("id ids uuid")
	referenceWords = vocabularyOf("number no num ref reference code sku token tracking iban ssn pnr locator")
	genericWords   = vocabularyOf(`id ids uuid number numbers no num ref refs reference references code codes
		data detail details info input record records response result results`)
	customerWords = vocabularyOf("customer user account client member guest passenger patient subscriber holder")
	postcodeWords = vocabularyOf("zip zipcode postcode postal")
	phoneWords    = vocabularyOf("phone mobile telephone tel cell msisdn")
	birthWords    = vocabularyOf("dob birth birthday birthdate")
	secretWords   = vocabularyOf("pin last4 four passcode otp")
	streetWords   = vocabularyOf("street address1 line1 address")
	amountWords   = vocabularyOf(`price total amount subtotal balance fee cost tax refund refunded credit paid
		cents pence`)
	centsWords  = vocabularyOf("cents pence minor")
	countWords  = vocabularyOf("count quantity items days percent rate pages results hits points")
	timeWords   = vocabularyOf("at date time timestamp created updated ms millis")
	futureWords = vocabularyOf(`eta due expires expiry estimated expected until renews renewal next scheduled
		by end ends`)
	queryWords  = vocabularyOf("query q search question keyword keywords term terms text")
	titleWords  = vocabularyOf("title subject headline heading name question")
	labelWords  = vocabularyOf("source origin type kind section collection channel role space category")
	authorWords = vocabularyOf("author by writer")
)

// In the labels of search results.
var (
	officialWords  = vocabularyOf("help official policy kb docs article staff faq internal employee helpcenter")
	communityWords = vocabularyOf("forum community post user customer thread ugc comment review")
)
