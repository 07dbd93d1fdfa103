package cache

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/visit"
)

func TestEditsAndDeletesReachEveryCodeOnEveryServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("first")
	id, codes := link.Key("", "first"), []string{"first", "second", "할인"}
	for _, code := range codes[1:] {
		_, err := w.store.Update(t.Context(), owner, id, link.Edit{Alias: link.Set(code)})
		require.NoError(t, err)
	}
	servers := []*server{w.server(), w.server()}
	everywhere := func(what string, holds func(*Entry) bool) {
		for _, s := range servers {
			for _, code := range codes {
				testenv.Eventually(t, code+" "+what, func() bool { return holds(s.get(code)) })
			}
		}
	}
	everywhere("leads to the link", func(e *Entry) bool { return e.ID == id && e.URL == oldURL })
	for _, s := range servers {
		s.run()
	}

	w.edit("first")
	everywhere("is edited", func(e *Entry) bool { return e.URL == newURL })

	require.NoError(t, w.store.Delete(t.Context(), owner, id, nil))
	everywhere("is deleted", func(e *Entry) bool { return e.Deleted })
}

func TestAChangeIsAppliedOnceThoughItIsReadAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	w.edit("docs")
	s.settle()
	entry := s.get("docs")
	require.NoError(t, s.redis.Set(t.Context(), s.redisKey("docs"), encode(&entry.Target), 0).Err())

	s.follower.step(t.Context(), false)
	s.follower.step(t.Context(), true)

	assert.Same(t, entry, s.get("docs"))
	assert.Equal(t, newURL, s.inRedis("docs"))
}

func TestASlowLoadCannotUndoAnEdit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs", "later")
	s := w.server()
	release := s.holdLookup("docs")

	w.edit("docs")
	s.settle()
	release()
	s.warm("later") // Fills are in order, so the slow one has reached Redis by now.

	assert.NotEqual(t, oldURL, s.inRedis("docs"))
	assert.Equal(t, newURL, s.url("docs"))
}

func TestASlowMissCannotHideANewLink(t *testing.T) {
	t.Parallel()
	s := newWorld(t).server()
	release := s.holdLookup("docs")

	_, err := s.store.Create(t.Context(), owner, link.Input{Settings: link.Settings{URL: newURL}, Alias: new("docs")}, "")
	require.NoError(t, err)
	release()

	assert.Equal(t, newURL, s.url("docs"))
}

func TestAFillThatOutlastsTheStaleMarkerIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	slow := fill{key: link.Key("", "docs"), fillLease: s.fillLease(), target: &link.Target{URL: oldURL}}

	w.edit("docs")
	s.settle()
	testenv.Eventually(t, "the stale marker has expired", func() bool {
		return s.redis.Exists(t.Context(), s.redisKey("docs")).Val() == 0
	})
	require.NoError(t, s.redisCache.fill(t.Context(), []fill{slow}))

	assert.Empty(t, s.inRedis("docs"))
}

func TestALaterServerFinishesWhatADeadOneLeft(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("edited", "untouched")
	dead := w.server()
	dead.warm("edited")
	dead.warm("untouched")
	w.edit("edited")

	later := w.serverThrough(w.mongoURL, w.redis.URL)
	later.follower.feed.source = &skewedSource{Source: later.source, ahead: time.Hour}
	assert.Equal(t, newURL, later.url("edited"), "before it follows anything")
	later.settle()

	assert.Equal(t, newURL, later.url("edited"))
	assert.NotEqual(t, oldURL, later.inRedis("edited"))
	assert.Equal(t, oldURL, later.inRedis("untouched"), "the rest of Redis stays in use")
}

func TestAChangeThatCommitsLateIsNotMissed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	s.warm("docs")
	// The follower gets ahead of the edit's stamp, further than a poll reaches back.
	s.follower.feed.source = &skewedSource{Source: s.source, ahead: sweepOverlap - time.Second}
	s.settle()

	w.edit("docs")
	s.settle()

	assert.Equal(t, newURL, s.url("docs"))
}

func TestCachesAreEmptiedWhenMongoDBsClockGoesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("docs")
	s := w.server()
	s.follower.feed.source = &skewedSource{Source: s.source, ahead: time.Hour}
	s.settle()
	s.warm("docs")

	s.follower.feed.source = s.source
	w.edit("docs")
	s.settle()

	assert.Equal(t, newURL, s.url("docs"))
}

func TestCachesAreEmptiedWhenTooFarBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	codes := numbered(4)
	w.create(codes...)
	s := w.server()
	s.follower.feed.maxBacklog = 2
	before := s.redisCache.trusted.Load().generation
	for _, code := range codes {
		s.warm(code)
		w.edit(code)
	}

	s.settle()

	assert.NotEqual(t, before, s.redisCache.trusted.Load().generation)
	for _, code := range codes {
		assert.Equal(t, newURL, s.url(code))
	}
}

func TestChangesAreFollowedAcrossPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	codes := numbered(5)
	w.create(codes...)
	s := w.server()
	paged := &shortPages{Source: s.source}
	s.follower.feed.source = paged
	for _, code := range codes {
		s.warm(code)
		w.edit(code)
	}

	s.settle()

	assert.GreaterOrEqual(t, paged.pages.Load(), int64(3))
	for _, code := range codes {
		assert.Equal(t, newURL, s.url(code))
	}
}

// skewedSource reports MongoDB's clock as later than it is.
type skewedSource struct {
	Source
	ahead time.Duration
}

func (s *skewedSource) DatabaseTime(ctx context.Context) (time.Time, error) {
	now, err := s.Source.DatabaseTime(ctx)
	return now.Add(s.ahead), err
}

func (s *skewedSource) Changes(ctx context.Context, since time.Time, after link.ID, limit int) (visit.ChangePage, error) {
	page, err := s.Source.Changes(ctx, since, after, limit)
	page.Now = page.Now.Add(s.ahead)
	return page, err
}

// shortPages gives the changes two at a time.
type shortPages struct {
	Source
	pages atomic.Int64
}

func (s *shortPages) Changes(ctx context.Context, since time.Time, after link.ID, _ int) (visit.ChangePage, error) {
	s.pages.Add(1)
	return s.Source.Changes(ctx, since, after, 2)
}
