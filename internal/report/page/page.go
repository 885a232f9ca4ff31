// Package page writes a report as one HTML file that needs no network.
package page

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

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

var functions = template.FuncMap{
	"inert": terminal.Line,

	"percent": report.Percent, "bounds": report.Bounds, "exact": report.Exact, "decimal": report.Decimal,
	"points": report.Points, "p": report.P, "count": report.Count, "ratio": words.Ratio, "square": words.Square,

	"findings": words.Findings, "observations": words.Observations, "conditions": words.Conditions,
	"incomplete": words.Incomplete, "unscored": words.Unscored, "usage": words.Usage,
	"change": words.Change, "test": words.Test, "conclusion": words.Conclusion, "comparisons": words.Shown,
	"earlier": words.Earlier, "trend": words.Trend, "changes": words.Changes, "gateFigures": words.GateFigures,
	"dates": words.Dates, "labels": words.Labels,
	"runFacts": words.RunFacts, "agentFacts": words.AgentFacts, "leftOut": words.LeftOut,

	"metric": metricOf, "headline": headlineOf, "worstFamilies": worstFamilies, "grids": gridsOf,
	"rateBar": rateBar, "effectBar": effectBar, "shade": shade,
}

// Write writes the page.
func Write(ctx context.Context, w io.Writer, r *report.Report, answer require.Answer) error {
	page, err := template.New("page").Funcs(functions).Parse(layout)
	if err != nil {
		return err
	}
	chats, err := gatherChats(ctx, r)
	if err != nil {
		return err
	}
	const policy = "default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'"
	return page.Execute(w, map[string]any{
		"Policy": fmt.Sprintf(policy, hashSource(style), hashSource(script)),
		"Style":  template.CSS(style),
		"Script": template.JS(script),

		"Report":  r,
		"Answer":  answer,
		"Results": results(r),
		"Charts":  charts(r),
		"Gated":   gated(r),
		"Chats":   chats,

		"Reading":      words.Reading,
		"Heuristic":    words.Heuristic,
		"ByCluster":    words.ByCluster,
		"GateHeadings": words.GateHeadings,
	})
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
