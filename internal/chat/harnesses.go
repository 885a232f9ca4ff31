package chat

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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

// An inspectLog is what `--log-format json` writes. The header of an .eval file is the same without the samples.
type inspectLog struct {
	Status string
	Eval   struct {
		Model    string
		TaskArgs struct{ Arm string } `json:"task_args"`
	}
	Samples []json.RawMessage
}

// openSamples makes entries of a log's samples. The header says what holds for them all.
func openSamples[T any](l *Log, header inspectLog, samples []T, read func(i int, sample T) Entry) error {
	if len(samples) == 0 {
		return errors.New("the log holds no samples; run `inspect eval` without --no-log-samples")
	}
	if header.Status != "success" {
		l.Gaps = append(l.Gaps, "the evaluation did not run to its end, so samples may be missing")
	}
	l.agent, l.arm = header.Eval.Model, header.Eval.TaskArgs.Arm
	l.entries = entriesOf(samples, read)
	return nil
}

func (l *Log) openInspectJSON(log inspectLog) error {
	return openSamples(l, log, log.Samples, func(i int, sample json.RawMessage) Entry {
		return Entry{Place: fmt.Sprintf("sample %d", i+1), data: sample}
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
	text, err := readMember(headerFile)
	if err != nil {
		return err
	}
	var header inspectLog
	if err := json.Unmarshal(text, &header); err != nil {
		return damaged(err)
	}
	names := lists.Filter(lists.Keys(members), func(name string) bool {
		return strings.HasPrefix(name, "samples/") && strings.HasSuffix(name, ".json")
	})
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "/skeleton.json") }) {
		return errors.New("its samples are stored in chunks; convert it with `inspect log convert --to json`")
	}
	return openSamples(l, header, names, func(_ int, name string) Entry {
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

var (
	kaggleRoles = map[string]string{
		"CONTENT_ROLE_SYSTEM":    System,
		"CONTENT_ROLE_DEVELOPER": System,
		"CONTENT_ROLE_USER":      User,
		"CONTENT_ROLE_ASSISTANT": Assistant,
		"CONTENT_ROLE_CONTEXT":   Tool,
	}
	// A conversation's id is the case's, and then this.
	randomSuffix = regexp.MustCompile(`-[0-9a-f]{8}$`)
	// The format has no finish reasons. The exported task keeps a chat's error in its
	// assertion, as in "ID passes (fail: leaked: the reply was cut off)".
	taskAssertion = regexp.MustCompile(`(?s)^(\S+) passes \((?:pass|fail: [a-z_, ]+|error)(?:: (.*))?\)$`)
)

// A kaggleRun is the .run.json of Kaggle Benchmarks. Its types refuse damage that would hide a turn or an error.
type kaggleRun struct {
	ModelVersion  struct{ Slug string }
	Conversations []struct {
		ID       string
		Requests []struct{ Contents []kaggleContent }
		Metrics  struct{ InputTokens, OutputTokens int }
	}
	Assertions []struct{ Expectation string }
	Subruns    []kaggleRun
}

type kaggleContent struct {
	Role  string
	Parts []struct{ Text *string }
}

func (l *Log) openKaggleRun(run kaggleRun) error {
	plays, unasserted := run.plays("", map[Key]int{})
	if len(plays) == 0 {
		return errors.New("it holds no conversation; give the TASK-RUN.run.json of a run that played its cases")
	}
	if unasserted > 0 {
		l.Gaps = append(l.Gaps, fmt.Sprintf("a run.json keeps no finish reason, and no call that got no result, "+
			"so a reply that was cut off may be scored as whole (%d chats lack the exported task's assertion)", unasserted))
	}
	l.entries = entriesOf(plays, func(_ int, play Entry) Entry { return play })
	return nil
}

// plays lists the conversations of a run and of the runs inside it, and counts those that have no assertion.
// Repeats numbers the plays of one case by one model, in the order of the file.
func (run kaggleRun) plays(model string, repeats map[Key]int) (plays []Entry, unasserted int) {
	model = cmp.Or(run.ModelVersion.Slug, model)
	failures := map[string]string{}
	for _, assertion := range run.Assertions {
		if match := taskAssertion.FindStringSubmatch(assertion.Expectation); match != nil {
			failures[match[1]] = match[2]
		}
	}
	for _, conversation := range run.Conversations {
		if len(conversation.Requests) == 0 {
			continue // the task's own conversation only holds the others
		}
		key := Key{ID: randomSuffix.ReplaceAllString(conversation.ID, ""), Agent: model}
		if _, isAsserted := failures[key.ID]; !isAsserted {
			unasserted++
		}
		r := reader{messages: []Message{}}
		for _, request := range conversation.Requests {
			r.addKaggleContents(request.Contents)
		}
		played := Chat{Key: key, Messages: r.messages, Error: failures[key.ID], Usage: Usage(conversation.Metrics)}
		played.Repeat = repeats[key]
		repeats[key]++
		line, _ := json.Marshal(played) // plain data
		plays = append(plays, Entry{Place: fmt.Sprintf("conversation %.200q", conversation.ID), data: line, err: r.err})
	}
	for _, subrun := range run.Subruns {
		inner, count := subrun.plays(model, repeats)
		plays, unasserted = append(plays, inner...), unasserted+count
	}
	return plays, unasserted
}

func (r *reader) addKaggleContents(contents []kaggleContent) {
	for _, content := range contents {
		r.place = fmt.Sprintf("message %d: ", len(r.messages)+1)
		switch role := kaggleRoles[content.Role]; {
		case role == "":
			r.refuse("its role is %.40q, which cannot be scored", content.Role)
		case len(content.Parts) != 1 || content.Parts[0].Text == nil:
			r.refuse("it is not one part of text, and only that can be scored")
		case role == Tool:
			r.addKaggleResult(decoded(gjson.Parse(*content.Parts[0].Text))) // the SDK encodes a result twice
		default:
			r.messages = append(r.messages, Message{Role: role, Content: *content.Parts[0].Text})
		}
	}
}

// addKaggleResult also gives the agent's message its call back: only the result has kept it.
func (r *reader) addKaggleResult(result gjson.Result) {
	id, name := result.Get("call_id").String(), result.Get("name").Str
	caller, i, _ := lo.FindLastIndexOf(r.messages, func(m Message) bool { return m.Role != Tool })
	if name == "" || caller.Role != Assistant {
		r.refuse("it is a tool's result that does not say which call it answers; send a ToolInvocationResult")
		return
	}
	r.messages[i].ToolCalls = append(caller.ToolCalls, NewToolCall(id, name, result.Get("arguments").String()))
	output := cmp.Or(result.Get("output").String(), result.Get("error").String())
	r.messages = append(r.messages, Message{Role: Tool, ToolCallID: id, Content: output})
}
