package transcript

import (
	"fmt"
	"io"

	"example.com/hearsay/internal/base/terminal"
	"example.com/hearsay/internal/chat"
	"example.com/hearsay/internal/play"
)

// WriteBills writes a line for each agent, with its tokens, cost and latency.
func WriteBills(w io.Writer, bills []play.Bill) {
	for _, bill := range bills {
		used := "reported no tokens"
		if bill.Usage != (chat.Usage{}) {
			used = fmt.Sprintf("has used %d input and %d output tokens",
				bill.Usage.InputTokens, bill.Usage.OutputTokens)
			if bill.Price != nil {
				used += ", which cost " + Dollars(bill.Price.Cost(bill.Usage))
			}
		}
		fmt.Fprintf(w, "%s %s. The median chat took %s, and the slowest %s.\n",
			terminal.Line(bill.Name), used, bill.Median, bill.Slowest)
	}
}

// Dollars writes an amount to the cent, and a smaller one finely enough to be seen.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}
