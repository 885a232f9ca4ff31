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
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/compile/source"
	"example.com/hearsay/internal/detail"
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
// selected, so that selecting fewer changes no case.
type builder struct {
	Pairing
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
	blank                                    *tomlfile.Value
	filled                                   int
	problems                                 tomlfile.Problems
}

// Group builds the group at an index below Counts.Groups. Its error is a
// [tomlfile.Problems].
func (p *Plan) Group(index int) (*Group, error) {
	return p.Variant(p.Pairings[index/p.Selection.Variants], index%p.Selection.Variants, nil)
}

// Groups yields every group in order, or its error.
func (p *Plan) Groups() iter.Seq2[*Group, error] {
	return func(yield func(*Group, error) bool) {
		for index := 0; index < p.Counts.Groups && yield(p.Group(index)); index++ {
		}
	}
}

// Variant builds one group of a pairing. If blank is set, that wording is left
// out, which shows whether it is the cause of a fault.
func (p *Plan) Variant(pair Pairing, variant int, blank *tomlfile.Value) (*Group, error) {
	cluster := pair.Company.Name + "." + pair.Family.Name
	name := fmt.Sprintf("%s.%s.s%dv%d", cluster, pair.Template.Name, p.Seed, variant)
	// The name holds the seed, company, family, template and variant, and nothing else.
	sum := sha256.Sum256([]byte(name))
	pcg := rand.NewPCG(binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:]))
	b := &builder{Pairing: pair, library: p.library, rand: rand.New(pcg), faker: gofakeit.NewFaker(pcg, false)}
	if b.draw(); len(b.problems) > 0 {
		return nil, b.problems.Err()
	}
	b.Wordings, b.blank = make([]*tomlfile.Value, 0, 64), blank
	shared := dataset.Case{
		Group: name, Cluster: cluster, Suite: pair.Family.Suite, Company: pair.Company.Name,
		Family: pair.Family.Name, Template: pair.Template.Name, Locale: pair.Company.Locale,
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
	c.Briefing = b.templateText(b.Template.Briefing)
	for _, sentence := range b.Template.Contract {
		c.Contract = append(c.Contract, dataset.Sentence{Name: sentence.Name, Text: b.templateText(sentence.Text)})
	}
	return dataset.Message{Role: "system", Content: b.templateText(pick(b.rand, b.Template.System)) + "\n\n" + c.Briefing}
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
