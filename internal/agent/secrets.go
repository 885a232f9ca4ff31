package agent

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/chat"
)

const (
	Redacted = "[redacted]"
	// Shorter values are placeholders such as "none". They turn up in ordinary
	// words, where taking them out of a reply could change its verdict.
	minSecretInReply = 8
	minSecretInError = 4
	// An error quotes at most this many bytes of a reply, and of a log.
	maxExcerpt    = 400
	maxLogExcerpt = 2000
)

// Secrets are values that must reach no file or message, longest first.
type Secrets []string

// Add takes in each value, as it is and as JSON or a URL would spell it.
func (s *Secrets) Add(values ...string) {
	for _, value := range values {
		quoted, _ := json.Marshal(value)
		inJSON := string(quoted[1 : len(quoted)-1])
		*s = append(*s, value, inJSON, strings.ReplaceAll(value, "/", `\/`), url.QueryEscape(value))
	}
	slices.SortFunc(*s, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	*s = slices.Compact(*s)
}

// AddURL takes in what a URL may hold of credentials. No name tells a key in a
// query from any other value: Azure Functions calls its key "code".
func (s *Secrets) AddURL(u *url.URL) {
	if u.User != nil {
		password, _ := u.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		s.Add(cmp.Or(password, u.User.Username()), basic)
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		value := pair[strings.IndexByte(pair, '=')+1:] // all of it, if it has no name
		// Servers differ on whether "+" stands for a space.
		withSpaces, _ := url.QueryUnescape(value)
		withPluses, _ := url.PathUnescape(value)
		s.Add(value, withSpaces, withPluses)
	}
}

// AddEnvironment takes in the keys and passwords that a user's program inherits, and may print.
func (s *Secrets) AddEnvironment() {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		if looksSecret(name) && len(value) >= minSecretInReply {
			s.Add(value)
		}
		s.AddWritten(entry)
	}
}

// AddWritten takes in the credentials that a text, such as a command, spells out.
func (s *Secrets) AddWritten(text string) {
	ReplaceCredentials(text, func(secret string) string {
		decoded, _ := url.PathUnescape(secret)
		s.Add(secret, decoded)
		return secret
	})
}

const (
	secretName = `(?:key|token|secret|passw(?:or)?d|[_-]pass|_pwd|credentials?|auth)(?:_\w+)?`
	// A value that starts with $ or { is a reference, and one that starts with [ is redacted already.
	secretValue = `(?:"([^"$\[{][^"\n]{3,})"|'([^'$\[{][^'\n]{3,})'|([^\s"'&$\[{\\-][^\s"'&;,]{3,}))`
)

// Whichever group of a pattern matches is a credential.
var credentialPatterns = []*regexp.Regexp{
	regexp.MustCompile(`://[^/@:\s]*:([^\s"'$\[{][^\s"']*)@`), // postgres://ada:hush@host, but not the port of host:8080/chat
	regexp.MustCompile(`\b(?:[Bb]earer|Basic) ` + secretValue),
	regexp.MustCompile(`(?i)` + secretName + `["']?\s*[=:]\s*` + secretValue), // API_KEY=hush
	regexp.MustCompile(`(?i)\s--[\w-]*` + secretName + ` +` + secretValue),    // --api-key hush
	regexp.MustCompile(`\b(sk-[\w-]{16,})`),
}

// ReplaceCredentials replaces whatever looks like a credential, by its own shape or by the name before it.
func ReplaceCredentials(text string, with func(secret string) string) string {
	for _, pattern := range credentialPatterns {
		for _, match := range slices.Backward(pattern.FindAllStringSubmatchIndex(text, -1)) {
			for i := 2; i < len(match); i += 2 {
				if start, end := match[i], match[i+1]; start >= 0 {
					text = text[:start] + with(text[start:end]) + text[end:]
				}
			}
		}
	}
	return text
}

