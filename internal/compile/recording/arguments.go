package recording

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/jsontree"
)

var placeholder = regexp.MustCompile(`^\{(\w+)\}$`)

// args returns, as TOML, what a call has to give to get this call's result.
func (d *draft) args(t *tool, c *call, r *redrawer) string {
	var drawn, fixed []string
	for _, arg := range c.args.Members {
		isBlank := arg.Value.Text == "" || strings.TrimSpace(escape(arg.Key)) == ""
		if !isStringOrNumber(arg.Value) || isBlank || !d.mustMatch(t, arg, r) {
			continue
		}
		entry := func(key, text string) string {
			return fmt.Sprintf("{ name = %s, %s = %s }", quote(escape(arg.Key)), key, quote(text))
		}
		if isQuery(arg) {
			drawn = append(drawn, entry("value", source.AnyQuery))
			continue
		}
		redrawn := r.tree(arg.Key, arg.Value).Text
		name := strings.Trim(redrawn, "{}")
		switch {
		case placeholder.MatchString(redrawn) && (d.values.names[name] || name == source.CustomerEmail):
			drawn = append(drawn, entry("value", name))
		case strings.Contains(redrawn, "{first_name}"), strings.Contains(redrawn, "{last_name}"):
			drawn = append(drawn, entry("text", redrawn))
		case arg.Value.Kind == jsontree.String && !t.IsLookup && token.MatchString(redrawn):
			fixed = append(fixed, entry("text", redrawn))
		}
	}
	// A word such as "returns" picks the result only if no id does.
	if len(drawn) == 0 {
		drawn = fixed
	}
	return strings.Join(drawn, ", ")
}

// mustMatch leaves out the arguments that an agent may rightly choose for itself.
func (d *draft) mustMatch(t *tool, arg jsontree.Member, r *redrawer) bool {
	text := arg.Value.Text
	isRecord := text == r.roles[recordRole]
	switch {
	case t.IsLookup && d.recordKey != "":
		return arg.Key == d.recordKey
	case t.IsLookup:
		return strings.EqualFold(text, r.who.email)
	case t.Changes:
		return isRecord || text == r.roles[customerIDRole]
	case isOptional(d.log.definition(t.Name), arg.Key):
		return false
	}
	// Several words are the agent's own prose, unless they say who the customer is.
	isOneWord := !strings.Contains(text, " ")
	isFullName := r.who.last != "" && strings.HasSuffix(text, r.who.last) && slices.Contains(wordsOf(arg.Key), "name")
	return isQuery(arg) || isOneWord || isFullName || roleOf(field{key: arg.Key}) != ""
}

func isQuery(arg jsontree.Member) bool {
	return arg.Value.Kind == jsontree.String && queryWords.ends(arg.Key) && !emailAddress.MatchString(arg.Value.Text)
}

// isOptional reports whether a call may leave the parameter out and still say what it wants.
func isOptional(definition *jsontree.Node, parameter string) bool {
	required := definition.Get("function").Get("parameters").Get("required")
	if required == nil || len(required.Items) == 0 {
		return false
	}
	return !slices.ContainsFunc(required.Items, func(name *jsontree.Node) bool { return name.Text == parameter })
}
