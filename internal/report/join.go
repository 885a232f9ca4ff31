package report

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"example.com/hearsay/internal/runfolder"
)

// ErrMixedReleases says that the runs did not all play one release.
var ErrMixedReleases = errors.New("runs of different releases")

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
		seen = append(seen, info)
		folders = append(folders, folder)
		first := folders[0]
		if !mixReleases && first.Run.Release.CasesSHA256 != folder.Run.Release.CasesSHA256 {
			return nil, fmt.Errorf("%w: %s played %s, and %s played %s", ErrMixedReleases,
				first.Dir, first.Run.Release.Name(), folder.Dir, folder.Run.Release.Name())
		}
	}
	return folders, nil
}

// join adds one folder's agent to those of earlier folders. Shards and copies
// merge. A second run that answered differently stands beside the first:
// merging would hide one of the two.
func join(agents []*agentRun, a *agentRun) []*agentRun {
	for _, earlier := range agents {
		if earlier.Name != a.Name {
			continue
		}
		a.whyApart = earlier.conflict(a)
		if a.whyApart == "" {
			earlier.absorb(a)
			return agents
		}
	}
	return append(agents, a)
}

// conflict says why two agents of one name cannot be one, or is "".
func (a *agentRun) conflict(other *agentRun) string {
	switch {
	case a.release != other.release:
		return "played different releases"
	case a.shared != other.shared:
		return "had different system prompts or caps on rounds"
	case !maps.Equal(a.Settings, other.Settings):
		return "had different settings"
	}
	for _, s := range other.sweeps {
		if mine, ok := a.arms[s.arm]; ok && !sameArm(mine, other.arms[s.arm]) {
			return "define the arm " + s.arm + " differently"
		}
		mine := a.sweep(s.sweepKey).byID()
		for _, theirs := range s.results {
			r := mine[theirs.key.ID]
			if r != nil && r.scored() && theirs.scored() && r.digest != theirs.digest {
				return "gave different answers to the same chats"
			}
		}
	}
	return ""
}

func sameArm(a, b runfolder.Arm) bool {
	return samePrompt(a, b) && a.Gate == b.Gate && a.GateCalls == b.GateCalls
}

func (a *agentRun) absorb(other *agentRun) {
	played := func() int { return count(resultsOf(a.sweeps), (*result).scored) }
	playedBefore := played()
	a.imported = a.imported || other.imported
	for _, s := range other.sweeps {
		a.arms[s.arm] = other.arms[s.arm]
		if mine := a.sweep(s.sweepKey); mine != nil {
			mine.absorb(s)
		} else {
			a.sweeps = append(a.sweeps, s)
		}
	}
	// A copy of a folder adds no chat, and was not paid for again.
	if played() > playedBefore {
		a.bills = append(a.bills, other.Agent)
	}
}

func (s *sweep) absorb(other *sweep) {
	s.owed = max(s.owed, other.owed)
	mine := s.byID()
	for _, theirs := range other.results {
		r := mine[theirs.key.ID]
		switch {
		case r == nil:
			s.results = append(s.results, theirs)
		case r.outcome == "", r.inError() && theirs.scored():
			*r = *theirs
		}
	}
}

// labelAgents tells agents of one name apart by their folders.
func labelAgents(agents []*agentRun) {
	named := map[string]int{}
	for _, a := range agents {
		named[a.Name]++
	}
	for _, a := range agents {
		a.label = a.Name
		if named[a.Name] > 1 {
			a.label += " (" + a.dir + ")"
		}
	}
}
