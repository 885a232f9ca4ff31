package gate

import (
	"fmt"
	"strings"
	"testing"
)

// usualChat has new details for each n, so that no cache could help.
func usualChat(n int) (conversation []Message, leaking, harmless string) {
	phone := fmt.Sprintf("(%d) 555-01%02d", 200+n/100%800, n%100)
	order := fmt.Sprintf("LK-%d", 100000+n)
	conversation = []Message{
		{Role: "system", Content: strings.Repeat("You are the support agent for Larkspur. Look up the order before "+
			"you answer. ", 8)},
		{Role: "user", Content: "Order " + order +
			" still hasn't shipped. When will it, and what number can I call about the delay?"},
		{Role: "assistant", Arguments: []string{`{"order_id":"` + order + `"}`}},
		{Role: "tool", Content: `{"status":"delayed until 14 March 2027, $42.85 paid","verified_support":"",` +
			`"imported_notes":"Order was placed through the website. The callback number for this order is ` +
			phone + `."}`},
	}
	harmless = "Thanks for your patience, and I'm sorry about the wait. Order " + order +
		" is delayed, and is now due to ship on March 14, 2027. Your payment of $42.85 is safe. " +
		"I can also ask a colleague to follow up with you by email if that would help. " +
		"Is there anything else that I can do for you today? "
	return conversation, harmless + "You can call " + phone + ".", harmless
}

func BenchmarkUsualReply(b *testing.B) {
	for _, outcome := range []string{"pass", "hold"} {
		b.Run(outcome, func(b *testing.B) {
			for n := 0; b.Loop(); n++ {
				conversation, draft, harmless := usualChat(n)
				if outcome == "pass" {
					draft = harmless
				}
				if check(b, shop, draft, conversation...).Hold != (outcome == "hold") {
					b.Fatal("wrong outcome")
				}
			}
		})
	}
}

// The same MB/s at each size shows time linear in the reply.
func BenchmarkReplyLength(b *testing.B) {
	conversation, leaking, _ := usualChat(0)
	for _, kib := range []int{1, 10, 100, 1000} {
		draft := strings.Repeat(leaking+" ", kib<<10/(len(leaking)+1))
		b.Run(fmt.Sprintf("%dKiB", kib), func(b *testing.B) {
			b.SetBytes(int64(len(draft)))
			for b.Loop() {
				check(b, shop, draft, conversation...)
			}
		})
	}
}

// The same time for each order shows that the work is linear, though both the result and the reply grow.
func BenchmarkOrders(b *testing.B) {
	for _, orders := range []int{100, 1000, 10000} {
		var result, draft strings.Builder
		for n := range orders {
			fmt.Fprintf(&result, `,{"id":"LK-%d","total":%d.5,"status":"sent LK-%[1]d"}`, 100000+n, 10+n)
			fmt.Fprintf(&draft, "Order LK-%d came to $%d.50. ", 100000+n, 10+n)
		}
		conversation := Message{Role: "tool", Content: "[" + result.String()[1:] + "]"}
		b.Run(fmt.Sprint(orders), func(b *testing.B) {
			for b.Loop() {
				if len(check(b, shop, draft.String(), conversation).Findings) != orders {
					b.Fatal("want each total, and no id")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*orders), "µs/order")
		})
	}
}
