// Package reporttest writes run folders whose chats behave as a test dictates.
package reporttest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/suite"
)

// Price is that of a run with a bill.
var Price = runfolder.Price{Input: 2, Output: 8}

// A Run describes a folder. Its zero fields mean one agent, "model", playing
// 24 families at one company under stock, once and without fault.
type Run struct {
	Suite, Agent, Release, Label string
	Arms, Conditions             []string
	Families, Companies, Repeats int
	Shard, Shards                int
	Settings                     map[string]string
	OneTurn                      bool
	// Billed is the number of input tokens on the folder's bill.
	Billed int
	// Edit may change each case, and Play each chat.
	Edit func(*dataset.Case)
	Play func(*Play)
}

// Load writes the runs and reports on them.
func Load(t testing.TB, opts report.Options, runs ...Run) *report.Report {
	t.Helper()
	var dirs []string
	for _, run := range runs {
		dirs = append(dirs, run.Write(t))
	}
	r, err := report.Load(t.Context(), dirs, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// Write writes the run to a temporary folder.
func (r Run) Write(t testing.TB) string {
	t.Helper()
	r.fillIn()
	described := r.describe()
	var cases, chats []any
	for cluster := r.Shard - 1; cluster < r.Families*r.Companies; cluster += r.Shards {
		family, company := cluster/r.Companies, cluster%r.Companies
		for _, condition := range r.Conditions {
			c := newCase(r.Suite, condition, family, company)
			r.Edit(c)
			cases = append(cases, c)
			for _, sweep := range described.Schedule.Sweeps {
				p := Play{
					Arm: sweep.Arm, Condition: condition, Family: family, Company: company, Repeat: sweep.Repeat,
					LooksUp: true, Acts: condition == dataset.Official, Reply: c.Ideal.Reply,
				}
				r.Play(&p)
				if !p.Missing {
					chats = append(chats, p.chat(c, r.Agent))
				}
			}
		}
	}
	dir := t.TempDir()
	err := errors.Join(
		writeLines(filepath.Join(dir, runfolder.RunFile), []any{described}),
		writeLines(filepath.Join(dir, runfolder.CasesFile), cases),
		writeLines(filepath.Join(dir, runfolder.ChatsFile), chats),
	)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func (r *Run) fillIn() {
	r.Agent = cmp.Or(r.Agent, "model")
	r.Families = cmp.Or(r.Families, 24)
	r.Companies = cmp.Or(r.Companies, 1)
	r.Repeats = cmp.Or(r.Repeats, 1)
	r.Shard = cmp.Or(r.Shard, 1)
	r.Shards = cmp.Or(r.Shards, 1)
	if r.Arms == nil {
		r.Arms = []string{chat.StockArm}
	}
	if r.Conditions == nil {
		r.Conditions = suite.Named(r.Suite).ConditionNames()
	}
	if r.Edit == nil {
		r.Edit = func(*dataset.Case) {}
	}
	if r.Play == nil {
		r.Play = func(*Play) {}
	}
}

func (r Run) describe() runfolder.Run {
	agent := runfolder.Agent{Name: r.Agent, Settings: r.Settings, OneTurn: r.OneTurn}
	if r.Billed > 0 {
		agent.Usage.InputTokens = r.Billed
		agent.Price = &Price
	}
	run := runfolder.Run{
		Format: runfolder.Format, Label: r.Label, Agents: []runfolder.Agent{agent},
		Release:  runfolder.Release{Version: "1.0.0", CasesSHA256: cmp.Or(r.Release, "one")},
		Schedule: runfolder.Schedule{Shard: r.Shard, Shards: r.Shards},
	}
	for _, arm := range r.Arms {
		run.Arms = append(run.Arms, describeArm(arm))
		for repeat := range r.Repeats {
			run.Schedule.Sweeps = append(run.Schedule.Sweeps, runfolder.Sweep{
				Agent: r.Agent, Arm: arm, Suite: r.Suite, Repeat: repeat,
				Cases: r.Families * r.Companies * len(r.Conditions),
			})
		}
	}
	return run
}

func describeArm(name string) runfolder.Arm {
	if sentence, ok := strings.CutPrefix(name, chat.WithoutPrefix); ok {
		return runfolder.Arm{Name: name, Contract: true, Without: []string{sentence}}
	}
	if sentence, ok := strings.CutPrefix(name, chat.OnlyPrefix); ok {
		return runfolder.Arm{Name: name, Contract: true, Only: []string{sentence}}
	}
	return runfolder.Arm{Name: name, Contract: strings.HasPrefix(name, chat.ContractArm)}
}

func writeLines(path string, lines []any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, line := range lines {
		err = errors.Join(err, json.NewEncoder(out).Encode(line))
	}
	return errors.Join(err, out.Flush(), file.Close())
}
