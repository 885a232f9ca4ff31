package hearsay

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "example.com/hearsay"

// A package may import only those of later rows. A row's entry covers its sub-packages, which may import one another.
var layers = [][]string{
	{"cmd/gen"},
	{"internal/release", "gen"},
	{"internal/expand", "internal/run", "internal/report", "internal/groupview"},
	{"internal/source", "internal/agent", "internal/runfolder", "invariants", "gate"},
	{"internal/score", "internal/caseline"},
	{"dataset", "internal/detail", "internal/stats", "internal/chat", "internal/tomlfile"},
	{"", "python", "internal/fold", "internal/placeholder", "internal/textfile", "internal/atomicfile", "internal/terminal", "internal/suggest", "internal/jsonstring", "internal/cue", "internal/version"},
}

// What a package must not reach, even through others.
var barred = map[string][]string{
	"invariants":     {"internal/detail", "internal/source", "internal/expand", "internal/placeholder", "internal/caseline", "internal/jsonstring"},
	"internal/score": {"internal/detail"},
	"internal/agent": {"dataset"},
	"gate":           {"dataset"},
}

func place(pkg string) (row int, entry string) {
	pkg = strings.TrimPrefix(strings.TrimPrefix(pkg, module), "/")
	for row, entries := range layers {
		for _, entry := range entries {
			if pkg == entry || strings.HasPrefix(pkg, entry+"/") {
				return row, entry
			}
		}
	}
	return -1, pkg
}

func layerFaults(pkg string, dependencies []string) []string {
	row, entry := place(pkg)
	if row < 0 {
		return []string{pkg + " is in no layer"}
	}
	var faults []string
	for _, dependency := range dependencies {
		if !strings.HasPrefix(dependency, module) {
			continue
		}
		if other, name := place(dependency); name != entry && (other <= row || slices.Contains(barred[entry], name)) {
			faults = append(faults, pkg+" must not reach "+dependency)
		}
	}
	return faults
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); !strings.HasPrefix(fields[0], module+"/examples/") && !strings.HasPrefix(fields[0], module+"/scripts/") {
			for _, fault := range layerFaults(fields[0], fields[1:]) {
				t.Error(fault)
			}
		}
	}
}

func TestAWrongImportIsFound(t *testing.T) {
	for pkg, dependency := range map[string]string{"dataset": "gen", "internal/agent/baseline": "dataset", "internal/new": "dataset"} {
		if len(layerFaults(module+"/"+pkg, []string{module + "/" + dependency})) != 1 {
			t.Errorf("%s may import %s", pkg, dependency)
		}
	}
}
