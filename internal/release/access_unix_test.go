//go:build unix

package release

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"example.com/hearsay/dataset"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if got := must(os.Stat(path)).Mode() &^ fs.ModeDir; got != want {
		t.Errorf("%s has mode %v, want %v", path, got, want)
	}
}

func TestANewReleaseObeysTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir := built(t)
	wantMode(t, dir, 0o750)
	wantMode(t, filepath.Join(dir, sourcesFolder), 0o750)
	wantMode(t, filepath.Join(dir, dataset.CasesFile), 0o640)
}

// otherGroup returns a group that we may give a file, and that a new file would not have.
func otherGroup() int {
	if os.Getuid() == 0 {
		return os.Getgid() + 1
	}
	for _, group := range must(os.Getgroups()) {
		if group != os.Getgid() {
			return group
		}
	}
	return os.Getgid()
}

func TestAFolderKeepsItsModeAndGroup(t *testing.T) {
	dir := built(t)
	put(filepath.Join(dir, "runs", "notes.txt"), "mine")
	group := otherGroup()
	modes := map[string]fs.FileMode{
		".":               0o710 | fs.ModeSetgid,
		"runs":            0o777,
		sourcesFolder:     0o700,
		dataset.CasesFile: 0o600,
	}
	for name, mode := range modes {
		must(0, os.Chown(filepath.Join(dir, name), -1, group))
		must(0, os.Chmod(filepath.Join(dir, name), mode))
	}
	stage := must(newStage(dir))
	wantMode(t, stage.next(), modes["."]) // a holdout is not open even while it is written
	stage.close()

	must(Build(t.Context(), planOf(2, twoGroups), dir, Work{}))
	for name, mode := range modes {
		path := filepath.Join(dir, name)
		wantMode(t, path, mode)
		if got := must(os.Stat(path)).Sys().(*syscall.Stat_t).Gid; int(got) != group {
			t.Errorf("%s has group %d, want %d", name, got, group)
		}
	}
}

func TestALinkIsWrittenThrough(t *testing.T) {
	parent := t.TempDir()
	link := filepath.Join(parent, "latest")
	must(0, os.Symlink(filepath.Join("store", "release"), link))
	// The first build meets a link to nothing, and the second a link to a release.
	for seed := range int64(2) {
		must(Build(t.Context(), planOf(seed, twoGroups), link, Work{}))
		if _, err := os.Readlink(
			link,
		); err != nil ||
			must(Manifest(filepath.Join(parent, "store", "release"))).Seed != seed {
			t.Errorf("seed %d did not go through the link: %v", seed, err)
		}
	}
	must(0, os.Symlink("loop", filepath.Join(parent, "loop")))
	_, err := Build(t.Context(), planOf(1, twoGroups), filepath.Join(parent, "loop"), Work{})
	wantError(t, err, "form a loop")
}

func TestABuildClearsTheStaleStagesBesideIt(t *testing.T) {
	parent := t.TempDir()
	stages := map[string]*stage{}
	for _, name := range []string{"killed", "running"} {
		stages[name] = must(newStage(filepath.Join(parent, name)))
		defer stages[name].close()
		put(filepath.Join(stages[name].next(), dataset.CasesFile), "half")
		must(0, os.Chtimes(stages[name].lock.Path(), time.Time{}, time.Now().Add(-2*staleAfter)))
	}
	must(0, stages["killed"].lock.Unlock())
	must(Build(t.Context(), planOf(1, twoGroups), filepath.Join(parent, "other"), Work{}))
	for name, stage := range stages {
		if _, err := os.Stat(stage.dir); (err == nil) != (name == "running") {
			t.Errorf("the stage of the %s build: %v", name, err)
		}
	}
}
