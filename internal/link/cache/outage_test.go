package cache

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

var outages = map[string]func(*testenv.StoreProxy){
	"dead":   (*testenv.StoreProxy).Cut,
	"frozen": (*testenv.StoreProxy).Freeze,
}

func TestAnEditWhileRedisIsDownSurvivesItsReturn(t *testing.T) {
	t.Parallel()
	for name, begin := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.create("docs", "cold")
			proxy := testenv.Proxy(t, w.redis.URL)
			s := w.serverThrough(w.mongoURL, proxy.URL)
			s.settle()
			s.warm("docs")

			begin(proxy)
			assert.Equal(t, oldURL, s.url("cold"))
			w.edit("docs")
			s.follow()
			assert.Equal(t, newURL, s.url("docs"))

			proxy.Restore()
			s.memory.evictAll()
			assert.Equal(t, newURL, s.url("docs"), "before the server has caught Redis up")
			s.settle()
			s.memory.evictAll()
			assert.Equal(t, newURL, s.url("docs"))
			assert.NotEqual(t, oldURL, s.inRedis("docs"))
		})
	}
}

func TestARedisFrozenDuringAnEditIsRightAfterItThaws(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	s.warm("docs")
	s.run()

	w.redis.Freeze()
	w.edit("docs")
	testenv.Eventually(t, "the edit is in effect", func() bool { return s.url("docs") == newURL })
	w.redis.Thaw()

	assert.Equal(t, newURL, w.server().url("docs"))
}

func TestARedisRestoredFromBeforeAnEditIsNotRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	s.warm("docs")
	require.NoError(t, s.redis.Save(t.Context()).Err())
	w.edit("docs")
	s.follower.step(t.Context(), false) // A poll leaves the watermark as it was saved.

	w.redis.Kill()
	w.redis.Start()
	testenv.Eventually(t, "the client has reconnected", func() bool { return s.redisCache.client.Ping(t.Context()).Err() == nil })
	require.Equal(t, oldURL, s.inRedis("docs"))

	assert.Equal(t, newURL, s.url("docs"), "before the follower has noticed")
	s.settle()
	s.warm("docs")
	assert.Equal(t, newURL, s.inRedis("docs"))
}

func TestAWipeThatTakesAStaleMarkerLetsNoOldFillIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s, other := w.server(), w.server()
	w.edit("docs")
	s.settle()
	slow := fill{key: link.Key("", "docs"), fillLease: s.fillLease(), target: &link.Target{URL: oldURL}}

	require.NoError(t, s.redis.FlushAll(t.Context()).Err())
	require.NoError(t, s.redisCache.fill(t.Context(), []fill{slow}))

	assert.Equal(t, newURL, s.url("docs"), "before the follower has noticed")
	s.settle()
	other.settle()
	assert.Equal(t, s.redisKey("docs"), other.redisKey("docs"), "the servers share one new generation")
	assert.Equal(t, newURL, other.url("docs"))
}

func TestWithMongoDBDownCachedLinksWorkAndOthersFail(t *testing.T) {
	t.Parallel()
	for name, begin := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.create("in-memory", "in-redis", "cold")
			w.server().warm("in-redis")
			proxy := testenv.Proxy(t, w.mongoURL)
			s := w.serverThrough(proxy.URL, w.redis.URL)
			s.settle()
			s.get("in-memory")

			begin(proxy)
			w.edit("in-memory")
			s.follower.step(t.Context(), true)
			s.clock.Advance(100 * refreshEvery)
			assert.Equal(t, oldURL, s.url("in-memory"))
			assert.Equal(t, oldURL, s.url("in-redis"))
			for _, code := range []string{"cold", "unknown"} {
				_, err := s.Get(t.Context(), "", code, s.clock.Now())
				require.Error(t, err)
				assert.NotErrorIs(t, err, ErrNotFound)
			}
			assert.Equal(t, oldURL, s.url("in-memory"), "after its renewal has failed")

			proxy.Restore()
			s.settle()
			assert.Equal(t, newURL, s.url("in-memory"))
			assert.Equal(t, oldURL, s.url("cold"))
			assert.Nil(t, s.get("unknown"))
		})
	}
}

func TestAServerStartedWithMongoDBDownServesRedisUntilItKnowsBetter(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	w.server().warm("docs")
	w.edit("docs")
	proxy := testenv.Proxy(t, w.mongoURL)
	proxy.Cut()

	s := w.serverThrough(proxy.URL, w.redis.URL)
	s.run()
	assert.Equal(t, oldURL, s.url("docs"))

	proxy.Restore()
	testenv.Eventually(t, "the edit is in effect", func() bool { return s.url("docs") == newURL })
}
