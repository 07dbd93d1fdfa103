package cache

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

// visit is [server.get] for a path as a visitor sends it.
func (s *server) visit(path string) (entry *Entry) {
	s.t.Helper()
	testenv.Eventually(s.t, "a visit to "+path+" is answered", func() bool {
		var err error
		entry, _, err = s.Find(s.t.Context(), link.Candidates("", path), s.clock.Now())
		return err == nil || errors.Is(err, ErrNotFound)
	})
	return entry
}

func TestAChangeDropsEverySpellingAndPath(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("Promotion")
	forward := link.Edit{}
	forward.ForwardPath = true
	_, err := w.store.Update(t.Context(), owner, link.Key("", "Promotion"), forward)
	require.NoError(t, err)
	s := w.server()
	var paths []string
	for i := range len("promotion") {
		spelling := "/" + strings.ToUpper("promotion"[:i]) + "promotion"[i:]
		paths = append(paths, spelling, fmt.Sprint(spelling, "/", i))
	}
	for _, path := range paths {
		require.Equal(t, oldURL, s.visit(path).URL)
	}
	assert.Equal(t, 2, s.memory.links.Len(), "the code, and all its other spellings")
	reads := s.source.reads.Load()
	for _, path := range paths {
		s.visit(path)
	}
	assert.Equal(t, reads, s.source.reads.Load())

	w.edit("Promotion")
	s.follow()
	for _, path := range paths {
		assert.Equal(t, newURL, s.visit(path).URL, path)
	}

	w.create("promotion/0")
	s.clock.Advance(missTTL)
	assert.Equal(t, link.Key("", "promotion/0"), s.visit("/promotion/0").ID, "a longer code from another server")
}

func TestAMissOfASpellingEndsWithACreate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.server()
	require.Nil(t, s.visit("/HERE"))
	require.Nil(t, s.visit("/THERE"))
	_, err := s.store.Create(t.Context(), owner, link.Input{Settings: link.Settings{URL: oldURL}, Alias: new("Here")}, "")
	require.NoError(t, err)
	assert.NotNil(t, s.visit("/HERE"))
	w.create("there")
	s.clock.Advance(missTTL)
	assert.NotNil(t, s.visit("/THERE"))
}

func TestAnUnknownPathCostsOneCallToEachStore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("plain")
	s := w.server()
	var queries, redisCalls atomic.Int64
	s.loader.source = w.newStore(testenv.Connect(t, w.mongoURL, options.Client().SetMonitor(&event.CommandMonitor{
		Started: func(context.Context, *event.CommandStartedEvent) { queries.Add(1) },
	})), nil)
	readRedis := s.loader.fromRedis.work
	s.loader.fromRedis.work = func(flights []*flight) { redisCalls.Add(1); readRedis(flights) }
	for _, path := range []string{"/unknown", "/UnKnown2", "/A/B/C/D", "/a1/B/c/D/e/f%20g", "/plain/x", "/PLAIN/y"} {
		// A lookup that times out on a busy machine is made again, so each try is counted by itself.
		testenv.Eventually(t, path+" costs one call to each store", func() bool {
			s.memory.evictAll()
			queries.Store(0)
			redisCalls.Store(0)
			_, _, err := s.Find(t.Context(), link.Candidates("", path), s.clock.Now())
			return errors.Is(err, ErrNotFound) && queries.Load() == 1 && redisCalls.Load() == 1
		})
	}
}

func TestASpellingIsServedAsLastKnownWhileMongoDBIsDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("promo")
	s := w.server()
	require.NotNil(t, s.visit("/PROMO"))
	gone := w.connect(w.mongoURL)
	require.NoError(t, gone.Client().Disconnect(t.Context()))
	s.loader.source = w.newStore(gone, nil)
	s.clock.Advance(time.Minute)

	assert.Equal(t, oldURL, s.visit("/PROMO").URL)
	_, _, err := s.Find(t.Context(), link.Candidates("", "/Promo"), s.clock.Now())
	require.Error(t, err, "another link may have exactly this code")
	assert.NotErrorIs(t, err, ErrNotFound)
}
