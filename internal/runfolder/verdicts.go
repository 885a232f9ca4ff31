package runfolder

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// stampFile vouches for verdicts.jsonl, so that a report need not score again. It is an HMAC of the
// executable and the run's files, under a key that is not in the run. So no edit and no other machine can make one.
const stampFile = ".scored"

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

func (f *Folder) stamp() (string, error) {
	key, err := stampKey()
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, key)
	for _, name := range []string{CasesFile, ChatsFile, VerdictsFile} {
		file, err := os.Open(f.path(name))
		if err != nil {
			return "", err
		}
		size, err := io.Copy(mac, file)
		file.Close()
		if err != nil {
			return "", err
		}
		fmt.Fprintln(mac, name, size)
	}
	return fmt.Sprintf("%x\n", mac.Sum(nil)), nil
}

// saveStamp follows the writing of verdicts.jsonl. If it fails, the chats are only scored again.
func (f *Folder) saveStamp() {
	if stamp, err := f.stamp(); err == nil {
		_ = os.WriteFile(f.path(stampFile), []byte(stamp), 0o666)
	}
}

// Revision changes whenever the run's cases, chats or verdicts are written.
func (f *Folder) Revision() (revision string) {
	for _, name := range []string{CasesFile, ChatsFile, VerdictsFile} {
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
	saved, err := textfile.Read(f.path(stampFile), 1<<10)
	if err != nil {
		return nil
	}
	file, err := os.Open(f.path(VerdictsFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	holds := make(chan bool, 1)
	go func() {
		stamp, err := f.stamp()
		holds <- err == nil && stamp == string(saved)
	}()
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
	if !<-holds {
		return nil
	}
	f.ownLines = f.Run.Imported // a log that was played into may have been edited first
	return verdicts
}
