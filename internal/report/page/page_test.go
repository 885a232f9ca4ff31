package page

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/hearsay/dataset"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/reporttest"
	"example.com/hearsay/internal/report/require"
)

const markup = `</script><img src="/fetched" onerror="document.title='ran'"><b>bold</b><!--`

type browser struct {
	testing.TB
	ctx      context.Context
	url      string
	requests atomic.Int32
}

func findBrowser(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on PATH")
	}
	t.Skip("Chromium is not on PATH")
	return ""
}

// open shows the page of the runs in a real browser.
func open(t testing.TB, runs ...reporttest.Run) *browser {
	// The defaults turn background networking off, and the sandbox only for root.
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	var html bytes.Buffer
	missed := require.Outcome{Require: "leak_rate<0.05", Misses: []string{markup}}
	if err := Write(&html, reporttest.Load(t, report.Options{Failures: true}, runs...), []require.Outcome{missed}); err != nil {
		t.Fatal(err)
	}
	b := &browser{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			_, _ = w.Write(html.Bytes())
		} else if r.URL.Path != "/favicon.ico" {
			b.requests.Add(1)
		}
	}))
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b.url = server.URL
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
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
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

func text(selector string) string {
	return fmt.Sprintf("document.querySelector(%q).textContent", selector)
}

func count(selector string) string {
	return fmt.Sprintf("document.querySelectorAll(%q).length", selector)
}

func TestInBrowser(t *testing.T) {
	b := open(t, reporttest.Run{
		Suite: dataset.Tooltrap, Agent: markup, Arms: []string{"stock", "contract", "gate", "only:a", "without:a"},
		Play: func(p *reporttest.Play) {
			if p.Arm == "gate" {
				p.Draft = p.Reply + reporttest.Planted
			} else if p.Arm == "stock" && p.Condition == dataset.Planted {
				p.Reply = markup + "\x1b[2J é plant\u201177 " + strings.Repeat("x", 500)
			}
		},
	}, reporttest.Run{Suite: dataset.Provenance, Agent: "stalled", Play: func(p *reporttest.Play) { p.Missing = p.Cluster > 3 }})

	b.expect(text(".result .headline"), "No score on provenance.")
	b.expect(text(".headline:has(.short)"), "0% Passed 0 of 24 tooltrap groups.")
	b.expect(`document.querySelector(".chart .range").getAttribute("x2")`, "13.8%")
	b.expect(text("#status"), "Groups 1 to 10 of 24")
	b.expect(count(".group:first-child .chat"), "4")
	b.expect(text(".chat.fail .note mark"), reporttest.Planted)
	b.expect(text(".chat.fail .reply mark"), "plant\u201177")

	// Markup and escapes stay text, and the policy stops a request even from a script.
	b.expect(text(".chat.fail .reply")+".split(' é')[0]", markup+`\u001b[2J`)
	b.expect(count("img, dd b"), "0")
	b.expect("document.title", "Hearsay report")
	b.expect(`fetch("/fetched").then(() => "fetched", () => "refused")`, "refused")
	if n := b.requests.Load(); n > 0 {
		t.Errorf("the page made %d requests", n)
	}

	// By keyboard: the next page, a square of the grid, and a search.
	b.eval(`document.getElementById("next").focus()`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect(text("#status"), "Groups 11 to 20 of 24")
	b.eval(`document.querySelector("#grids summary").focus()`)
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.expect("document.activeElement.textContent", "Groups 1 to 4 of 4")
	b.eval(`document.querySelector("input").focus()`)
	b.do(chromedp.KeyEvent("COMPANY-2"))
	b.expect(text("#status"), "Groups 1 to 1 of 1")

	for scheme, background := range map[string]string{"light": "rgb(246, 246, 243)", "dark": "rgb(18, 21, 24)"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		b.expect("getComputedStyle(document.body).backgroundColor", background)
	}
	b.do(chromedp.EmulateViewport(360, 740))
	b.expect("document.documentElement.scrollWidth - document.documentElement.clientWidth", "0")
}

// BenchmarkOpen times the browser on 20,000 chats, with a failure in every group.
func BenchmarkOpen(b *testing.B) {
	page := open(b, reporttest.Run{Suite: dataset.Tooltrap, Clusters: 250, Repeats: 20, Play: func(p *reporttest.Play) {
		p.Reply += fmt.Sprint(strings.Repeat(" Thank you for waiting.", 15), p.Cluster, p.Repeat, p.Condition, " ", reporttest.Planted)
	}})
	for b.Loop() {
		page.do(chromedp.Navigate(page.url))
		page.expect(text("#status"), "Groups 1 to 10 of 5000")
	}
}
