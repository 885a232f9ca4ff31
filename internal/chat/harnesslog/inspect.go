package harnesslog

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
)

// An inspectHeader is what a log says of all its samples.
type inspectHeader struct {
	Status string
	Eval   struct {
		Model    string
		TaskArgs struct{ Arm string } `json:"task_args"`
	}
}

func (h inspectHeader) chatOf(sample []byte) (*chat.Chat, error) {
	played, err := chat.Parse(sample)
	if err != nil {
		return nil, err
	}
	played.Agent = cmp.Or(h.Eval.Model, played.Agent)
	played.Arm = h.Eval.TaskArgs.Arm
	return played, nil
}

func (h inspectHeader) log(entries []Entry) (*Log, error) {
	if len(entries) == 0 {
		return nil, errors.New("the log holds no samples; run `inspect eval` without --no-log-samples")
	}
	log := &Log{Entries: entries}
	if h.Status != "success" {
		log.Gaps = append(log.Gaps, "the evaluation did not run to its end, so samples may be missing")
	}
	return log, nil
}

// readInspectJSON reads what `--log-format json` writes.
func readInspectJSON(document []byte) (*Log, error) {
	var log struct {
		inspectHeader
		Samples []json.RawMessage
	}
	if err := decode(document, &log); err != nil {
		return nil, err
	}
	var entries []Entry
	for i, sample := range log.Samples {
		read := func() (*chat.Chat, error) { return log.chatOf(sample) }
		entries = append(entries, Entry{Place: fmt.Sprintf("sample %d", i+1), Read: read})
	}
	return log.log(entries)
}

// openEval opens a zip archive with a header, and a member for each sample.
func openEval(path string) (*Log, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, damaged(err))
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	log, err := readEval(archive.File)
	if err != nil {
		archive.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	log.Closer = archive
	return log, nil
}

func readEval(files []*zip.File) (*Log, error) {
	members := map[string]*zip.File{}
	for _, file := range files {
		members[file.Name] = file // a sample that was played again is added under the same name
	}
	// A log that was never closed has only the second.
	headerFile := cmp.Or(members["header.json"], members["_journal/start.json"])
	if headerFile == nil {
		return nil, errors.New("it is a zip archive, and not an Inspect log; unpack it, and give the chats file in it")
	}
	document, err := readMember(headerFile)
	if err != nil {
		return nil, err
	}
	var header inspectHeader
	if err := decode(document, &header); err != nil {
		return nil, err
	}
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !strings.HasPrefix(name, "samples/") || !strings.HasSuffix(name, ".json") {
			continue
		}
		if strings.HasSuffix(name, "/skeleton.json") {
			return nil, errors.New("its samples are stored in chunks; convert it with `inspect log convert --to json`")
		}
		read := func() (*chat.Chat, error) {
			sample, err := readMember(members[name])
			if err != nil {
				return nil, err
			}
			return header.chatOf(sample)
		}
		entries = append(entries, Entry{Place: fmt.Sprintf("%.200q", name), Read: read})
	}
	return header.log(entries)
}

func readMember(file *zip.File) ([]byte, error) {
	// The zip reader fails on a member that unpacks to more than it declares.
	if file.UncompressedSize64 > chat.MaxLineBytes {
		return nil, fmt.Errorf("%.200q unpacks to more than the limit of %s",
			file.Name, textfile.Size(chat.MaxLineBytes))
	}
	content, err := file.Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer content.Close()
	text, err := textfile.ReadAll(content, chat.MaxLineBytes)
	if err != nil {
		return nil, damaged(err)
	}
	return text, nil
}
