// Package page writes a report as one HTML file that needs no network.
package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/report"
	"example.com/hearsay/internal/report/require"
	"example.com/hearsay/internal/report/words"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write writes the page. The report must have been loaded with its failures.
func Write(w io.Writer, r *report.Report, requirements []require.Outcome) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"inert": terminal.Line, "percent": words.Percent, "bounds": words.Bounds, "exact": words.Exact,
		"points": words.Points, "p": words.P, "count": words.Count, "question": words.Question,
		"findings": words.Findings, "observations": words.Observations, "incomplete": words.Incomplete,
		"change": words.Change, "test": words.Test, "conclusion": words.Conclusion,
		"metric": metricOf, "rateBar": rateBar, "effectBar": effectBar, "shade": shade,
		"grids": grids, "number": func(c *report.Cell) int { return slices.Index(r.Cells, c) },
	}).Parse(layout)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = page.Execute(out, map[string]any{
		"Policy":  fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hashSource(style), hashSource(script)),
		"Style":   template.CSS(style),
		"Reading": words.Reading, "Report": r, "Release": words.Releases(r), "Requirements": requirements, "Definitions": report.Definitions,
		"Results": results(r.Cells), "Charts": charts(r.Cells), "Comparisons": words.Shown(r.Comparisons),
		"Gated":  slices.DeleteFunc(slices.Clone(r.Cells), func(c *report.Cell) bool { return c.Gate == nil }),
		"Opened": slices.IndexFunc(r.Cells, func(c *report.Cell) bool { return c.Passed < c.Scored }),
	})
	if err != nil {
		return err
	}
	// The failures can run to tens of megabytes, which a template would copy several times.
	fmt.Fprint(out, `<script type="application/json" id="data">`)
	if err := writeFailures(out, r.Cells); err != nil {
		return err
	}
	fmt.Fprintf(out, "</script>\n<script>%s</script>\n</body>\n</html>\n", script)
	return out.Flush()
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
