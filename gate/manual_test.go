package gate

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestManualShowsTheExample(t *testing.T) {
	page, pageErr := os.ReadFile("../docs/gate.md")
	source, sourceErr := os.ReadFile("example_test.go")
	if pageErr != nil || sourceErr != nil {
		t.Fatal(pageErr, sourceErr)
	}
	bodyAndOutput := regexp.MustCompile(`(?s)func ExampleCheck\(\) \{\n(.*)\t// Output:\n(.*)\}`)
	parts := bodyAndOutput.FindStringSubmatch(string(source))
	for _, want := range []string{parts[1], strings.ReplaceAll(parts[2], "\t// ", "")} {
		if !strings.Contains(string(page), want) {
			t.Errorf("docs/gate.md lacks:\n%s", want)
		}
	}
}
