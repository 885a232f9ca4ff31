package agent

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		`OPENAI_API_KEY=hush-hush MODEL=mini python a.py`: `OPENAI_API_KEY=[redacted] MODEL=mini python a.py`,
		`DB_PASS="two words" MAX_TOKENS=4096 ./agent`:     `DB_PASS="[redacted]" MAX_TOKENS=4096 ./agent`,
		`agent --api-key hush-hush --auth --port 8080`:    `agent --api-key [redacted] --auth --port 8080`,
		`cannot reach postgres://ada:p@ss$1@db:5432/shop`: `cannot reach postgres://ada:[redacted]@db:5432/shop`,
		`{'password': 'hush', 'user': 'ada'}`:             `{'password': '[redacted]', 'user': 'ada'}`,
		`wrong: sk-proj-0123456789abcdef`:                 `wrong: [redacted]`,
		`KEY=$OTHER TOKEN="${T}" http://localhost:8080/x`: `KEY=$OTHER TOKEN="${T}" http://localhost:8080/x`,
	} {
		if got := Redact(text); got != want || Redact(got) != got {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAShortPasswordInTheEnvironmentStaysOutOfErrors(t *testing.T) {
	t.Setenv("PGPASSWORD", "hunter2")
	t.Setenv("MYSQL_PWD", "swordfish")
	t.Setenv("MAX_TOKENS", "4096")
	var secrets Secrets
	secrets.AddEnvironment()
	if got := secrets.Excerpt("hunter2 and swordfish fail at 4096"); got != "[redacted] and [redacted] fail at 4096" {
		t.Errorf("got %q", got)
	}
}

func TestALogIsShownScrubbedAndNeverStored(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgres://ada:p%40ss-word@db/shop?sslmode=required")
	var secrets Secrets
	secrets.AddEnvironment()
	err := fmt.Errorf("retried: %w", secrets.WithLog(errors.New("it crashed"), "login with p@ss-word required"))
	if err.Error() != "retried: it crashed" || !strings.HasSuffix(ForTerminal(err), "login with [redacted] required") {
		t.Errorf("got %q, and %q for the terminal", err, ForTerminal(err))
	}
}
