package play

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/hearsay"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/runfolder"
)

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
