package report

import (
	"context"
	"fmt"

	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/runfolder"
	"example.com/hearsay/internal/score"
)

// A Transcript is a chat as a person would read it.
type Transcript struct {
	// Opening is the customer's first message.
	Opening Passage
	// Slots holds the text in which this condition differs from the others.
	Slots    []Passage
	Turns    []Passage
	Evidence []score.Evidence
}

// WasRead reports whether [ReadChats] has filled the transcript.
func (t Transcript) WasRead() bool { return t.Opening.Kind != "" }

// ReadChats fills in the chats' transcripts from their run folders. A report
// keeps no replies, so that only the chats that are shown take up memory.
func ReadChats(ctx context.Context, chats []*Played) error {
	byFolder := map[*runfolder.Folder][]*Played{}
	for _, p := range chats {
		byFolder[p.result.folder] = append(byFolder[p.result.folder], p)
	}
	for folder, own := range byFolder {
		if err := readChatsOf(ctx, folder, own); err != nil {
			return err
		}
	}
	return nil
}

func readChatsOf(ctx context.Context, folder *runfolder.Folder, wanted []*Played) error {
	positions := map[int]bool{}
	keys := map[chat.Key]bool{}
	for _, p := range wanted {
		positions[p.result.position] = true
		if p.Outcome != Missing {
			keys[p.result.key] = true
		}
	}
	cases, err := folder.PickCases(positions)
	if err != nil {
		return err
	}
	chats, err := folder.PickChats(keys)
	if err != nil {
		return err
	}
	for _, p := range wanted {
		c := cases[p.ID]
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case c == nil:
			return fmt.Errorf("%s was replaced while it was being read; run the command again", folder.Dir)
		}
		played := chats[p.result.key]
		evidence := p.result.evidence
		// A run that is still going may have played a chat again since it was counted.
		if played == nil || digest(played) != p.result.digest {
			played = new(chat.Chat)
			evidence = nil
		}
		p.Transcript = transcribe(c, played, evidence)
	}
	return nil
}
