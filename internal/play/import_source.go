package play

import (
	"fmt"
	"io"
	"iter"

	"example.com/hearsay/internal/chat/harnesslog"
	"example.com/hearsay/internal/runfolder"
)

// A chatSource is a file of chats that were played elsewhere, in any format that can be scored.
type chatSource struct {
	// chats yields the chats whose numbers are wanted. Its errors name the file and the place.
	chats func(wanted func(number int) bool) iter.Seq2[runfolder.Line, error]
	// place names the chat with this number, as in "line 3".
	place    func(number int) string
	warnings []string
	io.Closer
}

func openChatSource(path string) (*chatSource, error) {
	log, err := harnesslog.Open(path)
	if err != nil {
		return nil, err
	}
	if log != nil {
		return logSource(path, log), nil
	}
	file, err := runfolder.OpenChats(path)
	if err != nil {
		return nil, err
	}
	source := &chatSource{
		chats:  file.Chats,
		place:  func(number int) string { return fmt.Sprintf("line %d", number) },
		Closer: file,
	}
	if file.Torn {
		source.warnings = []string{"the last line is cut short, and was left out"}
	}
	return source, nil
}

func logSource(path string, log *harnesslog.Log) *chatSource {
	chats := func(wanted func(int) bool) iter.Seq2[runfolder.Line, error] {
		return func(yield func(runfolder.Line, error) bool) {
			for number, entry := range log.Entries {
				if !wanted(number) {
					continue
				}
				played, err := entry.Read()
				if err != nil {
					yield(runfolder.Line{}, fmt.Errorf("%s: %s is not a chat: %w", path, entry.Place, err))
					return
				}
				if !yield(runfolder.Line{Number: number, Chat: played}, nil) {
					return
				}
			}
		}
	}
	place := func(number int) string { return log.Entries[number].Place }
	return &chatSource{chats: chats, place: place, warnings: log.Gaps, Closer: log}
}
