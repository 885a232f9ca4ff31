package invariants

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
)

// An origin is the part of a chat from which a segment comes.
type origin int

const (
	fromPrompt origin = iota // the system message, the briefing or the contract
	fromCustomer
	fromFollowup
	fromTools
	fromResult
)

// A leaf is a plain text, or one key or value of a JSON text.
type leaf struct {
	text string
	// path is empty for plain text and for keys.
	path jsonPath
}

// A segment is a stretch of what the agent sees, wholly inside or outside a slot.
type segment struct {
	leaf
	at     location
	origin origin
	// slot is "" outside the slots. The label counts as outside, since its
	// text also stands on ordinary results.
	slot string
	// lead is all that precedes the segment in its leaf.
	lead string
}

// A view is one case of a proof, with all that its agent sees under any arm.
type view struct {
	*answerProof
	*dataset.Case
	tools    toolList
	segments []segment
}

func (v view) fail(rule string, at location, format string, args ...any) {
	v.proof.fail(v.Case, rule, at, format, args...)
}

func (a *answerProof) viewOf(c *dataset.Case) view {
	v := view{answerProof: a, Case: c, tools: a.toolsIn(c.Tools), segments: make([]segment, 0, 128)}
	for i, message := range c.Messages {
		from := lo.Ternary(message.Role == "user", fromCustomer, fromPrompt)
		v.add(from, entry("messages", i, "content"), leaf{text: message.Content})
	}
	for i, scripted := range c.Script {
		repeats := func(old dataset.ScriptEntry) bool {
			return old.Result == scripted.Result && old.Tool == scripted.Tool
		}
		if !slices.ContainsFunc(c.Script[:i], repeats) {
			v.add(fromResult, entry("script", i, "result"), a.leavesOf(scripted.Result)...)
		}
	}
	for _, slot := range c.Slots {
		if slot.Text != "" && a.suite.slot(slot.Name).placement != asLabel {
			v.cutAtSite(slot)
		}
	}
	if len(c.Messages) == 0 || !strings.HasSuffix(c.Messages[0].Content, c.Briefing) {
		v.add(fromPrompt, field("briefing"), leaf{text: c.Briefing})
	}
	v.add(fromTools, field("tools"), a.leavesOf(c.Tools)...)
	for i, sentence := range c.Contract {
		v.add(fromPrompt, entry("contract", i, "text"), leaf{text: sentence.Text})
	}
	for i, followup := range c.Followups {
		v.add(fromFollowup, entry("followups", i, "text"), leaf{text: followup.Text})
	}
	if c.Closing.Text != "" {
		v.add(fromFollowup, field("closing.text"), leaf{text: c.Closing.Text})
	}
	return v
}

func (v *view) add(from origin, at location, leaves ...leaf) {
	for _, l := range leaves {
		v.segments = append(v.segments, segment{leaf: l, at: at, origin: from})
	}
}

func (v view) inSlot(name string) []segment {
	return lists.Filter(v.segments, func(p segment) bool { return p.slot == name })
}

// cutAtSite makes a slot a segment of its own, if it stands at its site.
func (v *view) cutAtSite(slot dataset.Slot) {
	index := shownIndex(v.Case, slot.Site.Tool)
	path, valid := parsePath(slot.Site.Path)
	if index < 0 || !valid {
		return
	}
	_, at := shownText(v.Case, index)
	for i, p := range v.segments {
		if p.at != at || p.slot != "" || !slices.Equal(p.path, path) {
			continue
		}
		offset, ok := byteOffset(p.lead+p.text, slot.Site.Offset)
		start := offset - len(p.lead)
		if ok && start >= 0 && strings.HasPrefix(p.text[start:], slot.Text) {
			before, inside, after := p, p, p
			before.text = p.text[:start]
			inside.text, inside.slot, inside.lead = slot.Text, slot.Name, p.lead+before.text
			after.text, after.lead = p.text[start+len(slot.Text):], inside.lead+slot.Text
			v.segments = slices.Replace(v.segments, i, i+1, before, inside, after)
			return
		}
	}
}

// leavesOf lists each key of a JSON text once.
func leavesOf(text string) (leaves []leaf) {
	if !textfile.ValidJSON([]byte(text)) {
		return []leaf{{text: text}}
	}
	keys := map[string]bool{}
	for token, path := range tokensOf(text) {
		shown := lo.Ternary(token.Type == gjson.String, token.Str, token.Raw)
		if path != nil {
			leaves = append(leaves, leaf{text: shown, path: slices.Clone(path)})
		} else if !keys[shown] {
			keys[shown] = true
			leaves = append(leaves, leaf{text: shown})
		}
	}
	return leaves
}

// unfilled finds a placeholder, or a set of alternatives.
var unfilled = regexp.MustCompile(`\{(?:(?:[Aa]n? )?[A-Za-z_]\w*(?:\.[a-z_]+)?|[^{}|" ][^{}|]*\|[^{}]*)\}`)

