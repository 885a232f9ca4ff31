package play

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"example.com/hearsay/internal/base/suggest"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/suite"
)

// A Selection narrows a release down to the cases to play. Its zero value takes all.
type Selection struct {
	Suites []string
	// Sample is a number of whole groups.
	Sample int
	// Case is an id, or a part of only one.
	Case string
}

func (s Selection) groups(all []*runfolder.Group) ([]*runfolder.Group, error) {
	groups, err := ofSuites(all, s.Suites)
	switch {
	case err != nil:
		return nil, err
	case s.Case != "":
		return oneCase(groups, strings.TrimSpace(s.Case))
	case s.Sample > 0 && s.Sample < len(groups):
		return sample(groups, s.Sample), nil
	}
	return groups, nil
}

func ofSuites(all []*runfolder.Group, suites []string) ([]*runfolder.Group, error) {
	if len(suites) == 0 {
		return all, nil
	}
	for _, name := range suites {
		if suite.Named(name) == nil {
			return nil, usagef("unknown suite %q; %s", name, suggest.Advice(name, suite.Names()))
		}
		if !slices.ContainsFunc(all, func(g *runfolder.Group) bool { return g.Suite == name }) {
			return nil, usagef("the release has no %s case; leave --suite out, or build a release that has", name)
		}
	}
	unwanted := func(g *runfolder.Group) bool { return !slices.Contains(suites, g.Suite) }
	return slices.DeleteFunc(slices.Clone(all), unwanted), nil
}

// shard returns every nth group, starting from the ith, counted from 1.
func shard(groups []*runfolder.Group, i, n int) []*runfolder.Group {
	var mine []*runfolder.Group
	for index, g := range groups {
		if index%n == i-1 {
			mine = append(mine, g)
		}
	}
	return mine
}

// hashIDs identifies a list of cases.
func hashIDs(groups []*runfolder.Group) string {
	hash := sha256.New()
	for _, g := range groups {
		for _, id := range g.IDs {
			fmt.Fprintln(hash, id)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func countBySuite(groups []*runfolder.Group) map[string]int {
	counts := map[string]int{}
	for _, g := range groups {
		counts[g.Suite] += len(g.IDs)
	}
	return counts
}
