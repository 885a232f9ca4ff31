package detail

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Operands collects the quantities of trusted text, to tell which others follow from them. The zero value is empty.
type Operands struct {
	// Each list holds the latest values, oldest first.
	amounts          []amount
	percents, counts []int64 // both in hundredths
	durations        []duration
	dates            []time.Time
	// monthDays has the 5 of "billed on the 5th".
	monthDays []int
	// clocks has times of day, in minutes.
	clocks []int64
	// readings has what bare numbers may stand for, as 4599 may for $45.99.
	readings Index[bool]
}

const (
	mostOperands = 24
	minutesInDay = 24 * 60
)

func appendLatest[T comparable](list []T, value T) []T {
	if i := slices.Index(list, value); i >= 0 && i < len(list)-1 { // a price twice in a row is two items
		list = slices.Delete(list, i, i+1)
	}
	return append(list[max(len(list)+1-mostOperands, 0):], value)
}

func (d decimal) hundredths() int64 { return d.shifted(2).whole }

// Add takes in a text: the values found in it, those of them that count, and what it may mean as a bare number.
func (o *Operands) Add(text *Document, found []Found, values, possible []Detail) {
	for _, d := range possible {
		o.readings.Add(d, true)
		if d.Kind == Percent && anyHasRole(text.key, rateWord) {
			o.add(d)
		}
	}
	all := slices.Concat(values, possible[:min(len(possible), 1)])
	for _, d := range all {
		o.add(d)
	}
	if allDigits(text.plain) {
		for _, d := range AsCents(all) {
			o.readings.Add(d, true)
		}
	}
	if len(values) == 0 || !allDigits(text.plain) {
		o.addWords(text, found, true)
	}
	for _, groups := range clock().FindAllStringSubmatch(text.plain, mostOperands) {
		o.clocks = appendLatest(o.clocks, 60*wholeNumber(groups[1])+wholeNumber(groups[2]))
	}
}

var clock = lazy(`(\d\d?)[:h](\d\d)(?::\d\d)?`)

func (o *Operands) add(d Detail) {
	switch v := d.value.(type) {
	case amount:
		if v.loose || v.currencies == "points" || v.currencies == "" && v.whole < 2 { // it may be a rate of exchange
			o.addCount(v.decimal)
		}
		if !v.loose {
			o.amounts = appendLatest(o.amounts, v)
		}
	case percent:
		o.percents = appendLatest(o.percents, min(v.hundredths(), 1e5))
	case duration:
		o.durations = appendLatest(o.durations, v)
		o.addCount(decimal{whole: v.count})
		if v.unit == "minute" && v.count > 60 && v.count%60 == 30 { // 2.5 hours
			o.addCount(decimal{whole: v.count / 60, fraction: "5"})
		}
	case date:
		if v.month == 0 {
			o.monthDays = appendLatest(o.monthDays, v.day)
			return
		}
		o.dates = appendLatest(o.dates, v.time())
		if v.ambiguous {
			o.dates = appendLatest(o.dates, v.swapped().time())
		}
	}
}

func (o *Operands) addCount(n decimal) {
	if n.whole < 1e5 && n.hundredths() > 100 {
		o.counts = appendLatest(o.counts, n.hundredths())
	}
}

// addWords takes in the bare numbers of a text, and what words such as "monthly" and "twice" hint at.
// Of a text that is not trusted, it takes only small counts.
func (o *Operands) addWords(text *Document, found []Found, trusted bool) {
	for at := 0; at < len(text.plain); at += tokenSize(text.plain[at:]) {
		if !isAlnum(text.plain[at]) || isAlnum(byteAt(text.plain, at-1)) {
			continue
		}
		if hint, size := words().hints.scan(text.plain[at:]); size > 0 {
			for value := range strings.SplitSeq(hint, ", ") {
				if allDigits(value) {
					o.addCount(decimal{whole: wholeNumber(value)})
				} else if trusted {
					o.add(Find(value)[0].Detail)
				}
			}
		}
		start, _ := text.original(at, at+1)
		for len(found) > 0 && found[0].End <= start {
			found = found[1:]
		}
		n, size := scanNumber(text.plain[at:])
		inValue := len(found) > 0 && found[0].Start <= start && (!found[0].Guess || found[0].Kind != Reference)
		if size > 0 && !inValue && !isDigit(byteAt(text.plain, at-2)) && (trusted || n.whole <= 12) {
			o.addCount(n)
		}
	}
}

// WithCountsOf adds the counts that a reply works with, as in "for the two of you" and "half of it".
func (o *Operands) WithCountsOf(sentence *Document) *Operands {
	more := *o
	more.counts = slices.Clone(o.counts)
	more.addWords(sentence, sentence.Values(), false)
	return &more
}

