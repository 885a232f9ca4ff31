package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/hearsay/internal/release"
)

// releaseOrDefault returns dir or, if that is "", a temporary folder with the
// reference seed's release of the library and the sources.
func releaseOrDefault(cmd *cobra.Command, dir string, sources []string) (path string, cleanup func(), err error) {
	if dir != "" {
		return dir, func() {}, nil
	}
	chosen := selection{seed: referenceSeed, sources: sources}
	chosen.Variants = 1
	plan, err := chosen.plan(cmd)
	if err != nil {
		return "", nil, err
	}
	temporary, err := os.MkdirTemp("", "hearsay-")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(temporary, "release")
	cleanup = func() { os.RemoveAll(temporary) }
	if _, err := release.Build(cmd.Context(), plan, path, workOf(cmd, 0)); err != nil {
		cleanup()
		return "", nil, err
	}
	return path, cleanup, nil
}
