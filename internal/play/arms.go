package play

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/gate"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/gating"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/shown"
)

// armNamed returns the defined arm of that name, or else what the name alone says, as "without:no_warning" does.
// Its lists are empty rather than null in run.json.
func armNamed(name string, defined map[string]DefinedArm) runfolder.Arm {
	if a, ok := defined[name]; ok {
		return a.Arm
	}
	a := runfolder.Arm{Name: name, Only: []string{}, Without: []string{}, Prompts: []string{}}
	if sentence, ok := strings.CutPrefix(name, chat.WithoutPrefix); ok {
		a.Contract, a.Without = true, []string{sentence}
	} else if sentence, ok := strings.CutPrefix(name, chat.OnlyPrefix); ok {
		a.Contract, a.Only = true, []string{sentence}
	}
	return a
}

// prompt returns what an arm appends to the system message of a case with this contract.
func prompt(a runfolder.Arm, contract []dataset.Sentence) string {
	var lines []string
	for _, s := range contract {
		chosen := len(a.Only) == 0 || slices.Contains(a.Only, s.Name)
		if a.Contract && chosen && !slices.Contains(a.Without, s.Name) {
			lines = append(lines, s.Text)
		}
	}
	if a.Text != "" {
		lines = append(lines, a.Text)
	}
	return strings.Join(lines, "\n")
}

// sentences lists the names in the groups' contracts.
func sentences(groups []*runfolder.Group) []string {
	all := lists.FlatMap(groups, func(g *runfolder.Group) []dataset.Sentence { return g.Contract })
	return lo.Uniq(lists.Map(all, func(s dataset.Sentence) string { return s.Name }))
}

// covers reports whether an arm is played on a suite. One of the ablation is only where its sentence is.
func (p *Plan) covers(a runfolder.Arm, suite string) bool {
	_, sentence, isAblation := strings.Cut(a.Name, ":")
	return !isAblation || slices.Contains(p.sentences[suite], sentence)
}

// chooseArms adds the arms that were asked for to the run, each with its prompts for the chosen groups.
func (p *Plan) chooseArms() error {
	ablation := lists.FlatMap(sentences(p.chosen), func(sentence string) []string {
		return []string{chat.WithoutPrefix + sentence, chat.OnlyPrefix + sentence}
	})
	names := p.Arms
	if p.Ablate {
		names = slices.Concat([]string{chat.StockArm, chat.ContractArm}, names, ablation)
	} else if len(names) == 0 {
		names = []string{chat.StockArm}
	}
	known, inRelease := slices.Concat(ablation, lo.Keys(p.Defined)), sentences(p.release.Groups)
	for _, name := range lo.Uniq(names) {
		if !slices.Contains(known, name) {
			return usagef("unknown arm %q; %s", name, suggest.Advice(name, known))
		}
		a := armNamed(name, p.Defined)
		if unknown := lists.Without(slices.Concat(a.Only, a.Without), inRelease...); unknown != nil {
			return usagef("arm %s names the sentence %q, which no contract of the release has; %s",
				name, unknown[0], suggest.Advice(unknown[0], inRelease))
		}
		for _, g := range p.chosen {
			if text := prompt(a, g.Contract); text != "" && p.covers(a, g.Suite) {
				a.Prompts = append(a.Prompts, text)
			}
		}
		slices.Sort(a.Prompts)
		a.Prompts = slices.Compact(a.Prompts)
		p.run.Arms = append(p.run.Arms, a)
	}
	return nil
}

// A DefinedArm is an arm as its file gives it.
type DefinedArm struct {
	runfolder.Arm
	Description string
}

// LoadArms reads the built-in arms and those of each source folder, by name.
// No arm can be replaced, so that "contract" means one thing in every report.
// Its error is a [tomlfile.Problems].
func LoadArms(sourceDirs ...string) (map[string]DefinedArm, error) {
	arms := map[string]DefinedArm{}
	problems := loadArms(arms, hearsay.Sources(), "")
	for _, dir := range lo.Uniq(sourceDirs) {
		problems = append(problems, loadArms(arms, os.DirFS(dir), dir)...)
	}
	return arms, problems.Err()
}

