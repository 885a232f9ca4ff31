package release

import (
	"hash/maphash"

	"example.com/hearsay/dataset"
	"example.com/hearsay/invariants"
)

// An idSet finds an id that occurs twice. It keeps 128-bit hashes, so that a
// million ids take a few dozen megabytes.
type idSet map[[2]uint64]struct{}

var idSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (s idSet) add(cases []*dataset.Case) error {
	for _, c := range cases {
		key := [2]uint64{maphash.String(idSeeds[0], c.ID), maphash.String(idSeeds[1], c.ID)}
		if _, seen := s[key]; seen {
			return invariants.Violation{Group: c.Group, Case: c.ID, Rule: "ids", Byte: -1, Message: "an earlier case has the same id"}
		}
		s[key] = struct{}{}
	}
	return nil
}
