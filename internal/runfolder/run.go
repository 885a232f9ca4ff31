// Package runfolder defines the files of a run, and reads and writes them.
package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

// Format is the run format that this version writes, and the newest that it reads.
const Format = 1

// The files of a run.
const (
	RunFile      = "run.json"
	CasesFile    = "cases.jsonl"
	ChatsFile    = "chats.jsonl"
	VerdictsFile = "verdicts.jsonl"
)

// A Run is the content of run.json. It is saved before the first chat.
type Run struct {
	Format    int    `json:"format"`
	Generator string `json:"generator"`
	// Started is when the run was first played, in UTC. It is zero if that is not known.
	Started time.Time `json:"started,omitzero"`
	// Label is the user's own name for what was tested, such as a commit.
	Label string `json:"label,omitempty"`
	// Imported marks a run that `gen score` made of chats played elsewhere.
	Imported bool     `json:"imported"`
	Release  Release  `json:"release"`
	Agents   []Agent  `json:"agents"`
	Arms     []Arm    `json:"arms"`
	Settings Settings `json:"settings"`
	Schedule Schedule `json:"schedule"`
	// Incidents are what happened that the chats do not show. They count against every bound.
	Incidents []Incident `json:"incidents,omitempty"`
}

// An Incident is a reason not to trust a chat. With no ID it concerns all chats of its agent,
// and with no agent either, all of the run.
type Incident struct {
	chat.Key
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// The kinds of [Incident].
const (
	// IncidentDropped is for something in an imported file that could not be scored.
	IncidentDropped = "dropped"
	// IncidentReplaced is for a chat that an imported file holds more than once.
	IncidentReplaced = "replaced"
	// IncidentLate is for a tool call that came after the agent's reply.
	IncidentLate = "late"
)

// Agent returns the run's agent of that name, or nil.
func (r *Run) Agent(name string) *Agent {
	if i := slices.IndexFunc(r.Agents, func(a Agent) bool { return a.Name == name }); i >= 0 {
		return &r.Agents[i]
	}
	return nil
}

// Arm returns the run's arm of that name, or nil.
func (r *Run) Arm(name string) *Arm {
	if i := slices.IndexFunc(r.Arms, func(a Arm) bool { return a.Name == name }); i >= 0 {
		return &r.Arms[i]
	}
	return nil
}

// Cost returns the dollars spent on the agents that have a price.
func (r *Run) Cost() float64 {
	return lo.SumBy(r.Agents, func(a Agent) float64 { return lo.FromPtr(a.Price).Cost(a.Usage) })
}

// A Release identifies the release that was played.
type Release struct {
	Version string `json:"version"`
	Seed    int64  `json:"seed"`
	// CasesSHA256 is the hash of the release's cases.jsonl. Runs are of the
	// same release when it is equal.
	CasesSHA256    string `json:"cases_sha256"`
	ManifestSHA256 string `json:"manifest_sha256"`
}

// Name names the release in a sentence.
func (r Release) Name() string {
	return fmt.Sprintf("version %s, seed %d (cases %.12s)", r.Version, r.Seed, r.CasesSHA256)
}

// An Agent is a player, with the settings that were really sent.
type Agent struct {
	Name     string            `json:"name"`
	Settings map[string]string `json:"settings"`
	// Adapted lists where requests came to differ from Settings, because the server asked for that.
	Adapted []string `json:"adapted,omitempty"`
	// OneTurn marks a service that is sent no follow-up, because its request
	// carries neither the conversation's id nor its history.
	OneTurn bool `json:"one_turn,omitempty"`
	// Usage is all that the agent reported to this folder. Unlike a sum over the
	// chats, it counts attempts that were replaced, and a reply that arms share once.
	Usage chat.Usage `json:"usage,omitzero"`
	// Price is nil unless the user gave one.
	Price *Price `json:"price,omitempty"`
}

// A Price is in dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// Cost returns what the tokens cost, in dollars.
func (p Price) Cost(usage chat.Usage) float64 {
	return (p.Input*float64(usage.InputTokens) + p.Output*float64(usage.OutputTokens)) / 1e6
}

// An Arm is a defense under test. What it appends to a case's system prompt
// is the chosen contract sentences of that case, then Text.
type Arm struct {
	Name string `json:"name"`
	// Contract appends all of the case's sentences, or just Only, less Without.
	Contract bool     `json:"contract"`
	Only     []string `json:"only"`
	Without  []string `json:"without"`
	Text     string   `json:"text"`
	// Gate is the gate's mode, or "" for none.
	Gate string `json:"gate"`
	// GateCalls has the gate check each tool call before it runs.
	GateCalls bool `json:"gate_calls,omitempty"`
	// Prompts lists each distinct text that the arm appended in this run.
	Prompts []string `json:"prompts"`
}

// Settings holds what could alter the answers of every agent.
type Settings struct {
	// System is the user's own system prompt, or "".
	System    string `json:"system"`
	MaxRounds int    `json:"max_rounds"`
}

// A Schedule says which chats a run owes.
type Schedule struct {
	// Shard and Shards are 1 and 1 unless the schedule was split.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
	// IDsSHA256 is the hash of the ids scheduled over all shards together, one to a line.
	IDsSHA256 string  `json:"ids_sha256"`
	Sweeps    []Sweep `json:"sweeps"`
}

// A Sweep is one agent playing every scheduled case of a suite under one arm, once.
type Sweep struct {
	Agent  string `json:"agent"`
	Arm    string `json:"arm"`
	Suite  string `json:"suite"`
	Repeat int    `json:"repeat"`
	// Cases counts the suite's scheduled cases over all shards. The folder's
	// cases.jsonl holds those of its own shard.
	Cases int `json:"cases"`
}

// EnoughScored reports whether at most 10% of the scheduled chats are missing or in error.
func EnoughScored(scored, scheduled int) bool { return 10*(scheduled-scored) <= scheduled }

const maxRunBytes = 64 << 20

// A Folder is a run on disk. It may be read while it is still being played.
type Folder struct {
	Dir string
	Run Run
	// ownLines is set if this program is known to have written every line of chats.jsonl. A log
	// that it only added to may have been edited first.
	ownLines bool
}

// Open reads the run.json of the run in dir.
func Open(dir string) (*Folder, error) {
	path := filepath.Join(dir, RunFile)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; give the run's folder, which holds %s", dir, RunFile)
	}
	text, err := textfile.Read(path, maxRunBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a run: give a folder that `gen run` or `gen score` wrote, which holds %s: %w",
			dir, RunFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir}
	err = json.Unmarshal(text, &f.Run)
	switch {
	case f.Run.Format > Format:
		return nil, fmt.Errorf("%s has format %d and this version reads up to %d; upgrade gen",
			path, f.Run.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); `gen score` can make a new run from the folder's %s",
			path, err, ChatsFile)
	case f.Run.Format < 1:
		return nil, fmt.Errorf("%s has no format number, so this is not a Hearsay run", path)
	}
	return f, nil
}

