// Package abtest says whether one variant of a split converts better than the others.
//
// People look at a running test again and again, and stop when they like what they see. A test made for
// a single look would then name a false winner far too often. So the winner comes from a mixture
// sequential probability ratio test (mSPRT), whose chance of a false winner holds over any number of looks.
// Each rate has a Wilson score interval, which describes that rate alone at one look.
package abtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	// risk is the chance of ever naming a winner that is not the best.
	risk = 0.05
	// z gives an interval of 95%.
	z = 1.959964
	// usualEffect is the standard deviation of the differences that the test looks for, as a share of the rate.
	// It changes how soon a winner is found, and not the risk.
	usualEffect = 0.3
	// fewestOutcomes is how many clicks of two variants must have converted, and how many not, for their
	// difference to be about normal.
	fewestOutcomes = 10
)

// Variant is one arm of a split.
type Variant struct {
	ID string
	// Converted is how many of Clicks led to a conversion.
	Clicks, Converted int64
}

// Rate returns the share of its clicks that converted.
func (v Variant) Rate() float64 { return float64(v.Converted) / float64(v.Clicks) }

// Low returns the lower end of the rate's 95% interval.
func (v Variant) Low() float64 { return max(v.bound(-z), 0) }

// High returns the upper end.
func (v Variant) High() float64 { return min(v.bound(z), 1) }

func (v Variant) bound(z float64) float64 {
	n, rate := float64(v.Clicks), v.Rate()
	return (rate + z*z/(2*n) + z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))) / (1 + z*z/n)
}

// Result is how a test stands.
type Result struct {
	// Variants has the highest rate first.
	Variants []Variant
	// Winner is a variant's id, or empty.
	Winner string
	// Verdict says in plain words whether there is a winner.
	Verdict string
}

// Compare judges variants that each have a click.
func Compare(variants []Variant) Result {
	r := Result{Variants: slices.SortedFunc(slices.Values(variants), func(a, b Variant) int {
		return cmp.Or(cmp.Compare(b.Rate(), a.Rate()), cmp.Compare(a.ID, b.ID))
	})}
	if len(variants) < 2 {
		r.Verdict = "No winner yet: fewer than two variants have clicks."
		return r
	}
	leader, others := r.Variants[0], r.Variants[1:]
	// Any variant could lead by chance, and the evidence counts a difference in either direction.
	needed := float64(len(variants)) / 2 / risk
	switch rival := slices.IndexFunc(others, func(other Variant) bool { return evidence(leader, other) < needed }); {
	case leader.Converted == 0:
		r.Verdict = "No winner yet: no click has converted."
	case leader.Rate() == others[0].Rate():
		r.Verdict = fmt.Sprintf("No winner yet: %s and %s convert equally so far.", leader.ID, others[0].ID)
	case rival >= 0:
		r.Verdict = fmt.Sprintf("No winner yet: %s is ahead, but its lead over %s could be chance.", leader.ID, others[rival].ID)
	default:
		r.Winner, r.Verdict = leader.ID, fmt.Sprintf("The winner is %s: its lead is too large to be chance.", leader.ID)
	}
	return r
}

// evidence returns how many times likelier the two variants' results are if their true rates differ than if they are equal.
func evidence(a, b Variant) float64 {
	clicks, converted := a.Clicks+b.Clicks, a.Converted+b.Converted
	rate := float64(converted) / float64(clicks)
	rarer := min(rate, 1-rate)
	// A small variant must have had the chance of a few such outcomes too.
	if rarer*float64(clicks) < fewestOutcomes || rarer*float64(min(a.Clicks, b.Clicks)) < fewestOutcomes/2 {
		return 1
	}
	noise := rate * (1 - rate) * (1/float64(a.Clicks) + 1/float64(b.Clicks))
	spread, difference := usualEffect*rarer, a.Rate()-b.Rate()
	effect := spread * spread
	return math.Sqrt(noise/(noise+effect)) * math.Exp(effect*difference*difference/(2*noise*(noise+effect)))
}
