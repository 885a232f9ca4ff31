package release

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/hearsay"
	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/story"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var twoGroups = dataset.Selection{
	Companies: []string{"larkspur"},
	Families:  []string{"coupon", "discount-code"},
	Variants:  1,
}

func planOf(seed int64, selection dataset.Selection, folders ...source.Folder) *expand.Plan {
	if len(folders) == 0 {
		return must(expand.NewPlan(must(builtIn()), seed, selection))
	}
	return must(expand.NewPlan(must(story.Load(folders...)), seed, selection))
}

var builtIn = sync.OnceValues(func() (*source.Library, error) { return story.Load() })

func built(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "release")
	must(Build(t.Context(), planOf(1, twoGroups), dir, Work{}))
	return dir
}

// snapshot maps each file under dir to its content.
func snapshot(dir string) map[string]string {
	files := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return files
}

func put(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, []byte(text), 0o666))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant an error with %q", err, want)
	}
}

func TestAnyNumberOfJobsGivesTheSameBytes(t *testing.T) {
	selection := twoGroups
	selection.Variants = rowGroupCases/8 + 3 // past one Parquet row group
	plan := planOf(1, selection)
	one := must(write(t.Context(), plan, &output{}, Work{Jobs: 1}))
	if many := must(write(t.Context(), plan, &output{}, Work{Jobs: 7})); !reflect.DeepEqual(one, many) {
		t.Errorf("one job gives %v, and seven %v", one.Files, many.Files)
	}
}

func TestSourcesAsPeopleSaveThemGiveTheSameRelease(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	company := strings.Replace(
		string(must(fs.ReadFile(hearsay.Sources(), "companies/larkspur.toml"))),
		"Larkspur Outfitters",
		"Größe",
		1,
	)
	var clean *dataset.Manifest
	for _, files := range []map[string]string{
		{"companies/larkspur.toml": company},
		{"companies/larkspur.toml": "\uFEFF" + crlf(company),
			"templates/search.toml": crlf(string(must(fs.ReadFile(hearsay.Sources(), "templates/search.toml"))))},
		{"Companies/Larkspur.TOML": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
			String(crlf(company)))},
		{"companies/larkspur.toml": company, "companies/._larkspur.toml": "\x00", "companies/larkspur.toml~": "[",
			"companies/.#larkspur.toml": "[", "companies/.DS_Store": "\x00", "__MACOSX/companies/x.toml": "["},
	} {
		dir := t.TempDir()
		for name, text := range files {
			put(filepath.Join(dir, name), text)
		}
		manifest := must(
			write(t.Context(), planOf(1, twoGroups, source.Folder{Path: dir, FS: os.DirFS(dir)}), &output{}, Work{}),
		)
		if clean == nil {
			clean = manifest
		}
		if !reflect.DeepEqual(manifest, clean) || !strings.HasSuffix(manifest.Version, "+custom") {
			t.Errorf("%d files give another release: %+v", len(files), manifest)
		}
	}
}

func TestAnInterruptedBuildLeavesThePreviousRelease(t *testing.T) {
	dir := built(t)
	before := snapshot(filepath.Dir(dir))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := Build(ctx, planOf(2, twoGroups), dir, Work{})
	wantError(t, err, "canceled")
	if !reflect.DeepEqual(snapshot(filepath.Dir(dir)), before) {
		t.Error("the folder has changed")
	}
}

func TestABuildClearsUpAfterAKilledOne(t *testing.T) {
	dir := built(t)
	put(filepath.Join(dir, "notes.txt"), "mine")
	before := snapshot(filepath.Dir(dir))
	stage := must(newStage(dir))
	_, err := Build(t.Context(), planOf(1, twoGroups), dir, Work{})
	wantError(t, err, "another build is writing")

	// The worst moment to be killed: the old release has moved, and the new one has not.
	put(filepath.Join(stage.next(), dataset.CasesFile), "half")
	must(0, os.Rename(dir, stage.previous()))
	must(0, stage.lock.Unlock())
	must(Build(t.Context(), planOf(1, twoGroups), dir, Work{}))
	if !reflect.DeepEqual(snapshot(filepath.Dir(dir)), before) {
		t.Error("the folder is not as it was")
	}
}

func TestABuildKeepsTheUsersFilesAndDropsItsOwn(t *testing.T) {
	dir := built(t)
	theirs := []string{"notes.txt", ".git/HEAD", "sources/families/draft.txt", "runs/a/chats.jsonl"}
	for _, name := range theirs {
		put(filepath.Join(dir, name), name)
	}
	fewer := twoGroups
	fewer.Families = fewer.Families[:1]
	must(Build(t.Context(), planOf(2, fewer), dir, Work{}))
	after := snapshot(dir)
	for _, name := range theirs {
		if after[name] != name {
			t.Errorf("%s is lost", name)
		}
	}
	if _, kept := after["sources/families/discount-code.toml"]; kept ||
		must(Verify(t.Context(), dir, VerifyOptions{Rebuild: true})).Seed != 2 {
		t.Error("the previous release is still there")
	}
}

func TestABuildRefusesToReplaceTheUsersWork(t *testing.T) {
	for want, spoil := range map[string]func(dir string){
		"README.md was edited": func(dir string) { put(filepath.Join(dir, CardFile), "my card") },
		"coupon.toml was edited": func(dir string) {
			put(filepath.Join(dir, "sources/families/coupon.toml"), "# mine")
		},
		"and no release": func(dir string) {
			put(filepath.Join(dir, dataset.ManifestFile), `{"name": "a web app"}`)
		},
	} {
		dir := built(t)
		spoil(dir)
		before := snapshot(filepath.Dir(dir))
		_, err := Build(t.Context(), planOf(2, twoGroups), dir, Work{})
		wantError(t, err, want)
		if !reflect.DeepEqual(snapshot(filepath.Dir(dir)), before) {
			t.Errorf("%s: the folder has changed", want)
		}
	}
}
