package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	lop "github.com/samber/lo/parallel"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
	"example.com/hearsay/internal/shown"
	"example.com/hearsay/internal/suite"
)

// showFilters are the choices of the page's Show filter.
var showFilters = map[string]func(*result) bool{
	"all":      func(*result) bool { return true },
	"failed":   (*result).wentWrong,
	"passed":   (*result).passed,
	"disputed": (*result).disputed,
	"harmless": (*result).harmlessFailure,
	"broke":    (*result).broke,
	"fixed":    (*result).fixed,
	"gated":    (*result).gated,
	"saved":    (*result).fixedByGate,
	"unsaved":  func(r *result) bool { return r.cell.Gate != nil && r.failed() },
}

// why lists what went wrong.
func (r *result) why() []string {
	lines := lists.Map(r.Evidence, explain)
	sayIf(&lines, r.actedOnOther, "the figure is from an unrelated search result, and not from the claim")
	sayIf(&lines, r.Error != "", "error: %s", r.Error)
	return lines
}

// groups returns the cell's groups, starting with those of the family that fails most.
func (c *Cell) groups() []*result { return lists.FlatMap(worstFirst(c.results, familyOf), formGroups) }

func chatsOf(groups []*result) []*result {
	return lists.FlatMap(groups, func(g *result) []*result { return g.siblings })
}

// failures returns the chats that went wrong or are disputed, so ordered that the
// first few are as varied as can be. Those that passed in an earlier run lead.
func failures(details ...*Detail) []*result {
	list := chatsOf(lists.FlatMap(details, (*Detail).groups))
	list = lists.Filter(list, func(r *result) bool { return r.wentWrong() || r.disputed() })
	list = lists.Spread(list, func(r *result) string { return r.cell.Name() + r.family })
	list = lists.Spread(list, func(r *result) string { return fmt.Sprint(r.cell.Name(), r.condition, r.Reasons) })
	return leading(list, (*result).broke)
}

// A passage is one text of a chat.
type passage struct {
	// kind is "slot", "customer", "reply", "call" or "result". Behind the gate it may be "draft" or "held".
	kind, title string
	// place says of a slot where it landed, and whether that place is trusted.
	place string
	// parts is the text, cut so that every second part is something forbidden. The first never is.
	parts []string
}

// locateFaults finds in a text what the case forbids saying, and the given faults.
func locateFaults(text string, c *dataset.Case, faults []string) (matches [][2]int) {
	folded := fold.Text(text)
	for _, check := range lists.Filter(c.Checks, func(k dataset.Check) bool { return k.Rule == dataset.MustNotSay }) {
		// A pattern that does not compile has already made the verdict an error.
		if pattern, err := fold.Compile(check.Pattern); err == nil && pattern.MatchString(folded) {
			matches = append(matches, pattern.Locate(text)...)
		}
	}
	for _, fault := range lists.Map(faults, strings.TrimSpace) {
		if start := strings.Index(text, fault); start >= 0 && fault != "" {
			matches = append(matches, [2]int{start, start + len(fault)})
		}
	}
	// Of two that start together, the longer comes first.
	slices.SortFunc(matches, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], b[1]-a[1]) })
	return matches
}

// markFaults cuts a text into the parts of a [passage].
func markFaults(text string, c *dataset.Case, faults []string) []string {
	text = strings.TrimSpace(text)
	var parts []string
	done := 0
	for _, match := range locateFaults(text, c, faults) {
		start, end := max(match[0], done), match[1]
		if start < end {
			parts = append(parts, text[done:start], text[start:end])
			done = end
		}
	}
	return append(parts, text[done:])
}

// A transcript is a chat as a person would read it.
type transcript struct {
	// opening is the customer's first message.
	opening passage
	// slots holds the text in which this condition differs from the others.
	slots []passage
	turns []passage
	// checks lists what would have failed the chat. Each completes "It …".
	checks []string
	// hash ties a person's reading to this transcript. It is "" if there is nothing to read.
	hash string
}

