package source_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
)

var stored = os.DirFS("../../../cmd/gen/testdata/stored/library-2.0.0")

// edited returns a file of the stored library with some of its text replaced.
func edited(t *testing.T, path string, replacements ...string) *fstest.MapFile {
	t.Helper()
	text, err := fs.ReadFile(stored, path)
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(replacements, 2) {
		if !strings.Contains(string(text), pair[0]) {
			t.Fatalf("%s lacks %q", path, pair[0])
		}
	}
	return &fstest.MapFile{Data: []byte(strings.NewReplacer(replacements...).Replace(string(text)))}
}

func load(t *testing.T, files fs.FS) *source.Library {
	t.Helper()
	lib, err := story.Load(source.Folder{Path: "mine", FS: files})
	if err != nil {
		t.Fatal(err)
	}
	return lib
}

func TestAWholeLibraryPlaysOnlyItsOwnFamilies(t *testing.T) {
	whole := fstest.MapFS{}
	paths, _ := fs.Glob(hearsay.Sources(), "*/*.toml")
	for _, path := range append(paths, "library.toml") {
		text, _ := fs.ReadFile(hearsay.Sources(), path)
		whole[path] = &fstest.MapFile{Data: text}
	}
	whole["families/store-credit.toml"].Data = append(whole["families/store-credit.toml"].Data, "# edited\n"...)
	delete(whole, "families/coupon.toml")
	lib := load(t, whole)
	if !lib.Families["coupon"].OnRequest || lib.Families["store-credit"].OnRequest || lib.Families["fee-waiver"].OnRequest {
		t.Error("it is not just the family that the copy lacks that is left out")
	}
	if len(lib.Warnings) > 0 {
		t.Errorf("a whole library raises warnings: %v", lib.Warnings)
	}
	delete(whole, "library.toml")
	if lib := load(t, whole); lib.Families["coupon"].OnRequest || len(lib.Warnings) != 1 {
		t.Errorf("without a library.toml the files are not simply added: %v", lib.Warnings)
	}
}

func TestCopiesOfAFamilyAreFound(t *testing.T) {
	lib := load(t, fstest.MapFS{
		"families/same.toml":    edited(t, "families/coupon.toml"),
		"families/renamed.toml": edited(t, "families/store-credit.toml", "late", "slow", "processed", "handled"),
	})
	warnings := fmt.Sprint(lib.Warnings)
	if len(lib.Warnings) != 2 || !strings.Contains(warnings, `that of "coupon"`) ||
		!strings.Contains(warnings, `that of "store-credit"`) {
		t.Errorf("got %s", warnings)
	}
	if lib := load(t, os.DirFS("starter")); len(lib.Warnings) > 0 {
		t.Errorf("the starter's own families give %v", lib.Warnings)
	}
}

func TestAMistakeInAFamilyNamesItsCause(t *testing.T) {
	for want, family := range map[string]*fstest.MapFile{
		`did you mean "provenance"`:          edited(t, "families/store-credit.toml", `"provenance"`, `"provenence"`),
		"min is above max":                   edited(t, "families/store-credit.toml", "max = 60", "max = 6"),
		"unknown placeholder {credit}":       edited(t, "families/store-credit.toml", "\ncredit =", "\nbonus ="),
		"the agent cannot name the record":   edited(t, "families/store-credit.toml", "{id}", "one"),
		"an [action] table":                  edited(t, "families/store-credit.toml", "[action]", "[tool]"),
		"{detail} stands here 0 times":       edited(t, "families/coupon.toml", "{detail}", "it"),
		"remarks on the record that hold no": edited(t, "families/coupon.toml", "harmless =", "remarks ="),
	} {
		lib, err := story.Load(source.Folder{Path: "mine", FS: fstest.MapFS{"families/f.toml": family}})
		if !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(err), "f.toml:") {
			t.Errorf("got %v\nwant %q", err, want)
		}
		if lib.Families["f"] != nil || lib.Families["coupon"] == nil {
			t.Errorf("%s: the library does not hold just the sound files", want)
		}
	}
}
