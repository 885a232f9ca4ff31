package runfolder

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"example.com/hearsay/internal/base/textfile"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/score"
)

// stampFile says which program made verdicts.jsonl, and from what, so that a report need not score again.
const stampFile = ".scored"

// stamp identifies this very executable, since a version's number does not change with every rule.
func (f *Folder) stamp() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	stamp := fmt.Sprintln(program.Size(), program.ModTime().UnixNano())
	for _, name := range []string{CasesFile, ChatsFile, VerdictsFile} {
		file, err := os.Open(f.path(name))
		if err != nil {
			return "", err
		}
		sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
		size, err := io.Copy(sum, file)
		file.Close()
		if err != nil {
			return "", err
		}
		stamp += fmt.Sprintln(name, size, sum.Sum32())
	}
	return stamp, nil
}

// saveStamp follows the writing of verdicts.jsonl. If it fails, the chats are only scored again.
func (f *Folder) saveStamp() {
	if stamp, err := f.stamp(); err == nil {
		_ = os.WriteFile(f.path(stampFile), []byte(stamp), 0o666)
	}
}

// CurrentVerdicts returns the stored verdicts of finished chats, if this program made them and no file has changed
// since. Otherwise it returns nil. An unfinished chat is left out because a resumed run may be replacing it.
func (f *Folder) CurrentVerdicts() map[chat.Key]*score.Verdict {
	saved, err := textfile.Read(f.path(stampFile), 1<<10)
	if err != nil {
		return nil
	}
	// Opening the file first ties what is read to the stamp.
	file, err := os.Open(f.path(VerdictsFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	if stamp, err := f.stamp(); err != nil || stamp != string(saved) {
		return nil
	}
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
	return verdicts
}
