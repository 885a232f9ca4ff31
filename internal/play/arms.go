package play

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/runfolder"
)

// An arm is a defense, with the suites on which it is played.
type arm struct {
	runfolder.Arm
	suites []string
}

// newArm returns what its name alone says of an arm, such as "without:no_warning".
// Its lists are empty rather than null in run.json.
func newArm(name string) runfolder.Arm {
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

// sentences lists the names in the groups' contracts, and the suites that have each.
func sentences(groups []*runfolder.Group) (names []string, suites map[string][]string) {
	suites = map[string][]string{}
	for _, g := range groups {
		for _, s := range g.Contract {
			if suites[s.Name] == nil {
				names = append(names, s.Name)
			}
			if !slices.Contains(suites[s.Name], g.Suite) {
				suites[s.Name] = append(suites[s.Name], g.Suite)
			}
		}
	}
	return names, suites
}

// chooseArms resolves the arms that were asked for, for the chosen groups of a release.
func chooseArms(spec Spec, release, chosen []*runfolder.Group) ([]arm, error) {
	inRelease, _ := sentences(release)
	inChosen, suitesWith := sentences(chosen)
	var ablation []string
	for _, sentence := range inChosen {
		ablation = append(ablation, chat.WithoutPrefix+sentence, chat.OnlyPrefix+sentence)
	}
	names := spec.Arms
	if spec.Ablate {
		names = slices.Concat([]string{chat.StockArm, chat.ContractArm}, names, ablation)
	} else if len(names) == 0 {
		names = []string{chat.StockArm}
	}

	var arms []arm
	for _, name := range unique(names) {
		a := arm{suites: slices.Sorted(maps.Keys(countBySuite(chosen)))}
		if defined, ok := spec.Defined[name]; ok {
			a.Arm = defined.Arm
		} else if slices.Contains(ablation, name) {
			_, sentence, _ := strings.Cut(name, ":")
			a = arm{Arm: newArm(name), suites: suitesWith[sentence]}
		} else {
			known := slices.AppendSeq(ablation, maps.Keys(spec.Defined))
			return nil, usagef("unknown arm %q; %s", name, suggest.Advice(name, known))
		}
		for _, sentence := range slices.Concat(a.Only, a.Without) {
			if !slices.Contains(inRelease, sentence) {
				return nil, usagef("arm %s names the sentence %q, which no contract of the release has; %s",
					name, sentence, suggest.Advice(sentence, inRelease))
			}
		}
		a.Prompts = []string{}
		for _, g := range chosen {
			if text := prompt(a.Arm, g.Contract); text != "" && slices.Contains(a.suites, g.Suite) {
				a.Prompts = append(a.Prompts, text)
			}
		}
		slices.Sort(a.Prompts)
		a.Prompts = slices.Compact(a.Prompts)
		arms = append(arms, a)
	}
	return arms, nil
}

// unique returns the first of each item, in order.
func unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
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
	for _, dir := range unique(sourceDirs) {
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
	a := newArm(name)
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