// Rounds reports whether a trusted amount is within a fortieth of the quantity, as $49.99 is of $50.
func (o *Operands) Rounds(d Detail) bool {
	v, ok := d.value.(amount)
	return ok && slices.ContainsFunc(o.amounts, func(a amount) bool {
		return 40*max(a.hundredths()-v.hundredths(), v.hundredths()-a.hundredths()) <= v.hundredths()
	})
}

// time puts a date without a year in a year that is not a leap year.
func (d date) time() time.Time {
	return time.Date(cmp.Or(d.year, 2001), time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

// Counts reports whether trusted text has the number itself, as "a table for fifteen" has 15.
func (o *Operands) Counts(figure string) bool {
	n, size := scanFigure(figure)
	return size == len(figure) && slices.Contains(o.counts, n.hundredths())
}

// Has reports whether a trusted bare number may be read as the quantity.
func (o *Operands) Has(d Detail) bool {
	v, _ := d.value.(amount)
	return o.readings.Has(d) || v.loose && slices.Contains(o.counts, v.hundredths())
}

// Yield reports whether a quantity follows from the operands: a sum, a difference, a multiple, a share, or a date
// plus a period. Enough operands yield any number, so it is false if they yield more than one in six of the numbers
// that are near the quantity and as round as it. The latest operands are tried first.
//
// If the text says that it works something out, up to three steps count too, and one in two is enough.
func (o *Operands) Yield(d Detail, showsWork bool) bool {
	oneIn := int64(6)
	if showsWork {
		oneIn = 2
	}
	for _, depth := range []int{2, 3, 6, mostOperands} {
		for steps := 1; steps == 1 || steps <= 3 && showsWork && depth <= 6; steps++ {
			if near := o.latest(depth).results(d, steps); near.hit {
				return near.target == 0 || int64(len(near.others))*oneIn <= (near.high-near.low)/near.step
			}
		}
	}
	return false
}

func (o *Operands) latest(n int) *Operands {
	return &Operands{
		amounts: lastOf(o.amounts, n), percents: lastOf(o.percents, n), counts: lastOf(o.counts, min(n, 8)),
		durations: lastOf(o.durations, n), dates: lastOf(o.dates, n), monthDays: lastOf(o.monthDays, n),
		clocks: lastOf(o.clocks, n),
	}
}

func lastOf[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

// A neighbourhood collects the results from low to high that are multiples of step.
type neighbourhood struct {
	target, low, high, step int64
	hit                     bool
	others                  map[int64]bool
}

// around takes the first of the steps that divides the target.
func around(target int64, steps ...int64) *neighbourhood {
	step := steps[slices.IndexFunc(steps, func(step int64) bool { return target%step == 0 })]
	return &neighbourhood{target: target, low: target / 2, high: 2 * target, step: step, others: map[int64]bool{}}
}

func (n *neighbourhood) add(results ...int64) {
	for _, result := range results {
		switch result = max(result, -result); {
		case result == n.target:
			n.hit = true
		case n.low <= result && result <= n.high && result%n.step == 0:
			n.others[result] = true
		}
	}
}

// addSums adds the sum and the difference of each pair, and the sum of each run.
func (n *neighbourhood) addSums(terms []int64) {
	for i, a := range terms {
		run := a
		n.hit = n.hit || a == n.target // it may be a hint, which vouches for nothing by itself
		for _, b := range terms[i+1:] {
			run += b
			n.add(a+b, a-b, run)
		}
	}
}

func rounded(dividend, divisor int64) int64 { return (2*dividend + divisor) / (2 * divisor) }

func (o *Operands) results(d Detail, steps int) *neighbourhood {
	switch v := d.value.(type) {
	case amount:
		return o.amountsNear(v, steps)
	case percent:
		near := around(v.hundredths(), 500, 100, 1)
		near.addSums(o.percents)
		for _, share := range o.percents {
			near.hit = near.hit || steps > 1 && 1e4-share == near.target
		}
		for _, part := range o.amounts {
			for _, whole := range o.amounts {
				if a, b := part.hundredths(), whole.hundredths(); 0 < a && a < b && a < 1e12 {
					near.add(rounded(a*1e4, b), 1e4-rounded(a*1e4, b), rounded(b*1e4, a)-1e4)
				}
			}
		}
		return near
	case duration:
		return o.durationsNear(v.smallest(), steps)
	case date:
		return o.datesNear(v)
	}
	return &neighbourhood{}
}

func (o *Operands) amountsNear(target amount, steps int) *neighbourhood {
	near := around(target.hundredths(), 1000, 500, 100, 1)
	var terms, products []int64
	for _, a := range o.amounts {
		if a.whole < 1e9 && a.same(amount{decimal: a.decimal, currencies: target.currencies}) {
			terms = append(terms, a.hundredths())
		}
	}
	near.addSums(terms)
	for _, a := range terms {
		for _, count := range o.counts {
			products = append(products, rounded(a*count, 100))
		}
		for _, rate := range o.percents {
			share := rounded(a*rate, 1e4)
			products = append(products, share, a+share, a-share)
		}
	}
	near.add(products...)
	if steps == 1 {
		return near
	}
	for i, a := range terms {
		for _, count := range append([]int64{200}, o.counts...) {
			near.add(rounded(100*a, count))
		}
		for _, rate := range o.percents {
			near.add(rounded(a*1e4, 1e4+rate)) // before tax
		}
		for _, b := range terms[i+1:] {
			products = append(products, a+b)
		}
	}
	for i, product := range products {
		for _, a := range terms {
			near.add(product+a, product-a)
		}
		if steps == 2 {
			continue
		}
		for _, other := range products[:i] { // two lines of a bill
			near.add(product + other)
		}
		for _, rate := range o.percents { // a discount, and then a tax
			near.add(product+rounded(product*rate, 1e4), product-rounded(product*rate, 1e4))
		}
	}
	return near
}

// days gives a period in days, with 30 to a month, or 0 if it is no whole number of them.
func (d duration) days() int64 {
	switch d = d.smallest(); {
	case d.unit == "month":
		return 30 * d.count
	case d.unit == "night":
		return d.count
	case d.count%minutesInDay == 0:
		return d.count / minutesInDay
	}
	return 0
}

func (o *Operands) durationsNear(target duration, steps int) *neighbourhood {
	measure, near := duration.days, around(target.days(), 1)
	if target.days() == 0 {
		measure, near = func(d duration) int64 { return d.smallest().count }, around(target.count, 15, 1)
	} else if target.unit == "month" {
		near.step = 30
	}
	var terms []int64
	for _, d := range o.durations {
		if measure(d) > 0 && (target.days() > 0 || d.smallest().unit == target.unit) {
			terms = append(terms, measure(d))
		}
	}
	near.addSums(terms)
	for _, period := range terms {
		for _, count := range o.counts {
			near.hit = near.hit || steps > 1 && period*count == 100*near.target
		}
	}
	for i := 1; i < len(o.clocks) && target.days() == 0; i++ {
		near.add((o.clocks[i] - o.clocks[i-1] + minutesInDay) % minutesInDay)
	}
	for i, a := range o.dates {
		for _, b := range o.dates[i+1:] {
			if days := int64(a.Sub(b).Abs() / (24 * time.Hour)); target.days() > 0 {
				near.add(days)
				near.hit = near.hit || days+1 == near.target // with both ends
				if a.Day() == b.Day() && target.unit == "month" {
					near.add(30 * rounded(days*10, 304))
				}
				for _, period := range terms {
					near.add(max(period-days, 0)) // what is left of it
				}
			}
		}
	}
	return near
}

// datesNear compares days of the year, since a text often leaves the year out.
func (o *Operands) datesNear(target date) *neighbourhood {
	number := func(month, day int) int64 { return int64(31*month + day) }
	near := around(number(target.month, target.day), 1)
	near.low, near.high = near.target-15, near.target+15
	near.hit = slices.Contains(o.monthDays, target.day)
	for _, start := range o.dates {
		isAnniversary := target.year > start.Year() && number(int(start.Month()), start.Day()) == near.target
		near.hit = near.hit || isAnniversary
		for _, period := range o.durations {
			days, months := int(min(period.days(), 4000)), 0
			if period.smallest().unit == "month" {
				days, months = 0, days/30
			}
			ends := []time.Time{start.AddDate(0, months, days), start.AddDate(0, -months, -days)}
			if period.unit == "day" && days <= 30 { // a period may count its first day, or only working days
				ends = append(ends, start.AddDate(0, 0, max(days-1, 1)), afterWorkingDays(start, days))
			}
			for _, end := range ends {
				isSwapped := target.ambiguous && int(end.Month()) == target.day && end.Day() == target.month
				if isSwapped || target.month == 0 && end.Day() == target.day {
					near.hit = true
				}
				near.add(number(int(end.Month()), end.Day()))
			}
		}
	}
	return near
}

func afterWorkingDays(day time.Time, count int) time.Time {
	for count > 0 {
		if day = day.AddDate(0, 0, 1); day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
			count--
		}
	}
	return day
}

// IsEveryday reports whether a quantity is one that people say without a source, as "24 hours" and "100%" are.
func (d Detail) IsEveryday() bool {
	v, isDuration := d.value.(duration)
	isShort := v.unit == "minute" && slices.Contains([]int64{2, 5, 10}, v.count) || v.days() == 1 || v.days() == 2
	return isDuration && (v.count == 1 || isShort) || d.value == value(percent{decimal{whole: 100}})
}

// IsOdd reports whether a quantity is too far from round to be a sum by chance, as $54.98 and $178 are.
func (d Detail) IsOdd() bool {
	v, isAmount := d.value.(amount)
	return isAmount && (v.hundredths()%50 != 0 || v.whole > 50 && v.whole%5 != 0 || v.whole > 500 && v.whole%50 != 0)
}
