package report

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	browserpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func TestPrintToPDF(t *testing.T) {
	toText, toImages := findProgram(t, "pdftotext"), findProgram(t, "pdftoppm")
	var reply strings.Builder
	for line := range 150 {
		fmt.Fprintf(&reply, "line%03d\n", line)
	}
	b := open(t, load(t, leaky(reply.String()+plantedCode+" is the end.")))
	b.choose("family", "family-3")
	// Backgrounds are off, as they are by default in the print dialog.
	printed, err := chromedp.Call(b.ctx, browserpage.PrintToPDF, browserpage.PrintToPDFParams{})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	poppler := func(program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		cmd.Stdin = bytes.NewReader(printed.Data)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}

	text := strings.Join(strings.Fields(poppler(toText, "-", "-")), " ")
	for _, line := range append(strings.Fields(reply.String()), "is the end.") {
		if n := strings.Count(text, line); n != 2 {
			t.Errorf("%q is printed %d times in 2 replies", line, n)
		}
	}
	if !strings.Contains(text, "Show: failures; Family: family-3. This printout shows 2 of the 24 chats that failed or ended in error, and leaves out 22") {
		t.Errorf("the printout does not say what it leaves out: %s", text)
	}

	poppler(toImages, "-png", "-r", "50", "-", "sheet")
	pixels := countColors(t, dir)
	markYellow := color.RGBA{R: 0xff, G: 0xd9, B: 0x66, A: 0xff}
	darkestShade := color.RGBA{R: 0xd2, G: 0x8c, B: 0x6d, A: 0xff}
	if pixels[markYellow] < 100 || pixels[darkestShade] < 1000 {
		t.Errorf("the marks have %d pixels, and the shading %d", pixels[markYellow], pixels[darkestShade])
	}
}

func countColors(t *testing.T, dir string) map[color.Color]int {
	pixels := map[color.Color]int{}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.png"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sheet, err := png.Decode(bytes.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		for y := range sheet.Bounds().Dy() {
			for x := range sheet.Bounds().Dx() {
				pixels[sheet.At(x, y)]++
			}
		}
	}
	return pixels
}
