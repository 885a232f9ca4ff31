package release

import (
	"context"
	"iter"
	"sync"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/compile/caseline"
	"example.com/hearsay/internal/compile/expand"
	"example.com/hearsay/internal/release/card"
	"example.com/hearsay/internal/release/preview"
)

// batchGroups is part of the format: Parquet's bytes depend on how many rows each write has.
const batchGroups = 16

// A batch is a run of proven groups, with their JSONL.
type batch struct {
	groups []*expand.Group
	cases  []*dataset.Case
	lines  *caseline.Encoder
	// preview holds the CSV rows of the groups that are a first variant.
	preview []byte
	// scores are the baselines' on the groups that the card samples.
	scores card.Scores
}

var encoders = sync.Pool{New: func() any { return new(caseline.Encoder) }}

// writeCases writes the JSONL, the Parquet and the preview side by side.
func writeCases(ctx context.Context, plan *expand.Plan, out *output, work Work) (*samples, error) {
	progress := work.startProgress(plan.Counts.Cases)
	defer progress.Close()
	scored := scoredGroups(plan)
	made := mapInOrder(work.Jobs, batchStarts(ctx, plan), func(start int) (batch, error) {
		return makeBatch(ctx, plan, start, scored)
	})
	written := writeLines(made, out)
	tables := newTables(plan, out)
	previewFile := out.create(preview.File)
	if _, err := previewFile.Write(preview.Header()); err != nil {
		return nil, err
	}
	seen := groupSet{}
	kept := &samples{seen: map[patternClass]bool{}}
	for b, err := range written {
		if err != nil {
			return nil, err
		}
		if err := tables.write(b.cases); err != nil {
			return nil, err
		}
		if _, err := previewFile.Write(b.preview); err != nil {
			return nil, err
		}
		kept.scores.Add(b.scores)
		for _, group := range b.groups {
			kept.consider(group)
			if err := seen.add(group.Cases[0].Group); err != nil {
				return nil, err
			}
		}
		progress.Add(len(b.cases), 0)
	}
	return kept, tables.close()
}

// writeLines yields each batch once its JSONL is written, which a goroutine of its own does.
func writeLines(batches iter.Seq2[batch, error], out *output) iter.Seq2[batch, error] {
	lines := out.create(dataset.CasesFile)
	return mapInOrder(1, batches, func(b batch) (batch, error) {
		_, err := lines.Write(b.lines.Lines)
		b.lines.Lines = b.lines.Lines[:0]
		encoders.Put(b.lines)
		return b, err
	})
}

func batchStarts(ctx context.Context, plan *expand.Plan) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for start := 0; start < plan.Counts.Groups; start += batchGroups {
			if !yield(start, ctx.Err()) {
				return
			}
		}
	}
}

func makeBatch(ctx context.Context, plan *expand.Plan, start int, scored map[int]bool) (batch, error) {
	b := batch{lines: encoders.Get().(*caseline.Encoder)}
	for index := start; index < min(start+batchGroups, plan.Counts.Groups); index++ {
		group, err := b.add(plan, index)
		if err != nil {
			return b, err
		}
		if scored[index] {
			scores, err := card.Play(ctx, group.Cases)
			if err != nil {
				return b, err
			}
			b.scores.Add(scores)
		}
	}
	return b, nil
}

// add builds, proves and encodes one group.
func (b *batch) add(plan *expand.Plan, index int) (*expand.Group, error) {
	group, err := plan.Group(index)
	if err != nil {
		return nil, err
	}
	pairing := plan.Pairings[index/plan.Selection.Variants]
	variant := index % plan.Selection.Variants
	// Only a first variant gets the costly proofs here. Verify gives them to all.
	isFirst := variant == 0
	if violations := prove(group.Cases, plan.Selection.Conditions, isFirst); len(violations) > 0 {
		return nil, blame(plan, pairing, variant, group, violations).Err()
	}
	for _, c := range group.Cases {
		if err := checkLine(c, b.lines.Encode(c), isFirst); err != nil {
			return nil, err
		}
	}
	b.groups = append(b.groups, group)
	b.cases = append(b.cases, group.Cases...)
	if isFirst {
		b.preview = append(b.preview, preview.Rows(group.Cases)...)
	}
	return group, nil
}
