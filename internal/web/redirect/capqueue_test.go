package redirect

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
)

// attempt is how MongoDB answers one visitor. It times out if that takes longer than spendTimeout.
type attempt struct {
	takes time.Duration
	admit bool
}

// crowd sends visitors to one link, one after another but in the same instant. It counts their
// verdicts, and the calls to MongoDB. The nth call, from 0, goes as script says.
func crowd(t *testing.T, visitors int, script func(n int) attempt) (verdicts map[string]int, calls int) {
	verdicts = map[string]int{}
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		spend := func(ctx context.Context, _ link.ID, _ int64) (link.Target, bool, error) {
			mu.Lock()
			a := script(calls)
			calls++
			mu.Unlock()
			select {
			case <-time.After(a.takes):
				return link.Target{}, a.admit, nil
			case <-ctx.Done():
				return link.Target{}, false, ctx.Err()
			}
		}
		stile := &capQueues{spend: spend, spendTimeout: 850 * time.Millisecond, queues: map[linkRevision]*capQueue{}}
		var all sync.WaitGroup
		for range visitors {
			all.Go(func() {
				v := stile.wait(t.Context(), linkRevision{"capped", 1})
				mu.Lock()
				defer mu.Unlock()
				switch {
				case v.err != nil:
					verdicts["failed"]++
				case v.admitted:
					verdicts["admitted"]++
				default:
					verdicts["refused"]++
				}
			})
			synctest.Wait()
		}
		all.Wait()
		assert.Empty(t, stile.queues)
	})
	return verdicts, calls
}

func TestAVisitorWhoTimesOutAfterARefusalIsRefusedToo(t *testing.T) {
	verdicts, _ := crowd(t, 100, func(n int) attempt {
		if n == 0 {
			return attempt{takes: time.Hour}
		}
		return attempt{takes: time.Duration(n) * time.Millisecond, admit: n <= 10}
	})
	assert.Equal(t, map[string]int{"admitted": 10, "refused": 90}, verdicts)
}

func TestAVisitorWhoTimesOutInAMovingQueueFailsNoOther(t *testing.T) {
	verdicts, _ := crowd(t, 100, func(n int) attempt {
		if n%10 == 0 {
			return attempt{takes: time.Hour}
		}
		return attempt{takes: 150 * time.Millisecond, admit: true}
	})
	assert.Equal(t, map[string]int{"admitted": 90, "failed": 10}, verdicts)
}

func TestAFrozenMongoDBFailsAWholeQueueAtOnce(t *testing.T) {
	verdicts, calls := crowd(t, 100, func(int) attempt { return attempt{takes: time.Hour} })
	assert.Equal(t, map[string]int{"failed": 100}, verdicts)
	assert.Equal(t, concurrentSpends, calls)
}
