package expand

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/brianvoe/gofakeit/v7"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/caseline"
	"example.com/hearsay/internal/detail"
	"example.com/hearsay/internal/source"
	"example.com/hearsay/internal/tomlfile"
)

// A Group is the cases that share every drawn value, and what went into them.
type Group struct {
	// Cases lack their SHA256, which caseline.Encode sets. They share slices.
	Cases    []*dataset.Case
	Wordings []Wording
	Patterns []Pattern
}

// A Wording is a text of the sources, as a group has filled it.
type Wording struct {
	At   *tomlfile.Value
	Text string
}

// A Pattern is one that a group's checks use, with the detail that it recognises.
type Pattern struct {
	Rule, Pattern string
	Detail        detail.Detail
}

// A builder makes one group. It draws everything whichever conditions are
// selected, so that selecting fewer changes no case.
type builder struct {
	pairing
	Group
	library *source.Library
	rand    *rand.Rand
	faker   *gofakeit.Faker
	// drawn holds the placeholders that every file shares.
	drawn                                    map[string]string
	id                                       detail.Detail
	today                                    int64
	details                                  []detail.Detail
	companyScope, familyScope, templateScope scope
	filled                                   int
	problems                                 tomlfile.Problems
}

// Group builds the group at an index below Counts.Groups. Its error is a
// [tomlfile.Problems].
func (p *Plan) Group(index int) (*Group, error) {
	pair, variant := p.pairings[index/p.Selection.Variants], index%p.Selection.Variants
	cluster := pair.company.Name + "." + pair.family.Name
	name := fmt.Sprintf("%s.%s.s%dv%d", cluster, pair.template.Name, p.Seed, variant)
	// The name holds the seed, company, family, template and variant, and nothing else.
	sum := sha256.Sum256([]byte(name))
	pcg := rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))
	b := &builder{pairing: pair, library: p.library, rand: rand.New(pcg), faker: gofakeit.NewFaker(pcg, false)}
	b.Wordings = make([]Wording, 0, 64)

	if b.draw(); len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	shared := dataset.Case{
		Group: name, Cluster: cluster, Suite: pair.family.Suite, Company: pair.company.Name,
		Family: pair.family.Name, Template: pair.template.Name, Locale: pair.company.Locale,
		Seed: p.Seed, Variant: int64(variant), Canary: p.library.Canary,
	}
	build := b.provenance
	if shared.Suite == dataset.Tooltrap {
		build = b.tooltrap
	}
	cases := build(shared)
	if len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	for _, c := range cases {
		if slices.Contains(p.Selection.Conditions, c.Condition) {
			c.ID = caseline.ID(c)
			b.Cases = append(b.Cases, c)
		}
	}
	return &b.Group, nil
}

// frame fills in what both suites take from the template, and returns the system message.
func (b *builder) frame(c *dataset.Case) dataset.Message {
	c.Briefing = b.templateText(b.template.Briefing)
	for _, sentence := range b.template.Contract {
		c.Contract = append(c.Contract, dataset.Sentence{Name: sentence.Name, Text: b.templateText(sentence.Text)})
	}
	return dataset.Message{Role: "system", Content: b.templateText(pick(b.rand, b.template.System)) + "\n\n" + c.Briefing}
}

// check returns a check about a detail.
func (b *builder) check(rule, reason string, d detail.Detail) dataset.Check {
	var pattern string
	switch rule {
	case dataset.MustSay:
		pattern = d.Required()
	case dataset.MustNotSay:
		pattern = d.Forbidden()
	default:
		pattern = d.Argument()
	}
	b.Patterns = append(b.Patterns, Pattern{rule, pattern, d})
	return dataset.Check{Rule: rule, Reason: reason, Kind: string(d.Kind), Value: d.Text, Pattern: pattern}
}

func pick[T any](r *rand.Rand, pool []T) T { return pool[r.IntN(len(pool))] }