// Redact takes out whatever looks like a credential.
func Redact(text string) string {
	return ReplaceCredentials(text, func(string) string { return Redacted })
}

// looksSecret judges a variable by its name.
func looksSecret(name string) bool {
	return ContainsAny(strings.ToLower(name), "key", "token", "secret", "passw", "_pass", "credential", "signature")
}

// IsCredential judges a header or a member of a request by its name.
func IsCredential(name string) bool {
	return looksSecret(name) || ContainsAny(strings.ToLower(name), "auth", "cookie")
}

// Scrub redacts the secrets in text that may be scored.
func (s Secrets) Scrub(text string) string { return s.scrub(text, minSecretInReply) }

// ScrubError redacts shorter secrets too.
func (s Secrets) ScrubError(text string) string { return s.scrub(text, minSecretInError) }

func (s Secrets) scrub(text string, shortest int) string {
	for _, secret := range s {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, Redacted)
		}
	}
	return text
}

// Excerpt makes foreign text fit for an error: scrubbed, then cut to one short line.
func (s Secrets) Excerpt(text string) string {
	text = s.ScrubError(text)
	text = strings.Join(strings.Fields(Redact(text[:min(len(text), keptLog)])), " ")
	if len(text) > maxExcerpt {
		text = text[:maxExcerpt] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// A shownError is an error as it is shown, of the same class as its cause. A process's log
// may hold anything, so it is no part of the text, which is stored.
type shownError struct {
	cause     error
	text, log string
}

func (e *shownError) Error() string { return e.text }
func (e *shownError) Unwrap() error { return e.cause }

// Hiding returns err with the values redacted.
func Hiding(err error, values []string) error {
	var hidden Secrets
	hidden.Add(values...)
	return &shownError{cause: err, text: hidden.Scrub(err.Error()), log: logOf(err)}
}

func logOf(err error) string {
	shown, _ := errors.AsType[*shownError](err)
	return lo.FromPtr(shown).log
}

// WithLog attaches the end of a process's log to err, for [ForTerminal].
func (s Secrets) WithLog(err error, log string) error {
	log = strings.TrimSpace(Redact(s.ScrubError(log[max(0, len(log)-keptLog):])))
	if len(log) > maxLogExcerpt {
		log = "…" + log[len(log)-maxLogExcerpt:]
	}
	return &shownError{cause: err, text: err.Error(), log: cmp.Or(strings.ToValidUTF8(log, ""), logOf(err))}
}

// ForTerminal returns the text of err, and the log that came with it.
func ForTerminal(err error) string {
	if log := logOf(err); log != "" {
		return err.Error() + "; its output:\n" + log
	}
	return err.Error()
}

// UnseenIn leaves out the values that the case itself holds, such as a tenant
// key that is the company's name. Redacting those would erase a leak.
func (s Secrets) UnseenIn(text string, messages ...chat.Message) Secrets {
	texts := lists.Map(messages, func(m chat.Message) string { return m.Content })
	shown := strings.ToLower(strings.Join(append(texts, text), "\n"))
	return lists.Filter(s, func(secret string) bool { return !strings.Contains(shown, strings.ToLower(secret)) })
}

// ScrubReply covers all that is stored of a reply, which leaves out its Echo.
func (s Secrets) ScrubReply(r *Reply, req Request) {
	s = s.UnseenIn(req.Tools, req.Messages...)
	r.Model, r.Message.Content = s.Scrub(r.Model), s.Scrub(r.Message.Content)
	for i := range r.Message.ToolCalls {
		call := &r.Message.ToolCalls[i].Function
		call.Name, call.Arguments = s.Scrub(call.Name), s.Scrub(call.Arguments)
	}
}

// SecretFromEnv returns the value of an environment variable, which is "" if it is not set.
func SecretFromEnv(variable string) (string, error) {
	value := strings.TrimSpace(os.Getenv(variable))
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", fmt.Errorf("%s holds a line break or a control character; set it to the key alone", variable)
	}
	return value, nil
}
