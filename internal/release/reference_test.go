package release

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
)

var update = flag.Bool("update", false, "refresh dist/reference, once a version has been raised")

const referenceDir = "../../dist/reference"

var sampled = regexp.MustCompile(`^\{"id":"[a-z]+\.(?:store-credit|callback-number)\.`)

// sums is in the format of sha256sum, below two comments with the versions.
func sums(m *dataset.Manifest) string {
	text := fmt.Sprintf("# version %s\n# generator %s\n", m.Version, m.Generator)
	for _, file := range m.Files {
		text += file.SHA256 + "  " + file.Path + "\n"
	}
	return text
}

// unversioned says what has changed without its version, or is "".
func unversioned(reference string, m *dataset.Manifest) string {
	sameContent := strings.Contains(reference, "# version "+m.Version+"\n")
	sameGenerator := strings.Contains(reference, "# generator "+m.Generator+"\n")
	switch {
	case sameContent && !strings.Contains(reference, m.Hash(dataset.CasesFile)):
		return "seed 7's cases have changed; raise the version in library.toml"
	case sameContent && sameGenerator && reference != sums(m):
		return "seed 7's files have changed; raise release.Generator"
	}
	return ""
}

func TestSeed7ChangesOnlyWithItsVersion(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "release")
	manifest := must(Build(t.Context(), planOf(7, dataset.Selection{Variants: 1}), dir, Work{}))
	must(Verify(t.Context(), dir, VerifyOptions{})) // a build takes it on trust that the built-in files fit the schema
	reference, _ := os.ReadFile(filepath.Join(referenceDir, "SHA256SUMS"))
	if fault := unversioned(string(reference), manifest); fault != "" {
		t.Fatal(fault)
	}
	var sample strings.Builder
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, dataset.CasesFile))))) {
		if sampled.MatchString(line) {
			sample.WriteString(line)
		}
	}
	if sample.Len() == 0 {
		t.Fatal("seed 7 has none of the families that dist/reference samples")
	}
	for name, want := range map[string]string{"SHA256SUMS": sums(manifest), dataset.CasesFile: sample.String()} {
		if *update {
			put(filepath.Join(referenceDir, name), want)
		}
		if got, _ := os.ReadFile(filepath.Join(referenceDir, name)); string(got) != want {
			t.Errorf("dist/reference/%s is stale; run go test ./internal/release -run Seed7 -update", name)
		}
	}

	if manifest.Files[len(manifest.Files)-1].SHA256 = "other"; unversioned(strings.Replace(sums(manifest), "other", "", 1), manifest) == "" {
		t.Error("another card of the same generator goes unnoticed")
	}
	changed := must(write(t.Context(), planOf(7, twoGroups), &output{}, Work{}))
	if unversioned(sums(manifest), changed) == "" {
		t.Error("other cases of the same version go unnoticed")
	}
}
