package main

import (
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// Many tests wait for a time-out or a late call, and would leave a core idle. The command line still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"gen": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			testdata, err := filepath.Abs("testdata")
			env.Setenv("TESTDATA", testdata)
			return err
		},
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus, "replace": replaceInFile, "families": setFamilies,
		},
	})
}

// expectStatus is the script command "status N PROGRAM ARGS...".
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// replaceInFile is the script command "replace FILE OLD NEW", for the first OLD. In NEW, \n is a line end.
func replaceInFile(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	text = strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

// setFamilies is the script command "families CHATS", which sets $FAMILIES to [familiesIn] the file.
func setFamilies(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("FAMILIES", familiesIn(ts.ReadFile(args[0])))
}

var familyInID = regexp.MustCompile(`"id": ?"[\w-]+\.([\w-]+)\.`)

// familiesIn lists the families of stored chats for --family, so that a build leaves the others out.
func familiesIn(chats string) string {
	families := map[string]bool{}
	for _, match := range familyInID.FindAllStringSubmatch(chats, -1) {
		families[match[1]] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(families)), ",")
}
