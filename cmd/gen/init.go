package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hearsay"
	"example.com/hearsay/internal/base/atomicfile"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/compile/source"
)

//go:embed starter
var starter embed.FS

func newInitCommand() *cobra.Command {
	var copies []string
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a source folder to edit",
		Long: `Writes a starter: one company, and one family of each suite. With --copy it
writes built-in files instead. It never replaces a file.`,
		Example: "  gen init mine\n  gen init mine --copy templates/lookup",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			from, paths, err := filesToWrite(copies)
			if err != nil {
				return err
			}
			if err := copyOut(cmd, from, paths, args[0]); err != nil {
				return err
			}
			build := "gen --seed 7 --source %[1]s --company quillby --out dist/mine"
			if len(copies) > 0 {
				build = "gen --seed 7 --source %[1]s --out dist/mine"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "\nEdit, then:\n  gen check %[1]s\n  "+build+"\n", terminal.Word(args[0]))
			return nil
		},
	}
	cmd.Flags().StringSliceVar(&copies, "copy", nil, "write these built-in `files`, such as templates/lookup")
	return cmd
}

func filesToWrite(copies []string) (fs.FS, []string, error) {
	if len(copies) == 0 {
		from, _ := fs.Sub(starter, "starter") // the path is valid, as are the patterns below
		paths, _ := fs.Glob(from, "*/*.toml")
		return from, paths, nil
	}
	known, _ := fs.Glob(hearsay.Sources(), "*/*.toml")
	// An arm cannot be replaced, so a copy of one would only be refused.
	known = append(slices.DeleteFunc(known, func(path string) bool { return strings.HasPrefix(path, source.Arms+"/") }), "library.toml")
	var paths []string
	for _, name := range copies {
		path := strings.TrimSuffix(strings.ToLower(filepath.ToSlash(name)), ".toml") + ".toml"
		if !slices.Contains(known, path) {
			return nil, nil, usageErrorf("%s", source.Unknown("built-in file", path, known))
		}
		paths = append(paths, path)
	}
	return hearsay.Sources(), paths, nil
}

func copyOut(cmd *cobra.Command, from fs.FS, paths []string, dir string) error {
	for _, path := range paths {
		if _, err := os.Lstat(filepath.Join(dir, path)); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; move it, or give another folder", filepath.Join(dir, path))
		}
	}
	for _, path := range paths {
		text, err := fs.ReadFile(from, path)
		if err != nil {
			return err
		}
		target := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(target, text); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "Wrote", terminal.Line(target))
	}
	return nil
}
