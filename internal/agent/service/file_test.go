package service

import "testing"

func TestAQuotedLineLosesItsCredentialsAndNothingElse(t *testing.T) {
	for line, want := range map[string]string{
		`url = "http://127.0.0.1:8080/chat"`:        `url = "http://127.0.0.1:8080/chat"`,
		`url = "http://ada:h/sh@host:8080/chat"`:    `url = "http://ada:****@host:8080/chat"`,
		`url = "http://host/chat?code=hush&a=${B}"`: `url = "http://host/chat?code=****&a=${B}"`,
		`Authorization = "Bearer hush"`:             `Authorization = "Bearer ****"`,
		`X-Api-Key = "hush"`:                        `X-Api-Key = "****"`,
	} {
		if got := hideCredentials(line); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
