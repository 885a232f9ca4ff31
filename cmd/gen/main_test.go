package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release"
)

func TestMain(m *testing.M) {
	// Many tests wait for a time-out or a late call, and would leave a core idle. The command line still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"gen": main, "gen-resident": reside, "build-for": buildFor})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			testdata, err := filepath.Abs("testdata")
			env.Setenv("TESTDATA", testdata)
			env.Setenv("XDG_CACHE_HOME", sharedDir())
			env.Values[envKey{}] = env.Vars
			return err
		},
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus, "replace": replaceInFile,
		},
	})
}

// sharedDir is the folder of the gen command, which lasts until all tests have ended. Testscript removes it then.
func sharedDir() string { return filepath.Dir(lo.Must(exec.LookPath("gen"))) }

// testEnv has all commands share the key of their stamps, as one user's do.
func testEnv() []string { return append(os.Environ(), "XDG_CACHE_HOME="+sharedDir()) }

type envKey struct{}

// expectStatus is the script command "status N gen ARGS...", which gives gen the environment with which the script
// began. For stdin, a variable that the script has set, or a process of its own, write "status N exec gen ARGS...".
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	var out outcome
	var err error
	switch args[1] {
	case "exec":
		err = ts.Exec(args[2], args[3:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			out.Status, err = exit.ExitCode(), nil
		}
	case "gen":
		out, err = genCall{Dir: ts.MkAbs("."), Env: ts.Value(envKey{}).([]string), Args: args[2:]}.run()
		_, _ = ts.Stdout().Write(out.Stdout)
		_, _ = ts.Stderr().Write(out.Stderr)
	default:
		ts.Fatalf("status runs gen, or exec and a program, and not %q", args[1])
	}
	if ts.Check(err); strconv.Itoa(out.Status) != args[0] {
		ts.Fatalf("exit status %d, want %s", out.Status, args[0])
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

// buildFor is the command "build-for CHATS DIR FLAGS...". It builds what gen would with the flags, less the
// clusters that the stored chats do not play, which are nearly all.
func buildFor() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	chats, err := os.ReadFile(os.Args[1])
	check(err)
	cmd := new(cobra.Command)
	var chosen selection
	chosen.addFlags(cmd)
	check(cmd.ParseFlags(os.Args[3:]))
	chosen.Variants = 1
	plan, err := chosen.plan(cmd)
	check(err)
	casesPerGroup := plan.Counts.Cases / plan.Counts.Groups
	plan.Pairings = slices.DeleteFunc(plan.Pairings, func(p expand.Pairing) bool {
		return !bytes.Contains(chats, fmt.Appendf(nil, `"%s.%s.%s.`, p.Company.Name, p.Family.Name, p.Template.Name))
	})
	plan.Counts.Groups, plan.Counts.Cases = len(plan.Pairings), casesPerGroup*len(plan.Pairings)
	_, err = release.Build(context.Background(), plan, os.Args[2], workOf(cmd, 0))
	check(err)
}
