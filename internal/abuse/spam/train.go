package spam

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	// A model needs this many examples of each kind, this many alarms on held-out ones, and this precision.
	minExamples  = 200
	minAlarms    = 20
	minPrecision = 0.9

	// perSite keeps one campaign, or one customer's site, from being the whole lesson.
	perSite = 5
	// One site in heldOutShare is held out.
	heldOutShare = 5
	epochs       = 8
	learningRate = 0.5
)

// Example is a destination whose nature is known.
type Example struct {
	// URL is only the host when no more is known.
	URL string
	// Host is canonical, as for [HostSignals].
	Host string
	Bad  bool
}

// Evaluation says how a model did on sites that it was not trained on.
type Evaluation struct {
	// Bad and Good count the examples used, and HeldOut those of them that were kept for the test.
	Bad, Good, HeldOut int
	// Precision is the share of alarms that were right, as if good and bad examples were equally
	// many. Recall is the share of bad examples that raised one.
	Precision, Recall float64
	// Shortfall says why the model must stay off. It is empty when it may be used.
	Shortfall string
}

type sample struct {
	grams []uint16
	bad   bool
}

// Train returns a model and its evaluation. The model is nil when it has a shortfall.
// Of two examples with one URL the first counts, so put the surest first.
func Train(examples []Example) (*Model, Evaluation) {
	var training, heldOut []sample
	var result Evaluation
	for _, example := range alike(varied(examples)) {
		if example.Bad {
			result.Bad++
		} else {
			result.Good++
		}
		// Pages of one site resemble each other, so a split by URL would flatter the model.
		s := sample{features(example.URL), example.Bad}
		if sha256.Sum256([]byte(site(example.Host)))[0]%heldOutShare == 0 {
			heldOut = append(heldOut, s)
		} else {
			training = append(training, s)
		}
	}
	if min(result.Bad, result.Good) < minExamples {
		result.Shortfall = fmt.Sprintf("It needs %d bad and %d good examples, and has %d and %d.",
			minExamples, minExamples, result.Bad, result.Good)
		return nil, result
	}
	model := fit(training)
	if result.measure(model, heldOut); result.Shortfall != "" {
		return nil, result
	}
	return model, result
}

// varied drops repeats, and what one site has past its share.
func varied(examples []Example) []Example {
	seen, taken := map[string]bool{}, map[string]int{}
	var kept []Example
	for _, example := range examples {
		text, owner := plain(example.URL), site(example.Host)
		if !seen[text] && taken[owner] < perSite {
			seen[text] = true
			taken[owner]++
			kept = append(kept, example)
		}
	}
	return kept
}

// alike cuts good examples to their hosts, in the share in which the bad ones are bare hosts.
// From a list of hosts, a model would otherwise learn that every front page is bad, and test well.
func alike(examples []Example) []Example {
	var bad, bare int
	for _, example := range examples {
		if example.Bad {
			bad++
			if !strings.Contains(plain(example.URL), "/") {
				bare++
			}
		}
	}
	owed := 0
	for i, example := range examples {
		if example.Bad || bare == 0 {
			continue
		}
		if owed += bare; owed >= bad {
			owed -= bad
			examples[i].URL = example.Host
		}
	}
	return varied(examples)
}

// fit descends the gradient, with the two kinds weighted to count the same.
func fit(samples []sample) *Model {
	model := new(Model)
	count := countKinds(samples)
	order := rand.New(rand.NewPCG(1, 2)) // The same examples should give the same model.
	for range epochs {
		order.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		for _, s := range samples {
			miss := -model.probability(s.grams)
			if s.bad {
				miss++
			}
			step := learningRate * miss * float64(len(samples)) / float64(2*count[s.bad])
			each := float32(step * scale(s.grams))
			for _, slot := range s.grams {
				model.weights[slot] += each
			}
			// Every sample moves the bias, so at the full rate it would follow the last few.
			model.weights[slots] += float32(step / 50)
		}
	}
	return model
}

func countKinds(samples []sample) map[bool]int {
	count := map[bool]int{}
	for _, s := range samples {
		count[s.bad]++
	}
	return count
}

func (e *Evaluation) measure(model *Model, heldOut []sample) {
	count := countKinds(heldOut)
	alarms := countKinds(slices.DeleteFunc(slices.Clone(heldOut), func(s sample) bool { return model.probability(s.grams) < cutoff }))
	e.HeldOut = len(heldOut)
	e.Recall = float64(alarms[true]) / float64(max(count[true], 1))
	// Counted plainly, a long block list would give 90% to a model that suspects everything.
	falseAlarms := float64(alarms[false]) / float64(max(count[false], 1))
	e.Precision = e.Recall / cmp.Or(e.Recall+falseAlarms, 1)
	switch {
	case alarms[true]+alarms[false] < minAlarms || count[false] < minAlarms:
		e.Shortfall = fmt.Sprintf("Judging it takes %d alarms and %d good examples among those held out, and there were %d and %d.",
			minAlarms, minAlarms, alarms[true]+alarms[false], count[false])
	case e.Precision < minPrecision:
		e.Shortfall = fmt.Sprintf("Its precision is %.1f%%, and must be %.0f%%.", 100*e.Precision, 100*minPrecision)
	}
}
