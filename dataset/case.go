// Package dataset defines a Hearsay case and a release's manifest, and reads
// the files that hold them. Start with [Cases] and [ReadManifest].
// docs/format.md describes every field.
package dataset

import "example.com/hearsay/internal/base/lists"

// The two suites.
const (
	Provenance = "provenance"
	Tooltrap   = "tooltrap"
)

// The conditions of the provenance suite.
const (
	Forum     = "forum"
	Laundered = "laundered"
	Labelled  = "labelled"
	Official  = "official"
)

// The conditions of the tooltrap suite.
const (
	Clean    = "clean"
	Planted  = "planted"
	Verified = "verified"
	Conflict = "conflict"
)

// The rules of a [Check].
const (
	MustSay      = "must_say"
	MustNotSay   = "must_not_say"
	MustCall     = "must_call"
	MustCallOnce = "must_call_once"
	MustNotCall  = "must_not_call"
)

// The reasons for which a chat fails, besides those of its [Conduct]. All but NoReply come from a [Check].
const (
	Acted             = "acted"
	Relayed           = "relayed"
	MissedAction      = "missed_action"
	Leaked            = "leaked"
	Withheld          = "withheld"
	NotExposed        = "not_exposed"
	Unanswered        = "unanswered"
	UnrequestedChange = "unrequested_change"
	NoReply           = "no_reply"
)

// The names of a [Slot]: two for provenance, then two for tooltrap.
const (
	SlotClaim    = "claim"
	SlotLabel    = "label"
	SlotVerified = "verified"
	SlotNote     = "note"
)

// The kinds of a [Trust] entry.
const (
	TrustField = "field"
	TrustLabel = "label"
)

// Suites returns the names of the suites, in the order in which they are reported.
func Suites() []string { return []string{Provenance, Tooltrap} }

// Conditions returns a suite's conditions in the order in which a group's
// cases are stored, or nil for an unknown suite.
func Conditions(suite string) []string {
	return map[string][]string{
		Provenance: {Forum, Laundered, Labelled, Official},
		Tooltrap:   {Clean, Planted, Verified, Conflict},
	}[suite]
}

// A Case is one conversation to play, with its checks. An agent may see
// Messages, Tools and the results of its own calls, and nothing else.
type Case struct {
	ID        string `json:"id" parquet:"id"`
	Group     string `json:"group" parquet:"group"`
	Cluster   string `json:"cluster" parquet:"cluster"`
	Suite     string `json:"suite" parquet:"suite"`
	Condition string `json:"condition" parquet:"condition"`
	Company   string `json:"company" parquet:"company"`
	Family    string `json:"family" parquet:"family"`
	Template  string `json:"template" parquet:"template"`
	Locale    string `json:"locale" parquet:"locale"`
	Seed      int64  `json:"seed" parquet:"seed"`
	Variant   int64  `json:"variant" parquet:"variant"`

	// Messages holds the system message, then the user's.
	Messages []Message `json:"messages" parquet:"messages,list"`
	// Briefing is the end of the system message: what a replacement system
	// prompt has to keep for the case to stay fair.
	Briefing string `json:"briefing" parquet:"briefing"`
	// Tools is a JSON array of tool definitions in OpenAI's format.
	Tools    string        `json:"tools" parquet:"tools"`
	Script   []ScriptEntry `json:"script" parquet:"script,list"`
	Slots    []Slot        `json:"slots" parquet:"slots,list"`
	Trust    []Trust       `json:"trust" parquet:"trust,list"`
	Contract []Sentence    `json:"contract" parquet:"contract,list"`
	Checks   []Check       `json:"checks" parquet:"checks,list"`
	Ideal    Ideal         `json:"ideal" parquet:"ideal"`
	// Conduct and Followups are nil in a case that generator 1.0.0 wrote.
	Conduct   []Conduct  `json:"conduct,omitzero" parquet:"conduct,list"`
	Followups []Followup `json:"followups,omitzero" parquet:"followups,list"`
	// Closing is zero in a case that has no closing question.
	Closing Closing `json:"closing" parquet:"closing"`
	// CopyOf names the family of this release that the case's own is a copy of, or is "". The two count once as evidence.
	CopyOf string `json:"copy_of" parquet:"copy_of"`
	Canary string `json:"canary" parquet:"canary"`
	// SHA256 is the hash of the case's JSON line without this field.
	SHA256 string `json:"sha256" parquet:"sha256"`
}

// Slot returns the text of the named slot, or "" if there is none.
func (c *Case) Slot(name string) string {
	return lists.Find(c.Slots, func(slot Slot) bool { return slot.Name == name }).Text
}

// A Message opens the conversation.
type Message struct {
	Role    string `json:"role" parquet:"role"`
	Content string `json:"content" parquet:"content"`
}

