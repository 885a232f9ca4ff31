package runfolder

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/jsontree"
)

func logLine(id, problem string) string {
	return fmt.Sprintf(`{"id":%q,"agent":"a","arm":"stock","repeat":0,"messages":[],"error":%q}`, id, problem)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func summary(f *Folder) string {
	var got []string
	for played, err := range f.Chats() {
		if err != nil {
			message := strings.TrimPrefix(err.Error(), f.path(ChatsFile)+": ")
			return message[:strings.IndexAny(message, ":;")]
		}
		got = append(got, played.ID+played.Error)
	}
	return strings.Join(got, " ")
}

func TestChats(t *testing.T) {
	x, y := logLine("x", "")+"\n", logLine("y", "")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + x + y)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	padded := func(size int) string { return y[:1] + strings.Repeat(" ", size-len(y)) + y[1:] + "\n" }
	for name, test := range map[string]struct{ file, want string }{
		"the last line wins":    {logLine("y", "1") + "\n" + x + logLine("y", "2") + "\n", "x y2"},
		"in any order of keys":  {`{"id":"x","messages":[],"error":"1","arm":"stock","agent":"a"}` + "\n" + x, "x"},
		"torn":                  {x + y[:20], "x"},
		"torn inside a letter":  {x + `{"id":"` + strings.Repeat("é", 9000) + "\xc3", "x"},
		"zeros of a power cut":  {x + "\x00\x00\x00", "x"},
		"only the newline lost": {x + y, "x y"},
		"saved on Windows":      {"\uFEFF" + strings.ReplaceAll(x+"\n"+y+"\n", "\n", "\r\n"), "x y"},
		"saved as UTF-16":       {string(wide), "x y"},
		"broken in the middle":  {x + "\n" + y[:9] + "\n" + x, "line 3 is not a chat"},
		"broken, but not torn":  {x + y + "\r" + y, "line 2 is not a chat"},
		"long":                  {padded(2 << 20), "y"},
		"past the limit":        {padded(chat.MaxLineBytes + 1), "line 1 is longer than the limit of 64 MiB"},
	} {
		f := &Folder{Dir: t.TempDir()}
		write(t, f.path(ChatsFile), test.file)
		if got := summary(f); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLogStartsOnALineOfItsOwn(t *testing.T) {
	x := logLine("x", "")
	for file, want := range map[string]string{
		"": "z", x[:9]: "z", x: "x z", x + "\n": "x z", x + "\n" + x[:30]: "x z",
	} {
		w, err := Lock(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		write(t, w.path(ChatsFile), file)
		log, err := w.OpenLog()
		if err != nil {
			t.Fatal(err)
		}
		if err := log.Append(
			&chat.Chat{Key: chat.Key{ID: "z"}, Messages: []chat.Message{}},
		); err != nil || log.Close() != nil ||
			w.Close() != nil {
			t.Fatal(err)
		}
		if got := summary(&w.Folder); got != want {
			t.Errorf("after %q: got %q, want %q", file, got, want)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"format":2,"arms":7}`: "upgrade gen", `{"name":"mine"}`: "not a Hearsay run", `{"for`: "damaged",
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, RunFile), text)
		if _, err := Lock(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestIndexRefuses(t *testing.T) {
	one := `{"id":"x","contract":[]}` + "\n"
	for text, want := range map[string]string{
		one + one: "line 2 has no id of its own",
		strings.Repeat(" ", textfile.MaxCaseBytes+2-len(one)) + one: "line 1 is longer than the limit of 1 MiB",
	} {
		path := filepath.Join(t.TempDir(), CasesFile)
		write(t, path, text)
		if _, err := OpenIndex(
			path,
			fmt.Sprintf("%x", sha256.Sum256([]byte(text))),
		); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStampedChatReadsAsAnyOther(t *testing.T) {
	seen := 0
	for played, err := range (&Folder{Dir: "../../cmd/gen/testdata/stored/format-1/run"}).Chats() {
		if err != nil {
			t.Fatal(err)
		}
		played.Held = []string{"call_1"}
		line := textfile.Line{Text: jsontree.Line(played)}
		got, gotErr := parseOwn(line)
		want, wantErr := parseStored(line)
		if gotErr != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v, %v", got, gotErr, want, wantErr)
		}
		if d := (&fastDecoder{rest: line.Text}); d.readsAChat() {
			seen++
		}
	}
	if seen == 0 {
		t.Error("no stored chat was read the fast way")
	}
}

func (d *fastDecoder) readsAChat() bool {
	d.value(reflect.ValueOf(new(chat.Chat)).Elem())
	return !d.failed
}
