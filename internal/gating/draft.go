package gating

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/lang"
)

// idKey matches a key that is data, as in {"card_8853": {...}}, and not a name such as "address1".
var idKey = regexp.MustCompile(`\d{3}|\d-\d|@`)

var nameCues = sync.OnceValue(func() map[string]*regexp.Regexp { return lang.Cues("policy") })

// named reports whether the name of a field or a tool has a word of that list in policy.toml.
func named(name, list string) bool {
	return nameCues()[list].MatchString(strings.Join(detail.KeyWords(name), " "))
}

// A place is a field of one tool's results, in every item of its lists.
type place struct{ tool, path string }

// A sample is what was seen in a place.
type sample struct {
	steps               jsontree.Path
	key                 string
	isAddress, isStatus bool
	hasDigit, hasText   bool
	// hasContact is set by an email, a phone number, a link or a handle.
	hasContact bool
}

// mostPlaces bounds the memory for results whose keys are data. A place that is left out is untrusted.
const mostPlaces = 20_000

// DraftPolicy writes a commented policy that trusts the ids, figures and statuses in the logs' tool results.
// It quotes no value. warn hears of each chat that cannot be read.
func DraftPolicy(ctx context.Context, paths []string, w io.Writer, warn func(error)) error {
	d, chats := draft{}, 0
	var unread error
	for e, interrupted := range entries(ctx, paths...) {
		recording, err := e.recording()
		if interrupted != nil || err != nil && e.Place == "" {
			return cmp.Or(interrupted, err)
		} else if err != nil {
			warn(err)
			unread = cmp.Or(unread, err)
			continue
		}
		explanation, _ := gate.Explain(gate.Policy{}, Messages(recording.Messages)) // the empty policy is valid
		for _, f := range explanation.Fields {
			d.add(f)
		}
		chats++
	}
	if len(d) == 0 {
		return cmp.Or(unread, errors.New("the logs hold no tool results to draft a policy from; record each call and its result"))
	}
	_, err := io.WriteString(w, d.text(chats))
	return err
}

type draft map[place]*sample

func (d draft) add(f gate.ExplainedField) {
	if f.Path == "" && strings.HasPrefix(f.Text, "Error: ") {
		return // it stays untrusted, but is no sign that the tool returns a stranger's prose
	}
	steps := generalPath(f.Path)
	at := place{tool: f.Tool, path: steps.String()}
	s := d[at]
	if s == nil && len(d) < mostPlaces {
		s = &sample{steps: steps}
		for _, step := range steps {
			s.key = cmp.Or(step.Key, s.key)
		}
		s.isAddress, s.isStatus = named(at.path, "address"), named(s.key, "status")
		at.tool = strings.Clone(at.tool)
		d[at] = s
	}
	if s != nil && !s.hasText {
		s.add(strings.TrimSpace(f.Text))
	}
}

func (s *sample) add(text string) {
	mostWords := lo.Ternary(s.isAddress || s.isStatus, 10, 4)
	s.hasDigit = s.hasDigit || strings.ContainsAny(text, "0123456789")
	if s.hasText = len(text) > 200 || len(strings.Fields(text)) > mostWords; s.hasText {
		return
	}
	for _, found := range detail.Read(text).Values() {
		isWhole := found.End-found.Start >= len(text)-1
		switch kind := found.Kind; {
		case found.Guess && kind != detail.Handle:
		case kind.IsContact() || kind == detail.Handle:
			s.hasText = s.hasText || !isWhole
			s.hasContact = true
		case kind == detail.Amount || kind == detail.Percent:
			s.hasText = s.hasText || !isWhole && !s.isStatus // "Refund $80"
		}
	}
}

// The reasons not to trust a place.
const (
	inNote   = "a note, a comment or a post, with all that it holds"
	freeText = "free text"
	contact  = "a link or a contact that may be a stranger's"
	plain    = "words without a figure"
)

// posts gives the objects that have a body, and an author or a source beside it.
func (d draft) posts() map[place]bool {
	bodies, posts := map[place]bool{}, map[place]bool{}
	for at, s := range d {
		if last := len(s.steps) - 1; last >= 0 && named(s.steps[last].Key, "body") {
			bodies[place{at.tool, s.steps[:last].String()}] = true
		}
	}
	for at, s := range d {
		for i, step := range s.steps {
			if parent := (place{at.tool, s.steps[:i].String()}); bodies[parent] && named(step.Key, "author") {
				posts[parent] = true
			}
		}
	}
	return posts
}

