package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/hearsay"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/source"
	"example.com/hearsay/internal/textfile"
	"example.com/hearsay/internal/tomlfile"
)

// LoadArms reads the built-in arms and those of each source folder, by name.
// No arm can be replaced, so that "contract" means one thing in every report.
func LoadArms(sourceDirs ...string) (map[string]runfolder.Arm, error) {
	arms := map[string]runfolder.Arm{}
	errs := []error{loadArms(arms, hearsay.Sources(), "")}
	for _, dir := range unique(sourceDirs) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--source %s is not a folder; give the one that holds arms/", dir)
		}
		errs = append(errs, loadArms(arms, os.DirFS(dir), dir))
	}
	return arms, errors.Join(errs...)
}

func loadArms(arms map[string]runfolder.Arm, fsys fs.FS, dir string) error {
	entries, err := source.Files(fsys, "arms")
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	var errs []error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Path)
		if _, taken := arms[entry.Name]; taken || strings.ContainsAny(entry.Name, ":,") {
			errs = append(errs, fmt.Errorf("%s: the name %q is taken, or holds a colon or a comma; rename the file", path, entry.Name))
			continue
		}
		text, err := textfile.ReadFS(fsys, entry.Path, tomlfile.MaxBytes)
		if err != nil {
			errs = append(errs, fmt.Errorf("in %s: %w", dir, err))
			continue
		}
		file := tomlfile.Parse(path, text)
		arms[entry.Name] = readArm(entry.Name, file.Root())
		errs = append(errs, file.Err())
	}
	return errors.Join(errs...)
}

func readArm(name string, table *tomlfile.Table) runfolder.Arm {
	a := newArm(name)
	table.String("description") // for whoever reads the file
	a.Only = append(a.Only, table.Strings("only")...)
	a.Without = append(a.Without, table.Strings("without")...)
	a.Text = strings.TrimSpace(table.String("text"))
	a.Gate = table.Choice("gate", "strict", "verified")
	a.Contract = table.Bool("contract")
	if len(a.Only)+len(a.Without) > 0 {
		if table.Has("contract") && !a.Contract {
			table.Errorf("contract", "only and without choose among the contract's sentences; set contract = true, or remove them")
		}
		a.Contract = true
	}
	if table.Has("only") && len(a.Only) == 0 {
		table.Errorf("only", "only is empty; name a sentence, or remove it")
	}
	return a
}
