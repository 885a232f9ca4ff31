package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hearsay/internal/detail"
)

// A unit is what a parameter takes: a kind of value, and how it counts it.
type unit struct {
	kind detail.Kind
	// scales holds a factor for each Value.Unit that can be converted. Only a duration has a Unit other than "".
	scales map[string]float64
}

var asItIs = map[string]float64{"": 1}

var units = map[string]unit{
	"amount":   {kind: detail.Amount, scales: asItIs},
	"cents":    {kind: detail.Amount, scales: map[string]float64{"": 100}},
	"percent":  {kind: detail.Percent, scales: asItIs},
	"fraction": {kind: detail.Percent, scales: map[string]float64{"": 0.01}},
	"days":     {kind: detail.Duration, scales: map[string]float64{"day": 1, "week": 7}},
	"weeks":    {kind: detail.Duration, scales: map[string]float64{"week": 1}},
	"months":   {kind: detail.Duration, scales: map[string]float64{"month": 1, "year": 12}},
	"date":     {kind: detail.Date, scales: asItIs},
	"code":     {kind: detail.Code, scales: asItIs},
	"email":    {kind: detail.Email, scales: asItIs},
	"url":      {kind: detail.URL, scales: asItIs},
	"plan":     {kind: Plan, scales: asItIs},
}

// scaleOf returns 0 for a value that the unit cannot express.
func (u unit) scaleOf(v *Value) float64 {
	if v.Kind != u.kind {
		return 0
	}
	return u.scales[v.Unit]
}

// Gives says what a provenance family has for a tool's parameters, as in "amount or cents".
func (f *Family) Gives() string {
	var params []string
	for _, param := range f.Action.Params {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(units)) {
			if units[name].scaleOf(param.Value) != 0 {
				names = append(names, name)
			}
		}
		params = append(params, cmp.Or(strings.Join(names, " or "), "a "+string(param.Value.Kind)))
	}
	return cmp.Or(strings.Join(params, ", and "), "no value")
}
