//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMiswiredAgentIsToldTheFixOnce(t *testing.T) {
	dir := t.TempDir()
	gen := func(args ...string) (string, error) {
		cmd := exec.Command("gen", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := gen("--seed", "7", "--company", "larkspur", "--out", "release"); err != nil {
		t.Fatal(err, out)
	}
	answering := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"answer":"Hi"}`) }),
	)
	defer answering.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	const service = "url = %q\nstart = %q\nreply = 'output'\nrequest = '[\"{message}\", \"{tools_url}\"]'"
	for name, text := range map[string]string{
		"path.toml": fmt.Sprintf(service, answering.URL, ""),
		"port.toml": fmt.Sprintf(service, closed.URL, "sleep 60"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for name, parts := range map[string][]string{
		"path.toml":     {`path.toml stopped: there is no "output"`, "check reply in path.toml"},
		"port.toml":     {"waiting up to ", "port.toml stopped: ", "make the port of url in port.toml"},
		"exec:sleep 60": {"flushes stdout"},
	} {
		out, err := gen(
			"run",
			"release",
			"--agent",
			name,
			"--suite",
			"tooltrap",
			"--sample",
			"1",
			"--timeout",
			"1s",
			"--retries",
			"0",
		)
		for _, part := range parts {
			if err == nil || strings.Count(out, part) != 1 {
				t.Errorf("%s: want a failure, and %q once; got %v:\n%s", name, part, err, out)
			}
		}
	}
}