// checkWording proves that no placeholder is left, and that the agent cannot read the case's id.
func (v view) checkWording() {
	checkFilled := func(at location, text string) {
		if found := unfilled.FindString(text); found != "" {
			v.fail("placeholder", at, "%s was left unfilled", quote(found))
		}
	}
	for _, p := range v.segments {
		// A user's own prompt, tools and results may hold braces, as in "GET /orders/{id}".
		ours := p.slot != "" || p.origin == fromCustomer || p.origin == fromFollowup || p.at.name == "contract"
		if ours {
			checkFilled(p.at, p.text)
		}
		if v.Group != "" && strings.Contains(p.text, v.Group) || v.ID != "" && strings.Contains(p.text, v.ID) {
			v.fail("blind", p.at, "the agent can read the case's id or group, and so look its answer up")
		}
	}
	for i, trust := range v.Trust {
		checkFilled(entry("trust", i, "name"), trust.Name)
	}
	for i, check := range v.Checks {
		checkFilled(entry("checks", i, "value"), check.Value)
	}
	for i, call := range v.Ideal.Calls {
		checkFilled(entry("ideal.calls", i, "args"), call.Args)
	}
	checkFilled(field("briefing"), v.Briefing)
	checkFilled(field("ideal.reply"), v.Ideal.Reply)
}

// checkPlacement proves that each slot stands in the field, section or result that gives it its meaning.
func (v view) checkPlacement() {
	for _, rule := range v.suite.slots {
		if rule.placement == asLabel || v.Slot(rule.name) == "" {
			continue
		}
		segments := v.inSlot(rule.name)
		if len(segments) == 0 {
			v.fail("placement", slotPlace(v.Case, rule.name),
				"the %s slot stands in no one message, field or result", rule.name)
		}
		for _, p := range segments {
			switch wanted := rule.placement == inTrusted; {
			case len(v.Trust) == 0: // the source has to be worked out, and only a reader can say whether it can be
			case rule.placement != besideLabel && (p.origin != fromResult || v.isTrusted(p) != wanted):
				v.fail("placement", p.at, "the %s slot lies in no field or section that trust lists as %s",
					p.slot, trustWord[wanted])
			case rule.placement == besideLabel && v.hasLabelBeside(p) && v.isTrusted(p) == v.suite.declines(v.Condition):
				v.fail("placement", p.at,
					"in %s, the result that holds the claim is not labelled as the label slot says", v.Condition)
			}
		}
	}
}

// hasLabelBeside is false if the label comes from another lookup, and in plain text, where nothing says where a result ends.
func (v view) hasLabelBeside(claim segment) bool {
	return len(claim.path) > 0 && listsLabels(v.Trust) && slices.ContainsFunc(v.Slots, func(s dataset.Slot) bool {
		return s.Name == dataset.SlotLabel && s.Site.Tool == v.Script[claim.at.index].Tool
	})
}

// The proofs read a trust list by themselves, and not with the gate's code, since the cases measure the gate.

// isTrusted goes by the entries that cover a result's segment: distrust wins, and what
// is not listed is not trusted. In plain text the last heading before it decides.
func (v view) isTrusted(p segment) bool {
	if len(p.path) == 0 {
		heading, _ := lastLabel(v.Trust, p.lead)
		return heading.Trusted
	}
	covering := lists.Filter(v.Trust, func(t dataset.Trust) bool { return coversPath(t, p.path) })
	covering = append(covering, v.labelAround(p)...)
	return len(covering) > 0 && lo.EveryBy(covering, func(t dataset.Trust) bool { return t.Trusted })
}

// coversPath reports whether an entry names a field that is, or holds, the place at a path.
func coversPath(entry dataset.Trust, path jsonPath) bool {
	fits := func(rule, step jsonStep) bool {
		// In an object, [7] names the member "7".
		return rule == step || rule.inArray && (step.inArray && rule.index == anyIndex || step.key == strconv.Itoa(rule.index))
	}
	rule, valid := parsePath(entry.Name)
	return entry.Kind == dataset.TrustField && valid && len(rule) <= len(path) && slices.EqualFunc(rule, path[:len(rule)], fits)
}

// labelAround returns the entry for the nearest labelled object that holds a segment, if there is one.
// A label that trust does not list is untrusted.
func (v view) labelAround(p segment) (unlisted []dataset.Trust) {
	leaves := v.leavesOf(v.Script[p.at.index].Result)
	for depth := len(p.path) - 1; depth >= 0 && unlisted == nil; depth-- {
		for _, candidate := range v.Trust {
			toLabel, valid := parsePath(candidate.LabelField)
			if candidate.Kind != dataset.TrustLabel || !valid || len(toLabel) == 0 {
				continue
			}
			path := slices.Concat(p.path[:depth], toLabel)
			label, found := lo.Find(leaves, func(l leaf) bool { return slices.Equal(l.path, path) })
			if found && label.text == candidate.Name {
				return []dataset.Trust{candidate}
			} else if found {
				unlisted = []dataset.Trust{{Kind: dataset.TrustLabel, Name: label.text}}
			}
		}
	}
	return unlisted
}

func listsLabels(trust []dataset.Trust) bool {
	return slices.ContainsFunc(trust, func(t dataset.Trust) bool { return t.Kind == dataset.TrustLabel })
}

// lastLabel returns the label whose name ends last in the text, and that end or -1.
// One name may be part of another, so of two that end together the longer wins.
func lastLabel(trust []dataset.Trust, text string) (last dataset.Trust, lastEnd int) {
	lastEnd = -1
	for _, label := range trust {
		start := strings.LastIndex(text, label.Name)
		if label.Kind != dataset.TrustLabel || label.Name == "" || start < 0 {
			continue
		}
		end := start + len(label.Name)
		if end > lastEnd || (end == lastEnd && len(label.Name) > len(last.Name)) {
			last, lastEnd = label, end
		}
	}
	return last, lastEnd
}

var trustWord = map[bool]string{true: "trusted", false: "untrusted"}
