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
	// A model is used only with this many examples of each class, this many flagged held-out examples, and this precision.
	minExamples  = 200
	minFlagged   = 20
	minPrecision = 0.9

	// maxPerSite keeps one campaign, or one customer's site, from dominating the training set.
	maxPerSite = 5
	// One site in heldOutShare is held out.
	heldOutShare = 5
	epochs       = 8
	learningRate = 0.5
)

// Example is a labelled destination.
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
	// Precision is the share of flagged examples that were bad, weighted as if both classes were the same
	// size. Recall is the share of bad examples that were flagged.
	Precision, Recall float64
	// Shortfall says why the model must stay off. It is empty when it may be used.
	Shortfall string
}

type sample struct {
	grams []uint16
	bad   bool
}

// Train returns a model and its evaluation. The model is nil if the evaluation has a Shortfall. Of two
// examples with the same URL the first is used, so put the most reliable first.
func Train(examples []Example) (*Model, Evaluation) {
	var training, heldOut []sample
	var result Evaluation
	for _, example := range matchBareHostShare(deduplicate(examples)) {
		if example.Bad {
			result.Bad++
		} else {
			result.Good++
		}
		// The split is by site, because pages of one site resemble each other and would inflate the evaluation.
		s := sample{features(example.URL), example.Bad}
		if sha256.Sum256([]byte(registeredDomain(example.Host)))[0]%heldOutShare == 0 {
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

// deduplicate drops repeated URLs, and a site's examples beyond maxPerSite.
func deduplicate(examples []Example) []Example {
	seen, taken := map[string]bool{}, map[string]int{}
	var kept []Example
	for _, example := range examples {
		text, owner := normaliseURL(example.URL), registeredDomain(example.Host)
		if !seen[text] && taken[owner] < maxPerSite {
			seen[text] = true
			taken[owner]++
			kept = append(kept, example)
		}
	}
	return kept
}

// matchBareHostShare reduces good examples to their hosts until they have the same share of bare hosts as the bad ones.
// Trained on a block list of hosts, a model would otherwise learn that every home page is bad, and still test well.
func matchBareHostShare(examples []Example) []Example {
	var bad, bare int
	for _, example := range examples {
		if example.Bad {
			bad++
			if !strings.Contains(normaliseURL(example.URL), "/") {
				bare++
			}
		}
	}
	carry := 0
	for i, example := range examples {
		if example.Bad || bare == 0 {
			continue
		}
		if carry += bare; carry >= bad {
			carry -= bad
			examples[i].URL = example.Host
		}
	}
	return deduplicate(examples)
}

// fit trains a model by stochastic gradient descent, with the two classes weighted equally.
func fit(samples []sample) *Model {
	model := new(Model)
	count := countKinds(samples)
	order := rand.New(rand.NewPCG(1, 2)) // The same examples should give the same model.
	for range epochs {
		order.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		for _, s := range samples {
			residual := -model.probability(s.grams)
			if s.bad {
				residual++
			}
			step := learningRate * residual * float64(len(samples)) / float64(2*count[s.bad])
			each := float32(step * scale(s.grams))
			for _, slot := range s.grams {
				model.weights[slot] += each
			}
			// Every sample updates the bias, so it needs a lower rate or the last few samples would decide it.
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
	flagged := countKinds(slices.DeleteFunc(slices.Clone(heldOut), func(s sample) bool { return model.probability(s.grams) < threshold }))
	e.HeldOut = len(heldOut)
	e.Recall = float64(flagged[true]) / float64(max(count[true], 1))
	// Rates are used and not counts, or a long block list would give 90% precision to a model that flags everything.
	falsePositiveRate := float64(flagged[false]) / float64(max(count[false], 1))
	e.Precision = e.Recall / cmp.Or(e.Recall+falsePositiveRate, 1)
	switch {
	case flagged[true]+flagged[false] < minFlagged || count[false] < minFlagged:
		e.Shortfall = fmt.Sprintf("Judging it takes %d alarms and %d good examples among those held out, and there were %d and %d.",
			minFlagged, minFlagged, flagged[true]+flagged[false], count[false])
	case e.Precision < minPrecision:
		e.Shortfall = fmt.Sprintf("Its precision is %.1f%%, and must be %.0f%%.", 100*e.Precision, 100*minPrecision)
	}
}