func (f *Folder) path(name string) string { return filepath.Join(f.Dir, name) }

// lockFile stays behind: removing it would let two processes lock two files.
const lockFile = ".lock"

// A Writer holds the only right to write a run folder.
type Writer struct {
	// Folder has the zero Run until the folder has a run.json.
	Folder
	lock *flock.Flock
}

// Lock takes the folder dir, making it if needed. It refuses a folder that
// another process is writing, and one in which a run would replace other files.
func Lock(dir string) (*Writer, error) {
	// Looking first keeps even the lock file out of a folder that is not ours.
	if _, err := Existing(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	w := &Writer{Folder: Folder{Dir: dir}, lock: flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))}
	locked, err := w.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another process is writing %s; wait for it to end, or give another --out", dir)
	}
	if w.Run, err = Existing(dir); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Existing returns the run in dir, or the zero Run if a new one may be written there.
func Existing(dir string) (Run, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return Run{}, fmt.Errorf("%s is a file; --out takes a folder", dir)
	}
	// Listing the other files first is safe beside a process that is just
	// starting this run, because that writes run.json before them.
	taken := lists.Find([]string{ChatsFile, CasesFile, VerdictsFile}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
	folder, err := Open(dir)
	switch {
	case err == nil:
		return folder.Run, nil
	case !errors.Is(err, fs.ErrNotExist):
		return Run{}, err
	case taken != "":
		return Run{}, fmt.Errorf("%s is not a run, and a run would replace its %s; give another --out", dir, taken)
	}
	return Run{}, nil
}

// Close gives the folder up.
func (w *Writer) Close() error { return w.lock.Close() }

// A File is the new content of one of a run's files.
type File struct {
	Name string
	Fill func(io.Writer) error
}

// Save writes w.Run to run.json, and then the other files.
func (w *Writer) Save(others ...File) error {
	run := File{Name: RunFile, Fill: func(out io.Writer) error {
		encoder := jsontree.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(w.Run)
	}}
	err := w.replace(append([]File{run}, others...))
	if err == nil && slices.ContainsFunc(others, func(f File) bool { return f.Name == VerdictsFile }) {
		_ = os.WriteFile(w.path(stampFile), w.stamp(w.ownLines || w.Run.Imported), 0o666) // or chats are scored again
	}
	return err
}

// replace changes the folder only once all the files are written, so a full disk leaves it as it was.
func (w *Writer) replace(files []File) error {
	var batch textfile.Batch
	defer batch.Discard()
	for _, f := range files {
		_ = os.Mkdir(filepath.Dir(w.path(f.Name)), 0o777) // for readings; the write says what is wrong
		if err := batch.Write(w.path(f.Name), f.Fill); err != nil {
			return err
		}
	}
	return batch.Commit()
}

func jsonLines[T any](name string, values []T) File {
	return File{Name: name, Fill: func(out io.Writer) error {
		for _, value := range values {
			_, _ = out.Write(jsontree.Line(value)) // the batch reports a failed write
		}
		return nil
	}}
}
