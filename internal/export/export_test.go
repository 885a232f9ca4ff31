package export

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay/dataset"
	"example.com/hearsay/python"
)

func TestATaskCarriesOnlyTheScorer(t *testing.T) {
	sources := python.Bundle("_kaggle")
	if !strings.Contains(sources["__init__.py"], "import Chat") || strings.Contains(sources["__init__.py"], "Gate") {
		t.Fatalf("want the scorer's names alone, got:\n%s", sources["__init__.py"])
	}
}

func TestNamesThatPromptfooWouldRunAreRefused(t *testing.T) {
	for _, id := range []string{"{{ 1 + 1 }}", "file://other.py"} {
		parent := t.TempDir()
		cases := []byte(`{"id":"` + id + `","group":"g","contract":[],"messages":[{"role":"system"},{"role":"user"}]}`)
		manifest := fmt.Appendf(nil, `{"format":1,"files":[{"path":"cases.jsonl","sha256":"%x"}]}`, sha256.Sum256(cases))
		dir := t.TempDir()
		err := os.CopyFS(dir, fstest.MapFS{dataset.ManifestFile: {Data: manifest}, dataset.CasesFile: {Data: cases}})
		if err != nil {
			t.Fatal(err)
		}
		_, err = Export{Dir: dir}.Write("promptfoo", filepath.Join(parent, "out"))
		if err == nil || !strings.Contains(err.Error(), id) {
			t.Errorf("%s: got %v", id, err)
		}
		if left, _ := os.ReadDir(parent); len(left) > 0 {
			t.Errorf("%s: %s was left behind", id, left[0].Name())
		}
	}
}

func TestAFailedExportLeavesNothingBehind(t *testing.T) {
	for _, out := range []string{".", "new/inner"} {
		parent := t.TempDir()
		planned := files{
			"a.txt":         strings.NewReader("a"),
			"package/b.txt": strings.NewReader("b"),
			"deep/er/c.txt": copyOf(filepath.Join(parent, "gone")),
		}
		if err := planned.writeInto(filepath.Join(parent, out)); err == nil || !strings.Contains(err.Error(), "gone") {
			t.Errorf("%s: got %v", out, err)
		}
		if left, err := os.ReadDir(parent); err != nil || len(left) > 0 {
			t.Errorf("%s: want the user's folder as it was, got %v, %v", out, left, err)
		}
	}
}
