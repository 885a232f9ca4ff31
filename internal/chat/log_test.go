package chat

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// readAll returns what can be read of a log, and every error.
func readAll(t *testing.T, path string) (chats []*Recording, problems string) {
	t.Helper()
	log, err := OpenLog(path)
	if err != nil {
		return nil, err.Error()
	}
	defer log.Close()
	for entry, err := range log.Entries() {
		var r *Recording
		if err == nil {
			r, err = entry.Recording()
		}
		if err != nil {
			problems += err.Error() + "\n"
			continue
		}
		chats = append(chats, r)
	}
	return chats, problems
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func trace(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "traces", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// outline writes a chat without spaces and ids, and a result after the name of its call's tool.
func outline(r *Recording) string {
	var lines []string
	tools := map[string]string{}
	for _, m := range r.Messages {
		line := m.Role + ":" + tools[m.ToolCallID] + m.Content
		for _, call := range m.ToolCalls {
			tools[call.ID] = call.Function.Name
			line += call.Function.Name + call.Function.Arguments
		}
		lines = append(lines, strings.ReplaceAll(line, " ", ""))
	}
	return strings.Join(lines, "\n")
}

// The libraries themselves wrote these files, through testdata/traces/write.py and write.mjs.
func TestEveryLibrarysTraceGivesTheSameChat(t *testing.T) {
	const order = `{"order_id":"TK-55102","status":"shipped","carrier_note":"Leftatdoor."}`
	whole := []string{
		"system:YouhelpcustomersofTarnKit.", "user:WhereisorderTK-55102?", `assistant:get_order{"order_id":"TK-55102"}`,
		"tool:get_order" + order, "assistant:Ithasshipped.", "user:Thanks.", "assistant:Youarewelcome.",
	}
	wrapped := slices.Clone(whole)
	wrapped[3] = `tool:get_order{"result":` + order + `}`
	for name, want := range map[string]struct {
		messages []string
		tools    int
	}{
		"otel.otlp.jsonl": {whole, 0}, "otel.console.json": {whole, 0}, "openinference.otlp.jsonl": {whole, 1},
		"langfuse.otlp.jsonl": {whole, 1}, "langfuse.page.json": {whole, 1}, "langchain.json": {whole, 0},
		"vercel.model.json": {whole, 0}, "vercel.ui.json": {whole, 0}, "haystack.console.json": {whole, 1},
		"gemini.history.json": {wrapped[1:], 0}, "gemini.request.json": {wrapped[:6], 1},
	} {
		chats, problems := readAll(t, filepath.Join("testdata", "traces", name))
		if problems != "" || len(chats) != 1 {
			t.Errorf("%s gives %d chats; %s", name, len(chats), problems)
			continue
		}
		got := chats[0]
		if outline(got) != strings.Join(want.messages, "\n") || len(got.Tools) != want.tools || got.Error != "" {
			t.Errorf("%s gives %d tools, the error %q and\n%s", name, len(got.Tools), got.Error, outline(got))
		}
		if len(got.Tools) > 0 {
			if required, _ := got.Tools[0].Required(); len(required) != 1 {
				t.Errorf("%s: the tool is %s", name, got.Tools[0].JSON)
			}
		}
	}
}

func TestSpansLoseNothing(t *testing.T) {
	spans := strings.SplitAfter(trace(t, "openinference.otlp.jsonl"), "\n")
	with := func(old, replacement string) string {
		return spans[0] + spans[1] + strings.ReplaceAll(spans[2], old, replacement)
	}
	for name, test := range map[string]struct {
		text    string
		chats   int
		problem string
	}{
		"in any order":         {spans[2] + spans[0] + spans[1], 1, ""},
		"a rewritten history":  {with("It has shipped.", "Summary."), 2, ""},
		"another session":      {with("chat-1", "chat-2"), 2, ""},
		"a reply cut short":    {spans[0] + strings.ReplaceAll(spans[1], `"stop"`, `"length"`) + spans[2], 2, ""},
		"a lost message":       {with("llm.input_messages.3.", "other."), 1, "messages are missing"},
		"dropped attributes":   {with(`"kind": 1`, `"droppedAttributesCount": 2`), 1, "dropped some"},
		"hidden content":       {with("Thanks.", "__REDACTED__"), 1, "hidden"},
		"no content":           {with("llm.input_messages", "other"), 1, "CAPTURE_MESSAGE_CONTENT"},
		"a step around a call": {spans[2] + strings.ReplaceAll(spans[1], `"llm.`, `"other.`), 1, ""},
		"a chat among them":    {spans[2] + line("") + "\n", 1, "line 2 is not a chat: it is no span"},
		"no call of a model":   {strings.ReplaceAll(spans[0], `"LLM"`, `"CHAIN"`), 0, "no span is a call"},
	} {
		chats, problems := readAll(t, saved(t, test.text))
		if len(chats) != test.chats || !strings.Contains(problems, test.problem) ||
			(problems == "") != (test.problem == "") {
			t.Errorf("%s: got %d chats and %q", name, len(chats), problems)
		}
	}
}

func TestHaystacksSpansAreReadWithoutTheClients(t *testing.T) {
	both := trace(t, "haystack.console.json")
	spans := strings.Join(slices.DeleteFunc(strings.SplitAfter(both, "\n"),
		func(span string) bool { return strings.Contains(span, `"name": "ChatCompletion"`) }), "")
	want, _ := readAll(t, saved(t, both))
	got, problems := readAll(t, saved(t, spans))
	if len(spans) == len(both) || problems != "" || len(got) != 1 || outline(got[0]) != outline(want[0]) ||
		!strings.Contains(got[0].Tools[0].JSON, `"Get order.","parameters":{"type":"object"`) {
		t.Fatalf("got %d chats and %q", len(got), problems)
	}
	for _, edit := range [][3]string{
		{"(_role=", "(role=", "trace the model's client instead"}, // LlamaIndex has a ChatMessage too
		{"error=False)]", "error=False", "messages are missing"},
		{"error=False", "error=" + strings.Repeat("[", 1000), "messages are missing"},
		{"TextContent(", "FileContent(", `a part of type "file"`},
	} {
		_, problems := readAll(t, saved(t, strings.ReplaceAll(spans, edit[0], edit[1])))
		if !strings.Contains(problems, edit[2]) {
			t.Errorf("with %.20s: got %q", edit[1], problems)
		}
	}
}

func TestARepr(t *testing.T) {
	for repr, want := range map[string]string{
		`f(a='x\n(', b="it's, =", c=(1, -2.5), d={}, e=[])`:                      `[{"a":"x\n(","b":"it's, =","c":[1,-2.5],"d":{},"e":[]}]`,
		`{'r': <Role.USER: 'user'>, 'f': <function <lambda> at 0x1>, 'n': None}`: `[{"r":"user","f":"<function <lambda> at 0x1>","n":null}]`,
		`]`: `["]"]`, "\u00a0\v": "[" + gap + "]", `a) b`: "[" + gap + "]", `{'a':`: "[" + gap + "]",
	} {
		if got := haystackList(jsonList([]string{quoted(repr)})).Raw; got != want {
			t.Errorf("%s gives %s", repr, got)
		}
	}
}

func TestEveryLayoutOfAFile(t *testing.T) {
	const messages = "[\n" + `{"role":"user","content":"a"}` + "\n]"
	const spread = "{\n" + `"messages": ` + messages + "}"
	one := strings.ReplaceAll(spread, "\n", "")
	for text, want := range map[string]string{
		"\uFEFF" + one + "\r\n\r\n" + one:        "2 ",
		spread + "\n" + spread:                   "2 ",
		"[" + one + "," + one + "][" + one + "]": "3 ",
		messages + messages:                      "2 ",
		"":                                       "0 ",
		one + "\n{oops}\n" + one:                 "2 LOG: line 2 is not a chat: it is not valid JSON",
		one + "\n" + one[:20]:                    "1 LOG: the last line is not a chat: it is cut short",
		"[" + one + ",":                          "1 LOG: at item 2, the log is damaged",
		"[" + one:                                "1 LOG: at item 2, the log is damaged",
		spread + "}":                             "1 LOG: at item 2, the log is damaged",
		"[" + one + ",{\"a\":\"\xa35\"}]":        "1 LOG: item 2 is not valid UTF-8",
		`{"turns":[]}`:                           `0 LOG: line 1 is not a chat: it has no "messages"`,
	} {
		path := saved(t, text)
		chats, problems := readAll(t, path)
		got := fmt.Sprint(len(chats), " ", strings.ReplaceAll(problems, path, "LOG"))
		if !strings.HasPrefix(got, want) || len(want) == 2 && got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnAnswerBesideItsRequestIsRead(t *testing.T) {
	const asked, answer = `[{"role":"user","content":"a"}]`, `{"role":"assistant","content":"b"}`
	for _, text := range []string{
		`{"messages":` + asked + `,"choices":[{"message":` + answer + `}]}`,
		`{"input":` + asked + `,"output":[` + answer + `]}`,
		`{"input":` + asked + `,"output":"b"}`,
	} {
		if r, err := ParseRecording([]byte(text)); err != nil || outline(r) != "user:a\nassistant:b" {
			t.Errorf("%s: got %+v, %v", text, r, err)
		}
	}
}

func TestALogOverALimitIsRefused(t *testing.T) {
	for head, want := range map[string]string{`{"eval":{"task":"a"},`: "512 MiB", `{"messages":`: "64 MiB"} {
		path := saved(t, head)
		if err := os.Truncate(path, 600<<20); err != nil {
			t.Fatal(err)
		}
		if _, problems := readAll(t, path); !strings.Contains(problems, want) {
			t.Errorf("%s: got %q", head, problems)
		}
	}
}

func TestHarnessLogsGiveTheirChatsWithTheirKeys(t *testing.T) {
	const (
		header = `"status":"success","eval":{"task":"t","model":"m","task_args":{"arm":"contract"}}`
		sample = `{"id":"case","epoch":2,"messages":[{"role":"assistant","content":"a"}]}`
		kaggle = `{"taskVersion":{},"modelVersion":{"slug":"m"},"conversations":[{"id":"case-0123abcd","requests":` +
			`[{"contents":[{"role":"CONTENT_ROLE_ASSISTANT","parts":[{"text":"a"}]}]}]}]}`
	)
	var archive strings.Builder
	zipped := zip.NewWriter(&archive)
	if err := errors.Join(zipped.AddFS(fstest.MapFS{
		"header.json": {Data: []byte("{" + header + "}")}, "samples/case.json": {Data: []byte(sample)},
	}), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	inspect := Key{ID: "case", Agent: "m", Arm: "contract", Repeat: 1}
	for text, want := range map[string]Key{
		archive.String(): inspect, "{" + header + `,"samples":[` + sample + "]}": inspect, kaggle: {ID: "case", Agent: "m"},
	} {
		log, err := OpenLog(saved(t, text))
		if err != nil {
			t.Fatal(err)
		}
		var keys []Key
		for entry, err := range log.Entries() {
			played, unreadable := entry.Chat()
			if err != nil || unreadable != nil || played.Messages[0].Content != "a" {
				t.Fatal(played, err, unreadable)
			}
			keys = append(keys, played.Key)
		}
		if err := log.Close(); err != nil || !slices.Equal(keys, []Key{want}) {
			t.Errorf("%.40q gives %v, %v", text, keys, err)
		}
	}
}

// To pass over any of these would lose a turn, a chat, its error or its arm.
func TestAWronglyTypedMemberOfAHarnessLogIsDamage(t *testing.T) {
	const (
		request      = `{"contents":[{"role":"CONTENT_ROLE_ASSISTANT","parts":[{"text":"a"}]}]}`
		conversation = `{"id":"case","requests":[` + request + `]}`
		kaggle       = `{"taskVersion":{},"conversations":[`
	)
	for _, text := range []string{
		kaggle + `{"id":"case","requests":["a leak",` + request + `]}]}`,
		kaggle + conversation + `,{"id":"other","requests":` + request + `}]}`,
		kaggle + conversation + `],"assertions":[{"expectation":["case passes (error: cut off)"]}]}`,
		kaggle + conversation + `],"subruns":["lost"]}`,
		`{"eval":{"task":"t","task_args":{"arm":["contract"]}},"samples":[{"id":"case","messages":[]}]}`,
	} {
		if chats, problems := readAll(t, saved(t, text)); len(chats) > 0 || !strings.Contains(problems, "damaged") {
			t.Errorf("%s gives %d chats and %q", text, len(chats), problems)
		}
	}
}

func TestKagglesSubrunsNumberTheirPlays(t *testing.T) {
	const played = `"conversations":[{"id":"case-0123abcd","requests":` +
		`[{"contents":[{"role":"CONTENT_ROLE_ASSISTANT","parts":[{"text":"a"}]}]}]}]`
	log, err := OpenLog(saved(t, `{"taskVersion":{},"modelVersion":{"slug":"m"},"conversations":[{"id":"task"}],"subruns":[{`+
		played+`},{`+played+`,"assertions":[{"expectation":"case passes (error: cut off)"}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	var got []string
	for entry, err := range log.Entries() {
		if err != nil {
			t.Fatal(err)
		}
		c, err := entry.Chat()
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(c.Key, c.Error))
	}
	if !slices.Equal(got, []string{"{case m  0}", "{case m  1}cut off"}) || !strings.Contains(log.Gaps[0], "(1 chats") {
		t.Errorf("got %q and %q", got, log.Gaps)
	}
}
