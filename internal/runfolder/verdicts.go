package runfolder

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/samber/lo"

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
