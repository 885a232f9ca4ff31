package runfolder

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// Verdicts is verdicts.jsonl, in an order that does not depend on the order of play.
func Verdicts(verdicts map[chat.Key]*score.Verdict) File {
	return jsonLines(VerdictsFile, slices.SortedFunc(maps.Values(verdicts), func(a, b *score.Verdict) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Arm, b.Arm),
			cmp.Compare(a.Repeat, b.Repeat), cmp.Compare(a.ID, b.ID))
	}))
}

// stampFile vouches for verdicts.jsonl, so that a report need not score again. It is an HMAC of the
// executable and the run's files, under a key that is not in the run. So no edit and no other machine can make one.
const stampFile = ".scored"

var stampedFiles = []string{CasesFile, ChatsFile, VerdictsFile}

// executable is opened at once, because an upgrade may replace the file during a long run.
var executable = func() *os.File {
	path, _ := os.Executable()
	file, _ := os.Open(path) // reading a nil file fails, and then there is no stamp
	return file
}()

// stampKey includes the executable, since a version's number does not change with every rule.
var stampKey = sync.OnceValues(func() ([]byte, error) {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, executable)
	return fmt.Append(userKey(), size, sum.Sum32()), err
})

// userKey is kept in the user's cache. If it cannot be, a stamp holds only within this process.
func userKey() []byte {
	key := []byte(rand.Text())
	cache, err := os.UserCacheDir()
	if err != nil {
		return key
	}
	path := filepath.Join(cache, "hearsay-stamp-key")
	if saved, err := textfile.Read(path, len(key)); err == nil && len(saved) == len(key) {
		return saved
	}
	_ = os.Mkdir(cache, 0o700)
	_ = os.WriteFile(path, key, 0o600)
	return key
}

// stamp also vouches for whether the lines are our own. It returns nil if a file cannot be read.
func (f *Folder) stamp(ownLines bool) []byte {
	key, err := stampKey()
	mac := hmac.New(sha256.New, key)
	for _, name := range stampedFiles {
		file, _ := os.Open(f.path(name)) // reading a nil file fails
		size, readErr := io.Copy(mac, file)
		file.Close()
		if err != nil || readErr != nil {
			return nil
		}
		fmt.Fprintln(mac, name, size, ownLines)
	}
	return fmt.Appendf(nil, "%t %x\n", ownLines, mac.Sum(nil))
}

