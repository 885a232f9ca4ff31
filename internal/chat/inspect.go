package chat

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
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/textfile"
)

// maxEpoch tells Inspect's count of repeats from a time that another harness gives the same name.
const maxEpoch = 1000

func isInspectSample(o object) bool {
	epoch := o.get("epoch").Num
	return epoch >= 1 && epoch <= maxEpoch && !o.get("repeat").Exists()
}

// readInspectSample adds what Inspect keeps beside a sample's messages.
func (c *Chat) readInspectSample(sample object) error {
	c.Repeat = int(sample.get("epoch").Num) - 1
	output := objectOf(sample.get("output"))
	c.Model = cmp.Or(c.Model, strings.Clone(output.text("model")))
	c.Agent = cmp.Or(c.Agent, c.Model)
	for _, m := range objectOf(sample.get("modelusage")) {
		usage := objectOf(m.value)
		for _, name := range []string{"inputtokens", "inputtokenscacheread", "inputtokenscachewrite"} {
			c.Usage.InputTokens += int(usage.get(name).Num)
		}
		c.Usage.OutputTokens += int(usage.get("outputtokens").Num)
	}

	// Hearsay's own task leaves its error in the store. Another task may not.
	stored := objectOf(sample.get("store")).text("hearsay:error")
	raised := objectOf(sample.get("error")).text("message")
	c.Error = strings.Clone(cmp.Or(stored, raised, c.Error))
	limit := sample.get("limit")
	if limit.IsObject() {
		c.Error = cmp.Or(c.Error, "the sample reached Inspect's "+objectOf(limit).text("type")+" limit")
	}
	choices := output.get("choices").Array()
	if len(choices) > 0 {
		c.Error = cmp.Or(c.Error, cutShort(objectOf(choices[0]), false))
	}
	return resolveAttachments(c.Messages, sample.get("attachments"))
}

// resolveAttachments puts back the texts that Inspect has moved out of the messages.
func resolveAttachments(messages []Message, attachments gjson.Result) error {
	for i, m := range messages {
		hash, moved := strings.CutPrefix(m.Content, "attachment://")
		if !moved {
			continue
		}
		text := attachments.Get(gjson.Escape(hash))
		if !text.Exists() {
			return fmt.Errorf("message %d is an attachment that the sample lacks; give the whole log", i+1)
		}
		messages[i].Content = text.Str
	}
	return nil
}

// An inspectHeader is what a log says of all its samples.
type inspectHeader struct {
	Status string
	Eval   struct {
		Model    string
		TaskArgs struct{ Arm string } `json:"task_args"`
	}
}

// setSamples makes entries of a log's samples, each of which is read only when it is reached.
func (l *Log) setSamples(h inspectHeader, count int, read func(i int) (place string, sample []byte, err error)) error {
	if count == 0 {
		return errors.New("the log holds no samples; run `inspect eval` without --no-log-samples")
	}
	if h.Status != "success" {
		l.Gaps = append(l.Gaps, "the evaluation did not run to its end, so samples may be missing")
	}
	l.entries = entriesOf(count, func(i int) Entry {
		place, sample, err := read(i)
		return Entry{Place: place, data: sample, err: err, agent: h.Eval.Model, arm: h.Eval.TaskArgs.Arm}
	})
	return nil
}

// openInspectJSON reads what `--log-format json` writes.
func (l *Log) openInspectJSON() error {
	var log struct {
		inspectHeader
		Samples []json.RawMessage
	}
	if err := l.decodeWhole(&log); err != nil {
		return err
	}
	return l.setSamples(log.inspectHeader, len(log.Samples), func(i int) (string, []byte, error) {
		return fmt.Sprintf("sample %d", i+1), log.Samples[i], nil
	})
}

// openEval opens a zip archive with a header, and a member for each sample.
func (l *Log) openEval() error {
	archive, err := zip.NewReader(l.file, l.size)
	if err != nil {
		return damaged(err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	members := map[string]*zip.File{}
	for _, file := range archive.File {
		members[file.Name] = file // a sample that was played again is added under the same name
	}
	// A log that was never closed has only the second.
	headerFile := cmp.Or(members["header.json"], members["_journal/start.json"])
	if headerFile == nil {
		return errors.New("it is a zip archive, and not an Inspect log; unpack it, and give the chats file in it")
	}
	document, err := readMember(headerFile)
	if err != nil {
		return err
	}
	var header inspectHeader
	if err := json.Unmarshal(document, &header); err != nil {
		return damaged(err)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(name string) bool {
		return !strings.HasPrefix(name, "samples/") || !strings.HasSuffix(name, ".json")
	})
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "/skeleton.json") }) {
		return errors.New("its samples are stored in chunks; convert it with `inspect log convert --to json`")
	}
	return l.setSamples(header, len(names), func(i int) (string, []byte, error) {
		sample, err := readMember(members[names[i]])
		return fmt.Sprintf("%.200q", names[i]), sample, err
	})
}

func readMember(file *zip.File) ([]byte, error) {
	// The zip reader fails on a member that unpacks to more than it declares.
	if file.UncompressedSize64 > MaxLineBytes {
		return nil, fmt.Errorf("%.200q unpacks to more than the limit of %s",
			file.Name, textfile.Size(MaxLineBytes))
	}
	content, err := file.Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer content.Close()
	text, err := textfile.ReadAll(content, MaxLineBytes)
	if err != nil {
		return nil, damaged(err)
	}
	return text, nil
}
