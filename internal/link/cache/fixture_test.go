package cache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/redisdb"
	"hopline/internal/platform/wake"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const oldURL, newURL = "https://example.org/old", "https://example.org/new"

var owner = auth.Caller{ID: "key", Workspace: "main", Scopes: auth.AllScopes()}

// world is a MongoDB and a Redis. Its own store tells no cache of a write, like a server that
// dies as soon as MongoDB has it.
type world struct {
	t        *testing.T
	mongoURL string
	redis    *testenv.RedisServer
	store    *linktest.Links
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, mongoURL: testenv.MigratedMongoURL(t, store.Schema, shortcode.Schema), redis: testenv.Redis(t)}
	db := w.connect(w.mongoURL)
	w.store = w.newStore(db, nil)
	return w
}

func (w *world) connect(url string) *mongo.Database {
	db, err := mongodb.Connect(url)
	require.NoError(w.t, err)
	w.t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = db.Client().Disconnect(ctx)
	})
	return db
}

func (w *world) newStore(db *mongo.Database, onChange func(context.Context, []link.ID)) *linktest.Links {
	lists := blocklist.New(db, testenv.Logger(w.t), time.Now)
	store := linktest.New(w.t, db, lists, time.Now,
		store.Options{BaseURL: "https://hop.example.com", OnChange: onChange})
	return store
}

func (w *world) create(codes ...string) {
	w.t.Helper()
	inputs := make([]link.Input, len(codes))
	for i, code := range codes {
		inputs[i] = link.Input{Settings: link.Settings{URL: oldURL}, Alias: &code}
	}
	results, err := w.store.CreateMany(w.t.Context(), owner, inputs, "")
	require.NoError(w.t, err)
	for _, result := range results {
		require.NoError(w.t, result.Err)
	}
}

func (w *world) edit(code string) {
	w.t.Helper()
	_, err := w.store.Update(w.t.Context(), owner, link.Key("", code), link.Edit{Settings: link.Settings{URL: newURL}})
	require.NoError(w.t, err)
}

// server is a cache whose follower moves only when the test says, with a store that tells it of writes.
type server struct {
	*Cache
	t      *testing.T
	store  *linktest.Links
	source *watchedSource
	redis  *redis.Client
	clock  *testenv.Clock
}

// server returns a server that has begun to follow the changes and trusts Redis.
func (w *world) server() *server {
	s := w.serverThrough(w.mongoURL, w.redis.URL)
	s.settle()
	return s
}

func (w *world) serverThrough(mongoURL, redisURL string) *server {
	client, err := redisdb.Connect(redisURL)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = client.Close() })

	s := &server{t: w.t, redis: w.redis.Client(), clock: testenv.NewClock(time.Now())}
	s.store = w.newStore(w.connect(mongoURL), func(ctx context.Context, keys []link.ID) { s.Evict(ctx, keys) })
	s.source = &watchedSource{Source: s.store}
	s.Cache = New(s.source, client, 0, testenv.Logger(w.t))
	return s
}

// run lets the follower go by itself until the test ends.
func (s *server) run() {
	var running sync.WaitGroup
	running.Go(func() { s.Run(s.t.Context(), new(wake.Stream)) })
	s.t.Cleanup(running.Wait)
}

// settle steps the follower until it has reached both stores.
func (s *server) settle() {
	s.t.Helper()
	testenv.Eventually(s.t, "the server is up to date with both stores", func() bool {
		s.follower.step(s.t.Context(), true)
		return !s.follower.mongo.Failing() && !s.follower.redis.Failing() && s.redisCache.trusted.Load() != nil
	})
}

// follow steps the follower until it has reached MongoDB.
func (s *server) follow() {
	s.t.Helper()
	testenv.Eventually(s.t, "the server has read the changes", func() bool {
		s.follower.step(s.t.Context(), true)
		return !s.follower.mongo.Failing()
	})
}

// Get looks up an exact code as a redirect does.
func (c *Cache) Get(ctx context.Context, host, code string, now time.Time) (*Entry, error) {
	if entry, ok := c.Peek(host, code, now); ok {
		return entry, nil
	}
	entry, _, err := c.Find(ctx, []link.Candidate{{Key: link.Key(host, code)}}, now)
	return entry, err
}

// get returns the first answer that is not a failure, which a busy machine may cause.
// It is nil for an unknown code.
func (s *server) get(code string) (entry *Entry) {
	s.t.Helper()
	testenv.Eventually(s.t, "a lookup of "+code+" is answered", func() bool {
		var err error
		entry, err = s.Get(s.t.Context(), "", code, s.clock.Now())
		return err == nil || errors.Is(err, ErrNotFound)
	})
	return entry
}

func (s *server) url(code string) string {
	s.t.Helper()
	entry := s.get(code)
	require.NotNil(s.t, entry, "%s was not found", code)
	return entry.URL
}

func (s *server) redisKey(code string) string {
	return s.redisCache.trusted.Load().generation.name(link.Key("", code))
}

// inRedis returns the URL that Redis holds for the code, if any.
func (s *server) inRedis(code string) string {
	target, _ := decode(s.redis.Get(s.t.Context(), s.redisKey(code)).Val())
	return target.URL
}

// warm puts a link into memory and Redis.
func (s *server) warm(code string) {
	s.t.Helper()
	testenv.Eventually(s.t, code+" is in Redis", func() bool {
		s.memory.evict([]link.ID{link.Key("", code)})
		return s.url(code) == s.inRedis(code)
	})
}

// fillLease returns what a load that started now would be given.
func (s *server) fillLease() (p fillLease) {
	s.t.Helper()
	testenv.Eventually(s.t, "Redis grants a fill lease", func() bool {
		_, p = s.redisCache.read(s.t.Context(), nil)
		return p.granted()
	})
	return p
}

// watchedSource counts the reads of links, and can hold one back after MongoDB has answered it.
type watchedSource struct {
	Source
	reads atomic.Int64
	gate  atomic.Pointer[func()]
}

func (s *watchedSource) Targets(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, error) {
	s.reads.Add(1)
	gate := s.gate.Swap(nil)
	if gate == nil {
		return s.Source.Targets(ctx, keys)
	}
	defer (*gate)()
	return s.Source.Targets(context.WithoutCancel(ctx), keys)
}

// holdLookup starts a lookup, and returns once MongoDB has answered it.
// The answer goes no further until release, which waits for the load to end.
func (s *server) holdLookup(code string) (release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	s.source.gate.Store(new(func() { close(held); <-released }))
	f, first := s.memory.join(code, s.clock.Now())
	require.True(s.t, first)
	s.loader.load(f)
	<-held
	return func() { close(released); <-f.done }
}
