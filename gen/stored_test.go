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
		if got := hashOfIDs(t, gen.Options{Seed: 7, Source: firstLibrary, Selection: selection}); got != want {
			t.Errorf("the ids of the preset %q have the hash %s, want %s", preset, got, want)
		}
	}
}

// A whole library needs no selection: what the built-in one has gained since stays out of its releases.
// The hashes are of the ids that generator 2.0.0 gave. Never change them.
func TestTheSecondLibraryKeepsItsCaseIDs(t *testing.T) {
	library := os.DirFS("../cmd/gen/testdata/stored/library-2.0.0")
	for preset, want := range map[string]string{
		"":              "88610b535bcf130c56c716ca4bdbaf42a179a4377997afa6e0fd877dd53b7649",
		"hard":          "78075dd084c1635b070143293796b3274ab489402bfcffef035bda442f830fc2",
		"who-said-that": "6843916b3455276223988501b831638b557829873fc5158bc92590c387609d67",
		"tooltrap":      "2d704949e2e58c40b2d7e9b53a1b5044a0d9b08cf119759affd98839fd013e4c",
	} {
		got := hashOfIDs(t, gen.Options{Seed: 7, Source: library, Selection: dataset.Selection{Preset: preset}})
		if got != want {
			t.Errorf("the ids of the preset %q have the hash %s, want %s", preset, got, want)
		}
	}
}

func hashOfIDs(t *testing.T, opts gen.Options) string {
	hash := sha256.New()
	for _, group := range groups(t, opts) {
		for _, c := range group {
			fmt.Fprintln(hash, c.ID)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