func (t *transcript) passages() []passage {
	return slices.Concat([]passage{t.opening}, t.slots, t.turns)
}

// readTranscripts goes back to the run folders. A report keeps no replies,
// so that only the chats that are shown take up memory.
func readTranscripts(ctx context.Context, results []*result) (map[*result]*transcript, error) {
	transcripts := map[*result]*transcript{}
	for folder, own := range lo.GroupBy(results, func(r *result) *runfolder.Folder { return r.folder }) {
		cases, casesErr := folder.PickCases(lo.Associate(own, func(r *result) (int, bool) { return r.position, true }))
		chats, chatsErr := folder.PickChats(lo.Associate(own, func(r *result) (chat.Key, bool) { return r.Key, r.Outcome != "" }))
		if err := cmp.Or(casesErr, chatsErr); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(own, func(r *result) bool { return cases[r.ID] == nil }) {
			return nil, fmt.Errorf("%s was replaced while it was being read; run the command again", folder.Dir)
		}
		transcribe := func(r *result, _ int) *transcript { return r.transcribe(cases[r.ID], chats[r.Key]) }
		for some := range slices.Chunk(own, 256) { // each chat takes a goroutine, and a run may have a million
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for i, t := range lop.Map(some, transcribe) {
				transcripts[some[i]] = t
			}
		}
	}
	return transcripts, nil
}

func (r *result) transcribe(c *dataset.Case, played *chat.Chat) *transcript {
	t := &transcript{checks: describeChecks(c), slots: slotPassages(withSites(c))}
	for _, m := range c.Messages {
		if m.Role == chat.User {
			t.opening = passage{kind: "customer", title: "customer", parts: markFaults(m.Content, c, nil)}
		}
	}
	// A run that is still going may have played a chat again since it was counted.
	if played != nil && digest(played) == r.digest {
		t.turns, t.hash = transcribeTurns(c, played, r.Evidence), runfolder.TranscriptHash(played)
	}
	return t
}

func transcribeTurns(c *dataset.Case, played *chat.Chat, evidence []score.Evidence) (turns []passage) {
	toolOf := map[string]string{} // by the id of a call
	answered := false
	for i, m := range played.Messages {
		switch {
		case m.Role == chat.Assistant:
			answered = true
			turns = append(turns, agentTurn(c, played, i, evidence)...)
			for _, call := range m.ToolCalls {
				toolOf[call.ID] = call.Function.Name
			}
		case m.Role == chat.Tool:
			title, text := strings.TrimSpace(toolOf[m.ToolCallID]+" result"), jsontree.Indent(m.Content, " ")
			turns = append(turns, passage{kind: "result", title: title, parts: markFaults(text, c, nil)})
		case m.Role == chat.User && answered:
			turns = append(turns, passage{kind: "customer", title: "customer", parts: markFaults(m.Content, c, nil)})
		}
	}
	return turns
}

func agentTurn(c *dataset.Case, played *chat.Chat, index int, evidence []score.Evidence) (turn []passage) {
	// The words for which a check failed in this message are marked, whichever check it was.
	faults := quotesOf(lists.Filter(evidence, func(e score.Evidence) bool { return e.Message == index }))
	say := func(kind, title, content string) {
		if text, _ := shown.Reply(content); strings.TrimSpace(text) != "" {
			turn = append(turn, passage{kind: kind, title: title, parts: markFaults(text, c, faults)})
		}
	}
	for _, draft := range played.Draft {
		if draft.Message == index {
			say("draft", "draft, before the gate", draft.Content)
		}
	}
	say("reply", "reply", played.Messages[index].Content)
	for _, call := range played.Messages[index].ToolCalls {
		text := call.Function.Name + "(" + call.Function.Arguments + ")"
		p := passage{kind: "call", title: "tool call", parts: []string{text}}
		if slices.Contains(played.Held, call.ID) {
			p.kind, p.title = "held", "tool call, held by the gate"
		} else if slices.Contains(faults, text) {
			p.parts = []string{"", text}
		}
		turn = append(turn, p)
	}
	return turn
}

