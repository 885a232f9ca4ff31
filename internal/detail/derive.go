package detail

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"example.com/hearsay/internal/base/lists"
)

// Operands collects the quantities of trusted text, to tell which others follow from them. The zero value is empty.
type Operands struct {
	// Each list holds the latest values, oldest first.
	numbers   []operand
	durations []duration
	dates     []time.Time
	// monthDays has the 5 of "billed on the 5th".
	monthDays []int
	// clocks has times of day, in minutes.
	clocks []int64
	// readings has what bare numbers may stand for, as 4599 may for $45.99.
	readings Index[bool]
}

// An operand is a number, and what it may be. A bare figure may be several things.
type operand struct {
	value              float64
	money, count, rate bool
	// hinted marks a count that only a word such as "monthly" or the reply gives.
	hinted bool
}

const (
	mostOperands = 24
	minutesInDay = 24 * 60
)

func appendLatest[T comparable](list []T, value T) []T {
	if i := slices.Index(list, value); i >= 0 && i < len(list)-1 { // a price twice in a row is two items
		list = slices.Delete(list, i, i+1)
	}
	return append(lastOf(list, 2*mostOperands), value)
}

func lastOf[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

func (d decimal) hundredths() int64 { return d.shifted(2).whole }

func (d decimal) float() float64 {
	value, _ := strconv.ParseFloat(d.plain(), 64) // a decimal always parses
	return value
}

func (n operand) hundredths() int64 { return nearest(100 * n.value) }

// Add takes in a text: the values found in it, those of them that count, and what it may mean as a bare number.
func (o *Operands) Add(text *Document, found []Found, values, possible []Detail) {
	o.readings.Add(true, possible...)
	for _, d := range possible {
		if d.Kind == Percent && anyHasRole(text.key, rateWord) {
			o.add(d)
		}
	}
	all := slices.Concat(values, possible[:min(len(possible), 1)])
	if allDigits(text.plain) {
		o.readings.Add(true, AsCents(all)...)
	}
	o.addWords(Read(strings.Join(text.key, " ")), nil)
	n, size := scanFigure(text.plain)
	if size == len(text.plain) && len(all) > 0 && (all[0].Kind == Amount && possible != nil || n.whole == 0) {
		o.numbers = appendLatest(o.numbers, operand{value: n.float(), money: true, count: true})
		if n.whole == 0 { // 0.7 may be 70%
			o.add(newPercent(n.shifted(2)))
		}
		return
	}
	for _, d := range all {
		o.add(d)
	}
	if !slices.ContainsFunc(values, func(d Detail) bool { return d.Kind.IsQuantity() }) || !allDigits(text.plain) {
		o.addWords(text, found)
	}
	for _, groups := range clock().FindAllStringSubmatch(text.plain, mostOperands) {
		o.clocks = appendLatest(o.clocks, 60*wholeNumber(groups[1])+wholeNumber(groups[2]))
	}
}

var clock = lazy(`(\d\d?)[:h](\d\d)(?::\d\d)?`)

func (o *Operands) add(d Detail) {
	switch v := d.value.(type) {
	case amount:
		isCount := v.loose || v.currencies == "points" || v.currencies == "" && v.whole < 2 // or a rate of exchange
		o.numbers = appendLatest(o.numbers, operand{value: v.float(), money: !v.loose, count: isCount})
	case percent:
		o.numbers = appendLatest(o.numbers, operand{value: v.float(), rate: true})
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
	if n.whole < 1e6 && n.hundredths() > 100 {
		o.numbers = appendLatest(o.numbers, operand{value: n.float(), count: true})
	}
}

// addWords takes in the bare numbers of a text, and what words such as "monthly" and "twice" hint at.
func (o *Operands) addWords(text *Document, found []Found) {
	for at := 0; at < len(text.plain); at += tokenSize(text.plain[at:]) {
		if !isAlnum(text.plain[at]) || isAlnum(byteAt(text.plain, at-1)) {
			continue
		}
		if hint, size := words().hints.scan(text.plain[at:]); size > 0 {
			for value := range strings.SplitSeq(hint, ", ") {
				if allDigits(value) {
					o.numbers = appendLatest(o.numbers, operand{value: float64(wholeNumber(value)), count: true, hinted: true})
				} else {
					o.add(Find(value)[0].Detail)
				}
			}
		}
		start, _ := text.original(at, at+1)
		for len(found) > 0 && found[0].End <= start {
			found = found[1:]
		}
		n, size := scanNumber(text.plain[at:])
		inValue := len(found) > 0 && found[0].Start <= start && (!found[0].Guess || found[0].Kind != Reference) &&
			(size < len(text.plain) || size > 5)
		if size > 0 && !inValue && !isDigit(byteAt(text.plain, at-2)) {
			o.addCount(n)
		}
	}
}

// ShownIn makes the operands that a reply repeats the latest. It adds the small counts that the
// reply works with, as in "for the two of you" and "the day before".
func (o *Operands) ShownIn(passage *Document) *Operands {
	var said Operands
	values := passage.Values()
	for _, f := range values {
		said.add(f.Detail)
	}
	said.addWords(passage, values)
	more := *o
	more.numbers = slices.Clone(o.numbers)
	for _, n := range lastOf(said.numbers, 8) {
		if i := slices.IndexFunc(o.numbers, func(own operand) bool { return own.value == n.value }); i >= 0 {
			more.numbers = append(lists.Without(more.numbers, o.numbers[i]), o.numbers[i])
		} else if n.money && o.Yield(newAmount(decimal{whole: n.hundredths()}.shifted(-2)), true) { // a subtotal
			more.numbers = append(more.numbers, n)
		} else if n.count && (n.value <= 12 || n.value == 52) {
			n.hinted = true
			more.numbers = append(more.numbers, n)
		}
	}
	if oneDay := (duration{count: 1, unit: "day"}); slices.Contains(said.durations, oneDay) {
		more.durations = append(slices.Clone(o.durations), oneDay)
	}
	return &more
}

// Rounds reports whether a trusted amount is within a fortieth of the quantity, as $49.99 is of $50.
func (o *Operands) Rounds(d Detail) bool {
	v, ok := d.value.(amount)
	return ok && slices.ContainsFunc(o.numbers, func(n operand) bool {
		return n.money && 40*max(n.hundredths()-v.hundredths(), v.hundredths()-n.hundredths()) <= v.hundredths()
	})
}

// time puts a date without a year in a year that is not a leap year.
func (d date) time() time.Time {
	return time.Date(cmp.Or(d.year, 2001), time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

// Counts reports whether trusted text has the number itself, as "a table for fifteen" has 15.
func (o *Operands) Counts(figure string) bool {
	figure = strings.ToLower(figure)
	n, size := scanNumber(figure)
	value := n.float()
	isIt := func(other operand) bool { return other.count && !other.hinted && other.value == value }
	return size > 0 && size == len(figure) && slices.ContainsFunc(o.numbers, isIt)
}

// CountsInARow reports whether trusted text has the whole numbers, one after another.
func (o *Operands) CountsInARow(figures []string) bool {
	isIt := func(n operand, figure string) bool { return n.count && n.value == float64(wholeNumber(figure)) }
	for end := len(figures); end <= len(o.numbers); end++ {
		if slices.EqualFunc(o.numbers[end-len(figures):end], figures, isIt) {
			return true
		}
	}
	return false
}

// Has reports whether a trusted bare number may be read as the quantity.
func (o *Operands) Has(d Detail) bool {
	v, _ := d.value.(amount)
	isSpoken := func(clock int64) bool { return (clock-60*v.whole-v.hundredths()%100)%(12*60) == 0 } // "two thirty"
	isClock := v.currencies == "" && v.fraction != "" && v.whole < 24 && slices.ContainsFunc(o.clocks, isSpoken)
	isClock = isClock || d.Kind == Duration && strings.HasSuffix(d.Text, "h") && slices.Contains(o.clocks, 60*d.Number)
	return o.readings.Has(d) || v.loose && o.Counts(v.plain()) || isClock
}

// Yield reports whether a quantity follows from the operands by up to three steps of arithmetic, or is a date plus
// a period. Enough operands yield any number. So the search starts with the latest operands and the fewest steps,
// and gives up once it has yielded too many of the numbers that are near the quantity and as round as it.
// It goes on for longer if the text says that it works something out.
func (o *Operands) Yield(d Detail, showsWork bool) bool {
	oneIn := lo.Ternary[int64](showsWork, 5, 12)
	near := neighbourhoodOf(d)
	tries := []struct{ depth, steps int }{{2, 1}, {3, 1}, {2, 2}, {6, 1}, {3, 2}, {2, 3}, {mostOperands, 1}, {6, 2}, {3, 3}}
	for i, try := range tries {
		o.latest(try.depth).addResults(near, d, try.steps)
		limit := oneIn
		if i == 0 || i == 1 && d.Kind == Amount {
			limit /= 2
		}
		if near.hit || !near.isSparse(limit) {
			return near.isSparse(limit)
		}
	}
	return false
}

// latest keeps the last n of each sort, so that a long list of prices does not push out the rate of tax.
func (o *Operands) latest(n int) *Operands {
	var numbers []operand
	seen := map[operand]int{}
	for _, number := range slices.Backward(o.numbers) {
		sort := operand{money: number.money, rate: number.rate}
		if seen[sort]++; seen[sort] <= n && (number.money || seen[sort] <= 8) {
			numbers = append(numbers, number)
		}
	}
	slices.Reverse(numbers)
	return &Operands{
		numbers: numbers, durations: lastOf(o.durations, n), dates: lastOf(o.dates, n),
		monthDays: lastOf(o.monthDays, n), clocks: lastOf(o.clocks, n),
	}
}

// A neighbourhood collects the results from low to high that are multiples of step.
type neighbourhood struct {
	target, low, high, step int64
	hit                     bool
	others                  map[int64]bool
}

// neighbourhoodOf counts in hundredths, in days or minutes, or in days of the year, since a text often leaves the year out.
func neighbourhoodOf(d Detail) *neighbourhood {
	around := func(target int64, steps ...int64) *neighbourhood {
		step := steps[slices.IndexFunc(steps, func(step int64) bool { return target%step == 0 })]
		return &neighbourhood{target: target, low: target / 2, high: 2 * target, step: step, others: map[int64]bool{}}
	}
	switch v := d.value.(type) {
	case amount:
		return around(v.hundredths(), 1000, 500, 100, 1)
	case percent:
		return around(v.hundredths(), 500, 100, 1)
	case duration:
		if v.days() == 0 {
			return around(v.smallest().count, 15, 1)
		} else if v.smallest().unit == "month" {
			return around(v.days(), 30, 1) // a count that overflows is no multiple of 30
		}
		return around(v.days(), 1)
	case date:
		near := around(v.dayOfYear(), 1)
		near.low, near.high = near.target-15, near.target+15
		return near
	}
	return around(0, 1)
}

func (d date) dayOfYear() int64 { return int64(31*d.month + d.day) }

func (n *neighbourhood) isSparse(oneIn int64) bool {
	return int64(len(n.others))*oneIn <= (n.high-n.low)/n.step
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

// addSums adds the sum and the difference of each pair, the sum of each run and, if asked,
// its mean and what is left of its first term after the others.
func (n *neighbourhood) addSums(terms []int64, further bool) {
	for i, a := range terms {
		run := a
		for j, b := range terms[i+1:] {
			run += b
			n.add(a+b, a-b, run)
			if further {
				n.add(nearest(float64(run)/float64(j+2)), max(2*a-run, 0))
			}
		}
	}
}

// A term is the result of a calculation.
type term struct {
	value float64
	sort  termSort
	// uses has a bit for each operand in it, since none is used twice.
	uses uint64
}

type termSort int

const (
	countTerm termSort = iota
	rateTerm
	moneyTerm
)

// terms gives each meaning of each operand. A rate may take a share, add it, take it off or find it in a gross price.
func (o *Operands) terms() (terms []term) {
	for i, n := range o.numbers {
		value, bit := n.value, uint64(1)<<i
		if n.money {
			terms = append(terms, term{value, moneyTerm, bit})
		}
		if n.count {
			terms = append(terms, term{value, countTerm, bit})
		}
		if n.rate {
			for _, hundredths := range []float64{value, 100 + value, 100 - value, 100 * value / (100 + value)} {
				terms = append(terms, term{hundredths / 100, rateTerm, bit})
			}
		}
	}
	return terms
}

// mostPairs bounds the work of a step. With more, nearly every number is a result anyway.
const mostPairs = 5000

// with gives the results of one more step of arithmetic, where the units allow it.
func (a term) with(b term, yield func(value float64, sort termSort)) {
	if a.sort == b.sort {
		yield(a.value+b.value, a.sort)
		yield(math.Abs(a.value-b.value), a.sort)
	}
	// Of counts, only neighbours make a share, as "used" and "quota" do.
	isPair := (b.uses == a.uses<<1 || b.uses == a.uses>>1) && b.value > 12 && b.value != 52
	if a.sort == b.sort && (a.sort == moneyTerm || isPair) {
		yield(a.value/b.value, rateTerm)
	}
	if low, high := min(a.sort, b.sort), max(a.sort, b.sort); low != moneyTerm && (high != rateTerm || low == high) {
		yield(a.value*b.value, high)
	}
	if a.sort != rateTerm && b.sort != moneyTerm {
		yield(a.value/b.value, a.sort)
	}
}

// calculate calls visit with each result of up to that many steps that is of the sort.
func (o *Operands) calculate(wanted termSort, steps int, visit func(float64)) {
	operands := o.terms()
	// A calculation starts from a trusted number.
	results := lists.Filter(operands, func(t term) bool { return !o.numbers[bits.TrailingZeros64(t.uses)].hinted })
	for ; steps > 0 && len(results)*len(operands) <= mostPairs; steps-- {
		var next []term
		for _, a := range results {
			for _, b := range operands {
				if a.uses&b.uses != 0 || a.value <= 0 || b.value <= 0 {
					continue
				}
				a.with(b, func(value float64, sort termSort) {
					if sort == wanted && value < 1e12 {
						visit(value)
					}
					if steps > 1 {
						next = append(next, term{value, sort, a.uses | b.uses})
					}
				})
			}
		}
		results = next
	}
}

func nearest(x float64) int64 { return int64(math.Round(x + 1e-6)) }

func (o *Operands) addResults(near *neighbourhood, d Detail, steps int) {
	switch v := d.value.(type) {
	case amount:
		near.hit = near.target == 0 && slices.Contains(o.lines(0), 0) // "free" is a hint, and vouches for nothing by itself
		o.calculate(moneyTerm, steps, func(x float64) { near.add(nearest(100 * x)) })
		near.addSums(o.lines(0), steps > 1)
		if steps > 1 { // a quantity may stand before its price, or after it
			near.addSums(o.lines(-1), true)
			near.addSums(o.lines(1), true)
		}
	case percent:
		o.calculate(rateTerm, min(steps, 2), func(x float64) { near.add(nearest(1e4*x), nearest(1e4*x)-1e4) }) // share or change
		for _, n := range o.numbers {
			near.hit = near.hit || n.rate && (n.hundredths() == near.target || steps > 1 && 1e4-n.hundredths() == near.target)
		}
	case duration:
		o.addDurations(near, v, steps)
	case date:
		o.addDates(near, v)
	}
}

// lines gives the amounts as the lines of a bill: each times the count on that side of it, if there is one.
func (o *Operands) lines(side int) (lines []int64) {
	for i, n := range o.numbers {
		if j := i + side; j >= 0 && j < len(o.numbers) && o.numbers[j].count && !o.numbers[j].money {
			n.value *= o.numbers[j].value
		}
		if n.money {
			lines = append(lines, n.hundredths())
		}
	}
	return lines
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

func (o *Operands) addDurations(near *neighbourhood, said duration, steps int) {
	measure := duration.days
	if said.days() == 0 {
		measure = func(d duration) int64 { return d.smallest().count }
		for i := 1; i < len(o.clocks); i++ {
			near.add((o.clocks[i] - o.clocks[i-1] + minutesInDay) % minutesInDay)
		}
	}
	var periods []int64
	for _, d := range o.durations {
		if measure(d) > 0 && (said.days() > 0 || d.smallest().unit == said.smallest().unit) {
			periods = append(periods, measure(d))
		}
	}
	near.hit = near.hit || slices.Contains(periods, near.target) // as a hint
	near.addSums(periods, false)
	for _, n := range o.numbers {
		if !n.count || n.hinted || steps == 1 {
			continue
		}
		for _, period := range periods {
			near.add(period * n.hundredths() / 100)
		}
		for _, daily := range o.numbers { // 56 tablets at 2 a day
			if daily.count && daily.value <= 4 && daily != n && math.Mod(n.value, daily.value) == 0 {
				near.add(measure(duration{count: int64(n.value / daily.value), unit: said.unit}))
			}
		}
	}
	for i, a := range o.dates {
		for _, b := range o.dates[i+1:] {
			days := int64(a.Sub(b).Abs() / (24 * time.Hour))
			switch {
			case said.smallest().unit == "month" && (a.Day() == b.Day() || said.unit == "year"): // an age counts whole years
				near.add(measure(duration{count: (days + 3) * 16 / 487 / unitSizes[said.unit].count, unit: said.unit}))
			case said.days() > 0:
				near.add(days)
				near.hit = near.hit || days+1 == near.target // with both ends
				for _, period := range periods {
					near.add(max(period-days, 0)) // what is left of it
				}
			}
		}
	}
}

func (o *Operands) addDates(near *neighbourhood, target date) {
	near.hit = slices.Contains(o.monthDays, target.day)
	for _, start := range o.dates {
		isAnniversary := target.year > start.Year() && dateOf(start).dayOfYear() == near.target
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
				near.hit = near.hit || target.ambiguous && target.swapped().sameDay(dateOf(end)) ||
					target.month == 0 && end.Day() == target.day
				near.add(dateOf(end).dayOfYear())
			}
		}
	}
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
