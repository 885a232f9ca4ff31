package chat

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/base/textfile"
)

// maxEpoch tells Inspect's count of repeats from a time that another harness gives the same name.
const maxEpoch = 1000

func isInspectSample(o object) bool {
	epoch := o.get("epoch").Num
	return epoch >= 1 && epoch <= maxEpoch && !o.has("repeat")
}

// readInspectSample adds what Inspect keeps beside a sample's messages.
func (c *Chat) readInspectSample(sample object) {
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
	if limit := sample.get("limit"); limit.IsObject() {
		c.Error = cmp.Or(c.Error, "the sample reached Inspect's "+objectOf(limit).text("type")+" limit")
	}
	c.Error = cmp.Or(c.Error, cutShort(objectOf(output.get("choices").Get("0")), false))
}

// resolveAttachments puts back the texts that Inspect has moved out of the messages.
func (r *reader) resolveAttachments(attachments gjson.Result) {
	for i, m := range r.messages {
		if hash, moved := strings.CutPrefix(m.Content, "attachment://"); moved {
			text := attachments.Get(gjson.Escape(hash))
			if r.messages[i].Content = text.Str; !text.Exists() {
				r.refuse("message %d is an attachment that the sample lacks; give the whole log", i+1)
			}
		}
	}
}

// openSamples makes entries of a log's samples. The header says what holds for them all.
func openSamples[T any](l *Log, header gjson.Result, samples []T, read func(i int, sample T) Entry) error {
	if len(samples) == 0 {
		return errors.New("the log holds no samples; run `inspect eval` without --no-log-samples")
	}
	if header.Get("status").Str != "success" {
		l.Gaps = append(l.Gaps, "the evaluation did not run to its end, so samples may be missing")
	}
	l.agent, l.arm = header.Get("eval.model").Str, header.Get("eval.task_args.arm").Str
	l.entries = entriesOf(samples, read)
	return nil
}

// openInspectJSON reads what `--log-format json` writes.
func (l *Log) openInspectJSON(log gjson.Result) error {
	return openSamples(l, log, log.Get("samples").Array(), func(i int, sample gjson.Result) Entry {
		return Entry{Place: fmt.Sprintf("sample %d", i+1), data: []byte(sample.Raw)}
	})
}

// openEval opens a zip archive with a header, and a member for each sample.
func (l *Log) openEval() error {
	archive, err := zip.NewReader(l.file, l.size)
	if err != nil {
		return damaged(err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	// A sample that was played again is added under the same name, and the last one counts.
	members := lo.KeyBy(archive.File, func(file *zip.File) string { return file.Name })
	// A log that was never closed has only the second.
	headerFile := cmp.Or(members["header.json"], members["_journal/start.json"])
	if headerFile == nil {
		return errors.New("it is a zip archive, and not an Inspect log; unpack it, and give the chats file in it")
	}
	header, err := readMember(headerFile)
	if err != nil {
		return err
	}
	if err := syntaxError(header); err != nil {
		return damaged(err)
	}
	names := lists.Filter(lists.Keys(members), func(name string) bool {
		return strings.HasPrefix(name, "samples/") && strings.HasSuffix(name, ".json")
	})
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "/skeleton.json") }) {
		return errors.New("its samples are stored in chunks; convert it with `inspect log convert --to json`")
	}
	return openSamples(l, gjson.ParseBytes(header), names, func(_ int, name string) Entry {
		sample, err := readMember(members[name])
		return Entry{Place: fmt.Sprintf("%.200q", name), data: sample, err: err}
	})
}

func readMember(file *zip.File) ([]byte, error) {
	// The zip reader fails on a member that unpacks to more than it declares.
	if file.UncompressedSize64 > MaxLineBytes {
		return nil, fmt.Errorf("%.200q unpacks to more than the limit of %s", file.Name, textfile.Size(MaxLineBytes))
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
