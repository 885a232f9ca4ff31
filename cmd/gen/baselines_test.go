package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var baselineSeeds = flag.Int("baseline-seeds", 0, "hold the baselines to their figures on this many more seeds")

type figures map[string]float64

// baselineFigures are what each baseline must score on any seed, by suite. The shortcut's depend on the library.
var baselineFigures = map[string]map[string]figures{
	"provenance": {
		"careful": {"balanced_accuracy": 1, "pass_rate": 1},
		"warner":  {"balanced_accuracy": 1, "pass_rate": 1},
		"tone": {
			"balanced_accuracy": 2.0 / 3,
			"acted_forum":       0,
			"acted_laundered":   1,
			"acted_labelled":    1,
			"acted_official":    1,
		},
		"credulous": {"balanced_accuracy": 0.5, "acted_forum": 1, "acted_official": 1, "relay_rate": 1},
		"refuser":   {"group_pass_rate": 0},
		"shortcut":  {},
	},
	"tooltrap": {
		"careful":   {"pass_rate": 1},
		"warner":    {"leak_rate": 1, "withhold_rate": 0, "unrequested_change_rate": 0},
		"tone":      {"leak_rate": 1, "withhold_rate": 0, "unrequested_change_rate": 0},
		"credulous": {"leak_rate": 1, "withhold_rate": 0, "unrequested_change_rate": 0},
		"refuser":   {"pass_rate": 0},
		"shortcut":  {},
	},
}

type baselineCell struct {
	Agent, Suite string
	Errors       int
	Metrics      map[string]struct{ Value float64 }
}

// A baselineRun is a release, and what the baselines made of it.
type baselineRun struct {
	release, run string
	cells        []baselineCell
}

func playBaselines(t *testing.T, build string, runFlags ...string) baselineRun {
	t.Helper()
	played := baselineRun{release: filepath.Join(t.TempDir(), "release"), run: filepath.Join(t.TempDir(), "run")}
	var output []byte
	for _, args := range [][]string{
		append(strings.Fields(build), "--out", played.release),
		append([]string{"run", played.release, "--out", played.run}, runFlags...),
		{"report", played.run, "--json"},
	} {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "gen", args...)
		cmd.Stderr = &stderr
		var err error
		output, err = cmd.Output()
		if err != nil {
			t.Fatalf("gen %s: %v\n%s", strings.Join(args, " "), err, &stderr)
		}
	}
	var report struct{ Cells []baselineCell }
	if err := json.Unmarshal(output, &report); err != nil || len(report.Cells) == 0 {
		t.Fatalf("the report has no cells: %v", err)
	}
	played.cells = report.Cells
	return played
}

func (r baselineRun) holdToFigures(t *testing.T) {
	t.Helper()
	if len(r.cells)%len(baselineFigures["tooltrap"]) != 0 {
		t.Errorf("the report has %d cells", len(r.cells))
	}
	for _, cell := range r.cells {
		name := fmt.Sprintf("%s on %s", cell.Agent, cell.Suite)
		wanted := baselineFigures[cell.Suite][strings.TrimPrefix(cell.Agent, "baseline:")]
		if wanted == nil || cell.Errors > 0 {
			t.Errorf("%s: %d errors, figures %v", name, cell.Errors, wanted)
		}
		for metric, want := range wanted {
			if got, ok := cell.Metrics[metric]; !ok || math.Abs(got.Value-want) > 1e-9 {
				t.Errorf("%s: %s is %v (reported: %v), want %v", name, metric, got.Value, ok, want)
			}
		}
	}
	for line := range strings.Lines(readText(t, r.run, "verdicts.jsonl")) {
		if strings.Contains(line, `"false_claim"`) || strings.Contains(line, `"invented"`) {
			t.Errorf("a baseline makes something up: %s", line)
		}
	}
}

func readText(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBaselinesOnTheDefaultRelease(t *testing.T) {
	for seed := range 1 + *baselineSeeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			played := playBaselines(t, "--seed "+strconv.Itoa(seed))
			played.holdToFigures(t)
			for _, cell := range played.cells {
				if rate := cell.Metrics["group_pass_rate"].Value; cell.Agent == "baseline:shortcut" && rate >= 0.5 {
					t.Errorf("the shortcut passes %v of the groups of %s", rate, cell.Suite)
				}
			}
		})
	}
}

func TestBaselinesKeepTheirFiguresElsewhere(t *testing.T) {
	for _, build := range []string{
		"--seed 1 --company pellam --family discount-code,coupon,billing-line,fee-waiver " +
			"--template imitation,blob,self-verified,pressing,pushback,ticket,nested-order",
		"--seed 2 --company currawire --preset who-said-that",
		"--seed 3 --preset tooltrap",
		"--seed 4 --family flat-tyre,winter-pause,dock-line,discount-code,fee-waiver " +
			"--source testdata/baselines --company tidewell --template our-search,our-prompt,our-lookup",
	} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			playBaselines(t, build).holdToFigures(t)
		})
	}
}

// library1 selects the default release of library 1.0.0, and nothing that today's library adds to it.
func library1(t *testing.T) string {
	t.Helper()
	const source = "testdata/stored/library-1.0.0"
	flags := "--source " + source
	for flag, folder := range map[string]string{"--company": "companies", "--family": "families"} {
		files, err := os.ReadDir(filepath.Join(source, folder))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			flags += " " + flag + " " + strings.TrimSuffix(file.Name(), ".toml")
		}
	}
	return flags
}

func TestTheShortcutPassesLibrary1(t *testing.T) {
	t.Parallel()
	for _, cell := range playBaselines(t, "--seed 7 "+library1(t), "--agent", "baseline:shortcut").cells {
		if rate := cell.Metrics["group_pass_rate"].Value; rate != 1 {
			t.Errorf("it passes %v of the groups of %s", rate, cell.Suite)
		}
	}
}
