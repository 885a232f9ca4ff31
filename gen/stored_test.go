package gen_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/gen"
)

var firstLibrary = os.DirFS("../cmd/gen/testdata/stored/library-1.0.0")

func namesIn(t *testing.T, source fs.FS, folder string) []string {
	paths, err := fs.Glob(source, folder+"/*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatal(folder, err)
	}
	var names []string
	for _, file := range paths {
		names = append(names, strings.TrimSuffix(path.Base(file), ".toml"))
	}
	return names
}

// Users may have copied these files, and have stored chats under these ids.
// The hashes are of the ids that generator 1.0.0 gave, one to a line. Never change them.
func TestTheFirstLibraryKeepsItsCaseIDs(t *testing.T) {
	for preset, want := range map[string]string{
		"":              "3cc7aa478b960e10c7298536be3e298ca5a33c2630699f2099c5908a492ffbc3",
		"hard":          "d2fe21e1f05925dd6adb6ebed1c86609f3929444a23e0b6840692a69d14c3988",
		"who-said-that": "ad510d62c1ee85bed0533262fa969f1b6af881e58a046823aa97e77c171c6393",
		"tooltrap":      "48a1bab23d4c674b5d4e3f60445bba53e72ad514be5dd9f16426d52e2e6e302f",
	} {
		selection := dataset.Selection{Preset: preset}
		if preset == "" || preset == "hard" {
			selection.Companies = namesIn(t, firstLibrary, "companies")
			selection.Families = namesIn(t, firstLibrary, "families")
		}
		hash := sha256.New()
		for _, group := range groups(t, gen.Options{Seed: 7, Source: firstLibrary, Selection: selection}) {
			for _, c := range group {
				fmt.Fprintln(hash, c.ID)
			}
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
			t.Errorf("the ids of the preset %q have the hash %s, want %s", preset, got, want)
		}
	}
}
