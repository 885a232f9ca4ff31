// Package terminal keeps foreign text inert on a terminal, and shows progress.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// Text spells out every character that a terminal would obey, other than
// line feeds and tabs.
func Text(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is [Text] for a value that has to stay on one line or in one column.
func Line(s string) string { return lineBreaks.Replace(Text(s)) }

var lineBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Word quotes s if need be, for a command that the user may paste into a shell.
func Word(s string) string {
	special := func(r rune) bool {
		const plain = "_-./:+=@," + string(os.PathSeparator)
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(plain, r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(Line(s), "'", `'\''`) + "'"
}

const (
	quietAtFirst  = time.Second
	plainInterval = 10 * time.Second
	barInterval   = 100 * time.Millisecond
	barWidth      = 10
)

// Progress shows a bar on a terminal and an occasional plain line elsewhere.
// Work that ends within a second shows nothing. It is safe for concurrent use.
type Progress struct {
	mu                  sync.Mutex
	w                   io.Writer
	unit                string
	total, done, errors int
	start, next         time.Time
	onTerminal          bool
	// shown is the width of the bar's line.
	shown int
}

// NewProgress starts counting towards total units, such as "cases". With a nil w it shows nothing.
func NewProgress(w io.Writer, total int, unit string) *Progress {
	now := time.Now()
	p := &Progress{w: cmp.Or(w, io.Discard), unit: unit, total: total, start: now, next: now.Add(plainInterval)}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && total > 0 {
		p.onTerminal, p.next = true, now.Add(quietAtFirst)
	}
	return p
}

// Add records that done more units have ended, errors of them in error.
func (p *Progress) Add(done, errors int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += done
	p.errors += errors
	now := time.Now()
	if now.Before(p.next) || p.done == 0 {
		return
	}
	failed := ""
	if p.errors > 0 {
		failed = fmt.Sprintf("%d in error, ", p.errors)
	}
	rate, period := float64(p.done)/now.Sub(p.start).Seconds(), "second"
	left := time.Duration(float64(p.total-p.done) / rate * float64(time.Second)).Round(time.Second)
	if rate < 1 {
		rate, period = rate*60, "minute"
	}
	line := fmt.Sprintf("%d of %d %s, %s%.1f a %s, %s left", p.done, p.total, p.unit, failed, rate, period, left)
	if !p.onTerminal {
		p.next = now.Add(plainInterval)
		fmt.Fprintln(p.w, line)
		return
	}
	p.next = now.Add(barInterval)
	line = fmt.Sprintf("[%-*s] %s", barWidth, strings.Repeat("#", barWidth*min(p.done, p.total)/p.total), line)
	p.shown = max(p.shown, len(line))
	fmt.Fprintf(p.w, "\r%-*s", p.shown, line)
}

// Say prints a message on a line of its own, clear of the bar.
func (p *Progress) Say(message string) { p.replaceBar(Text(message) + "\n") }

// Close removes the bar.
func (p *Progress) Close() { p.replaceBar("") }

func (p *Progress) replaceBar(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown > 0 {
		fmt.Fprintf(p.w, "\r%*s\r", p.shown, "")
	}
	p.shown = 0
	fmt.Fprint(p.w, text)
}
