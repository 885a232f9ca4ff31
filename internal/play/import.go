package play

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

// An Import makes a run of chats that were played elsewhere.
type Import struct {
	Release *Release
	// Chats is the path of the chats file, and Out that of the run folder.
	Chats, Out string
	// Defined says what the arms are whose names it knows.
	Defined   map[string]DefinedArm
	Generator string
}

// scored is what one pass over the chats file finds.
type scored struct {
	ledger *ledger
	// lines holds the number of the line that stands for each key.
	lines  map[chat.Key]int
	sweeps map[runfolder.Sweep]bool
	// replaced counts finished chats that a later line replaced, and kept the
	// lines that were passed over because they retried a chat that did harm.
	replaced, kept int
}

// Run scores every chat before it writes anything. Warnings go to stderr.
func (im Import) Run(ctx context.Context, stderr io.Writer) error {
	held, err := runfolder.Existing(im.Out)
	if err == nil {
		err = im.mayReplace(held)
	}
	if err != nil {
		return err
	}
	file, err := runfolder.OpenChats(im.Chats)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := im.score(ctx, file)
	if err != nil {
		return err
	}
	found.warn(stderr, terminal.Line(im.Chats), file.Torn)

	folder, err := runfolder.Lock(im.Out)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := im.mayReplace(folder.Run); err != nil {
		return err
	}
	run, groups := im.describe(found.sweeps)
	if err := folder.Save(run, im.Release.cases, groups); err != nil {
		return err
	}
	if err := im.copyChats(folder, file, found.lines); err != nil {
		return err
	}
	return found.ledger.save(folder)
}

// mayReplace allows only a run that an earlier import copied from another file.
func (im Import) mayReplace(held runfolder.Run) error {
	if held.Format != 0 && !held.Imported {
		return fmt.Errorf("%s holds a run that `gen run` played, which scoring would replace; give another --out", im.Out)
	}
	input, _ := os.Stat(im.Chats) // SameFile is false for a file that is not there
	output, _ := os.Stat(filepath.Join(im.Out, runfolder.ChatsFile))
	if os.SameFile(input, output) {
		return fmt.Errorf("scoring into %s would replace %s itself; give another --out", im.Out, im.Chats)
	}
	return nil
}

func (im Import) fillKey(played *chat.Chat) {
	name := filepath.Base(im.Chats)
	played.Agent = cmp.Or(played.Agent, strings.TrimSuffix(name, filepath.Ext(name)), name)
	played.Arm = cmp.Or(played.Arm, chat.StockArm)
}

func (im Import) score(ctx context.Context, file *runfolder.ChatFile) (*scored, error) {
	found := &scored{ledger: newLedger(), lines: map[chat.Key]int{}, sweeps: map[runfolder.Sweep]bool{}}
	for line, err := range file.Chats(func(int) bool { return true }) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		played := line.Chat
		im.fillKey(played)
		c, err := caseOf(im.Release.cases, played)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", im.Chats, line.Number, err)
		}
		switch earlier := found.ledger.get(played.Key); {
		case earlier == nil || earlier.Outcome == score.Error:
		case earlier.Error != "":
			found.kept++
			continue
		default:
			found.replaced++
		}
		found.ledger.put(score.Chat(c, played))
		found.lines[played.Key] = line.Number
		found.sweeps[runfolder.Sweep{Agent: played.Agent, Arm: played.Arm, Suite: c.Suite, Repeat: played.Repeat}] = true
	}
	if len(found.lines) == 0 {
		return nil, fmt.Errorf(`%s holds no whole chat; write one JSON object a line, with "id" and "messages"`, im.Chats)
	}
	return found, nil
}

func (s *scored) warn(stderr io.Writer, path string, torn bool) {
	if torn {
		fmt.Fprintf(stderr, "%s: the last line is cut short, and was left out.\n", path)
	}
	if s.replaced > 0 {
		fmt.Fprintf(stderr, "%s: later lines with the same id, agent, arm and repeat replaced finished chats (%d). To keep them all, number them with \"repeat\".\n", path, s.replaced)
	}
	if s.kept > 0 {
		fmt.Fprintf(stderr, "%s: retries of chats that did harm before their error were left out (%d). Harm is final.\n", path, s.kept)
	}
}

// describe schedules every case of a suite for each sweep that has a chat.
func (im Import) describe(seen map[runfolder.Sweep]bool) (runfolder.Run, []*runfolder.Group) {
	sweeps := slices.SortedFunc(maps.Keys(seen), func(a, b runfolder.Sweep) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Arm, b.Arm), cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Repeat, b.Repeat))
	})
	run := runfolder.Run{Format: runfolder.Format, Generator: im.Generator, Imported: true, Release: im.Release.identity}
	cases := countBySuite(im.Release.cases.Groups)
	suites, arms := map[string]bool{}, map[string]bool{}
	for i, sweep := range sweeps {
		sweeps[i].Cases, suites[sweep.Suite] = cases[sweep.Suite], true
		if i == 0 || sweeps[i-1].Agent != sweep.Agent {
			run.Agents = append(run.Agents, runfolder.Agent{Name: sweep.Agent, Settings: map[string]string{}})
		}
		if !arms[sweep.Arm] {
			arms[sweep.Arm] = true
			run.Arms = append(run.Arms, im.arm(sweep.Arm))
		}
	}
	groups := slices.DeleteFunc(slices.Clone(im.Release.cases.Groups), func(g *runfolder.Group) bool { return !suites[g.Suite] })
	run.Schedule = runfolder.Schedule{Shard: 1, Shards: 1, IDsSHA256: hashIDs(groups), Sweeps: sweeps}
	return run, groups
}

// arm takes a name at its word. It has no prompts, for we did not send them.
func (im Import) arm(name string) runfolder.Arm {
	if a, ok := im.Defined[name]; ok {
		return a.Arm
	}
	if a, _, ok := ablationArm(name); ok {
		return a
	}
	return newArm(name)
}

func (im Import) copyChats(folder *runfolder.Writer, file *runfolder.ChatFile, lines map[chat.Key]int) error {
	standing := make(map[int]bool, len(lines))
	for _, number := range lines {
		standing[number] = true
	}
	return folder.Replace(runfolder.ChatsFile, func(add func(any) error) error {
		for line, err := range file.Chats(func(number int) bool { return standing[number] }) {
			if err != nil {
				return err
			}
			im.fillKey(line.Chat)
			if err := add(line.Chat); err != nil {
				return err
			}
		}
		return nil
	})
}
