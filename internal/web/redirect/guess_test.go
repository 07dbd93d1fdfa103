package redirect_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
)

const (
	guesser = "203.0.113.7:1"
	budget  = 60
)

func (s *site) getFrom(peer, path string) *httptest.ResponseRecorder {
	r := request(http.MethodGet, path)
	r.RemoteAddr = peer
	return s.serve(r)
}

// guess asks for n unknown codes at once, and counts the answers by status.
func (s *site) guess(peer string, n int) map[int]int {
	var mu sync.Mutex
	var guesses sync.WaitGroup
	statuses := map[int]int{}
	for i := range n {
		guesses.Go(func() {
			status := http.StatusServiceUnavailable // On a busy machine a lookup can be late, which costs nothing.
			for try := 0; try < 20 && status == http.StatusServiceUnavailable; try++ {
				status = s.getFrom(peer, fmt.Sprint("/guess", i)).Code
			}
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	guesses.Wait()
	return statuses
}

func TestAGuesserIsThrottledUntilItHasStoppedForAMinute(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.NotFoundRate = 10

	assert.Equal(t, map[int]int{404: 10}, s.guess(guesser, 10))
	assert.Equal(t, map[int]int{404: budget, 429: 40}, s.guess(guesser, budget+40))
	refused := s.getFrom(guesser, "/more")
	assertPage(t, refused, http.StatusTooManyRequests)
	assert.NotEmpty(t, refused.Header().Get("Retry-After"))
	assert.Equal(t, http.StatusNotFound, s.getFrom("203.0.113.8:1", "/more").Code, "a neighbour")

	metrics := httptest.NewRecorder()
	s.opts.Metrics.Handler().ServeHTTP(metrics, request(http.MethodGet, "/metrics"))
	assert.Contains(t, metrics.Body.String(), "\nhopline_guesses_refused_total 41\n")
	assert.Contains(t, metrics.Body.String(), "\nhopline_guessers_held_total 1\n")

	s.clock.Advance(3 * time.Second)
	assert.Equal(t, map[int]int{404: 3, 429: 2}, s.guess(guesser, 5))

	s.clock.Advance(time.Minute)
	assert.Equal(t, map[int]int{404: 10}, s.guess(guesser, 10))
	assert.Equal(t, map[int]int{404: budget, 429: 1}, s.guess(guesser, budget+1))
}

func TestLinksThatExistKeepWorkingBehindAGuessersAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.NotFoundRate = 1
	for i := range 5 {
		s.create(fmt.Sprint("real", i), link.Input{})
	}
	s.create("soon", link.Input{Settings: link.Settings{StartsAt: s.clock.Now().Add(time.Hour)}})
	assert.Equal(t, http.StatusNotFound, s.getFrom(guesser, "/soon").Code)
	s.guess(guesser, budget-1)

	for i := range 5 {
		assert.Equal(t, http.StatusFound, s.getFrom(guesser, fmt.Sprint("/real", i)).Code, "each refunds the last lookup")
	}
	assert.Equal(t, map[int]int{404: 1, 429: 1}, s.guess(guesser, 2))
	assert.Equal(t, http.StatusFound, s.getFrom(guesser, "/real0").Code, "in memory")
	assert.Equal(t, http.StatusTooManyRequests, s.getFrom(guesser, "/soon").Code, "like any unknown code")
}

func TestIPv6GuessersAreCountedByTheirSlash64(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.NotFoundRate = 1
	s.guess("[2001:db8:0:1::1]:1", 1)
	s.guess("[2001:db8:0:1::2]:1", budget)

	assert.Equal(t, http.StatusTooManyRequests, s.getFrom("[2001:db8:0:1:ffff::3]:1", "/x").Code)
	assert.Equal(t, http.StatusNotFound, s.getFrom("[2001:db8:0:2::1]:1", "/x").Code)
}

func TestARateOfZeroThrottlesNobody(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.guess(guesser, 1)
	assert.Equal(t, map[int]int{404: 2 * budget}, s.guess(guesser, 2*budget))
}
