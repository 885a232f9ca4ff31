package report

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"example.com/hearsay/internal/play/runfolder"
	"example.com/hearsay/internal/score"
)

// ErrMixedReleases says that the runs did not all play one release.
var ErrMixedReleases = errors.New("runs of different releases")

// An agentRun is one agent's chats on one release with one set of settings,
// gathered from every folder that agrees on them.
type agentRun struct {
	name, label, dir string
	release          string
	settings         map[string]string
	shared           runfolder.Settings
	arms             map[string]runfolder.Arm
	sweeps           []*sweep
	// apart says why the agent was not joined with an earlier one of its name.
	apart string
}

type sweepKey struct {
	arm, suite string
	repeat     int
}

type sweep struct {
	sweepKey
	// owed counts the cases of all shards, and results those of the shards given.
	owed    int
	results []*result
}

func newAgentRun(folder *runfolder.Folder, name string) *agentRun {
	run := &folder.Run
	a := &agentRun{name: name, dir: folder.Dir, release: run.Release.CasesSHA256, shared: run.Settings, arms: map[string]runfolder.Arm{}}
	for _, agent := range run.Agents {
		if agent.Name == name {
			a.settings = agent.Settings
		}
	}
	for _, arm := range run.Arms {
		a.arms[arm.Name] = arm
	}
	return a
}

// openFolders opens each folder once, however often and by whatever path it is given.
func openFolders(dirs []string, mixReleases bool) ([]*runfolder.Folder, error) {
	var folders []*runfolder.Folder
	var seen []os.FileInfo
	for _, dir := range dirs {
		folder, err := runfolder.Open(dir)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(folder.Dir)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		seen, folders = append(seen, info), append(folders, folder)
		if first := folders[0]; !mixReleases && first.Run.Release.CasesSHA256 != folder.Run.Release.CasesSHA256 {
			return nil, fmt.Errorf("%w: %s played %s, and %s played %s", ErrMixedReleases,
				first.Dir, first.Run.Release.Name(), folder.Dir, folder.Run.Release.Name())
		}
	}
	return folders, nil
}

// join adds one folder's agents to those of earlier folders. Shards and
// copies merge. A second run that answered differently stands beside the
// first: merging would hide one of the two.
func join(agents, found []*agentRun) []*agentRun {
next:
	for _, a := range found {
		for _, earlier := range agents {
			if earlier.name != a.name {
				continue
			}
			if a.apart = earlier.conflict(a); a.apart == "" {
				earlier.absorb(a)
				continue next
			}
		}
		agents = append(agents, a)
	}
	return agents
}

// conflict says why two agents of one name cannot be one, or is "".
func (a *agentRun) conflict(other *agentRun) string {
	switch {
	case a.release != other.release:
		return "played different releases"
	case a.shared != other.shared:
		return "had different system prompts or caps on rounds"
	case !maps.Equal(a.settings, other.settings):
		return "had different settings"
	}
	for _, s := range other.sweeps {
		if mine, ok := a.arms[s.arm]; ok && !sameArm(mine, other.arms[s.arm]) {
			return "define the arm " + s.arm + " differently"
		}
		mine := a.sweep(s.sweepKey).byID()
		for _, theirs := range s.results {
			if r := mine[theirs.ID]; r != nil && r.scored() && theirs.scored() && r.digest != theirs.digest {
				return "gave different answers to the same chats"
			}
		}
	}
	return ""
}

func sameArm(a, b runfolder.Arm) bool { return samePrompt(a, b) && a.Gate == b.Gate }

func (a *agentRun) absorb(other *agentRun) {
	for _, s := range other.sweeps {
		a.arms[s.arm] = other.arms[s.arm]
		into := a.sweep(s.sweepKey)
		if into == nil {
			a.sweeps = append(a.sweeps, s)
			continue
		}
		into.owed = max(into.owed, s.owed)
		mine := into.byID()
		for _, theirs := range s.results {
			switch r := mine[theirs.ID]; {
			case r == nil:
				into.results = append(into.results, theirs)
			case r.outcome == "", r.outcome == score.Error && theirs.scored():
				*r = *theirs
			}
		}
	}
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
		index[r.ID] = r
	}
	return index
}

// labelAgents tells agents of one name apart by their folders.
func labelAgents(agents []*agentRun) {
	named := map[string]int{}
	for _, a := range agents {
		named[a.name]++
	}
	for _, a := range agents {
		if a.label = a.name; named[a.name] > 1 {
			a.label += " (" + a.dir + ")"
		}
	}
}
