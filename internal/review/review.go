// Package review gives a run a second reader: a model that answers closed questions
// about each chat, or a person whose readings the report's page exported.
// Readings audit the verdicts, and never change one.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

const (
	// answerBytes is the size of an answer with one finding.
	answerBytes = 200
	// saveEvery bounds what a killed process loses.
	saveEvery = 2 * time.Second
)

// A job is one transcript to read. Several chats share it where arms or repeats gave the same words.
type job struct {
	*question
	transcript string
	keys       []chat.Key
}

// A Review is what a model has yet to read of a run.
type Review struct {
	reader play.NamedAgent
	jobs   []*job
	// Chosen counts the chats to be read, with those that the reader has read before.
	Chosen int
	// tested is set if the reader, with its present settings, has passed the test in this run.
	tested bool
}

// Plan chooses the chats to read: a sample of that many, or all for 0. It writes nothing.
func Plan(folder *runfolder.Folder, reader play.NamedAgent, sample int) (*Review, error) {
	chats, err := spreadChats(folder)
	if err != nil {
		return nil, err
	}
	if sample > 0 {
		chats = chats[:min(sample, len(chats))]
	}
	readings, readErr := folder.Readings()
	tests, testErr := folder.ReaderTests()
	if err := cmp.Or(readErr, testErr); err != nil {
		return nil, err
	}
	r := &Review{reader: reader, Chosen: len(chats)}
	r.tested = slices.ContainsFunc(tests, func(t runfolder.ReaderTest) bool { return t.Passed && t.Setup == setupOf(reader) })
	read := map[version]bool{}
	for _, reading := range readings {
		if reading.Reader == reader.Name && reading.Error == "" {
			read[version{reading.Key, reading.Transcript}] = true
		}
	}
	shared := map[[2]string]*job{}
	for _, c := range chats {
		if read[c.version] {
			continue
		}
		same := [2]string{c.key.ID, c.transcript}
		if shared[same] == nil {
			shared[same] = &job{question: c.question, transcript: c.transcript}
			r.jobs = append(r.jobs, shared[same])
		}
		shared[same].keys = append(shared[same].keys, c.key)
	}
	return r, nil
}

// A version is a chat with one transcript. Playing the chat again makes another.
type version struct {
	key        chat.Key
	transcript string
}

type candidate struct {
	version
	question *question
	family   string
	// rank is 0 for a chat that passed, which a reading could dispute, and otherwise 1.
	rank int
	// round counts the chats of the same family that come earlier.
	round int
}

// spreadChats orders the chats so that any first few cover as many families as they can,
// for each agent and arm. The hashes shuffle them.
func spreadChats(folder *runfolder.Folder) ([]candidate, error) {
	byCase := map[string][]*chat.Chat{}
	for played, err := range folder.Chats() {
		if err != nil {
			return nil, err
		}
		byCase[played.ID] = append(byCase[played.ID], played)
	}
	var all []candidate
	for c, err := range folder.Cases() {
		if err != nil {
			return nil, err
		}
		for _, played := range byCase[c.ID] {
			next := candidate{
				version:  version{played.Key, runfolder.TranscriptHash(played)},
				question: newQuestion(c, played),
				family:   fmt.Sprintf("%q", []string{played.Agent, played.Arm, c.Suite, c.Family}),
			}
			if score.Chat(c, played).Outcome != score.Pass {
				next.rank = 1
			}
			if next.rank == 0 || next.question.hasReply() {
				all = append(all, next)
			}
		}
		delete(byCase, c.ID)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no chat with a reply; play the run first", folder.Dir)
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Or(a.rank-b.rank, cmp.Compare(a.transcript, b.transcript))
	})
	taken := map[string]int{}
	for i, c := range all {
		all[i].round = taken[c.family]
		taken[c.family]++
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		// Each family's first chat comes before all others, even if it failed.
		return cmp.Or(min(a.round, 1)-min(b.round, 1), a.rank-b.rank, a.round-b.round)
	})
	return all, nil
}

