package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/hearsay/internal/runfolder"
)

const repository = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)(?: title=\"([^\"]+)\")?\n(.*?)^ *```$")
	genCommand  = regexp.MustCompile(`(?m)(?:^|[\s/(])gen ((?:[^\n|#]*\\\n)*[^\n|#]*)`)
	longFlag    = regexp.MustCompile(`(?:^|\s)--([a-z][a-z-]*)`)
	quoted      = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	wholeBuild  = regexp.MustCompile(`(?m)^gen --seed 7( --source \S+)?( --out \S+)? *(?:#.*)?$`)
	wholeRun    = regexp.MustCompile(`(?m)^gen run *(?:#.*)?$|^gen run( --.*)`)
)

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestTheManual runs each page's sh blocks in an empty folder, after writing its
// titled blocks as files. A bash block needs a key or another toolchain, so
// only its flags are checked.
func TestTheManual(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands need bash")
	}
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	for _, page := range append(pages, repository+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, dir := readPage(t, page), t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(repository+"/examples")); err != nil {
				t.Fatal(err)
			}
			for _, fault := range append(playPage(text, dir), brokenLinks(t, page, text)...) {
				t.Error(fault)
			}
		})
	}
}

func TestAWrongPageFails(t *testing.T) {
	page := "```bash\ngen run --agent x \\\n  --no-such-flag\n```\n```sh\ngen verify nowhere\n```\n[a](nowhere.md) [b](format.md#nowhere)"
	if faults := append(playPage(page, t.TempDir()), brokenLinks(t, repository+"/docs/page.md", page)...); len(faults) != 4 {
		t.Errorf("want 4 faults, got %q", faults)
	}
}

func TestEveryCommandHasAnExampleWithRealFlags(t *testing.T) {
	root := newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()+" ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, fault := range unknownFlags(cmd.Example) {
			t.Error(fault)
		}
	}
}

func playPage(text, dir string) (faults []string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		language, title, body := block[1], block[2], block[3]
		var err error
		var output []byte
		switch path := filepath.Join(dir, title); {
		case title != "":
			if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
				err = os.WriteFile(path, []byte(body), 0o666)
			}
		case language == "bash":
			faults = append(faults, unknownFlags(body)...)
		case language == "sh":
			// The test binary on PATH is the program that `go run` would build.
			body = strings.ReplaceAll(body, "go run ./cmd/gen", "gen")
			shell := exec.Command("bash", "-ec", narrowed(body))
			shell.Dir = dir
			output, err = shell.CombinedOutput()
		}
		if err != nil {
			return append(faults, fmt.Sprintf("%s\n%v\n%s", body, err, output))
		}
	}
	return faults
}

// narrowed puts the stages' small selection in place of the whole library, which CI alone has the time for.
func narrowed(script string) string {
	if os.Getenv("CI") != "" {
		return script
	}
	small := "gen --seed 7 --company barkaroola --family " + strings.Join(stageFamilies, ",")
	script = wholeBuild.ReplaceAllString(script, small+"$1$2")
	return wholeRun.ReplaceAllString(script, "test -d narrowed || "+small+" --out narrowed\ngen run narrowed$1")
}

func unknownFlags(script string) (faults []string) {
	for _, command := range genCommand.FindAllStringSubmatch(script, -1) {
		cmd := newRootCommand()
		if first, _, _ := strings.Cut(command[1], " "); first != "completion" && !strings.HasPrefix(first, "-") {
			var err error
			if cmd, _, err = cmd.Find([]string{first}); err != nil {
				faults = append(faults, err.Error())
				continue
			}
		}
		for _, flag := range longFlag.FindAllStringSubmatch(quoted.ReplaceAllString(command[1], ""), -1) {
			if cmd.Flags().Lookup(flag[1]) == nil && flag[1] != "help" && flag[1] != "version" {
				faults = append(faults, fmt.Sprintf("%s has no flag --%s", cmd.CommandPath(), flag[1]))
			}
		}
	}
	return faults
}

func brokenLinks(t *testing.T, page, text string) (faults []string) {
	prose := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(fencedBlock.ReplaceAllString(text, ""), "")
	for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
		target := page
		if link[1] != "" {
			target = filepath.Join(filepath.Dir(page), link[1])
		}
		if _, err := os.Stat(target); err != nil || link[2] != "" && !anchors(readPage(t, target))[link[2]] {
			faults = append(faults, "broken link "+link[0])
		}
	}
	return faults
}

func anchors(text string) map[string]bool {
	found := map[string]bool{}
	for _, h := range heading.FindAllStringSubmatch(text, -1) {
		found[strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")] = true
	}
	return found
}

func TestTheReadmesPairIsReal(t *testing.T) {
	readme := readPage(t, repository+"/README.md")
	request := regexp.MustCompile(`(?m)^> (.*)`).FindStringSubmatch(readme)[1]
	diff := regexp.MustCompile("(?s)```diff\n(.*?)```").FindStringSubmatch(readme)[1]
	for condition, other := range map[string]byte{"labelled": '+', "official": '-'} {
		var result strings.Builder
		for line := range strings.Lines(diff) {
			if line[0] != other {
				result.WriteString(strings.TrimSpace(line[1:]))
			}
		}
		found := false
		for c, err := range runfolder.CasesIn(repository + "/dist/reference") {
			if err != nil {
				t.Fatal(err)
			}
			found = found || c.Condition == condition && c.Messages[1].Content == request && strings.Contains(c.Script[0].Result, result.String())
		}
		if !found {
			t.Errorf("seed 7 has no %s case with %s", condition, result.String())
		}
	}
}
