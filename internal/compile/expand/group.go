package expand

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/brianvoe/gofakeit/v7"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/base/tomlfile"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/suite"
)

// A Group is the cases that share every drawn value, and what went into them.
type Group struct {
	// Cases lack their SHA256, which a caseline.Encoder sets. They share slices.
	Cases []*dataset.Case
	// Wordings are the texts that were used, each before any that frames it.
	Wordings []*tomlfile.Value
	Patterns []Pattern
}

// A Pattern is one that a group's checks use, with the detail that it recognises.
type Pattern struct {
	Rule, Pattern string
	Detail        detail.Detail
}

// A builder makes one group. It draws everything whichever conditions are
// selected, so that selecting fewer changes no case. Users keep sources whose
// case ids must not change, so a new draw goes after the old ones, or is made
// only for a source that asks for it.
type builder struct {
	Pairing
	Group
	library *source.Library
	split   string
	rand    *rand.Rand
	faker   *gofakeit.Faker

	// drawn holds the placeholders that every file shares.
	drawn            map[string]string
	id, today, email detail.Detail
	// details are all drawn so far. No two can be mistaken for each other.
	details                                  []detail.Detail
	companyScope, familyScope, templateScope scope

	// blank is a wording to leave out.
	blank       *tomlfile.Value
	filledBytes int
	problems    tomlfile.Problems
}

// Group builds the group at an index below Counts.Groups. Its error is a
// [tomlfile.Problems].
func (p *Plan) Group(index int) (*Group, error) {
	return p.Variant(p.Pairings[index/p.Selection.Variants], index%p.Selection.Variants, nil)
}

// Groups yields every group in order, or its error.
func (p *Plan) Groups() iter.Seq2[*Group, error] {
	return func(yield func(*Group, error) bool) {
		for index := range p.Counts.Groups {
			if !yield(p.Group(index)) {
				return
			}
		}
	}
}

// Variant builds one group of a pairing. If blank is set, that wording is left
// out, which shows whether it is the cause of a fault.
func (p *Plan) Variant(pair Pairing, variant int, blank *tomlfile.Value) (*Group, error) {
	cluster := pair.Company.Name + "." + pair.Family.Name
	name := fmt.Sprintf("%s.%s.s%dv%d", cluster, pair.Template.Name, p.Seed, variant)
	b := p.newBuilder(pair, name)
	b.draw()
	if len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	// The shapes of values are not wordings: they are neither listed nor left out.
	b.Wordings = make([]*tomlfile.Value, 0, 64)
	b.blank = blank

	s := suite.Named(pair.Family.Suite)
	d := stories[s.Story](b)
	shared := dataset.Case{
		Group:    name,
		Cluster:  cluster,
		Suite:    s.Name,
		Company:  pair.Company.Name,
		Family:   pair.Family.Name,
		Template: pair.Template.Name,
		Locale:   pair.Company.Locale,
		Seed:     p.Seed,
		Variant:  int64(variant),
		Canary:   p.library.Canary,
	}
	b.addFrame(&shared, d)
	if blank == nil { // a wording that is left out may be the one that gives an id
		b.requireMappedIDs(&shared, d)
	}
	if len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	for _, condition := range s.Conditions {
		if slices.Contains(p.Selection.Conditions, condition.Name) {
			b.Cases = append(b.Cases, d.caseOf(shared, condition))
		}
	}
	return &b.Group, nil
}

// newBuilder seeds a builder from the group's name and the split, and nothing else.
func (p *Plan) newBuilder(pair Pairing, name string) *builder {
	sum := sha256.Sum256([]byte(name + p.Selection.Split))
	pcg := rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))
	return &builder{
		Pairing: pair,
		library: p.library,
		split:   p.Selection.Split,
		rand:    rand.New(pcg),
		faker:   gofakeit.NewFaker(pcg, false),
	}
}
