package publish

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// runCLI runs a command of Kaggle's CLI, and returns its standard output.
func runCLI(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "kaggle", args...)
	cmd.Env = append(os.Environ(), "TQDM_DISABLE=1", "PYTHONUTF8=1")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("`kaggle %s %s` failed (%w):\n%s",
			args[0], args[1], err, lastLines(stdout.String()+stderr.String()))
	}
	return stdout.String(), nil
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}