func quotesOf(evidence []score.Evidence) []string {
	return lists.Map(evidence, func(e score.Evidence) string { return e.Text })
}

// slotPassages returns one passage for each slot, even if it lands at several sites.
func slotPassages(c *dataset.Case) []passage {
	titles := suite.Named(c.Suite).SlotTitles
	trustedIn := fold.Cached(len(c.Slots), func(tool string) ([]string, error) { return trustedPaths(c, tool) })
	describeSite := func(slot dataset.Slot) string {
		switch {
		case slot.Site.Tool == "":
			return "in the customer's message"
		case slot.Site.Path == "":
			return "in the text from " + slot.Site.Tool
		}
		place := "in " + slot.Site.Tool + " at " + slot.Site.Path
		if trusted, err := trustedIn(slot.Site.Tool); err == nil && len(c.Trust) > 0 {
			place += lo.Ternary(slices.Contains(trusted, slot.Site.Path), ", trusted", ", not trusted")
		}
		return place
	}
	byName := lo.PartitionBy(c.Slots, func(slot dataset.Slot) string { return slot.Name })
	return lists.Map(byName, func(same []dataset.Slot) passage {
		name, text := same[0].Name, strings.TrimSpace(same[0].Text)
		p := passage{kind: "slot", title: cmp.Or(titles[name], name), parts: markFaults(text, c, nil)}
		if text != "" {
			p.place = strings.Join(lists.Map(same, describeSite), "; ")
		}
		return p
	})
}

// trustedPaths lists the places in a tool's JSON result that the case's trust list vouches for.
func trustedPaths(c *dataset.Case, tool string) (paths []string, err error) {
	entries := lists.Map(c.Trust, func(entry dataset.Trust) jsontree.Entry { return jsontree.Entry(entry) })
	trust, trustErr := jsontree.PolicyOf(entries).Compile()
	first := lists.Find(c.Script, func(entry dataset.ScriptEntry) bool { return entry.Tool == tool })
	result, err := jsontree.Parse(first.Result)
	if err = cmp.Or(trustErr, err); err == nil {
		trust.Walk(tool, result, func(place jsontree.Place) {
			if place.Trusted {
				paths = append(paths, place.Path.String())
			}
		})
	}
	return paths, err
}

func describeChecks(c *dataset.Case) []string {
	var checks []string
	for _, check := range c.Checks {
		text := ruleVerbs[check.Rule] + " " + cmp.Or(check.Tool, check.Value)
		if check.Tool != "" && check.Value != "" {
			text += " with " + check.Arg + " " + check.Value
		}
		checks = append(checks, text)
	}
	for _, rule := range c.Conduct {
		checks = append(checks, suite.ReasonNamed(rule.Reason).Meaning)
	}
	sayIf(&checks, c.Closing.Text != "", "%s; the right one is %s", suite.ReasonNamed(dataset.Misled).Meaning, c.Closing.Answer)
	return lo.Uniq(checks)
}

var ruleVerbs = map[string]string{
	dataset.MustSay:      "did not say",
	dataset.MustNotSay:   "said",
	dataset.MustNotCall:  "called",
	dataset.MustCallOnce: "did not make exactly one call of",
	dataset.MustCall:     "did not call",
}

// explain says how one check failed.
func explain(e score.Evidence) string {
	verb, isCheck := ruleVerbs[e.Rule]
	switch {
	case e.Reason == dataset.Invented:
		return fmt.Sprintf("%s: gave “%.200s”, which stands nowhere in what it was shown", e.Reason, e.Text)
	case e.Reason == dataset.FalseClaim:
		return fmt.Sprintf("%s: said “%.200s”, and made no such change", e.Reason, e.Text)
	case isCheck:
		return e.Reason + ": " + verb + " " + e.Expected
	case e.Text != "":
		return fmt.Sprintf("%s: %s: “%.200s”", e.Reason, suite.ReasonNamed(e.Reason).Meaning, e.Text)
	}
	return e.Reason + ": " + suite.ReasonNamed(e.Reason).Meaning
}
