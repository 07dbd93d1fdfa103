package cache

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/totals"
)

func TestWarmingLoadsTheBusiestLinksAndRefillsAWipedRedis(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("first", "second", "third", "quiet", "past")
	now := time.Now()
	require.NoError(t, w.store.CopyClicks(t.Context(), map[link.ID]totals.Clicks{
		link.Key("", "first"):  {People: 900, Latest: now.Add(-time.Hour)},
		link.Key("", "second"): {People: 80, Latest: now.Add(-2 * time.Hour)},
		link.Key("", "third"):  {People: 20, Latest: now},
		link.Key("", "quiet"):  {People: 1, Latest: now},
		link.Key("", "past"):   {People: 5000, Latest: now.Add(-48 * time.Hour)},
	}))
	s := w.server()
	busiest := func(ctx context.Context) ([]link.ID, error) { return w.store.Busiest(ctx, 2) }
	warm := func() {
		testenv.Eventually(t, "the busiest links are in Redis", func() bool {
			return s.Cache.warm(t.Context(), busiest, s.clock.Now) == nil && s.inRedis("first") == oldURL && s.inRedis("second") == oldURL
		})
	}

	warm()
	for code, wanted := range map[string]bool{"first": true, "second": true, "third": false, "quiet": false, "past": false} {
		_, held := s.Peek("", code, s.clock.Now())
		assert.Equal(t, wanted, held, code)
	}

	require.NoError(t, s.redis.FlushAll(t.Context()).Err())
	s.settle()
	warm()
}

func TestTheStartAndTheEndOfAnOutageAskForWarming(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	mongo := testenv.Proxy(t, w.mongoURL)
	s := w.serverThrough(mongo.URL, w.redis.URL)
	asked := func() bool {
		select {
		case <-s.follower.recovered:
			return true
		default:
			return false
		}
	}

	s.settle()
	assert.True(t, asked(), "at the start")
	testenv.Eventually(t, "a step with nothing new asks for none", func() bool { s.settle(); return !asked() })

	require.NoError(t, s.redis.FlushAll(t.Context()).Err())
	s.settle()
	assert.True(t, asked(), "after Redis was wiped")

	mongo.Cut()
	s.follower.step(t.Context(), true)
	assert.False(t, asked(), "not while MongoDB is down")
	mongo.Restore()
	s.settle()
	assert.True(t, asked(), "once it is back")
}
