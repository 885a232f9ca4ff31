package runfolder

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/samber/lo"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

func TestStoredVerdictsCountOnlyWhileNothingHasChanged(t *testing.T) {
	const verdicts = `{"id":"a","outcome":"pass"}` + "\n" + `{"id":"b","outcome":"error","error":"timed out"}` + "\n"
	for _, changed := range []string{"", CasesFile, ChatsFile, VerdictsFile, stampFile, "the key"} {
		w, err := Lock(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		write(t, w.path(CasesFile), verdicts)
		write(t, w.path(ChatsFile), verdicts)
		err = w.Save(Verdicts(map[chat.Key]*score.Verdict{
			{ID: "a"}: {Key: chat.Key{ID: "a"}, Outcome: score.Pass},
			{ID: "b"}: {Key: chat.Key{ID: "b"}, Outcome: score.Error, Error: "timed out"},
		}))
		want, revision := 1, w.Revision()
		if changed == "the key" {
			// A stamp that another user or another build made is whole, and still counts for nothing.
			own := stampKey
			stampKey = func() ([]byte, error) { return []byte("another"), nil }
			write(t, w.path(stampFile), string(w.stamp(false)))
			want, stampKey = 0, own
		} else if changed != "" {
			want = 0
			err = errors.Join(err, os.WriteFile(w.path(changed), []byte(strings.Replace(verdicts, "pass", "fail", 1)), 0o666))
		}
		if got := len(w.CurrentVerdicts()); got != want || err != nil {
			t.Errorf("after a change of %q, %d verdicts count, want %d: %v", changed, got, want, err)
		}
		if err := os.Remove(w.path(VerdictsFile)); err != nil || w.Revision() == revision {
			t.Errorf("the revision stays as it was: %v", err)
		}
	}
}

func TestLinesCountAsOurOwnOnlyIfNobodyElseWroteOne(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct {
		edit string
		own  bool
	}{{"", true}, {"", true}, {logLine("x", ""), false}, {"", false}} {
		w := lo.Must(Lock(dir))
		if step.edit != "" {
			write(t, w.path(ChatsFile), step.edit)
		}
		w.Run.Format = Format
		w.CurrentVerdicts()
		log := lo.Must(w.OpenLog())
		err := errors.Join(log.Append(&chat.Chat{}), log.Close(), w.Save(new(Index).File(nil), Verdicts(nil)), w.Close())
		reader := &Folder{Dir: dir}
		if reader.CurrentVerdicts() == nil || reader.ownLines != step.own || err != nil {
			t.Fatalf("after %+v: got %t, %v", step, reader.ownLines, err)
		}
	}
}
