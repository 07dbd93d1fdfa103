package abtest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// trial is a split whose true rates are known.
type trial struct {
	rates []float64
	// weights are the visitors that each variant gets between two looks.
	weights []int
	looks   int
	// returning is the share of the visitors who click three times, and still buy at most once.
	returning float64
}

// winners runs the trial many times, stopping each at its first winner. It returns each variant's share of the wins.
func (c trial) winners(runs int) map[string]float64 {
	random, wins := rand.New(rand.NewPCG(1, 2)), map[string]float64{}
	for range runs {
		variants := make([]Variant, len(c.rates))
		for range c.looks {
			for i := range variants {
				variants[i].ID = string(rune('a' + i))
				variants[i].Clicks += int64(c.weights[i]) + 2*binomial(random, c.weights[i], c.returning)
				variants[i].Converted += binomial(random, c.weights[i], c.rates[i])
			}
			if winner := Compare(variants).Winner; winner != "" {
				wins[winner] += 1 / float64(runs)
				break
			}
		}
	}
	return wins
}

// binomial skips from one success to the next.
func binomial(random *rand.Rand, n int, chance float64) (successes int64) {
	for at := 0.0; chance > 0; successes++ {
		if at += math.Ceil(random.ExpFloat64() / -math.Log1p(-chance)); at > float64(n) {
			break
		}
	}
	return successes
}

func TestLookingAgainAndAgainSeldomFindsAFalseWinner(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]trial{
		"two":             {[]float64{0.03, 0.03}, []int{200, 200}, 100, 0},
		"rare":            {[]float64{0.002, 0.002}, []int{1000, 1000}, 100, 0},
		"common":          {[]float64{0.4, 0.4}, []int{10, 10}, 100, 0},
		"uneven":          {[]float64{0.02, 0.02}, []int{475, 25}, 100, 0},
		"four":            {[]float64{0.03, 0.03, 0.03, 0.03}, []int{100, 100, 100, 100}, 100, 0},
		"repeat clickers": {[]float64{0.05, 0.05}, []int{50, 50}, 100, 0.2},
	} {
		var wrong float64
		for _, share := range c.winners(500) {
			wrong += share
		}
		t.Logf("%s: %.1f%% of runs named a winner", name, 100*wrong)
		assert.LessOrEqual(t, wrong, 0.05, name)
	}
}

func TestABetterVariantIsFound(t *testing.T) {
	t.Parallel()
	wins := trial{[]float64{0.03, 0.045}, []int{200, 200}, 50, 0}.winners(500)
	t.Logf("3%% against 4.5%%, within 10,000 clicks each: %v", wins)
	assert.Greater(t, wins["b"], 0.9)
	assert.Less(t, wins["a"], 0.005)
}

func TestAnIntervalHoldsTheTrueRateNineteenTimesInTwenty(t *testing.T) {
	t.Parallel()
	for clicks, rate := range map[int]float64{50: 0.3, 500: 0.02, 5000: 0.01} {
		const runs = 4000
		random, held := rand.New(rand.NewPCG(3, 4)), 0.0
		for range runs {
			if v := (Variant{Clicks: int64(clicks), Converted: binomial(random, clicks, rate)}); v.Low() <= rate && rate <= v.High() {
				held++
			}
		}
		t.Logf("%d clicks at %v: %.1f%%", clicks, rate, 100*held/runs)
		assert.InDelta(t, 0.95, held/runs, 0.02)
	}
}

func TestTheVerdictIsInPlainWords(t *testing.T) {
	t.Parallel()
	for want, variants := range map[string][]Variant{
		"No winner yet: fewer than two variants have clicks.":             {{"a", 100, 5}},
		"No winner yet: no click has converted.":                          {{"a", 100, 0}, {"b", 100, 0}},
		"No winner yet: a and b convert equally so far.":                  {{"b", 200, 10}, {"a", 100, 5}},
		"No winner yet: b is ahead, but its lead over a could be chance.": {{"a", 100, 0}, {"b", 1, 1}},
		"No winner yet: c is ahead, but its lead over b could be chance.": {{"a", 1000, 10}, {"b", 1000, 90}, {"c", 1000, 100}},
		"The winner is b: its lead is too large to be chance.":            {{"a", 200, 10}, {"b", 200, 40}},
	} {
		assert.Equal(t, want, Compare(variants).Verdict)
	}
}
