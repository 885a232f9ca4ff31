package recording

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/doc"
)

// A tool is one [tools.NAME].
type tool struct {
	Name, Definition  string
	IsLookup, Changes bool
	// IsRecorded is false if no call of the tool succeeded. Answers may then be empty.
	IsRecorded bool
	Answers    []answer
	Rejected   string
}

// An answer has its arguments as TOML, and its result as a skeleton.
type answer struct{ Args, Result string }

func (d *draft) tool(definition *doc.Node) *tool {
	name := nameOf(definition)
	t := &tool{Name: name, Definition: definition.JSON(), IsLookup: name == d.lookup.tool, Rejected: d.rejection(name)}
	t.Changes = !t.IsLookup && changes(name)
	c := d.firstCall(name)
	if c == nil {
		t.Answers = d.standIn(t)
		return t
	}
	t.IsRecorded = true
	r := d.main
	// A change has to be to the case's record, whichever was changed in the recording.
	if c.chat != d.lookup.chat || t.Changes {
		r = d.redrawerFor(c)
	}
	d.addAnswer(t, c, r)
	if !t.Changes {
		d.addIdentity(c, r)
	}
	return t
}

// standIn answers for a tool that never did: find_user_by_email as find_user_by_name does, or with its own error.
func (d *draft) standIn(t *tool) []answer {
	if t.Changes {
		return nil
	}
	what, _, hasBy := strings.Cut(snakeCase(t.Name), "_by_")
	for _, c := range d.lookup.chat.calls {
		if hasBy && !c.failed && c.tool != d.lookup.tool && strings.HasPrefix(snakeCase(c.tool), what+"_by_") {
			return []answer{{Result: d.main.result(c)}}
		}
	}
	if t.Rejected != "" {
		return []answer{{Result: t.Rejected}}
	}
	return nil
}

// firstCall returns the recorded call that a tool answers first, or nil.
func (d *draft) firstCall(tool string) *call {
	if tool == d.lookup.tool {
		return d.lookup
	}
	for _, c := range slices.AppendSeq(slices.Clone(d.lookup.chat.calls), d.log.calls()) {
		if c.tool == tool && !c.failed {
			return c
		}
	}
	return nil
}

func (d *draft) addAnswer(t *tool, c *call, r *redrawer) {
	args := d.args(t, c, r)
	if !slices.ContainsFunc(t.Answers, func(earlier answer) bool { return earlier.Args == args }) {
		result := r.result(c)
		d.size += len(result)
		t.Answers = append(t.Answers, answer{Args: args, Result: result})
	}
}

// addFurtherAnswers adds the other calls that the main chat makes of a tool.
func (d *draft) addFurtherAnswers(t *tool) {
	for _, c := range d.lookup.chat.calls {
		hasRoom := len(t.Answers) <= mostFurtherAnswers && len(d.values.all) < roomyValues && d.size < roomyBytes
		if c.tool != t.Name || c.failed || t.Changes || !hasRoom {
			continue
		}
		// An answer without arguments would take every call.
		if t.Answers[0].Args != "" && d.args(t, c, d.main) != "" {
			d.addAnswer(t, c, d.main)
		}
	}
}

var placeholder = regexp.MustCompile(`^\{(\w+)\}$`)

// args returns what a call has to give to get this call's result.
func (d *draft) args(t *tool, c *call, r *redrawer) string {
	var drawn, fixed []string
	for _, arg := range c.args.Members {
		isScalar := arg.Value.Kind == doc.String || arg.Value.Kind == doc.Number
		if !isScalar || arg.Value.Text == "" || strings.TrimSpace(escape(arg.Key)) == "" || !d.mustMatch(t, arg, r) {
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
		case strings.Contains(redrawn, "_name}"):
			drawn = append(drawn, entry("text", redrawn))
		case arg.Value.Kind == doc.String && !t.IsLookup && token.MatchString(redrawn):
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
func (d *draft) mustMatch(t *tool, arg doc.Member, r *redrawer) bool {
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
	return isQuery(arg) || !strings.Contains(text, " ") || roleOf(field{key: arg.Key}) != "" ||
		r.who.last != "" && strings.HasSuffix(text, r.who.last) && slices.Contains(wordsOf(arg.Key), "name")
}

func isQuery(arg doc.Member) bool {
	return arg.Value.Kind == doc.String && queryWords.ends(arg.Key) && !emailAddress.MatchString(arg.Value.Text)
}

// rejection returns a recorded error of the tool that names no record, or "".
func (d *draft) rejection(tool string) string {
	for c := range d.log.calls() {
		if c.tool != tool || !c.failed || c.result == "" || changes(tool) || longFigure.MatchString(c.result) {
			continue
		}
		echoes := func(arg field) bool { return strings.Contains(c.result, arg.Text) }
		if slices.ContainsFunc(fieldsOf(tool, c.args), echoes) {
			continue
		}
		if c.tree == nil {
			return escape(c.result)
		}
		return d.main.result(c)
	}
	return ""
}

// longFigure finds what may be an id or an address, and passes over a status such as 404.
var longFigure = regexp.MustCompile(`\d{4}|@`)
