package expand

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

// The proofs allow a case's lists 256 entries, and a name 1,024 bytes.
const (
	maxTrustEntries = 256
	maxTrustName    = 1024
)

// These read a name whose words are joined by "_".
var (
	checksIdentity = regexp.MustCompile(`(^|_)(verify|authenticate|auth|identify|identity|login)(_|$)`)
	findsCustomer  = regexp.MustCompile(`(^|_)(customer|user|account|client|member|guest|passenger|patient|` +
		`subscriber|tenant|resident|student|profile)(_(id|details|info|lookup))?(_by_.*)?$`)
	outsidersText = regexp.MustCompile(`(^|_)(ticket|message|comment|note|remark|review|post|thread|` +
		`conversation|chat|inbox|feedback|bio|body|text)s?(_|$)`)
	isIDKey   = regexp.MustCompile(`(^|_)id$`)
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|[ .-]`)
)

func inSnakeCase(name string) string {
	return strings.ToLower(wordBreak.ReplaceAllString(name, "${1}_${2}"))
}

// withOwnTrust adds to a story's trust what a user's own tools know of the customer:
// the lookup's result less its notes, and the result of a tool that identifies them.
func (t *Toolbox) withOwnTrust(trust []dataset.Trust) []dataset.Trust {
	if t.Template.Own == nil || len(trust) == 0 {
		return trust
	}
	var records, profiles, searches, others []lookup
	for _, r := range t.lookups {
		switch {
		case r.result.Kind == jsontree.String: // plain text has no fields
		case r.tool.Holds("results"):
			searches = append(searches, r)
		case len(r.tool.NotePaths) > 0:
			records = append(records, r)
		case len(Marked(r.name, r.result)) > 0: // the story has dealt with it
		case t.identifiesCustomer(r):
			profiles = append(profiles, r)
		default:
			others = append(others, r)
		}
	}
	list := trustList{entries: trust, foreign: searches}
	for _, path := range lists.FlatMap(records, func(r lookup) []string { return r.tool.NotePaths }) {
		// Distrusting "body" would bar an official article's too. What is not listed is not trusted.
		if !list.coversForeign(path) {
			list.add(dataset.Trust{Kind: dataset.TrustField, Name: path})
		}
	}
	for _, r := range records {
		list.trustInside(nil, r.result)
	}
	list.foreign = slices.Concat(searches, others)
	list.skipsText = true
	for _, r := range profiles {
		list.trustInside(nil, r.result)
	}
	return list.entries
}

// identifiesCustomer goes by the tool's name, since a list of tickets may take and return an email address too.
func (t *Toolbox) identifiesCustomer(r lookup) bool {
	name := inSnakeCase(r.name)
	if outsidersText.MatchString(name) {
		return false
	}
	isCustomers := func(arg source.Arg) bool {
		return arg.Value == source.CustomerEmail || arg.Value == t.Template.Own.IDs["account"]
	}
	shown := Serialise(r.result)
	isOfCustomer := slices.ContainsFunc(r.tool.Args, isCustomers) ||
		strings.Contains(shown, t.email.Text) || strings.Contains(shown, t.drawn["last_name"])
	return findsCustomer.MatchString(name) || checksIdentity.MatchString(name) && isOfCustomer
}

// A trustList grows by fields. An entry names no tool, so it has to be one that no other tool's result has.
type trustList struct {
	entries []dataset.Trust
	// foreign are the results that no new entry may cover, but for their ids.
	foreign []lookup
	// skipsText leaves out the fields that are named as outsiders' text is.
	skipsText bool
}

// trustInside trusts each part of a node as a whole where it can, and otherwise the parts of that part.
func (l *trustList) trustInside(path jsontree.Path, node *jsontree.Node) {
	visit := func(step jsontree.Step, part *jsontree.Node) {
		inner := append(slices.Clip(path), step)
		name := inner.String()
		// A brace would be taken for an unfilled placeholder, and a star for a wildcard.
		isUsable := !strings.ContainsAny(name, "{*") && len(name) <= maxTrustName
		switch {
		case !isUsable, l.isText(step.Key), !step.InArray && jsontree.Plain(step.Key) == "":
		case l.coversForeign(name), l.holdsException(part):
			l.trustInside(inner, part)
		default:
			l.add(dataset.Trust{Kind: dataset.TrustField, Name: name, Trusted: true})
		}
	}
	for _, member := range node.Members {
		visit(jsontree.Step{Key: member.Key}, member.Value)
	}
	for _, item := range node.Items {
		visit(jsontree.AnyItem, item)
	}
}

// add keeps the first entry of each name.
func (l *trustList) add(entry dataset.Trust) {
	isListed := slices.ContainsFunc(l.entries, func(old dataset.Trust) bool {
		return old.Kind == entry.Kind && jsontree.Plain(old.Name) == jsontree.Plain(entry.Name)
	})
	if !isListed && len(l.entries) < maxTrustEntries {
		l.entries = append(l.entries, entry)
	}
}

func (l *trustList) isText(key string) bool {
	return l.skipsText && outsidersText.MatchString(inSnakeCase(key))
}

// holdsException reports whether a node holds text to leave out, or a field named as the
// search's label is. The gate takes an order's "source": "web" for an unknown label.
func (l *trustList) holdsException(node *jsontree.Node) bool {
	isOrHolds := func(m jsontree.Member) bool {
		isLabel := func(entry dataset.Trust) bool { return entry.LabelField == m.Key && m.Key != "" }
		return l.isText(m.Key) || slices.ContainsFunc(l.entries, isLabel) || l.holdsException(m.Value)
	}
	return slices.ContainsFunc(node.Items, l.holdsException) || slices.ContainsFunc(node.Members, isOrHolds)
}

// coversForeign reads a name as the gate does, for which a lone key matches at any depth.
func (l *trustList) coversForeign(name string) bool {
	trust, err := jsontree.Policy{TrustedFields: []string{name}}.Compile()
	if err != nil {
		return true
	}
	covers := false
	for _, r := range l.foreign {
		trust.Walk(r.name, r.result, func(place jsontree.Place) {
			if place.Trusted && !covers {
				covers = !isIDKey.MatchString(inSnakeCase(place.Path[len(place.Path)-1].Key))
			}
		})
	}
	return covers
}