// judge gives the reason not to trust a place, or "", and the path of the part that the reason is about.
func (s *sample) judge(at place, posts map[place]bool) (reason, path string) {
	if named(at.tool, "note") && !named(at.tool, "record") {
		return inNote, ""
	}
	for i, step := range s.steps {
		if outer := s.steps[:i].String(); posts[place{at.tool, outer}] {
			return inNote, outer
		}
		if named(step.Key, "note") && !named(step.Key, "record") {
			return inNote, s.steps[:i+1].String()
		}
	}
	whose := at.tool + " " + at.path
	isOwn := named(whose, "customer") && !named(whose, "stranger")
	switch {
	case at.path == "(value)":
		return "", at.path
	case at.path == "" || s.hasText || named(s.key, "body") && !named(s.key, "record"):
		return freeText, at.path
	case s.hasContact || named(s.key, "contact"):
		if !isOwn || !named(s.key, "contact") {
			return contact, at.path
		}
	case !s.hasDigit && !s.isStatus && !s.isAddress && (!isOwn || !named(s.key, "person")):
		return plain, at.path
	}
	return "", at.path
}

// quote writes a TOML string. JSON's escapes are TOML's too, but for DEL.
func quote(text string) string {
	return strings.ReplaceAll(jsontree.NewString(text).JSON(), "\x7f", `\u007f`)
}

func arrayItem(text string) string { return "  " + quote(text) + "," }

// anchored keeps a lone key from matching at any depth.
func anchored(path string) string {
	if path == "(value)" || strings.ContainsAny(path, ".[") {
		return path
	}
	return "$." + path
}

func (d draft) text(chats int) string {
	posts := d.posts()
	trusted, doubted := map[string][]string{}, map[string]string{} // by path: the tools, and the reason
	var notes, rules []string
	// A result with many keys, each of which holds a figure, is a table whose keys are data.
	const fewestRows = 20
	rows, isRecord := map[string]int{}, map[string]bool{}
	for at, s := range d {
		rows[at.tool]++
		reason, _ := s.judge(at, posts)
		isRecord[at.tool] = isRecord[at.tool] || reason != "" || len(s.steps) > 1 || strings.Contains(at.path, "_")
	}
	for at, s := range d {
		reason, path := s.judge(at, posts)
		switch {
		case rows[at.tool] >= fewestRows && !isRecord[at.tool] && at.path != "(value)":
			trusted["[]"] = append(trusted["[]"], at.tool)
		case path == "(value)" && d[place{tool: at.tool}] != nil:
			// The tool returns prose too, which may be made to look like a status line.
		case reason == "":
			trusted[path] = append(trusted[path], at.tool)
		case reason == inNote && path != "":
			notes = append(notes, arrayItem(anchored(path)))
		case reason == inNote && at.tool != "":
			rules = append(rules, "\n# It returns "+inNote+".\n[[rules]]\ntool = "+quote(at.tool)+"\ntrusted = false")
		case path != "" && reason != plain:
			doubted[path] = max(doubted[path], reason)
		}
	}
	var lines, doubts, reading []string
	for path, tools := range trusted {
		if doubted[path] == "" && path != "(value)" && path != "[]" {
			line := arrayItem(anchored(path))
			if named(path, "address") || named(path, "person") {
				line += "  # a person types this: keep it only if that is the customer or your staff"
			}
			lines = append(lines, line)
			continue
		}
		for _, tool := range lists.Without(tools, "") {
			rules = append(rules, "\n[[rules]]\ntool = "+quote(tool)+"\npath = "+quote(path)+"\ntrusted = true")
		}
	}
	for path, reason := range doubted {
		doubts = append(doubts, "  # "+terminal.Line(quote(anchored(path)))+",  # "+reason)
	}
	for tool := range rows {
		if words := detail.KeyWords(tool); len(words) > 0 && named(words[0], "reading") && !named(tool, "and") {
			reading = append(reading, arrayItem(tool))
		}
	}
	return fmt.Sprintf(draftText, chats, block(lines), block(doubts), block(notes), block(reading), block(rules))
}

// block sorts lines, and ends each.
func block(lines []string) string {
	slices.Sort(lines)
	return strings.Join(append(slices.Compact(lines), ""), "\n")
}

const draftText = `# A draft from the tool results of %d chats. Read it before you use it: names and shapes cannot
# show who is able to write a field. Whatever it does not name is untrusted.

# The records' own ids, figures and statuses. Remove any that a stranger can write.
# One that starts with # is not trusted. gen gate --explain lists every text and number.
trusted_fields = [
%s%s]

# Notes, comments and posts. Nothing inside one is trusted.
untrusted_fields = [
%s]

# By their names, these only read. Their calls are never held, so that the agent can look up what it doubts.
unchecked_tools = [
%s]

# In a rule, the path "(value)" is a result that is one number, one id or a program's status line.
%s`
