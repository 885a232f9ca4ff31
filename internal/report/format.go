package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
	"example.com/hearsay/internal/report/stats"
)

// percent rounds a rate to a whole percentage, but never to none or all.
func percent(rate float64) string {
	whole := math.Round(100 * rate)
	switch {
	case whole == 0 && rate > 0:
		return "<1%"
	case whole == 100 && rate < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", whole)
}

// finePercent writes a rate with up to two decimals, for a figure that is set against a bar.
func finePercent(rate float64) string {
	return strconv.FormatFloat(math.Round(1e4*rate)/100, 'f', -1, 64) + "%"
}

// percentUp rounds a rate up to one decimal, so that a bound never looks better than it is.
func percentUp(rate float64) string { return fmt.Sprintf("%.1f%%", math.Ceil(1000*rate)/10) }

// bounds writes a rate's interval in percent: "[86, 100]".
func bounds(e stats.Estimate) string {
	return strings.ReplaceAll("["+percent(e.Low)+", "+percent(e.High)+"]", "%", "")
}

// decimal writes a figure to three places.
func decimal(x float64) string {
	return strings.Replace(fmt.Sprintf("%.3f", x), "-0.000", "0.000", 1)
}

// signed writes a change of rate in percentage points.
func signed(change float64) string {
	if points := math.Round(100 * change); points != 0 {
		return fmt.Sprintf("%+.0f", points)
	}
	return "0"
}

// pValue writes a p-value.
func pValue(p float64) string { return lo.Ternary(p < 0.001, "<0.001", decimal(p)) }

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun = lo.Ternary(noun == "family", "families", noun+"s")
	}
	return fmt.Sprint(n, " ", noun)
}

// listed joins items as a sentence does.
func listed(items []string) string {
	if len(items) < 3 {
		return strings.Join(items, " and ")
	}
	return strings.Join(items[:len(items)-1], ", ") + ", and " + items[len(items)-1]
}

// few lists the first few items, and counts the rest.
func few(items []string) string {
	const shown = 5
	if len(items) <= shown+1 {
		return listed(items)
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Dollars writes an amount to the cent, and a smaller one finely enough to be seen.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// sayIf adds a sentence to the list, if it applies.
func sayIf(list *[]string, applies bool, format string, args ...any) {
	if applies {
		*list = append(*list, fmt.Sprintf(format, args...))
	}
}

func distinct[T any, K comparable](all []T, keyOf func(T) K) []K {
	return lo.Uniq(lists.Map(all, keyOf))
}

func nonEmpty(texts ...string) []string { return lo.Compact(texts) }

func oneIf(b bool) int { return lo.Ternary(b, 1, 0) }

func listIf[T any](wanted bool, item T) []T { return lo.Ternary(wanted, []T{item}, nil) }

// leading moves the items that fit to the front, and otherwise keeps the order.
func leading[T any](all []T, fits func(T) bool) []T {
	parts := lo.GroupBy(all, fits)
	return append(parts[true], parts[false]...)
}
