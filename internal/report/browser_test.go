package report

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

type browser struct {
	testing.TB
	ctx      context.Context
	url      string
	requests atomic.Int32
}

// findProgram skips the test if none of the programs is installed, but fails it in CI.
func findProgram(t testing.TB, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal(names[0], "is not on PATH")
	}
	t.Skip(names[0], "is not on PATH")
	return ""
}

func render(t testing.TB, r *Report, requirements ...string) []byte {
	var html bytes.Buffer
	if err := WritePage(t.Context(), &html, NewView(r, criteriaOf(t, requirements...).Judge(r))); err != nil {
		t.Fatal(err)
	}
	return html.Bytes()
}

// chromium is started by the first test that needs it. Tests take turns in its one tab, since each
// further tab costs a process. Each page has an origin, and so a storage, of its own.
var chromium context.Context

func startChromium(t testing.TB) {
	path := findProgram(t, "chromium", "chromium-browser", "google-chrome")
	// The defaults turn background networking off, and the sandbox only for root.
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// These draw the browser's own windows, or start processes ahead of need.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"+
			"SpareRendererForSitePerProcess"),
		chromedp.Flag("disable-software-rasterizer", true), chromedp.Flag("disable-smooth-scrolling", true),
		chromedp.Flag("disable-site-isolation-trials", true), chromedp.Flag("renderer-process-limit", "1"),
		chromedp.WSURLReadTimeout(2*time.Minute))
	allocator, _ := chromedp.NewExecAllocator(context.Background(), flags...)
	chromium, _ = chromedp.NewContext(allocator)
	if err := chromedp.Do(chromium, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // each report reads its files through large buffers, and keeps little
	m.Run()
	if chromium != nil {
		_ = chromedp.Cancel(chromium) // the tests are over
	}
}

// open shows a report's page in a real browser.
func open(t testing.TB, r *Report, requirements ...string) *browser {
	if chromium == nil {
		startChromium(t)
	}
	html := render(t, r, requirements...)
	b := &browser{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			_, _ = w.Write(html)
		} else if r.URL.Path != "/favicon.ico" {
			b.requests.Add(1)
		}
	}))
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(chromium, 3*time.Minute)
	t.Cleanup(cancel)
	b.ctx, b.url = ctx, server.URL
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(b.url))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b *browser) eval(script string) string {
	b.Helper()
	script = "(async () => String(await (" + script + ")))()"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b *browser) expect(script, want string) {
	b.Helper()
	if got := b.eval(script); got != want {
		b.Errorf("%s is %q, want %q", script, got, want)
	}
}

// change runs a script that changes the address's fragment, and waits until the page has followed it.
func (b *browser) change(script string) {
	b.Helper()
	b.eval(`new Promise((done) => { addEventListener("hashchange", done, { once: true }); ` + script + ` })`)
}

func (b *browser) click(selector string) {
	b.Helper()
	b.change(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

func (b *browser) choose(filter, value string) {
	b.Helper()
	const script = `(filters.elements[%q].value = %q, filters.dispatchEvent(new Event("input")))`
	b.eval(fmt.Sprintf(script, filter, value))
}

func (b *browser) expectIn(selector, want string) {
	b.Helper()
	if got := strings.Join(strings.Fields(b.eval(text(selector))), " "); !strings.Contains(got, want) {
		b.Errorf("%s has %q, and not %q", selector, got, want)
	}
}

func text(selector string) string {
	return fmt.Sprintf("document.querySelector(%q).textContent", selector)
}

func countOf(selector string) string {
	return fmt.Sprintf("document.querySelectorAll(%q).length", selector)
}

// waitFor is expect for a page that may still be loading.
func (b *browser) waitFor(script, want string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")")); err == nil && got == want {
			return
		}
	}
	b.expect(script, want)
}

// press clicks with the mouse, so it fails on whatever is hidden or covered.
func (b *browser) press(selectors ...string) {
	b.Helper()
	for _, selector := range selectors {
		const middle = `((node) => (node.scrollIntoView({ block: "center" }), node.getBoundingClientRect()))(document.querySelector(%q))`
		var x, y float64
		place := b.eval(fmt.Sprintf(`((box) => (box.x + box.width / 2) + " " + (box.y + box.height / 2))(`+middle+`)`, selector))
		if _, err := fmt.Sscan(place, &x, &y); err != nil {
			b.Fatal(err)
		}
		b.do(chromedp.MouseClickXY(x, y))
	}
}

func (b *browser) write(text string) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		b.Fatal(err)
	}
}
