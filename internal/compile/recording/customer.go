package recording

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hearsay/internal/doc"
)

const unitedStates = "en-US"

// A customer is who one recorded chat is with. Any field may be "".
type customer struct{ first, last, email, locale string }

// A field is a string or a number in a call's arguments or result.
type field struct {
	*doc.Node
	key string
	// owner names what the field belongs to: the key above it or, at the top, the tool.
	owner string
	// object is the one that holds it, or nil.
	object *doc.Node
}

func fieldsOf(tool string, tree *doc.Node) []field {
	var fields []field
	var visit func(f field)
	visit = func(f field) {
		for _, member := range f.Members {
			visit(field{Node: member.Value, key: member.Key, owner: cmp.Or(f.key, tool), object: f.Node})
		}
		for _, item := range f.Items {
			visit(field{Node: item, key: f.key, owner: f.owner})
		}
		if f.Kind == doc.String || f.Kind == doc.Number {
			fields = append(fields, f)
		}
	}
	if tree != nil {
		visit(field{Node: tree, owner: tool})
	}
	return fields
}

// customerIn finds the customer among fields that are in the order of their weight.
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
	switch key := snakeCase(f.key); {
	case key == "name", key == "full_name":
		besideEmail := f.object != nil && slices.ContainsFunc(f.object.Members, func(m doc.Member) bool {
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
