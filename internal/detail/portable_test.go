package detail

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"example.com/hearsay/internal/fold"
)

type vectors struct {
	Pattern string   `json:"pattern"`
	Texts   []string `json:"texts"`
}

// Each port is the fold that docs/format.md prints, and then a loop that answers the vectors.
var ports = []struct {
	language string
	command  []string
	loop     string
}{
	{"python", []string{"python3", "-X", "utf8", "-W", "error", "-c"}, `
import json, sys
print(json.dumps([[fold(t), bool(re.search(v["pattern"],
fold(t)))] for v in json.load(sys.stdin) for t in v["texts"]]))`},
	{"js", []string{"node", "-e"}, `
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).flatMap(v => {
  const pattern = new RegExp(v.pattern, "u");
  return v.texts.map(t => [fold(t), pattern.test(fold(t))]);
})));`},
}

func allVectors() (all []vectors) {
	add := func(d Detail, texts []string) {
		all = append(all, vectors{d.Required(), texts}, vectors{d.Forbidden(), texts}, vectors{d.Argument(), texts})
	}
	for _, d := range samples(2) {
		add(d, d.Spellings())
	}
	for _, e := range examples() {
		add(e.detail, strings.Split(strings.Join([]string{e.said, e.missed, e.argument, e.noArgument}, " | "), " | "))
	}
	// Every character of the blocks that hold spaces, dashes and invisible ones.
	var characters []string
	for _, block := range [][2]rune{{0, 0x36F}, {0x61C, 0x61C}, {0x1680, 0x180E}, {0x2000, 0x2213}, {0x3000,
		0x3000}, {0xFE00, 0xFFEE}} {
		for r := block[0]; r <= block[1]; r++ {
			characters = append(characters, "x"+string(r)+"Y "+string(r))
		}
	}
	return append(all, vectors{"x[^a-z]y", append(characters, "", " ", "x😀y")})
}

func TestPythonAndJavaScriptAgree(t *testing.T) {
	page, err := os.ReadFile("../../docs/format.md")
	if err != nil {
		t.Fatal(err)
	}
	all := allVectors()
	input, _ := json.Marshal(all)
	for _, port := range ports {
		t.Run(port.language, func(t *testing.T) {
			if _, err := exec.LookPath(port.command[0]); err != nil {
				t.Skip(err)
			}
			source := regexp.MustCompile("```" + port.language +
				"\n([^`]*(?:def|function) fold[^`]*)```").FindSubmatch(page)
			if source == nil {
				t.Fatal("docs/format.md has no fold in this language")
			}
			cmd := exec.Command(port.command[0], append(port.command[1:], string(source[1])+port.loop)...)
			cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
			output, err := cmd.Output()
			var answers [][2]any
			if err != nil || json.Unmarshal(output, &answers) != nil {
				t.Fatalf("%v: %.200s", err, output)
			}
			for _, v := range all {
				for _, text := range v.Texts {
					if want := [2]any{fold.Text(text), matches(v.Pattern, text)}; answers[0] != want {
						t.Errorf("%+q under %s: got %+q, want %+q", text, v.Pattern, answers[0], want)
					}
					answers = answers[1:]
				}
			}
		})
	}
}

func TestPatternsStaySmallAndPlain(t *testing.T) {
	unportable := regexp.MustCompile(`\\[A-Za-z0-9]|\(\?[^:]`)
	escaped := strings.NewReplacer(`\\`, "_", `\(`, "_")
	for _, v := range allVectors() {
		if len(v.Pattern) >= 1000 || unportable.MatchString(escaped.Replace(v.Pattern)) {
			t.Errorf("%d bytes: %s", len(v.Pattern), v.Pattern)
		}
	}
}
