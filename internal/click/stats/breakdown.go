package stats

import (
	"cmp"
	"slices"
	"strings"

	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/platform/fault"
)

// MaxSlices is the longest breakdown.
const MaxSlices = 250

// Slice is one value of a breakdown.
type Slice struct {
	Name   string
	Clicks int64
	Share  float64
	conversion.Tally
}

// ConversionRate is [conversion.Tally.Rate].
func (s Slice) ConversionRate(name string) *float64 { return s.Rate(name, s.Clicks) }

func checkLength(first int) error {
	if first < 1 || first > MaxSlices {
		return fault.New(fault.BadRequest, "A breakdown has 1 to %d slices, not %d.", MaxSlices, first).On("first")
	}
	return nil
}

// Breakdown returns the first values by clicks, then one slice for all the rest, if there are any.
// A value whose conversions came from clicks before the range has a slice with no clicks.
func (r *Report) Breakdown(d click.Dimension, first int) ([]Slice, error) {
	if err := checkLength(first); err != nil {
		return nil, err
	}
	all := r.slicesOf(d)
	rest := Slice{Name: click.Other, Clicks: r.counts[d][click.Other]}
	for _, s := range all[min(first, len(all)):] {
		rest.Clicks += s.Clicks
		rest.Merge(s.Tally)
	}
	if len(all) > first || rest.Clicks > 0 {
		all = append(all[:min(first, len(all))], rest)
	}
	for i := range all {
		all[i].Name, all[i].Share = r.labeller.Label(d, all[i].Name), float64(all[i].Clicks)/float64(max(r.Clicks, 1))
	}
	return all, nil
}

// slicesOf returns a slice for each stored value, in order. Filters ignore case, so UTM values that
// differ only in that share a slice, under the spelling with the most clicks.
func (r *Report) slicesOf(d click.Dimension) []Slice {
	clicks, tallies := r.counts[d], r.results.byValue[d]
	all := make([]Slice, 0, len(clicks))
	for value, n := range clicks {
		if value != click.Other {
			all = append(all, Slice{Name: value, Clicks: n, Tally: tallies[value]})
		}
	}
	for value, tally := range tallies {
		if clicks[value] == 0 {
			all = append(all, Slice{Name: value, Tally: tally})
		}
	}
	byClicks := func(a, b Slice) int { return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Name, b.Name)) }
	if slices.SortFunc(all, byClicks); d < click.UTMSource {
		return all
	}
	var merged []Slice
	places := map[string]int{}
	for _, s := range all {
		folded := strings.ToLower(strings.ToUpper(s.Name))
		i, known := places[folded]
		if !known {
			i, places[folded], merged = len(merged), len(merged), append(merged, Slice{Name: s.Name})
		}
		merged[i].Clicks += s.Clicks
		merged[i].Merge(s.Tally)
	}
	slices.SortFunc(merged, byClicks)
	return merged
}
