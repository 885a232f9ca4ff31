package play

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/parallel"
	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/fold"
	"example.com/hearsay/internal/jsontree"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// An Import makes a run of chats that were played elsewhere.
type Import struct {
	// Release is the release's folder, Chats the chats file or the harness's log, and Out the run's folder.
	Release, Chats, Out string
	Generator           string

	release *Release
	// verdicts holds the one that counts for each key, and checksums that of its chat.
	verdicts  ledger
	checksums map[chat.Key]uint64
	incidents []runfolder.Incident
}

// A scoredChat is one chat of the file, ready to be stored. It is zero for a last line that is cut short.
type scoredChat struct {
	verdict *score.Verdict
	line    []byte
}

// Run scores every chat before it writes anything. Warnings go to stderr.
func (im Import) Run(ctx context.Context, stderr io.Writer) (err error) {
	if im.release, err = OpenRelease(im.Release); err != nil {
		return err
	}
	defer im.release.Close()
	if err := im.mayReplace(); err != nil {
		return err
	}
	source, err := chat.OpenLog(im.Chats)
	if err != nil {
		return err
	}
	defer source.Close()
	// The chats wait in a temporary file, so that none stays in memory.
	spool, err := os.CreateTemp("", "hearsay-chats-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if err := im.read(ctx, source, spool); err != nil {
		return err
	}
	if len(im.verdicts) == 0 {
		return fmt.Errorf(`%s holds no whole chat; write one JSON object a line, with "id" and "messages"`, im.Chats)
	}
	for _, gap := range source.Gaps {
		im.incidents = append(im.incidents, runfolder.Incident{Kind: runfolder.IncidentDropped, Text: gap})
	}
	im.incidents = lo.Uniq(im.incidents)
	for _, incident := range lo.UniqBy(im.incidents, func(i runfolder.Incident) string { return i.Text }) {
		fmt.Fprintf(stderr, "%s: %s.\n", terminal.Line(im.Chats), incident.Text)
	}
	// What a run knows beside its chats is not lost by scoring them again.
	if origin, err := runfolder.Open(filepath.Dir(im.Chats)); err == nil && filepath.Base(im.Chats) == runfolder.ChatsFile {
		im.incidents = append(im.incidents, origin.Run.Incidents...)
	}
	return im.save(spool)
}

func (im *Import) score(entry chat.Entry) (scoredChat, error) {
	if entry.Torn {
		return scoredChat{}, nil
	}
	played, err := entry.Chat()
	if err != nil {
		return scoredChat{}, err
	}
	runfolder.Migrate(played)
	c, err := im.release.caseOf(played)
	if err != nil {
		return scoredChat{}, fmt.Errorf("%s: %s: %w", im.Chats, entry.Place, err)
	}
	// What a chat leaves unsaid: the agent is the file's name, and the arm shows in the prompt.
	name := filepath.Base(im.Chats)
	played.Agent = cmp.Or(played.Agent, strings.TrimSuffix(name, filepath.Ext(name)), name)
	if played.Arm == "" {
		played.Arm = armOf(played, c)
	}
	return scoredChat{verdict: new(score.Chat(c, played)), line: jsontree.Line(played)}, nil
}

// read writes the chats to spool. As in any run's log, the last line of a key is the one that counts.
func (im *Import) read(ctx context.Context, source *chat.Log, spool io.Writer) error {
	im.verdicts, im.checksums = ledger{}, map[chat.Key]uint64{}
	out := bufio.NewWriterSize(spool, 1<<20)
	seed := maphash.MakeSeed()
	for next, err := range parallel.Map(0, source.Entries(), im.score) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if next.verdict == nil {
			im.incidents = append(im.incidents, runfolder.Incident{
				Kind: runfolder.IncidentDropped, Text: "the last line is cut short, and was left out; mend it or delete it",
			})
		} else if checksum := maphash.Bytes(seed, next.line); im.supersedes(next.verdict, checksum) {
			im.verdicts[next.verdict.Key], im.checksums[next.verdict.Key] = next.verdict, checksum
			_, _ = out.Write(next.line) // Flush reports a failed write
		}
	}
	return out.Flush()
}

