package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/hearsay/dataset"
)

func TestModulesFitInsideATasksStrings(t *testing.T) {
	sources, err := modules()
	if err != nil || sources["__init__.py"] == "" {
		t.Fatalf("the package is not embedded: %v", err)
	}
	for name, source := range sources {
		if strings.Contains(source, "'''") || strings.Contains(source, "# %%") {
			t.Errorf("%s would end its string or its notebook cell", name)
		}
	}
}

func TestNamesThatPromptfooWouldRunAreRefused(t *testing.T) {
	for _, id := range []string{"{{ 1 + 1 }}", "file://other.py"} {
		parent := t.TempDir()
		err := Write("promptfoo", fstest.MapFS{
			dataset.ManifestFile: {},
			dataset.CasesFile:    {Data: []byte(`{"id":"` + id + `"}`)},
		}, &dataset.Manifest{}, filepath.Join(parent, "out"))
		if err == nil || !strings.Contains(err.Error(), id) {
			t.Errorf("%s: got %v", id, err)
		}
		if left, _ := os.ReadDir(parent); len(left) > 0 {
			t.Errorf("%s: %s was left behind", id, left[0].Name())
		}
	}
}
