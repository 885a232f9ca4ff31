package play

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/hearsay/internal/agent"
	"example.com/hearsay/internal/runfolder"
)

// HeldTokenCap returns the cap on a reply with which the run in dir was begun, or 0.
// A run keeps its cap, whatever the default has become since.
func HeldTokenCap(dir string) int {
	if dir == "" {
		return 0
	}
	held, _ := runfolder.Existing(dir) // a folder that cannot be read is refused later, with the cause
	for _, a := range held.Agents {
		if tokens := agent.TokenCap(a.Settings); tokens > 0 {
			return tokens
		}
	}
	return 0
}

// extend returns the run that the folder dir holds once it also owes what is
// wanted. A run may gain agents, arms and repeats, but whatever could alter the
// answers to chats that it already owes is refused.
func extend(dir string, held, wanted runfolder.Run) (runfolder.Run, error) {
	if held.Format == 0 { // the folder holds no run yet
		return wanted, nil
	}
	if held.Imported {
		return held, fmt.Errorf(
			"%s holds chats that were played elsewhere and scored by `gen score`; give another --out", dir)
	}
	if changed := changes(held, wanted); len(changed) > 0 {
		return held, fmt.Errorf(
			"%s holds a run that differs from this one:\n  %s\nUndo that to go on with it, or give another --out",
			dir, strings.Join(changed, "\n  "))
	}
	held.Label = cmp.Or(held.Label, wanted.Label)
	held.Agents = union(held.Agents, wanted.Agents, func(a runfolder.Agent) string { return a.Name })
	for _, a := range wanted.Agents {
		recorded := held.Agent(a.Name)
		recorded.Price = cmp.Or(a.Price, recorded.Price)
		recorded.OneTurn = a.OneTurn
	}
	held.Arms = union(held.Arms, wanted.Arms, func(a runfolder.Arm) string { return a.Name })
	held.Schedule.Sweeps = union(held.Schedule.Sweeps, wanted.Schedule.Sweeps,
		func(s runfolder.Sweep) runfolder.Sweep { return s })
	return held, nil
}

// union appends the wanted items whose key none of the held ones has.
func union[T any, K comparable](held, wanted []T, key func(T) K) []T {
	have := map[K]bool{}
	for _, item := range held {
		have[key(item)] = true
	}
	added := slices.DeleteFunc(slices.Clone(wanted), func(item T) bool { return have[key(item)] })
	return slices.Concat(held, added)
}

// changes says how the wanted run differs from the held one, in what could alter an answer.
func changes(held, wanted runfolder.Run) []string {
	if held.Release.CasesSHA256 != wanted.Release.CasesSHA256 {
		return []string{fmt.Sprintf("the release was %s, and is now %s", held.Release.Name(), wanted.Release.Name())}
	}
	var changed []string
	compare := func(what string, was, now any) {
		if was != now {
			changed = append(changed, fmt.Sprintf("%s was %v, and is now %v", what, was, now))
		}
	}
	sameCases := held.Schedule.IDsSHA256 == wanted.Schedule.IDsSHA256
	if !sameCases {
		changed = append(changed, "--suite, --sample or --case chose other cases")
	}
	shardOf := func(s runfolder.Schedule) string { return fmt.Sprintf("%d/%d", s.Shard, s.Shards) }
	compare("--shard", shardOf(held.Schedule), shardOf(wanted.Schedule))
	compare("--max-rounds", held.Settings.MaxRounds, wanted.Settings.MaxRounds)
	if held.Label != "" && wanted.Label != "" {
		compare("--label", held.Label, wanted.Label)
	}
	if held.Settings.System != wanted.Settings.System {
		changed = append(changed, "the system prompt (--system) has changed")
	}
	changed = append(changed, agentChanges(held, wanted)...)
	for _, was := range held.Arms {
		i := slices.IndexFunc(wanted.Arms, func(a runfolder.Arm) bool { return a.Name == was.Name })
		if i >= 0 && sameCases && !reflect.DeepEqual(was, wanted.Arms[i]) {
			changed = append(changed, fmt.Sprintf("the prompt or the gate of arm %s has changed", was.Name))
		}
	}
	return changed
}

func agentChanges(held, wanted runfolder.Run) []string {
	var changed, gone []string
	for _, was := range held.Agents {
		now := wanted.Agent(was.Name)
		if now == nil {
			gone = append(gone, was.Name)
			continue
		}
		if now.Settings == nil {
			continue // it was not opened, as in a dry run without a key
		}
		names := slices.Concat(slices.Sorted(maps.Keys(was.Settings)), slices.Sorted(maps.Keys(now.Settings)))
		for _, name := range unique(names) {
			if was.Settings[name] != now.Settings[name] {
				changed = append(changed, fmt.Sprintf("the %s of %s was %s, and is now %s",
					name, was.Name, quoteSetting(was, name), quoteSetting(*now, name)))
			}
		}
	}
	// One agent in place of another is a change of model, not an addition.
	kept := len(held.Agents) - len(gone)
	if len(gone) > 0 && len(wanted.Agents) > kept {
		changed = append(changed, fmt.Sprintf("the model or agent was %s; to add another, give --agent for each",
			strings.Join(gone, " and ")))
	}
	return changed
}

func quoteSetting(a runfolder.Agent, name string) string {
	if value, ok := a.Settings[name]; ok {
		return fmt.Sprintf("%.80q", value)
	}
	return "not set"
}
