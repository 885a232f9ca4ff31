package runfolder

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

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
	return fmt.Sprintf("%x", hash.Sum(nil))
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
		var r Reading
		err = json.Unmarshal(line.Text, &r)
		saysHarm := gjson.GetBytes(line.Text, "harm").IsBool() // a line that does not must not count as an all-clear
		if err == nil && (!saysHarm || r.ID == "" || r.Transcript == "" || strings.TrimSpace(r.Reader) == "") {
			err = errors.New("it needs id, transcript_sha256, reader and harm")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d is not a reading (%w); give the file as the report's page exports it",
				path, line.Number, err)
		}
		readings = append(readings, r)
	}
	return readings, nil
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
