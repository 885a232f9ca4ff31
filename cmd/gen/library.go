package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/compile/source"
)

func addSourceFlag(cmd *cobra.Command, dirs *[]string) {
	cmd.Flags().StringArrayVar(dirs, "source", nil, "add the TOML in this `folder` to the built-in library")
}

// loadLibrary is source.Load, with its warnings printed.
func loadLibrary(cmd *cobra.Command, dirs []string) (*source.Library, error) {
	library, err := source.Load(sourceFolders(dirs)...)
	for _, warning := range library.Warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Text(warning.String()))
	}
	return library, err
}

func sourceFolders(dirs []string) []source.Folder {
	var folders []source.Folder
	for _, dir := range dirs {
		folders = append(folders, source.Folder{Path: dir, FS: os.DirFS(dir)})
	}
	return folders
}
