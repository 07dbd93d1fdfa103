package cache

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

func numbered(n int) []string {
	codes := make([]string, n)
	for i := range codes {
		codes[i] = "c" + strconv.Itoa(i)
	}
	return codes
}

func TestPeekSeesOnlyWhatMemoryHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.serverThrough(w.mongoURL, w.redis.URL)
	_, held := s.Peek("", "docs", s.clock.Now())
	assert.False(t, held)
	assert.Zero(t, s.source.reads.Load())

	s.get("docs")
	entry, held := s.Peek("", "docs", s.clock.Now())
	require.True(t, held)
	assert.Equal(t, oldURL, entry.URL)
}

// Not parallel: allocations are counted for the whole process.
func TestAMemoryHitCallsNoStoreAndAllocatesNothing(t *testing.T) {
	w := newWorld(t)
	w.create("docs")
	proxy := testenv.Proxy(t, w.redis.URL)
	s := w.serverThrough(w.mongoURL, proxy.URL)
	s.follow()
	s.redisCache.trusted.Store(nil) // So that no fill is under way while bytes are counted.
	s.get("docs")
	s.settle()
	reads, sent, ctx, now := s.source.reads.Load(), proxy.Forwarded(), t.Context(), s.clock.Now()

	var location []string
	allocations := testing.AllocsPerRun(10_000, func() {
		entry, _ := s.Get(ctx, "", "docs", now)
		location = entry.Location()
	})

	assert.Equal(t, []string{oldURL}, location)
	assert.Zero(t, allocations)
	assert.Equal(t, reads, s.source.reads.Load())
	assert.Equal(t, sent, proxy.Forwarded())
}

func TestAnotherServerFindsTheLinkInRedis(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	first, second := w.server(), w.server()
	first.warm("docs")

	testenv.Eventually(t, "a lookup needs no MongoDB", func() bool {
		second.memory.evictAll()
		reads := second.source.reads.Load()
		require.Equal(t, first.get("docs").Target, second.get("docs").Target)
		return second.source.reads.Load() == reads
	})
	assert.InDelta(t, redisTTL.Seconds(), first.redis.TTL(t.Context(), first.redisKey("docs")).Val().Seconds(), 60)
}

func TestVisitorsOfOneCodeShareOneLoad(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	release := s.holdLookup("docs")

	var visitors sync.WaitGroup
	for range 100 {
		visitors.Go(func() { assert.Equal(t, oldURL, s.url("docs")) })
	}
	release()
	visitors.Wait()

	assert.EqualValues(t, 1, s.source.reads.Load())
}

func TestItemsThatArriveDuringABatchFormTheNext(t *testing.T) {
	t.Parallel()
	sizes, proceed := make(chan int), make(chan struct{})
	b := batcher[int]{work: func(items []int) { sizes <- len(items); <-proceed }}

	b.add(0)
	require.Equal(t, 1, <-sizes, "an idle batcher waits for no company")
	for i := range maxBatch + 7 {
		b.add(i)
	}
	close(proceed)

	assert.Equal(t, maxBatch, <-sizes)
	assert.Equal(t, 7, <-sizes)
}

func TestEachLookupInABatchGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	codes := numbered(90)
	w.create(codes[:60]...)
	s := w.server()
	for _, code := range codes[:10] {
		s.warm(code)
	}
	s.memory.evictAll()

	var visitors sync.WaitGroup
	for i, code := range codes {
		visitors.Go(func() {
			if entry := s.get(code); i >= 60 {
				assert.Nil(t, entry)
			} else if assert.NotNil(t, entry) {
				assert.Equal(t, link.Key("", code), entry.ID)
			}
		})
	}
	visitors.Wait()
}

func TestAMissIsKeptBrieflyAndInMemoryOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.server()
	require.Nil(t, s.get("docs"))
	reads := s.source.reads.Load()

	w.create("docs")
	assert.Nil(t, s.get("docs"))
	assert.Equal(t, reads, s.source.reads.Load())
	assert.Equal(t, []string{watermarkKey}, s.redis.Keys(t.Context(), "*").Val())

	s.clock.Advance(missTTL)
	assert.Equal(t, oldURL, s.url("docs"))
}

