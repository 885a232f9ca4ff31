package play

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// mostNotices limits what is said about one agent's faults while it plays.
	mostNotices = 5
	// A wait of longWait or more is always shown, lest the run seem to hang.
	longWait = 5 * time.Second
	// kindWords is how many words of an error say what kind it is. Later ones may quote a reply.
	kindWords = 8
)

// notice tells the user of a fault, once for each kind and for only a few kinds.
func (p *pacer) notice(kind, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.noticed[kind] && len(p.noticed) < mostNotices {
		p.noticed[kind] = true
		p.say(p.Name + ": " + text)
	}
}

// announceWait shows a long wait that the server asked for, once for all the chats that meet it together.
func (p *pacer) announceWait(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	until := time.Now().Add(wait)
	if wait < longWait || until.Sub(p.announced) < longWait {
		return
	}
	p.announced = until
	p.say(fmt.Sprintf("%s: waiting %s, until %s, as the server asks (Retry-After)",
		p.Name, wait.Round(time.Second), until.Format(time.TimeOnly)))
}

// errorKind leaves out what differs between like errors: ids, counts and quoted replies.
func errorKind(text string) string {
	text, _, _ = strings.Cut(text, "{")
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return strings.ContainsAny(word, "0123456789")
	})
	return strings.Join(words[:min(len(words), kindWords)], " ")
}
