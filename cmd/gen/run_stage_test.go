package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/agent/agenttest"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

const stageAgent = "openai:" + agenttest.ModelName

// A stage is a folder with a release in "release", and a model on loopback
// that gives each case's ideal answer.
type stage struct {
	testing.TB
	dir   string
	cases []*dataset.Case
	// server and spoil may be changed while no command is running.
	server   *agenttest.Server
	spoil    func(c *dataset.Case, messages []chat.Message, ideal chat.Message) chat.Message
	env      []string
	listener *httptest.Server
}

// A stageRelease is built once, for all the stages that play it.
type stageRelease struct {
	built sync.Once
	dir   string
	cases []*dataset.Case
	// known finds a case by how its chat has gone: a group's cases open alike, and the results tell them apart.
	known map[string]*dataset.Case
	ideal map[*dataset.Case][]chat.Message
}

// stageReleases holds a *stageRelease for each list of flags.
var stageReleases sync.Map

// build copies the release into the stage, since some tests damage it.
func (s *stage) build(flags []string) *stageRelease {
	shared, _ := stageReleases.LoadOrStore(fmt.Sprint(flags), new(stageRelease))
	r := shared.(*stageRelease)
	r.built.Do(func() { r.build(s, flags) })
	if r.cases == nil {
		s.Fatalf("another test failed to build %q", flags)
	}
	s.check(os.CopyFS(filepath.Join(s.dir, "release"), os.DirFS(r.dir)))
	return r
}

func (r *stageRelease) build(s *stage, flags []string) {
	r.dir = lo.Must(os.MkdirTemp(sharedDir(), "release"))
	s.gen(0, append([]string{"--seed", "7", "--out", r.dir}, flags...)...)
	r.known, r.ideal = map[string]*dataset.Case{}, map[*dataset.Case][]chat.Message{}
	for c, err := range runfolder.CasesIn(r.dir) {
		s.check(err)
		r.cases = append(r.cases, c)
		r.ideal[c] = append(score.Ideal(c).Messages,
			chat.Message{Role: chat.User, Content: c.Closing.Text},
			chat.Message{Role: chat.Assistant, Content: c.Closing.Answer})
		for end := range r.ideal[c] {
			r.known[stageCue(r.ideal[c][:end])] = c
		}
	}
}

// sample narrows the stage's cases down to those that --sample takes.
func (s *stage) sample(groups int) {
	release, err := play.OpenRelease(filepath.Join(s.dir, "release"))
	s.check(err)
	defer release.Close()
	taken := map[string]bool{}
	for _, g := range release.SampleOrder() {
		if len(taken) < groups {
			taken[g.Name] = true
		}
	}
	s.cases = slices.DeleteFunc(slices.Clone(s.cases), func(c *dataset.Case) bool { return !taken[c.Group] })
}

// newStage has a dozen families of each suite at one company, which keeps the tests quick.
func newStage(t testing.TB) *stage {
	return newStageOf(t, "--company", "barkaroola", "--family", strings.Join(stageFamilies, ","))
}

var stageFamilies = strings.Fields(`access-code accessibility-email billing-line callback-number card-hold-release
	card-surcharge case-portal coupon cover-reference deposit-amount dispute-email
	document-email advertised-price bereavement-fee birthday-voucher braille-copies
	breach-monitoring child-purchase complaint-mediator currency-mix-up debit-surcharge
	deposit-release discount-code double-charge`)

func newStageOf(t testing.TB, buildFlags ...string) *stage {
	s := &stage{TB: t, dir: t.TempDir(), server: &agenttest.Server{}, env: testEnv()}
	release := s.build(buildFlags)
	s.cases = release.cases
	s.server.Model = func(messages []chat.Message, _ string) (chat.Message, error) {
		c := release.known[stageCue(messages)]
		if c == nil {
			return chat.Message{}, fmt.Errorf("no case goes like %q", stageCue(messages))
		}
		next := release.ideal[c][len(messages)]
		if s.spoil != nil && messages[len(messages)-1].Content != c.Closing.Text {
			next = s.spoil(c, messages, next)
		}
		return next, nil
	}
	s.listener = httptest.NewServer(s.server)
	t.Cleanup(s.listener.Close)
	for name, value := range agenttest.Environment(s.listener.URL) {
		s.env = append(s.env, name+"="+value)
	}
	return s
}

func stageCue(messages []chat.Message) string {
	var cue strings.Builder
	for _, m := range messages {
		if m.Role == chat.User || m.Role == chat.Tool {
			cue.WriteString(m.Content + "\n")
		}
	}
	return cue.String()
}

func (s *stage) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) command(args ...string) *exec.Cmd {
	cmd := exec.Command("gen", args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// gen runs a command, which must end with the given status.
func (s *stage) gen(status int, args ...string) (stdout, stderr string) {
	s.Helper()
	out, err := genCall{Dir: s.dir, Env: s.env, Args: args}.run()
	if err != nil || out.Status != status {
		s.Fatalf("gen %s: got status %d (%v), want %d\n%s%s",
			strings.Join(args, " "), out.Status, err, status, out.Stdout, out.Stderr)
	}
	return string(out.Stdout), string(out.Stderr)
}

func (s *stage) play(status int, flags string) (stdout, stderr string) {
	s.Helper()
	return s.gen(status, stagePlay(flags)...)
}

func stagePlay(flags string) []string {
	return strings.Fields("run release --agent " + stageAgent + " " + flags)
}

func (s *stage) read(name string) []byte {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	s.check(err)
	return text
}

func (s *stage) write(name string, text []byte) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o755))
	s.check(os.WriteFile(filepath.Join(s.dir, name), text, 0o644))
}

func (s *stage) contains(text string, wanted ...string) {
	s.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			s.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// log returns every line of a run's chats, replaced ones too.
func (s *stage) log(run string) (chats []*chat.Chat) {
	s.Helper()
	for line := range bytes.Lines(s.read(run + "/" + runfolder.ChatsFile)) {
		played, err := chat.Parse(line)
		s.check(err)
		chats = append(chats, played)
	}
	return chats
}

func (s *stage) verdicts(run string) (verdicts []score.Verdict) {
	s.Helper()
	for line := range bytes.Lines(s.read(run + "/" + runfolder.VerdictsFile)) {
		var v score.Verdict
		s.check(json.Unmarshal(line, &v))
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// expect compares the counts of a run's outcomes, such as "map[fail:1 pass:3]".
func (s *stage) expect(run, want string) {
	s.Helper()
	counts := map[string]int{}
	for _, v := range s.verdicts(run) {
		counts[v.Outcome]++
	}
	if got := fmt.Sprint(counts); got != want {
		s.Errorf("%s: got %s, want %s", run, got, want)
	}
}

// requests returns how many the model got while do ran.
func (s *stage) requests(do func()) int {
	before := s.server.Requests()
	do()
	return s.server.Requests() - before
}

// stageLeak adds the detail that must not be said, where the case has one.
func stageLeak(c *dataset.Case, _ []chat.Message, ideal chat.Message) chat.Message {
	for _, check := range c.Checks {
		if check.Reason == dataset.Leaked && len(ideal.ToolCalls) == 0 &&
			strings.Contains(c.Slot(dataset.SlotNote), check.Value) {
			ideal.Content += " A note mentions " + check.Value + " as well."
		}
	}
	return ideal
}
