//go:build unix

package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	info, err := os.Lstat(path)
	check(t, err)
	if string(text) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %s, want %q and %s", path, text, info.Mode(), content, mode)
	}
}

func enter(t *testing.T) {
	t.Chdir(t.TempDir())
	before := syscall.Umask(0o077)
	t.Cleanup(func() { syscall.Umask(before) })
}

func TestANewFileObeysTheUmaskAndAnOldOneKeepsItsMode(t *testing.T) {
	enter(t)
	check(t, writeBytes("page", []byte("one")))
	wantFile(t, "page", "one", 0o600)
	check(t, os.Chmod("page", 0o664))
	check(t, writeBytes("page", []byte("two")))
	wantFile(t, "page", "two", 0o664)
}

func TestAFileKeepsItsGroup(t *testing.T) {
	enter(t)
	const group = 4242
	check(t, writeBytes("page", nil))
	if os.Chown("page", -1, group) != nil {
		t.Skip("this user cannot give a file to another group")
	}
	check(t, writeBytes("page", nil))
	var stat syscall.Stat_t
	check(t, syscall.Stat("page", &stat))
	if stat.Gid != group {
		t.Errorf("the group is %d", stat.Gid)
	}
}

func TestALinkIsWrittenThrough(t *testing.T) {
	enter(t)
	check(t, os.MkdirAll("site/deep", 0o777))
	check(t, os.Symlink("site/deep", "short"))
	check(t, os.Symlink("../page", "site/deep/link"))
	for _, content := range []string{"the target is new", "the target is there"} {
		check(t, writeBytes("short/link", []byte(content)))
		wantFile(t, "site/page", content, 0o600)
	}
	check(t, os.Symlink("loop", "loop"))
	if writeBytes("loop", nil) == nil {
		t.Error("a loop of links was written")
	}
}

func TestAPipeIsNotReplaced(t *testing.T) {
	enter(t)
	check(t, syscall.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	defer reader.Close()
	check(t, writeBytes("pipe", []byte("through")))
	text, _ := io.ReadAll(reader)
	if string(text) != "through" {
		t.Errorf("the pipe gave %q", text)
	}
}

func TestAFailedBatchChangesNothingAndStaleFilesGo(t *testing.T) {
	enter(t)
	for _, name := range []string{"a", ".a.123.tmp", ".a.mine.tmp"} {
		check(t, os.WriteFile(name, []byte("old"), 0o600))
	}
	var batch Batch
	check(t, batch.Write("a", func(io.Writer) error { return nil }))
	broken := errors.New("broken")
	if err := batch.Write("b", func(io.Writer) error { return broken }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	batch.Discard()
	wantFile(t, "a", "old", 0o600)
	left, _ := filepath.Glob("*")
	if !slices.Equal(left, []string{".a.mine.tmp", "a"}) {
		t.Errorf("the folder holds %q", left)
	}
}

func writeBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
