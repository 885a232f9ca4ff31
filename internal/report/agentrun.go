package report

import "example.com/hearsay/internal/runfolder"

// An agentRun is one agent's chats on one release with one set of settings,
// gathered from every folder that agrees on them.
type agentRun struct {
	runfolder.Agent
	// label is the agent's name in the report.
	label string
	dir   string
	// release is the hash of the release's cases.
	release  string
	shared   runfolder.Settings
	arms     map[string]runfolder.Arm
	imported bool
	sweeps   []*sweep
	// bills holds the agent as each folder that added chats records it.
	bills []runfolder.Agent
	// whyApart says why the agent was not joined with an earlier one of its name.
	whyApart string
}

type sweepKey struct {
	arm, suite string
	repeat     int
}

// A sweep holds the results of a [runfolder.Sweep].
type sweep struct {
	sweepKey
	agent string
	// owed counts the cases of all shards, and results those of the shards given.
	owed    int
	results []*result
}

func newAgentRun(folder *runfolder.Folder, name string) *agentRun {
	run := &folder.Run
	a := &agentRun{dir: folder.Dir, release: run.Release.CasesSHA256, shared: run.Settings}
	a.imported = run.Imported
	a.Name = name
	if recorded := run.Agent(name); recorded != nil {
		a.Agent = *recorded
	}
	a.bills = []runfolder.Agent{a.Agent}
	a.arms = map[string]runfolder.Arm{}
	for _, arm := range run.Arms {
		a.arms[arm.Name] = arm
	}
	return a
}

func (a *agentRun) sweep(key sweepKey) *sweep {
	for _, s := range a.sweeps {
		if s.sweepKey == key {
			return s
		}
	}
	return nil
}

func (s *sweep) byID() map[string]*result {
	if s == nil {
		return nil
	}
	index := make(map[string]*result, len(s.results))
	for _, r := range s.results {
		index[r.key.ID] = r
	}
	return index
}