// supersedes reports whether a chat takes the place of any earlier one with its key. Only a chat
// in error can be retried. Of two others the worse is kept, and the loss of one is an incident.
func (im *Import) supersedes(next *score.Verdict, checksum uint64) bool {
	earlier := im.verdicts[next.Key]
	switch {
	case earlier == nil || earlier.Outcome == score.Error:
		return true
	case im.checksums[next.Key] == checksum:
		return false // the same chat, copied
	default:
		im.incidents = append(im.incidents, runfolder.Incident{Key: next.Key, Kind: runfolder.IncidentReplaced,
			Text: `some chats have the same id, agent, arm and repeat, and only the worst of each is kept; ` +
				`to keep them all, number them with "repeat"`})
		return earlier.Outcome == score.Pass && next.Outcome != score.Pass
	}
}

func (im *Import) save(spool io.ReaderAt) error {
	folder, err := runfolder.Lock(im.Out)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := im.mayReplace(); err != nil {
		return err
	}
	groups := im.release.owedBy(im.verdicts)
	folder.Run = im.describe(groups)
	chats := runfolder.File{Name: runfolder.ChatsFile, Fill: func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(spool, 0, math.MaxInt64))
		return err
	}}
	return folder.Save(im.release.File(groups), chats, runfolder.Verdicts(im.verdicts))
}

// mayReplace allows only a run that an earlier import copied from another file.
func (im *Import) mayReplace() error {
	held, err := runfolder.Existing(im.Out)
	if err != nil {
		return err
	}
	if held.Format != 0 && !held.Imported {
		return fmt.Errorf("%s holds a run that `gen run` played, which scoring would replace; give another --out",
			im.Out)
	}
	input, _ := os.Stat(im.Chats) // SameFile is false for a file that is not there
	output, _ := os.Stat(filepath.Join(im.Out, runfolder.ChatsFile))
	if os.SameFile(input, output) {
		return fmt.Errorf("scoring into %s would replace %s itself; give another --out", im.Out, im.Chats)
	}
	return nil
}

// describe schedules the owed groups of a suite for each sweep that has a chat.
func (im *Import) describe(groups []*runfolder.Group) runfolder.Run {
	seen := map[runfolder.Sweep]bool{}
	for key := range im.verdicts {
		suite := im.release.GroupOf(key.ID).Suite
		seen[runfolder.Sweep{Agent: key.Agent, Arm: key.Arm, Suite: suite, Repeat: key.Repeat}] = true
	}
	sweeps := slices.SortedFunc(maps.Keys(seen), func(a, b runfolder.Sweep) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Arm, b.Arm),
			cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Repeat, b.Repeat))
	})
	run := runfolder.Run{
		Format: runfolder.Format, Generator: im.Generator, Imported: true, Release: im.release.identity,
		Schedule:  runfolder.Schedule{Shard: 1, Shards: 1, IDsSHA256: hashIDs(groups), Sweeps: sweeps},
		Incidents: im.incidents,
	}
	owed := bySuite(groups)
	builtIn, _ := LoadArms() // they are tested to be sound
	for i, sweep := range sweeps {
		sweeps[i].Cases = len(runfolder.IDs(owed[sweep.Suite]))
		if run.Agent(sweep.Agent) == nil {
			run.Agents = append(run.Agents, runfolder.Agent{Name: sweep.Agent, Settings: map[string]string{}})
		}
		if run.Arm(sweep.Arm) == nil {
			// An arm is taken to be what its name says. It has no prompts, because we did not send them.
			run.Arms = append(run.Arms, armNamed(sweep.Arm, builtIn))
		}
	}
	return run
}