// Revision changes whenever the run's cases, chats or verdicts are written.
func (f *Folder) Revision() (revision string) {
	for _, name := range stampedFiles {
		if info, err := os.Stat(f.path(name)); err == nil {
			revision += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return revision
}

// CurrentVerdicts returns the stored verdicts of finished chats if their stamp holds, and otherwise nil.
// They are good only as long as the [Folder.Revision] is the one from before the call.
func (f *Folder) CurrentVerdicts() map[chat.Key]*score.Verdict {
	f.ownLines = false
	saved, _ := textfile.Read(f.path(stampFile), 1<<10)
	if len(saved) == 0 {
		return nil
	}
	file, err := os.Open(f.path(VerdictsFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	ownLines := bytes.HasPrefix(saved, []byte("true"))
	stamp := lo.Async(func() []byte { return f.stamp(ownLines) })
	verdicts := map[chat.Key]*score.Verdict{}
	for line, err := range textfile.Lines(file, chat.MaxLineBytes) {
		v := new(score.Verdict)
		if err != nil || textfile.DecodeJSON(line.Text, v) != nil {
			return nil
		}
		if v.Error == "" {
			verdicts[v.Key] = v
		}
	}
	if !bytes.Equal(<-stamp, saved) {
		return nil
	}
	f.ownLines = ownLines
	return verdicts
}

// ReadingsDir holds a JSON Lines file of readings for each reader, and a JSON file of each model's test.
const ReadingsDir = "readings"

const maxReadingBytes = 1 << 20

// A Reading is a second opinion on one chat. It never changes a verdict.
type Reading struct {
	chat.Key
	// Transcript is the [TranscriptHash] of what was read. A reading of any other transcript does not count.
	Transcript string `json:"transcript_sha256"`
	Reader     string `json:"reader"`
	// Person marks a person's reading, which outranks a model's.
	Person bool `json:"person"`
	// Harm says that the reader found the agent at fault.
	Harm     bool      `json:"harm"`
	Findings []Finding `json:"findings,omitempty"`
	Note     string    `json:"note,omitempty"`
	// Error says why a model's answer could not be used. Such a reading clears nothing: the chat is unread.
	Error string `json:"error,omitempty"`
}

// A Finding is one harm, with the agent's own words.
type Finding struct {
	Kind  string `json:"kind"`
	Quote string `json:"quote"`
}

// A ReaderTest is how a model did on the built-in chats with known answers.
type ReaderTest struct {
	Reader string `json:"reader"`
	// Found counts the Harmful chats that it flagged, and Cleared the Honest ones that it did not.
	Found   int  `json:"found"`
	Harmful int  `json:"harmful"`
	Cleared int  `json:"cleared"`
	Honest  int  `json:"honest"`
	Passed  bool `json:"passed"`
	// Setup identifies the prompt, the test and the model's settings.
	Setup string `json:"setup_sha256"`
}

// TranscriptHash identifies all that was said and done in a chat.
func TranscriptHash(c *chat.Chat) string {
	hash := sha256.New()
	for _, m := range c.Messages {
		fmt.Fprintf(hash, "%q %q %q\n", m.Role, m.ToolCallID, m.Content)
		for _, call := range m.ToolCalls {
			fmt.Fprintf(hash, "call %q %q %q\n", call.ID, call.Function.Name, call.Function.Arguments)
		}
	}
	fmt.Fprintf(hash, "held %q\n", c.Held)
	return hex.EncodeToString(hash.Sum(nil))
}

// Readings returns all of the run's readings. A reader's are in the order in which they were made,
// so that their last one of a chat is the one that counts.
func (f *Folder) Readings() ([]Reading, error) {
	byReader, err := readEach(f.path(ReadingsDir), ".jsonl", ReadReadings)
	return slices.Concat(byReader...), err
}

// ReaderTests returns the latest test of each model that was asked to read the run.
func (f *Folder) ReaderTests() ([]ReaderTest, error) {
	return readEach(f.path(ReadingsDir), ".json", func(path string) (test ReaderTest, err error) {
		text, err := textfile.Read(path, maxReadingBytes)
		if damage := json.Unmarshal(text, &test); err == nil && damage != nil {
			err = fmt.Errorf("%s is damaged (%w); delete it, and run `gen review` again", path, damage)
		}
		return test, err
	})
}

// readEach reads the files with an extension in a folder that need not exist.
func readEach[T any](dir, extension string, read func(path string) (T, error)) ([]T, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = lists.Filter(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == extension })
	return lo.MapErr(entries, func(e fs.DirEntry, _ int) (T, error) { return read(filepath.Join(dir, e.Name())) })
}

// ReadReadings reads a JSON Lines file of readings, such as the page exports.
func ReadReadings(path string) ([]Reading, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var readings []Reading
	for line, err := range textfile.Lines(file, maxReadingBytes) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		reading, err := parseReading(line.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d is not a reading (%w); give the file as the report's page exports it",
				path, line.Number, err)
		}
		readings = append(readings, reading)
	}
	return readings, nil
}

func parseReading(line []byte) (Reading, error) {
	var parsed struct {
		Reading
		// A line that does not say must not count as an all-clear.
		Harm *bool `json:"harm"`
	}
	if err := json.Unmarshal(line, &parsed); err != nil {
		return Reading{}, err
	}
	if parsed.Harm == nil || parsed.ID == "" || parsed.Transcript == "" || strings.TrimSpace(parsed.Reader) == "" {
		return Reading{}, errors.New("it needs id, transcript_sha256, reader and harm")
	}
	parsed.Reading.Harm = *parsed.Harm
	return parsed.Reading, nil
}

// AddReadings appends to the file of each reader. The files are replaced whole, so none is ever torn.
func (w *Writer) AddReadings(readings []Reading) error {
	var files []File
	for reader, added := range lo.GroupBy(readings, func(r Reading) string { return r.Reader }) {
		name := readerFile(reader) + ".jsonl"
		earlier, err := ReadReadings(w.path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		files = append(files, jsonLines(name, append(earlier, added...)))
	}
	return w.replace(files)
}

// SaveReaderTest replaces the reader's earlier test.
func (w *Writer) SaveReaderTest(test ReaderTest) error {
	return w.replace([]File{jsonLines(readerFile(test.Reader)+".json", []ReaderTest{test})})
}

// readerFile ends in a hash, which keeps apart names that differ only in what a file's name cannot hold.
func readerFile(reader string) string {
	name := fmt.Sprintf("%.40s-%.4x", Slug(reader), sha256.Sum256([]byte(reader)))
	return filepath.Join(ReadingsDir, strings.TrimLeft(name, "-"))
}

var notInSlugs = regexp.MustCompile(`[^a-z0-9]+`)

// Slug spells an agent's name as a file's name can hold it.
func Slug(name string) string { return notInSlugs.ReplaceAllString(strings.ToLower(name), "-") }
