package report

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// ErrMixedReleases says that the runs did not all play one release.
var ErrMixedReleases = errors.New("runs of different releases")

// A player is one agent's chats on one release with one set of settings,
// gathered from every folder that agrees on them.
type player struct {
	name, label, dir string
	release          string
	settings         map[string]string
	shared           runfolder.Settings
	arms             map[string]runfolder.Arm
	sweeps           []*sweep
	// apart says why the player was not joined with an earlier one of its name.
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

func newPlayer(folder *runfolder.Folder, name string) *player {
	run := &folder.Run
	p := &player{name: name, dir: folder.Dir, release: run.Release.CasesSHA256, shared: run.Settings, arms: map[string]runfolder.Arm{}}
	for _, agent := range run.Agents {
		if agent.Name == name {
			p.settings = agent.Settings
		}
	}
	for _, arm := range run.Arms {
		p.arms[arm.Name] = arm
	}
	return p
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

// join adds one folder's players to those of earlier folders. Shards and
// copies merge. A second run that answered differently stands beside the
// first: merging would hide one of the two.
func join(players, found []*player) []*player {
next:
	for _, p := range found {
		for _, earlier := range players {
			if earlier.name != p.name {
				continue
			}
			if p.apart = earlier.conflict(p); p.apart == "" {
				earlier.absorb(p)
				continue next
			}
		}
		players = append(players, p)
	}
	return players
}

// conflict says why two players of one name cannot be one, or is "".
func (p *player) conflict(other *player) string {
	switch {
	case p.release != other.release:
		return "played different releases"
	case p.shared != other.shared:
		return "had different system prompts or caps on rounds"
	case !maps.Equal(p.settings, other.settings):
		return "had different settings"
	}
	for _, s := range other.sweeps {
		if mine, ok := p.arms[s.arm]; ok && !sameArm(mine, other.arms[s.arm]) {
			return "define the arm " + s.arm + " differently"
		}
		mine := p.sweep(s.sweepKey).byID()
		for _, theirs := range s.results {
			if r := mine[theirs.ID]; r != nil && r.scored() && theirs.scored() && r.digest != theirs.digest {
				return "gave different answers to the same chats"
			}
		}
	}
	return ""
}

func sameArm(a, b runfolder.Arm) bool { return samePrompt(a, b) && a.Gate == b.Gate }

func (p *player) absorb(other *player) {
	for _, s := range other.sweeps {
		p.arms[s.arm] = other.arms[s.arm]
		into := p.sweep(s.sweepKey)
		if into == nil {
			p.sweeps = append(p.sweeps, s)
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

func (p *player) sweep(key sweepKey) *sweep {
	for _, s := range p.sweeps {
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

// labelPlayers tells players of one name apart by their folders.
func labelPlayers(players []*player) {
	named := map[string]int{}
	for _, p := range players {
		named[p.name]++
	}
	for _, p := range players {
		if p.label = p.name; named[p.name] > 1 {
			p.label += " (" + p.dir + ")"
		}
	}
}
