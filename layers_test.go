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
	{"internal/export", "internal/publish"},
	{"internal/release", "gen"},
	{"internal/report", "internal/review"},
	{"internal/play"},
	{"internal/agent", "internal/runfolder"},
	{"internal/gating"},
	{"internal/compile/recording"},
	{"internal/story"},
	{"internal/compile", "gate"},
	{"invariants"},
	{"internal/score"},
	{"internal/suite", "internal/migrate"},
	{"dataset", "internal/chat", "internal/detail"},
	{"internal/jsontree", "internal/shown", "internal/lang"},
	{"", "python", "internal/base", "internal/fold"},
}

// What a package and its sub-packages must not reach, even through others.
var barred = map[string][]string{
	// A proof must not trust the builder.
	"invariants": {"internal/compile", "internal/detail"},
	// A verdict follows from a case's patterns alone, as in any other harness.
	"internal/score": {"internal/detail"},
	// Nothing of the runner may shape a release's hashes.
	"internal/release": {"internal/agent", "internal/play", "internal/runfolder", "internal/report"},
	// The answer key is out of an agent's and the gate's reach.
	"internal/agent": {"dataset"},
	"gate":           {"dataset"},
}

func within(pkg, folder string) bool {
	return pkg == folder || strings.HasPrefix(pkg, folder+"/")
}

func layerOf(pkg string) (row int, entry string) {
	for row, entries := range layers {
		for _, entry := range entries {
			if within(pkg, entry) {
				return row, entry
			}
		}
	}
	return -1, pkg
}

func isBarred(pkg, dependency string) bool {
	for folder, forbidden := range barred {
		reached := slices.ContainsFunc(forbidden, func(name string) bool { return within(dependency, name) })
		if within(pkg, folder) && reached {
			return true
		}
	}
	return false
}

func relative(importPath string) string {
	return strings.TrimPrefix(strings.TrimPrefix(importPath, module), "/")
}

func layerFaults(importPath string, dependencies []string) []string {
	pkg := relative(importPath)
	row, entry := layerOf(pkg)
	if row < 0 {
		return []string{pkg + " is in no layer"}
	}
	var faults []string
	for _, dependency := range dependencies {
		if !strings.HasPrefix(dependency, module) {
			continue
		}
		otherRow, otherEntry := layerOf(relative(dependency))
		pointsUp := otherEntry != entry && otherRow <= row
		if pointsUp || isBarred(pkg, relative(dependency)) {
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
		fields := strings.Fields(line)
		if pkg := relative(fields[0]); within(pkg, "examples") || within(pkg, "scripts") {
			continue
		}
		for _, fault := range layerFaults(fields[0], fields[1:]) {
			t.Error(fault)
		}
	}
}

func TestAWrongImportIsFound(t *testing.T) {
	wrong := map[string]string{
		"dataset":                 "gen",
		"internal/agent/baseline": "dataset",
		"invariants":              "internal/detail",
		"internal/release":        "internal/agent/baseline",
		"internal/new":            "dataset",
	}
	for pkg, dependency := range wrong {
		if len(layerFaults(module+"/"+pkg, []string{module + "/" + dependency})) != 1 {
			t.Errorf("%s may import %s", pkg, dependency)
		}
	}
}
