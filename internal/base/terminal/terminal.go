// Package terminal keeps foreign text inert on a terminal, and shows progress.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Text spells out every character that a terminal would obey, other than
// line feeds and tabs.
func Text(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is [Text] for a value that has to stay on one line or in one column.
func Line(s string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(Text(s))
}

// isTerminal reports whether w is a terminal.
func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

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
)

// Progress shows a bar on a terminal and an occasional plain line elsewhere.
// Work that ends within a second shows nothing. It is safe for concurrent use.
type Progress struct {
	mu          sync.Mutex
	w           io.Writer
	unit        string
	total       int
	done        int
	errors      int
	start, next time.Time
	bar         *progressbar.ProgressBar
}

// NewProgress starts counting towards total units, such as "cases".
func NewProgress(w io.Writer, total int, unit string) *Progress {
	now := time.Now()
	p := &Progress{w: w, unit: unit, total: total, start: now, next: now.Add(plainInterval)}
	if isTerminal(w) && total > 0 {
		p.next = now.Add(quietAtFirst)
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(w), progressbar.OptionShowCount(), progressbar.OptionShowIts(),
			progressbar.OptionSetItsString(unit), progressbar.OptionSetPredictTime(true),
			progressbar.OptionSetWidth(20), progressbar.OptionClearOnFinish())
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
	if p.bar != nil {
		p.next = now.Add(100 * time.Millisecond)
		p.bar.Describe(failed)
		_ = p.bar.Set(p.done) // progress is a courtesy: a broken stderr must not stop the work
		return
	}
	p.next = now.Add(plainInterval)
	rate := float64(p.done) / now.Sub(p.start).Seconds()
	left := time.Duration(float64(p.total-p.done) / rate * float64(time.Second)).Round(time.Second)
	period := "second"
	if rate < 1 {
		rate *= 60
		period = "minute"
	}
	fmt.Fprintf(p.w, "%d of %d %s, %s%.1f a %s, %s left\n", p.done, p.total, p.unit, failed, rate, period, left)
}

// Say prints a message on a line of its own, clear of the bar.
func (p *Progress) Say(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	fmt.Fprintln(p.w, Text(message))
}

// Close removes the bar.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *Progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