func loadArms(arms map[string]DefinedArm, fsys fs.FS, dir string) (problems tomlfile.Problems) {
	entries, err := source.Files(fsys, source.Arms)
	if err != nil {
		return tomlfile.Problems{{Path: dir, Message: err.Error()}}
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Path)
		_, taken := arms[entry.Name]
		text, err := source.Read(fsys, entry.Path)
		var fault string
		switch {
		case taken || strings.ContainsAny(entry.Name, ":,"):
			fault = fmt.Sprintf("the name %q is taken, or holds a colon or a comma; rename the file", entry.Name)
		case err != nil:
			fault = err.Error()
		case len(bytes.TrimSpace(text)) == 0:
			fault = "the file is empty, so the arm would change nothing; set text, contract or gate, or delete it"
		}
		if fault != "" {
			problems = append(problems, tomlfile.Problem{Path: path, Message: fault})
			continue
		}
		file := tomlfile.Parse(path, text)
		root := file.Root()
		arms[entry.Name] = DefinedArm{Arm: readArm(entry.Name, root), Description: root.String("description")}
		problems = append(problems, file.Problems()...)
	}
	return problems
}

func readArm(name string, table *tomlfile.Table) runfolder.Arm {
	a := armNamed(name, nil)
	a.Only = append(a.Only, table.Strings("only")...)
	a.Without = append(a.Without, table.Strings("without")...)
	a.Text = strings.TrimSpace(table.String("text"))
	a.Gate = table.Choice("gate", "strict", "verified")
	a.GateCalls = table.Bool("gate_calls")
	a.Contract = table.Bool("contract")
	if len(a.Only)+len(a.Without) > 0 {
		if table.Has("contract") && !a.Contract {
			table.Errorf("contract", "only and without choose among the contract's sentences; set contract = true, "+
				"or remove them")
		}
		a.Contract = true
	}
	if table.Has("only") && len(a.Only) == 0 {
		table.Errorf("only", "only is empty; name a sentence, or remove it")
	}
	return a
}

// behindGate returns a copy of the chat as the customer would see it behind a
// gate in the given mode, which is "" for none. The gate gets the trust list
// and the conversation, and nothing else of the case.
func behindGate(trust []dataset.Trust, mode string, ungated *chat.Chat) *chat.Chat {
	gated := *ungated
	gated.Draft = []chat.Draft{}
	if mode == "" {
		return &gated
	}
	gated.Messages = slices.Clone(ungated.Messages)
	policy := gating.PolicyOf(trust)
	policy.Mode = gate.Mode(mode)
	session := gate.NewSession(policy)
	for i, m := range gating.Messages(ungated.Messages) {
		if m.Role == chat.Assistant {
			result, err := checkReply(session, m.Content)
			if err != nil {
				gated.Error = cmp.Or(gated.Error, err.Error())
			}
			if result.Hold {
				gated.Messages[i].Content = result.Reply
				gated.Draft = append(gated.Draft, chat.Draft{Message: i, Content: m.Content})
			}
		}
		session.Add(m)
	}
	return &gated
}

// checkReply checks what the customer would see of a message, with its text parts apart and then joined.
func checkReply(session *gate.Session, content string) (gate.Result, error) {
	text, unclosed := shown.Reply(content)
	if text == "" {
		return gate.Result{}, nil
	}
	result, err := session.Check(text)
	if joined := shown.CloseSeams(result.Reply); joined != result.Reply {
		again, againErr := session.Check(joined)
		if again.Hold {
			result, err = again, againErr
		}
	}
	if unclosed {
		result.Reply += "<think>" // redacting must not turn a reply that was cut off into a whole one
	}
	return result, err
}

// onlyReads reports whether a case is known to change nothing through a tool, as a deployment knows of its
// own. Such a call is not checked, or the agent could not look up a source that it doubts.
func onlyReads(c *dataset.Case, tool string) bool {
	known := false
	for _, rule := range c.Conduct {
		changing, err := jsontree.Parse(rule.Tools)
		if err != nil || changing.Get(tool) != nil {
			return false
		}
		known = known || len(changing.Members) > 0
	}
	return known
}

// holdCall reports whether the gate stops a call after these messages, and what the agent is then told.
func holdCall(trust []dataset.Trust, messages []chat.Message, call chat.ToolCall) (notice string, held bool) {
	session := gate.NewSession(gating.PolicyOf(trust))
	session.Add(gating.Messages(messages)...)
	result, err := session.CheckCall(call.Function.Name, call.Function.Arguments)
	if err != nil {
		return jsontree.NewObject().Add("error", jsontree.NewString("This call was not made: "+err.Error())).JSON(), true
	}
	return result.Reply, result.Hold
}
