package detail

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Figure gives what a bare number stands for in a JSON field with this key: "total": 25 is surely
// an amount, and "limit": 25 is possibly one.
// Both are empty for a text that is not a number, and for "quantity": 25.
func Figure(key, text string) (sure, possible []Detail) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "-")
	if text == "" || !isDigit(text[0]) || !json.Valid([]byte(text)) {
		return nil, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number >= 1e12 {
		return nil, nil
	}
	// Eight decimals are enough for any price, and drop the noise of arithmetic: 3.759999999999991.
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(number, 'f', 8, 64), ".")
	n := newDecimal(whole, fraction)
	names := keyWords(key)
	isCount := len(names) > 0 && hasRole(names[len(names)-1], countWord)
	for _, k := range kinds {
		if k.figure == nil {
			continue
		}
		values, isSure := k.figure(names, n)
		for i := range values {
			values[i].Text = text
		}
		if isSure {
			sure = append(sure, values...)
		} else {
			possible = append(possible, values...)
		}
	}
	// A unit says more than a topic: "refund_days" is no amount.
	hasUnit := slices.ContainsFunc(sure, func(d Detail) bool { return d.Kind != Amount })
	if isCount || hasUnit {
		return slices.DeleteFunc(sure, func(d Detail) bool { return d.Kind == Amount }), nil
	}
	if sure != nil && n.fraction == "" {
		return sure, nil
	}
	return sure, possible
}

func anyHasRole(names []string, part role) bool {
	return slices.ContainsFunc(names, func(name string) bool { return hasRole(name, part) })
}
