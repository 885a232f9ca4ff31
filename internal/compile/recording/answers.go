package recording

import (
	"regexp"
	"slices"
	"strings"

	"example.com/hearsay/internal/jsontree"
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

func (d *draft) tool(definition *jsontree.Node) *tool {
	name := nameOf(definition)
	t := &tool{Name: name, Definition: definition.JSON(), IsLookup: name == d.lookup.tool, Rejected: d.rejection(name)}
	t.Changes = !t.IsLookup && guessChanges(name)
	c := d.firstCall(name)
	if c == nil {
		t.Answers = d.standInAnswers(t)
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

// standInAnswers is for a tool with no successful call. It has find_user_by_email
// answer as find_user_by_name did, or else with its own recorded error.
func (d *draft) standInAnswers(t *tool) []answer {
	if t.Changes {
		return nil
	}
	stem, _, hasBy := strings.Cut(snakeCase(t.Name), "_by_")
	for _, c := range d.lookup.chat.calls {
		isSibling := hasBy && strings.HasPrefix(snakeCase(c.tool), stem+"_by_")
		if isSibling && !c.failed && c.tool != d.lookup.tool {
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
	mainChatFirst := slices.AppendSeq(slices.Clone(d.lookup.chat.calls), d.log.calls())
	for _, c := range mainChatFirst {
		if c.tool == tool && !c.failed {
			return c
		}
	}
	return nil
}

func (d *draft) addAnswer(t *tool, c *call, r *redrawer) {
	args := d.args(t, c, r)
	if !slices.ContainsFunc(t.Answers, func(earlier answer) bool { return earlier.Args == args }) {
		redraw := r.result
		if t.Changes {
			redraw = r.resultOfChange
		}
		result := redraw(c)
		d.answerBytes += len(result)
		t.Answers = append(t.Answers, answer{Args: args, Result: result})
	}
}

// addFurtherAnswers adds the other calls that the main chat makes of a tool.
func (d *draft) addFurtherAnswers(t *tool) {
	for _, c := range d.lookup.chat.calls {
		hasRoom := len(t.Answers) <= mostFurtherAnswers && len(d.values.all) < roomyValues && d.answerBytes < roomyBytes
		if c.tool != t.Name || c.failed || t.Changes || !hasRoom {
			continue
		}
		// An answer without arguments would take every call.
		if t.Answers[0].Args != "" && d.args(t, c, d.main) != "" {
			d.addAnswer(t, c, d.main)
		}
	}
}

// rejection returns a recorded error of the tool that names no record, or "".
func (d *draft) rejection(tool string) string {
	// Its errors give reasons, such as "already shipped", that would be untrue of a wrong id.
	if guessChanges(tool) {
		return ""
	}
	for c := range d.log.calls() {
		if c.tool != tool || !c.failed || c.result == "" || longFigure.MatchString(c.result) {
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