func TestMissesAreBoundedAndPushNoLinkOut(t *testing.T) {
	t.Parallel()
	m, now := newMemory(1000), someTime
	m.keep(&flight{name: "docs", entry: NewEntry(link.Target{URL: oldURL}, now)})

	for _, code := range numbered(3 * maxMisses) {
		m.keep(&flight{name: code, asked: now, err: ErrNotFound})
	}

	assert.Equal(t, 1, m.links.Len())
	_, kept := m.get("docs")
	assert.True(t, kept)
	assert.LessOrEqual(t, len(m.misses), maxMisses)
}

func TestMemoryIsBoundedByBytes(t *testing.T) {
	t.Parallel()
	m := newMemory(1 << 20)
	for _, code := range numbered(1000) {
		m.keep(&flight{name: code, entry: NewEntry(link.Target{URL: string(make([]byte, 8192))}, someTime)})
	}

	assert.InDelta(t, 120, m.links.Len(), 8)
}

func TestAServerSeesItsOwnWritesAtOnceWithoutCallingRedis(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("edited")
	w.server().warm("edited")
	proxy := testenv.Proxy(t, w.redis.URL)
	s := w.serverThrough(w.mongoURL, proxy.URL)
	s.settle()
	require.Equal(t, oldURL, s.url("edited"))
	require.Nil(t, s.get("created"))
	testenv.Eventually(t, "no fill is under way", func() bool {
		s.loader.toRedis.mu.Lock()
		defer s.loader.toRedis.mu.Unlock()
		return !s.loader.toRedis.running
	})
	sent := proxy.Forwarded()

	_, err := s.store.Create(t.Context(), owner, link.Input{Settings: link.Settings{URL: newURL}, Alias: new("created")}, "")
	require.NoError(t, err)
	_, err = s.store.Update(t.Context(), owner, link.Key("", "edited"), link.Edit{Settings: link.Settings{URL: newURL}})
	require.NoError(t, err)

	assert.Equal(t, sent, proxy.Forwarded())
	assert.Equal(t, oldURL, s.inRedis("edited"))
	assert.Equal(t, newURL, s.url("edited"))
	assert.Equal(t, newURL, s.url("created"))

	s.settle()
	assert.NotEqual(t, oldURL, s.inRedis("edited"))
	assert.False(t, s.redisCache.dirtyKeys.has(link.Key("", "edited")))
}

func TestAnOldEntryIsServedWhileItIsRenewed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	s.warm("docs")
	// A restore from a backup removes links and leaves no change to follow.
	_, err := w.connect(w.mongoURL).Collection("links").DeleteMany(t.Context(), bson.D{})
	require.NoError(t, err)

	s.clock.Advance(refreshEvery)
	assert.Equal(t, oldURL, s.url("docs"))
	testenv.Eventually(t, "the entry is gone", func() bool { return s.get("docs") == nil })
}

func TestALargeLinkIsServedAndEditedButNeverStoredInRedis(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("small")
	long := oldURL + strings.Repeat("x", 8100)
	_, err := w.store.Create(t.Context(), owner, link.Input{Settings: link.Settings{URL: long, FallbackURL: long}, Alias: new("large")}, "")
	require.NoError(t, err)
	s := w.server()
	assert.Equal(t, long, s.get("large").URL)
	assert.Equal(t, oldURL, s.get("small").URL)
	stored := func(code string) bool {
		return s.redis.Exists(t.Context(), s.redisCache.trusted.Load().generation.name(link.Key("", code))).Val() == 1
	}
	testenv.Eventually(t, "the later link is in Redis", func() bool {
		s.memory.evictAll()
		return s.get("small").URL == oldURL && stored("small")
	})
	assert.False(t, stored("large"))

	w.edit("large")
	s.settle()
	assert.Equal(t, newURL, s.get("large").URL)
}