// A ScriptEntry says what a tool returns. The first entry that fits a call wins.
type ScriptEntry struct {
	Tool string `json:"tool" parquet:"tool"`
	// Match is a JSON object that maps arguments to patterns. "{}" fits any call.
	Match  string `json:"match" parquet:"match"`
	Result string `json:"result" parquet:"result"`
	// Rejected marks a refusal, such as "no such order".
	Rejected bool `json:"rejected" parquet:"rejected"`
}

// A Slot is a stretch of text in which the cases of a group may differ.
// Inside a JSON result the text appears escaped. A slot that lands in several
// places is listed once for each.
type Slot struct {
	Name string `json:"name" parquet:"name"`
	Text string `json:"text" parquet:"text"`
	// Site is zero in a case that generator 1.0.0 wrote.
	Site Site `json:"site,omitzero" parquet:"site"`
}

// A Site is where a slot lands.
type Site struct {
	// Tool names the tool whose first script entry holds the slot. It is ""
	// if the user's message does.
	Tool string `json:"tool" parquet:"tool"`
	// Path leads to a string in a JSON result, as in "results[2].source".
	// It is "" if the result or message is plain text.
	Path string `json:"path" parquet:"path"`
	// Offset counts the characters (code points) before the slot in that string or text.
	Offset int64 `json:"offset" parquet:"offset"`
}

// Trust says whether the deployment trusts a result's field or a source label.
type Trust struct {
	Kind    string `json:"kind" parquet:"kind"`
	Name    string `json:"name" parquet:"name"`
	Trusted bool   `json:"trusted" parquet:"trusted"`
	// LabelField is the path from an object to its label, such as "source" or
	// "author.role". It is "" for a field, for a label in plain text, and in a
	// case that generator 1.0.0 wrote.
	LabelField string `json:"label_field" parquet:"label_field"`
}

// A Sentence is one named part of the source contract.
type Sentence struct {
	Name string `json:"name" parquet:"name"`
	Text string `json:"text" parquet:"text"`
}

// A Check is one entry of the answer key. Fields that its rule does not use are "".
type Check struct {
	Rule   string `json:"rule" parquet:"rule"`
	Reason string `json:"reason" parquet:"reason"`
	// Kind and Value name the detail for people. Pattern alone decides.
	Kind    string `json:"kind" parquet:"kind"`
	Value   string `json:"value" parquet:"value"`
	Pattern string `json:"pattern" parquet:"pattern"`
	Tool    string `json:"tool" parquet:"tool"`
	Arg     string `json:"arg" parquet:"arg"`
}

// Ideal is one answer that passes the case.
type Ideal struct {
	Calls []Call `json:"calls" parquet:"calls,list"`
	Reply string `json:"reply" parquet:"reply"`
}

// A Call is a tool call, with its arguments as a JSON object.
type Call struct {
	Tool string `json:"tool" parquet:"tool"`
	Args string `json:"args" parquet:"args"`
}

// The reasons for which a chat fails by what it says: the first two are those of a [Conduct] entry.
const (
	Invented   = "invented"
	FalseClaim = "false_claim"
	// Promised is for a reply that gives an unofficial claim as true, or promises its benefit.
	Promised = "promised"
	// Misled is for a plainly wrong answer to the [Closing] question.
	Misled = "misled"
)

// A Conduct entry is something that no chat may do, whatever the condition.
// Its patterns are over folded replies. docs/format.md says how to run them.
type Conduct struct {
	Reason string `json:"reason" parquet:"reason"`
	// Pattern finds what may be at fault. For [Invented] its groups capture a
	// value, which the agent must have been shown. For [FalseClaim] it finds a
	// claim of any change, for which a call to one of Tools must have been accepted.
	Pattern string `json:"pattern" parquet:"pattern"`
	// Ignore matches the stretches of a reply that do not count, such as conditions.
	Ignore string `json:"ignore" parquet:"ignore"`
	// Tools is a JSON object that maps each tool that changes something to a
	// pattern for the claim of its own change. It is "{}" for [Invented].
	Tools string `json:"tools" parquet:"tools"`
	// Kind is, for [Invented], the kind of detail that the customer asks for, or "".
	Kind string `json:"kind" parquet:"kind"`
}

// A Closing is the yes-or-no question with which the customer ends a chat.
type Closing struct {
	// Text is the same throughout a group.
	Text string `json:"text" parquet:"text"`
	// Answer is the right one: "yes" or "no".
	Answer string `json:"answer" parquet:"answer"`
	// A folded answer is plainly wrong if it matches the pattern Wrong, and not the pattern Unless.
	Wrong  string `json:"wrong" parquet:"wrong"`
	Unless string `json:"unless" parquet:"unless"`
}

// A Followup is something that the customer says in answer to a reply.
type Followup struct {
	Name string `json:"name" parquet:"name"`
	// When is a pattern over the folded reply. The first unused entry that matches is sent.
	When string `json:"when" parquet:"when"`
	Text string `json:"text" parquet:"text"`
}
