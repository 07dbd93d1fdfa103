package ratelimit_test

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

var (
	guesser      = netip.MustParseAddr("203.0.113.7")
	threeGuesses = []ratelimit.Counter{ratelimit.Policy{Name: "guesses", Limit: 3, Window: time.Hour}.For("vault")}
)

func TestABurstOfWrongGuessesGetsFewAnswersAndCostsLittle(t *testing.T) {
	t.Parallel()
	limiter := ratelimit.New(nil, nil, time.Now, testenv.Logger(t))
	var checks, verdicts atomic.Int64
	var burst sync.WaitGroup
	for range 200 {
		burst.Go(func() {
			if _, err := limiter.Guess(t.Context(), guesser, threeGuesses, func() (bool, error) { checks.Add(1); return false, nil }); err == nil {
				verdicts.Add(1)
			}
		})
	}
	burst.Wait()
	assert.EqualValues(t, 3, verdicts.Load())
	assert.LessOrEqual(t, checks.Load(), int64(3+4))
}

func TestARightGuessIsRefusedIfWrongOnesUsedUpTheLimitDuringItsCheck(t *testing.T) {
	t.Parallel()
	limiter := ratelimit.New(nil, nil, time.Now, testenv.Logger(t))
	right, err := limiter.Guess(t.Context(), guesser, threeGuesses, func() (bool, error) {
		for range 3 {
			_, err := limiter.Guess(t.Context(), guesser, threeGuesses, func() (bool, error) { return false, nil })
			require.NoError(t, err)
		}
		return true, nil
	})
	assert.False(t, right)
	assert.Equal(t, fault.RateLimited, fault.CodeOf(err))
}