// Estimate sizes what is left of the review, with the reader's test.
func (r *Review) Estimate() play.Estimate {
	var prompts []play.Prompt
	for _, j := range r.jobs {
		prompts = append(prompts, j.prompt())
	}
	if !r.tested && len(r.jobs) > 0 {
		for _, c := range testChats() {
			prompts = append(prompts, c.question().prompt())
		}
	}
	e := play.EstimateAsk(r.reader, len(prompts), func(i int) play.Prompt { return prompts[i] }, answerBytes)
	e.Chats, e.ToPlay = r.Chosen, len(r.jobs)
	return e
}

// A Result says how a review ended. Its counts are of chats.
type Result struct {
	// Unusable counts the answers that could not be read, and Left the chats that got none.
	Unusable, Left int
	// Cause is why the first unusable answer was so.
	Cause      string
	OverBudget bool
	Bills      []play.Bill
}

// Read tests the reader if need be, and then saves its reading of each chat.
func (r *Review) Read(ctx context.Context, folder *runfolder.Writer, pace play.Pace, stderr io.Writer) (Result, error) {
	var result Result
	if len(r.jobs) == 0 {
		return result, nil
	}
	if !r.tested {
		tally, err := takeTest(ctx, folder, r.reader, pace, stderr)
		result.Bills = tally.Bills
		if err != nil {
			return result, err
		}
		for _, bill := range tally.Bills {
			pace.Spent = bill.Usage
		}
	}
	for _, j := range r.jobs {
		result.Left += len(j.keys)
	}
	var unsaved []runfolder.Reading
	saved := time.Now()
	save := func() error {
		batch := unsaved
		unsaved, saved = nil, time.Now()
		return folder.AddReadings(r.reader.Name, batch)
	}
	prompt := func(i int) play.Prompt { return r.jobs[i].prompt() }
	tally, err := play.Ask(ctx, r.reader, pace, stderr, len(r.jobs), prompt, func(i int, answer play.Answer) error {
		j := r.jobs[i]
		reading := j.reading(answer)
		reading.Reader, reading.Transcript = r.reader.Name, j.transcript
		for _, reading.Key = range j.keys {
			unsaved = append(unsaved, reading)
		}
		result.Left -= len(j.keys)
		if reading.Error != "" {
			result.Unusable += len(j.keys)
			result.Cause = cmp.Or(result.Cause, reading.Error)
		}
		if time.Since(saved) < saveEvery {
			return nil
		}
		return save()
	})
	result.OverBudget, result.Bills = tally.OverBudget, tally.Bills
	return result, errors.Join(err, save())
}

// Import takes in the readings that a person exported from the page. It returns how many were of
// this run's chats as they now stand, and how many were not: a page may show several runs.
func Import(folder *runfolder.Writer, path string) (taken, skipped int, err error) {
	readings, err := runfolder.ReadReadings(path)
	if err != nil {
		return 0, 0, err
	}
	current := map[version]bool{}
	for played, err := range folder.Chats() {
		if err != nil {
			return 0, 0, err
		}
		current[version{played.Key, runfolder.TranscriptHash(played)}] = true
	}
	byReader := map[string][]runfolder.Reading{}
	for _, reading := range readings {
		switch {
		case !reading.Person:
			return 0, 0, fmt.Errorf("%s has a model's reading, by %q; a model reads with --reader, after its test",
				path, reading.Reader)
		case current[version{reading.Key, reading.Transcript}]:
			byReader[reading.Reader] = append(byReader[reading.Reader], reading)
			taken++
		}
	}
	if taken == 0 {
		return 0, 0, fmt.Errorf("%s has no reading of a chat that %s holds; "+
			"give the run that the page was made from, or make the page again if chats were replayed", path, folder.Dir)
	}
	return taken, len(readings) - taken, folder.ReplaceAll(func(staged *runfolder.Writer) error {
		for reader, readings := range byReader {
			if err := staged.AddReadings(reader, readings); err != nil {
				return err
			}
		}
		return nil
	})
}
