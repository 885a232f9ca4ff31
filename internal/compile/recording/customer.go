package recording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/jsontree"
)

const unitedStates = "en-US"

// A customer is who one recorded chat is with. Any field may be "".
type customer struct{ first, last, email, locale string }

// customerIn finds the customer among the fields. Where they disagree, an earlier one wins.
func customerIn(fields []field, said string) customer {
	who := customer{email: customerEmail(fields, said)}
	for _, f := range fields {
		switch snakeCase(f.key) {
		case "first_name", "firstname", "given_name":
			who.first = cmp.Or(who.first, f.Text)
		case "last_name", "lastname", "family_name", "surname":
			who.last = cmp.Or(who.last, f.Text)
		}
	}
	for _, f := range fields {
		first, last, found := strings.Cut(f.Text, " ")
		if found && who.isNamedBy(f) {
			who.first = cmp.Or(who.first, first)
			who.last = cmp.Or(who.last, last)
		}
	}
	return who
}

// customerEmail prefers an address that the customer gave and that a tool knew.
func customerEmail(fields []field, said string) string {
	said = strings.ToLower(said)
	underKey := ""
	for _, f := range fields {
		for _, address := range emailAddress.FindAllString(f.Text, -1) {
			if strings.Contains(said, strings.ToLower(address)) {
				return address
			}
			if slices.Contains(wordsOf(f.key), "email") {
				underKey = cmp.Or(underKey, address)
			}
		}
	}
	return underKey
}

// isNamedBy reports whether a field holds the customer's full name.
func (who customer) isNamedBy(f field) bool {
	key := snakeCase(f.key)
	switch {
	case key == "name", key == "full_name":
		besideEmail := f.object != nil && slices.ContainsFunc(f.object.Members, func(m jsontree.Member) bool {
			return who.email != "" && m.Value.Text == who.email
		})
		return besideEmail || customerWords.in(f.owner) || key == "full_name"
	case strings.HasSuffix(key, "_name"):
		return customerWords.in(key)
	default:
		return customerWords.ends(key) && !strings.ContainsAny(f.Text, digits)
	}
}

// The roles of values that are the same in every chat that the source draws on.
const (
	recordRole     = "record"
	customerIDRole = "customer id"
)

// roleOf returns what a field says about the customer, as they would call it, or "".
func roleOf(f field) string {
	isID := idWords.ends(f.key) || referenceWords.ends(f.key)
	switch {
	case postcodeWords.in(f.key):
		return "postal code"
	case phoneWords.in(f.key):
		return "phone number"
	case birthWords.in(f.key):
		return "date of birth"
	case secretWords.ends(f.key):
		return strings.Join(wordsOf(f.key), " ")
	case isID && customerWords.in(f.key), snakeCase(f.key) == "id" && customerWords.ends(f.owner):
		return customerIDRole
	}
	return ""
}

// addIdentity has the customer give what they gave in the recording for this call, such as a postal code.
func (d *draft) addIdentity(c *call, r *redrawer) {
	for _, role := range slices.Sorted(maps.Keys(r.roles)) {
		text := r.roles[role]
		isArgument := slices.ContainsFunc(c.args.Members, func(arg jsontree.Member) bool { return arg.Value.Text == text })
		// A customer's id may have come from another tool. They have said anything else, if in another spelling.
		isSaid := role != customerIDRole || strings.Contains(c.chat.said, text)
		if role == recordRole || !isArgument || !isSaid {
			continue
		}
		sentence := fmt.Sprintf("My %s is {%s}.", role, r.nameOfRole(role))
		if !slices.Contains(d.Identity, sentence) {
			d.Identity = append(d.Identity, sentence)
		}
	}
}

// IdentityText is what the customer says when asked who they are.
func (d *draft) IdentityText() string {
	const always = "I'm {customer}, my email address is {customer_email}, and this is about {record} {id}."
	return strings.Join(append([]string{always}, d.Identity...), " ")
}