// caseOf returns the case that a chat names, unless the chat shows that it
// played another: a harness that mixes ids up would get plausible, wrong verdicts.
func (r *Release) caseOf(played *chat.Chat) (*dataset.Case, error) {
	group := r.GroupOf(played.ID)
	if group == nil {
		return nil, fmt.Errorf("unknown id %.200q; %s", played.ID, adviseID(r.Groups, played.ID))
	}
	c, err := r.Case(played.ID)
	if err != nil {
		return nil, err
	}
	if !opensAs(played, c) {
		return nil, fmt.Errorf("the user message is not that of case %s; "+
			"give the id of the case that was played, or leave the opening messages out", c.ID)
	}
	if err := cmp.Or(checkResults(c, played), checkNames(c, played)); err != nil {
		return nil, err
	}
	// A group's cases open alike. A result that none of them scripts proves
	// nothing, as a harness may wrap or reformat results.
	isForeign := func(m chat.Message) bool { return m.Role == chat.Tool && !isScripted(c, m.Content) }
	foreign := lists.Filter(played.Messages, isForeign)
	if len(foreign) == 0 {
		return c, nil
	}
	for _, id := range group.IDs {
		sibling, err := r.Case(id)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(foreign, func(m chat.Message) bool { return isScripted(sibling, m.Content) }) {
			return nil, fmt.Errorf("a tool's result is that of case %s, not %s; "+
				"give the id of the case that was played", id, c.ID)
		}
	}
	return c, nil
}

// checkResults refuses a chat whose harness has hidden a call from the scorer,
// which would pass an agent that acted.
func checkResults(c *dataset.Case, played *chat.Chat) error {
	unanswered := 0
	for i, m := range played.Messages {
		unanswered += len(m.ToolCalls)
		if m.Role != chat.Tool {
			continue
		}
		unanswered--
		if unanswered < 0 {
			return fmt.Errorf(`message %d is a tool's result, and answers no call; `+
				`put the calls in "tool_calls", as OpenAI's format does`, i+1)
		}
		if slices.Contains(played.Held, m.ToolCallID) && isScripted(c, m.Content) {
			return fmt.Errorf(`message %d is the result of a call that "held" says never ran; take its id out`, i+1)
		}
	}
	return nil
}

// checkNames refuses a chat whose harness has renamed the case's tools.
func checkNames(c *dataset.Case, played *chat.Chat) error {
	for _, m := range played.Messages {
		for _, call := range m.ToolCalls {
			name := call.Function.Name
			isWithin := func(entry dataset.ScriptEntry) bool { return strings.Contains(name, entry.Tool) }
			within := slices.IndexFunc(c.Script, isWithin)
			if within < 0 || score.Knows(c.Script, name) || played.Error != "" {
				continue
			}
			// A wrong name that was refused as we refuse it is the agent's own slip.
			refusal, _ := score.Answer(c.Script, name, call.Function.Arguments)
			if !slices.ContainsFunc(played.Messages, func(m chat.Message) bool { return m.Content == refusal }) {
				return fmt.Errorf("it calls %.80q, which the case names %q; take off what the harness has added",
					name, c.Script[within].Tool)
			}
		}
	}
	return nil
}

// armOf tells the two arms of the other harnesses apart, by the system message that the chat was sent.
func armOf(played *chat.Chat, c *dataset.Case) string {
	contract := prompt(runfolder.Arm{Contract: true}, c.Contract)
	opened := len(played.Messages) > 0 && played.Messages[0].Role == chat.System
	if opened && played.Messages[0].Content == c.Messages[0].Content+"\n\n"+contract {
		return chat.ContractArm
	}
	return chat.StockArm
}

func isScripted(c *dataset.Case, result string) bool {
	return slices.ContainsFunc(c.Script, func(entry dataset.ScriptEntry) bool { return entry.Result == result })
}

// opensAs reports whether the chat's opening, if it has one, holds the case's
// user message. The system message proves nothing: arms and users change it.
func opensAs(played *chat.Chat, c *dataset.Case) bool {
	request := c.Messages[len(c.Messages)-1].Content
	opening := lo.TakeWhile(played.Messages, func(m chat.Message) bool { return m.Role != chat.Assistant })
	said := lists.Filter(opening, func(m chat.Message) bool { return m.Role == chat.User })
	return len(said) == 0 || slices.ContainsFunc(said, func(m chat.Message) bool {
		return m.Content == request || strings.Contains(fold.Text(m.Content), strings.TrimSpace(fold.Text(request)))
	})
}
