package release

import (
	"hash/maphash"

	"example.com/hearsay/invariants"
)

// A groupSet finds a group that occurs twice. An id is its group, its condition
// and a hash, so that proves the ids unique. It keeps 128-bit hashes, and so
// takes a few megabytes for a million cases.
type groupSet map[[2]uint64]bool

var groupSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (s groupSet) add(group string) error {
	hash := [2]uint64{maphash.String(groupSeeds[0], group), maphash.String(groupSeeds[1], group)}
	if s[hash] {
		const message = "an earlier group has the same name, and so the same ids"
		return invariants.Violation{Group: group, Rule: "ids", Byte: -1, Message: message}
	}
	s[hash] = true
	return nil
}
